import { Random } from '../../../columns/random.js';
import { TextList, Texts } from '../../../columns/texts.js';
import { settle, valuesOf } from '../../../command/spec.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { type OutputColumn, type RowFormat, rowChunks } from '../../../formats/encode/encoder.js';
import { GENERATE_METRO, type GenerateMetroOptions } from '../specs.js';
import { City } from './city.js';
import { LINE_COLUMNS, lineChunks } from './lines.js';
import { KINDS, Riders, SHARING } from './riders.js';
import { TAP_COLUMNS, TapLog } from './tap-log.js';

export interface Tap {
  id: string;
  time: string;
  station: string;
  type: string;
  /** With `gates`. */
  gate?: number;
}

const TRUTH_COLUMNS: OutputColumn[] = ['card', 'kind', 'home', 'work', 'group', 'shares'].map((name) => ({
  name,
  type: name === 'group' ? 'integer' : 'text',
}));

/** Nine digits each, in no order, so that a group's ids are not neighbours. */
function cardIds(count: number, seed: number): Texts {
  const ids = new TextList();
  // The step shares no factor with 10^9, so no id repeats.
  for (
    let card = 0, id = new Random(seed, 6).below(1e9);
    card < count;
    card++, id = (id + 387_420_489) % 1e9
  ) {
    ids.addString(String(id).padStart(9, '0'));
  }
  return ids.texts();
}

function truthChunks(city: City, riders: Riders, ids: Texts, format: RowFormat): Generator<Uint8Array> {
  const [stations, kinds, sharing] = [city.names, KINDS, SHARING].map((names) => Texts.from(names));
  return rowChunks(riders.count, format, (card, row) => {
    row.text(ids, card).text(kinds, riders.kinds[card]).text(stations, riders.homes[card]);
    if (riders.commutes(card)) row.text(stations, riders.works[card]);
    else row.empty();
    if (riders.groups[card] > 0) row.integer(riders.groups[card]).text(sharing, riders.sharing[card]).end();
    else row.empty().empty().end();
  });
}

/** A made-up tap log in time order, with companions planted in it. The same options give the same bytes. */
export async function generateMetro(given: GenerateMetroOptions = {}): Promise<Result<Tap>> {
  const options = settle(GENERATE_METRO, given);
  const { cards, days, seed } = options;
  const settings = valuesOf(GENERATE_METRO.options, options);

  return runJob(options, async (run) => {
    const truth = options.truth === undefined ? undefined : run.sideSink('--truth', options.truth);
    const network = options.network === undefined ? undefined : run.sideSink('--network', options.network);
    const city = new City(seed, options.homes, network !== undefined);
    const riders = new Riders(cards, city, settings);
    const ids = cardIds(cards, seed);
    const lineFormat = network?.format(LINE_COLUMNS);
    await network?.write(lineFormat!, lineChunks(city.kilometres, city.names, lineFormat!));
    const truthFormat = truth?.format(TRUTH_COLUMNS);
    await truth?.write(truthFormat!, truthChunks(city, riders, ids, truthFormat!));

    const { counts } = run.ledger;
    Object.assign(counts, { cards, groups: riders.groupCount });
    const log = new TapLog(city, riders, ids, settings);
    const format = run.format(
      settings.gates ? [...TAP_COLUMNS, { name: 'gate', type: 'integer' }] : TAP_COLUMNS,
    );
    const rows = log.chunks(format, (day) => {
      counts.taps = log.rows;
      run.progress({ stage: 'write', fraction: (day + 1) / days });
    });
    return { format, rows };
  });
}
