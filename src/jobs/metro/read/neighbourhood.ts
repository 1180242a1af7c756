import { HOUR } from '../../../columns/time/units.js';
import { type Engine, kernel } from '../../../engine/engine.js';
import { isTypedTable } from '../../../formats/typed-table.js';
import { mapSourceOf } from '../../../table/pieces.js';
import type { Source } from '../../../table/plan.js';
import { plainReader, type TablePiece } from '../../../table/reader.js';
import type { MatchRule } from '../join/rides.js';
import { METRO_TRIPS, type MetroOptions } from '../specs.js';

/** With more cards than this, most of the file is near one of them. */
const MAX_CARDS = 2000;
const ROLES = ['card', 'origin', 'destination', 'entered'];

/** The cards that a question names, and how far apart the entries of a shared trip may be. */
export interface Neighbourhood {
  readonly ids: readonly string[];
  readonly reach: number;
}

/** The times of entry, by origin and destination. NaN is one that is not known. */
type Entries = Map<string, Map<string, number[]>>;

/** Undefined under options that could make any row matter. */
export function neighbourhoodOf(
  ids: readonly string[],
  { match, tolerance, slot }: Omit<MatchRule, 'lacksEntries'>,
  options: MetroOptions,
): Neighbourhood | undefined {
  const { stations, impute, pseudonymize, rejects, map, layout, timezone, timeFormat } = options;
  if (stations || impute || pseudonymize || rejects || map || layout || timezone || timeFormat)
    return undefined;
  if (match === 'points' || ids.length > MAX_CARDS) return undefined;
  // When clocks go back, one slot holds times that are hours apart.
  return { ids, reach: match === 'routine' ? Infinity : match === 'together' ? tolerance : slot + 2 * HOUR };
}

interface Found {
  readonly trips: [origin: string, destination: string, entered: number][];
  readonly cards: Set<string>;
  readonly unfinished?: undefined;
}

const isNear = (times: number[] | undefined, time: number, reach: number): boolean =>
  times !== undefined && times.some((own) => !(Math.abs(own - time) > reach));

/** Lists all the trips or, given some, the cards that have one near them. */
export const findNear = kernel<{ entries?: Entries; reach: number }, Found, TablePiece>(
  import.meta.url,
  'findNear',
  ({ entries, reach }) =>
    (_, piece) => {
      const reader = plainReader(piece);
      const [{ rows }, found] = [reader, { trips: [], cards: new Set() } as Found];
      const [cards, entered, origins] = [
        reader.cells('card'),
        reader.times('entered'),
        reader.coded('origin'),
      ];
      const destinations = reader.coded('destination', origins.dictionary);
      const stations: { name: string; routes?: Map<string, number[]> }[] = [];
      while (reader.next()) {
        for (const column of [entered, origins, destinations]) column.read();
        origins.dictionary.explain(stations, (name) => ({ name, routes: entries?.get(name) }));
        for (let row = 0; row < rows.count; row++) {
          const { name: origin, routes } = stations[origins.codes[row]];
          const destination = stations[destinations.codes[row]].name;
          const time = entered.values[row];
          if (!entries) found.trips.push([origin, destination, time]);
          else if (isNear(routes?.get(destination), time, reach)) found.cards.add(rows.string(cards, row));
        }
      }
      return found;
    },
);

/**
 * Of a Parquet file of `metro trips`, leaves only the cards that could share a trip with the named ones: those
 * with a trip on the same route at about the same time. It decides nothing; the rules then run on those cards as
 * on any input. A card's trips may be spread over files, so only a lone file is narrowed.
 */
export async function narrowed(
  engine: Engine,
  sources: Source[],
  { ids, reach }: Neighbourhood,
): Promise<Source[]> {
  const [source] = sources;
  if (sources.length !== 1 || !isTypedTable(source.content) || !source.content.ownRows) return sources;
  const { plan } = source;
  if (plan.header.join() !== Object.keys(METRO_TRIPS.columns!).join()) return sources;
  async function find(role: string, texts: readonly string[], entries?: Entries): Promise<Found[]> {
    const dialect = { ...plan.dialect, used: ROLES.map((name) => plan.cells[name]) };
    const some = {
      ...source,
      plan: { ...plan, dialect, idRoles: {} },
      only: { cell: plan.cells[role], texts },
    };
    return (await engine.map('read', findNear, { entries, reach }, [mapSourceOf(some)])).results;
  }
  const entries: Entries = new Map();
  for (const [origin, destination, time] of (await find('card', ids)).flatMap(({ trips }) => trips)) {
    const routes = entries.get(origin) ?? new Map<string, number[]>();
    entries.set(origin, routes.set(destination, routes.get(destination) ?? []));
    routes.get(destination)!.push(time);
  }
  const near = (await find('origin', [...entries.keys()], entries)).flatMap(({ cards }) => [...cards]);
  return [{ ...source, only: { cell: plan.cells.card, texts: [...new Set([...ids, ...near])] } }];
}
