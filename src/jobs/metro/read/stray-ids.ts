import { Dictionary } from '../../../columns/texts.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { groupRecords } from '../../../table/keyed.js';
import { legReaderOf, recordShapeOf, type TripParams } from './card-trips.js';
import { Legs } from './legs.js';
import { RECORDS } from './records.js';

// Stations are printed as they are written, so an id that has slipped into that cell would pass `--pseudonymize`.

/** A name that so many cards use is a place, even if a card has the same number. */
const RIDERS_OF_A_PLACE = 5;
/** Shorter codes have the shape of too many names. */
const CODE = /[\da-z]{6,}/gi;

/** An id may be typed in groups, as a card shows it, or run into a name. */
function codesIn(written: string): string[] {
  const text = written.normalize('NFKC');
  const joined = text.replace(/[\s\p{Cf}\p{Pd}_.,:]/gu, '');
  return [...(text.match(CODE) ?? []), ...(joined.match(/\d{6,}/g) ?? [])];
}

type Params = Pick<
  TripParams,
  'shape' | 'hasGates' | 'hasServices' | 'stations' | 'stationsOfPiece' | 'listRejects'
>;

/** How many cards use each station, and which of the `words` are cards. */
export const surveyStations = kernel<Params & { words: string[] }, { riders: Int32Array; cards: string[] }>(
  import.meta.url,
  'surveyStations',
  (params) => {
    const [reader, legs, words] = [legReaderOf(params), new Legs(), Dictionary.of(params.words)];
    return (task) => {
      const riders = new Int32Array(params.stations.length);
      const lastRider = new Int32Array(params.stations.length);
      const cards: string[] = [];
      let rider = 0;
      const visit = (station: number): void => {
        if (station >= riders.length || lastRider[station] === rider) return;
        lastRider[station] = rider;
        riders[station]++;
      };
      for (const groups of groupRecords(task, RECORDS, recordShapeOf(params))) {
        const { keys, starts } = groups;
        reader.load(groups);
        for (let card = 0; card < keys.count; card++) {
          if (words.has(keys, card)) cards.push(keys.string(card));
          reader.read(starts[card], starts[card + 1], legs, () => {});
          rider++;
          for (let leg = 0; leg < legs.count; leg++) {
            visit(legs.origins[leg]);
            visit(legs.destinations[leg]);
          }
        }
      }
      return { riders, cards };
    };
  },
);

/** A code's length and kinds of character. A word such as `Harbour` has no shape. */
function shapeOf(code: string): string | undefined {
  const kinds = [/\d/, /[A-Z]/, /[a-z]/].map((kind) => kind.test(code));
  return kinds[0] || !kinds[2] ? `${code.length} ${kinds.join()}` : undefined;
}

/** The names that few cards use, and that hold a card's id or a code shaped like the cards in `sample`. */
export async function findStrayIds(
  run: Run,
  records: Dataset,
  params: Params,
  sample: readonly string[],
): Promise<string[]> {
  const wordsIn = (name: string): string[] => [
    name,
    name.replace(/\s*站$/, ''),
    name.replace(/[\s:-]/g, ''),
    ...codesIn(name),
  ];
  const words = [...new Set(params.stations.flatMap(wordsIn))];
  const { results } = await run.engine.group(
    'stations',
    surveyStations,
    { ...params, words },
    { inputs: { [RECORDS]: records } },
  );
  const cards = new Set(results.flatMap((result) => result.cards));
  const shapes = new Set(sample.flatMap(codesIn).flatMap((code) => shapeOf(code) ?? []));
  return params.stations.filter(
    (name, station) =>
      results.reduce((all, { riders }) => all + riders[station], 0) < RIDERS_OF_A_PLACE &&
      (wordsIn(name).some((word) => cards.has(word)) ||
        codesIn(name).some((code) => shapes.has(shapeOf(code) ?? ''))),
  );
}
