import { sum } from '../../../columns/sort.js';
import { valuesOf } from '../../../command/spec.js';
import type { Dataset, Kernel, Stage } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { checkMap } from '../../../table/heading/roles.js';
import { partitionCount } from '../../../table/keyed.js';
import { inNotedZone, openTable } from '../../../table/open.js';
import type { Source } from '../../../table/plan.js';
import { readSideFile } from '../../../table/side-file.js';
import type { Input, TableSpec } from '../../../table/spec.js';
import { parsePeriod, requireTimesOfDay, settleLocalZone } from '../../../table/time/settle.js';
import { pseudonymKey, spellingsOf } from '../../../table/values/pseudonym.js';
import { listSome, plural } from '../../../wording.js';
import { narrowed, type Neighbourhood } from './neighbourhood.js';
import { type MetroOptions, TRIPS } from '../specs.js';
import { nameBlankStations } from './blank-stations.js';
import type { Polygon } from '../../../geo/geometry.js';
import type { TripParams, TripsResult } from './card-trips.js';
import { planDurations } from './durations.js';
import { checkTypes, reportImputing, reportModes, reportUnlisted } from './findings.js';
import { TAPS_WITH_GATES } from './gates.js';
import { planModes, type Service } from './modes.js';
import { readTaps } from './read-taps.js';
import { readTrips } from './read-trips.js';
import { RECORDS } from './records.js';
import { parseTripRules, typeWords } from './rules.js';
import { knownStations, linesOf, positionsOf, resolveStations } from './stations.js';
import { findStrayIds } from './stray-ids.js';
import { CARD_LIST, isOriginName, RIDES, STATIONS, TAPS } from './tables.js';

/** The input, read and partitioned by card. */
export interface Loaded {
  readonly records: Dataset;
  readonly params: TripParams;
  /** Whether a trip may lack its time of entry. */
  readonly lacksEntries: boolean;
  /** Each station's longitude and latitude, where the stations file has them. */
  readonly positions: (number[] | undefined)[];
  /** By line, the positions of its stations. */
  readonly lines: Map<string, number[][]>;
  /** Those that stand in place of the stations. */
  readonly zones?: { name: string; parts: readonly Polygon[] }[];
  /** With a stations file, the names that it lacks. */
  readonly unlisted?: string[];
  /** The printed name for each key in that file. */
  readonly known: ReadonlyMap<string, string>;
  /** With `keepsAllModes`: by piece, the services that its records name. */
  readonly servicesOfPiece: Service[][];
}

/** What one command needs that others do not. */
export interface Needs {
  /** Cards whose trips `groupTrips` is to return. */
  readonly named?: readonly string[];
  readonly keepsLoneTaps?: boolean;
  readonly readsGates?: boolean;
  readonly keepsAllModes?: boolean;
  /** Each tap counts by itself: it needs no card, and its gate may name its station. */
  readonly countsTaps?: boolean;
  /** Those whose roles `--map` may name too. */
  readonly otherTables?: readonly TableSpec[];
  readonly narrow?: Neighbourhood;
  readonly keepsSingleJourneys?: boolean;
  /** The command itself reports those of `unlisted` that it may name. */
  readonly hidesSomeStations?: boolean;
}

/** Enough to know the accuracy of `--impute` to a few tenths of a per cent. */
const ROWS_PER_TEST_SAMPLE = 40_000;

export async function loadTaps(
  run: Run,
  input: Input,
  options: MetroOptions,
  {
    named = [],
    narrow,
    keepsSingleJourneys = false,
    keepsLoneTaps,
    readsGates,
    keepsAllModes: hasServices = false,
    countsTaps,
    otherTables = [],
    hidesSomeStations,
  }: Needs = {},
): Promise<Loaded> {
  const key = options.pseudonymize ? pseudonymKey() : undefined;
  const rules = parseTripRules(options);
  const types = typeWords(options);
  parsePeriod(options);
  const table = hasServices ? RIDES : (readsGates ?? countsTaps) ? TAPS_WITH_GATES : TAPS;
  checkMap([table, STATIONS, CARD_LIST, ...otherTables], options.map);
  const listed =
    options.stations === undefined
      ? []
      : await readSideFile(
          run,
          options.stations,
          STATIONS,
          { ...options, sideCrs: options.stationsCrs },
          options.stationsEncoding,
        );
  const known = knownStations(listed);
  const { sources: whole, timezone } = inNotedZone(
    await openTable(run, input, table, options),
    options.timezone,
  );
  const sources = narrow ? await narrowed(run.engine, whole, narrow) : whole;
  const shape = shapeOf(sources);
  for (const source of sources) checkBoardings(source, options);
  const hasGates = readsGates === true && sources.some(({ plan }) => 'gate' in plan.cells);

  const { listRejects } = run;
  const period = parsePeriod({ ...options, timezone });
  const partitions = partitionCount(sum(sources.map((source) => source.estimatedSize)), run.limits);
  const scan = await run.scan(
    shape === 'taps' ? readTaps : readTrips,
    {
      period,
      listRejects,
      partitions,
      types,
      hasGates,
      hasServices,
      modes: planModes(sources, options.metroMode),
      durationUnits: planDurations(sources, valuesOf(TRIPS, options).durationUnit),
      countsTaps,
      keepsSingleJourneys,
      conceal: key === undefined ? undefined : { role: 'card', key },
    },
    sources,
  );
  checkTypes(run, sources, scan.results, key !== undefined);
  reportModes(run, scan.results, key !== undefined);
  requireTimesOfDay(sources[0]?.name, scan.times);
  const zone = settleLocalZone(scan.times, period, timezone);

  const records = scan.output(RECORDS);
  if (scan.results.some(({ gates }) => gates))
    run.ledger.counts.named_by_gate = nameBlankStations(scan.results, known);
  const spellings = scan.results.map((result) => result.stations);
  let stations = resolveStations(spellings, known);
  if (key !== undefined) {
    const params = {
      shape,
      hasGates,
      hasServices,
      listRejects,
      stations: stations.names,
      stationsOfPiece: stations.ofPiece,
    };
    const cards = sources.flatMap(({ sample }) => sample.card);
    const all = stations.names.length;
    stations = resolveStations(spellings, known, await findStrayIds(run, records, params, cards));
    if (stations.names.length < all) {
      run.notes.push(
        `Withheld ${plural(all - stations.names.length, 'station name')} that may hold a card's id, and rejected those trips as unknown_station. ` +
          'A name that --stations lists is kept.',
      );
    }
  }
  const unlisted = options.stations === undefined ? undefined : stations.unlisted;
  if (!hidesSomeStations) reportUnlisted(run, unlisted);
  return {
    records,
    unlisted,
    known,
    servicesOfPiece: scan.results.map(({ services }) => services),
    params: {
      shape,
      hasGates,
      hasServices,
      rules,
      zone,
      stations: stations.names,
      stationsOfPiece: stations.ofPiece,
      listRejects,
      key,
      keepsLoneTaps,
      watched: named.flatMap((id) => spellingsOf(id, key)),
      imputeTestEvery: options.impute ? Math.ceil(run.ledger.kept / ROWS_PER_TEST_SAMPLE) : undefined,
    },
    positions: positionsOf(stations.names, listed),
    lines: linesOf(listed),
    lacksEntries: options.impute || scan.results.some((result) => result.lacksEntries),
  };
}

/** Runs a kernel that is built on `CardTrips`, and accounts for what it rejects. */
export async function groupTrips<Params, Result extends TripsResult>(
  run: Run,
  { records, params }: Loaded,
  kernel: Kernel<TripParams & Params, Result>,
  more: Params & Pick<TripParams, 'surveys'>,
): Promise<Stage<Result>> {
  // A report may come back for the trips of some cards.
  const consumes = !run.report || more.surveys;
  const stage = await run.engine.group(
    'trips',
    kernel,
    { ...params, ...more },
    { inputs: { [RECORDS]: records }, consumes },
  );
  if (consumes) records.release();
  Object.assign(run.ledger.counts, { cards: 0, trips: 0 });
  run.account(stage);
  if (
    run.ledger.counts.trips === 0 &&
    stage.results.every(({ hasExits }) => !hasExits) &&
    run.ledger.rejected.unpaired
  )
    run.ledger.counts.exits = 0;
  if (params.imputeTestEvery !== undefined) reportImputing(run);
  return stage;
}

const OF_AN_EXIT = /(^|[^a-z])(end|out|off)|exit|arriv|alight|duration|时长|耗时|下车|出站|结束|到达/i;

/** A table whose type, or time of exit, has a strange name must not pass for one of boardings. */
function checkBoardings({ name, plan: { shape, cells, header } }: Source, { map = {} }: MetroOptions): void {
  const unused = header.filter((_, cell) => !Object.values(cells).includes(cell));
  if (shape !== 'boardings' || unused.length === 0 || 'origin' in map) return;
  const ofExits = unused.some((column) => OF_AN_EXIT.test(column.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')));
  if (!ofExits && isOriginName(header[cells.origin])) return;
  const roles =
    ofExits && ('destination' in cells || isOriginName(header[cells.origin]))
      ? ['exited', 'duration']
      : ['type'];
  throw inputError(
    `${name}: no column for "${roles.join('" or "')}". The other columns are: ${listSome(unused)}.\n` +
      `Name it with ${roles.map((role) => `--map ${role}=COLUMN`).join(' or ')}. If the rows are boardings alone, say so with --map origin=${header[cells.origin]}`,
  );
}

function shapeOf(sources: readonly Source[]): TripParams['shape'] {
  const [taps, trips] = [true, false].map((isTaps) =>
    sources.find(({ plan }) => (plan.shape === 'taps') === isTaps),
  );
  if (taps && trips) {
    throw inputError(
      `${taps.name} has taps, but ${trips.name} has trips. Turn the taps into trips first, with metro trips.`,
    );
  }
  return trips ? 'trips' : 'taps';
}
