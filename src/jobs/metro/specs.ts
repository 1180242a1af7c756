import { timeOfDay } from '../../columns/time/calendar.js';
import { DAY } from '../../columns/time/units.js';
import * as kinds from '../../command/kinds.js';
import { BY, INTERVAL, MIN_COUNT, wordsIn } from '../../command/periods.js';
import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';
import { usageError } from '../../errors.js';

declare module '../../run/options.js' {
  interface SummaryLists {
    /** Station names that the stations file does not have. */
    unknown_stations?: string[];
    /** Stations whose trips were rejected, for being outside the network or in no zone. */
    outside_stations?: string[];
    /** Cards that were asked for, and that no tap has. */
    unknown_cards?: string[];
    /** When and where the two cards of `metro explain` met, and the seconds between their taps. */
    meetings?: string[];
  }
}

const DAY_START: type.OptionType<string, number | 'none'> = {
  kind: kinds.string,
  placeholder: 'time',
  parse(flag, given) {
    if (given.toLowerCase() === 'none') return 'none';
    const [, hour, minute, second = 0] = /^(\d\d?):(\d\d)(?::(\d\d))?$/.exec(given) ?? [];
    const start = timeOfDay(Number(hour), Number(minute), Number(second));
    if (start < DAY) return start;
    throw usageError(`${flag} ${given}: give a time of day such as 04:00, or none.`);
  },
};

const SLOT = type.refusing(
  type.positive(type.DURATION),
  (slot, given) => slot > DAY && `${given}: slots are counted from midnight, so give at most 24h.`,
);

const PERCENTILES: type.OptionType<string | readonly number[], number[]> = {
  ...type.numbers('percents'),
  fromText: (word, earlier?: string) => (earlier === undefined ? word : `${earlier},${word}`),
  parse(flag, given) {
    const percents = wordsIn(given).map(Number);
    if (
      percents.length > 0 &&
      percents.every((percent) => percent >= 0 && percent <= 100) &&
      !percents.every((percent) => percent > 0 && percent < 1)
    )
      return [...new Set(percents)];
    throw usageError(`${flag} ${String(given)}: give numbers from 0 to 100, such as 50,90.`);
  },
};

/** How taps become trips, in every `metro` command. */
export const TRIPS = {
  ...shared.RUN,
  ...shared.REPORT,
  ...group('Input', {
    ...shared.INPUT,
    ...shared.POINTS,
    layout: option(type.choice('name', ['shenzhen', 'hangzhou', 'shanghai']), 'a known public layout'),
    ...shared.TIMES,
  }),
  ...group('Trips', {
    entry: option(type.words('words', kinds.string), 'further words that mean an entry'),
    exit: option(type.words('words', kinds.string), 'further words that mean an exit'),
    metroMode: option(type.words('words', kinds.string), 'further words for the metro in the column mode'),
    durationUnit: option(type.choice('unit', ['ms', 's', 'min', 'h']), 'the unit of the column duration', {
      defaultText: 'from its name, or its numbers',
    }),
    stations: option(type.TABLE, 'a table of station and alias, to correct misspelt names'),
    stationsEncoding: option(type.ENCODING, "that file's encoding", { defaultText: 'that of the taps' }),
    stationsCrs: shared.OWN_CRS,
    maxTrip: option(type.positive(type.DURATION), 'drop longer trips', { default: '4h' }),
    dayStart: option(DAY_START, 'when a service day starts, or none', { default: '04:00' }),
    impute: option(
      type.SWITCH,
      "fill a trip's missing end from the card's habits, where the evidence is strong",
    ),
    pseudonymize: option(type.SWITCH, 'replace card ids in all outputs by a hash keyed with CITYTRACE_KEY'),
  }),
};

const [THRESHOLD, TOLERANCE, USUAL_SLOT, ROUTINE_SLOT] = [0.85, '2m', '10m', '30m'];
const isMatch = (match: unknown, name: string): boolean => String(match).toLowerCase() === name;

/** When two trips are the same, and when two cards are similar. */
export const PAIRS = group('Pairs', {
  match: option(
    type.choice('how', ['together', 'slots', 'routine', 'points']),
    'when two trips are the same',
    {
      default: 'together',
    },
  ),
  tolerance: option(type.DURATION, 'for together: how far apart the entries, and the exits, may be', {
    defaultText: TOLERANCE,
    defaultBeside: ({ match }) => (isMatch(match, 'together') ? TOLERANCE : undefined),
  }),
  slot: option(SLOT, 'for the other matches: the length of a slot', {
    defaultText: `${USUAL_SLOT}; for routine ${ROUTINE_SLOT}`,
    defaultBeside: ({ match }) =>
      isMatch(match, 'together') ? undefined : isMatch(match, 'routine') ? ROUTINE_SLOT : USUAL_SLOT,
  }),
  threshold: option(type.number('t'), 'the least similarity', {
    defaultText: `${THRESHOLD}; none with --min-shared or --top`,
    defaultBeside: ({ minShared, top }) => ((minShared ?? top) === undefined ? THRESHOLD : undefined),
  }),
  minShared: option(type.count(), 'the fewest shared trips'),
  minTrips: option(type.count(), 'compare only cards with this many trips', { default: 4 }),
});

const CARDS = {
  card: option(
    type.repeated('id', kinds.string),
    'only pairs with this card; repeat it, or give @FILE with one id a line',
  ),
  cardEncoding: option(type.ENCODING, "that file's encoding", { defaultText: 'that of the taps' }),
};
const GROUPS = option(type.OUTPUT_FILE, 'write the connected components of the pairs: group,card,size');

const TAPS = { name: '<taps...>', help: 'files, folders or globs of taps or trips, or - for standard input' };

const OF_TAPS = {
  arguments: [TAPS],
  roles:
    'card, time, station, type; or card, origin, destination, entered, and exited or duration; optional mode',
  reasons: {
    not_metro: 'Not a metro tap',
    missing_card: 'No card',
    single_journey: 'A single-journey ticket',
    bad_price: 'The fare cannot be read',
    bad_duration: 'The duration cannot be read',
    unpaired: 'An entry with no exit, or the reverse',
    exit_before_entry: 'The exit is before the entry',
    unknown_station: 'No station',
    same_station: 'In and out at one station',
    too_long: 'The trip is too long',
    different_days: 'The trip spans two service days',
  },
} as const;

export const METRO_TRIPS = spec({
  ...OF_TAPS,
  name: 'metro trips',
  summary: 'pair taps into trips',
  about: "Pair each card's entries and exits into trips.",
  options: TRIPS,
  columns: {
    card: 'text',
    day: 'date',
    origin: 'text',
    destination: 'text',
    entered: 'time',
    exited: 'time',
    inferred: 'text',
  },
  memory: 'about 60 bytes a tap, spilled to disk past --memory',
  examples: ['taps.csv -o trips.csv --rejects rejects.csv'],
});

export const METRO_COMPANIONS = spec({
  ...OF_TAPS,
  name: 'metro companions',
  roles: `${OF_TAPS.roles}; optional gate`,
  summary: 'find passengers who travel together',
  about: `Find the pairs of cards that pass the gates together far more often than their own
habits explain, and say how many of them chance alone would give.`,
  options: {
    ...TRIPS,
    ...group('Pairs', {
      falseShare: option(type.positive(type.SHARE), 'the share of the listed pairs that may be strangers', {
        default: 0.01,
      }),
      ...CARDS,
      groups: GROUPS,
    }),
  },
  columns: {
    a: 'text',
    b: 'text',
    together: 'integer',
    expected: 'decimal',
    days: 'integer',
    median_gap_s: 'decimal',
    pattern: 'text',
    chance: 'decimal',
  },
  memory:
    'about 35 bytes a tap, spilled to disk past --memory, and 100 for each entry at the busiest station',
  examples: ['taps.csv -o pairs.csv --report pairs.html', 'trips.parquet --card 602141128'],
});

export const METRO_SIMILAR = spec({
  ...OF_TAPS,
  name: 'metro similar',
  summary: 'find cards that make the same trips',
  about: `Find every pair of cards that make the same trips. Similarity is
shared / (a_trips + b_trips - shared). It is a lead, not proof.`,
  options: {
    ...TRIPS,
    ...group('Pairs', {
      ...PAIRS,
      ...CARDS,
      top: option(type.count(), "each card's k most similar cards", { placeholder: 'k' }),
      groups: GROUPS,
    }),
  },
  columns: {
    a: 'text',
    b: 'text',
    similarity: 'decimal',
    shared: 'integer',
    a_trips: 'integer',
    b_trips: 'integer',
  },
  memory: 'about 35 bytes a tap, spilled to disk past --memory',
  examples: [
    'trips.parquet --card 602141128 --top 5',
    'taps.csv -o pairs.csv',
    '"2018-09-*.csv.gz" --min-shared 10 --tolerance 30s',
  ],
});

export const METRO_EXPLAIN = spec({
  ...OF_TAPS,
  name: 'metro explain',
  summary: 'show the evidence for one pair',
  about: `Show the evidence for one pair: every trip of both cards in time order, the
shared ones side by side with the seconds between them, and how many other cards
match each. The flags under Pairs say whether metro similar would list the pair.
The summary gives their meetings at the gates, as metro companions counts them.`,
  roles: `${OF_TAPS.roles}; optional gate`,
  arguments: [
    { name: '<a>', help: 'a card', isNoPath: true },
    { name: '<b>', help: 'another card', isNoPath: true },
    TAPS,
  ],
  options: { ...TRIPS, ...PAIRS },
  columns: {
    origin: 'text',
    destination: 'text',
    a_entered: 'time',
    b_entered: 'time',
    a_exited: 'time',
    b_exited: 'time',
    entry_gap_s: 'decimal',
    exit_gap_s: 'decimal',
    other_cards: 'integer',
    a_inferred: 'text',
    b_inferred: 'text',
    similarity: 'decimal',
  },
  memory: 'about 35 bytes a tap, spilled to disk past --memory',
  examples: ['602141128 602141129 trips.parquet'],
});

export const METRO_FLOWS = spec({
  ...OF_TAPS,
  name: 'metro flows',
  summary: 'count trips between stations',
  about: 'Count the trips between each two stations: the origin-destination matrix.',
  options: {
    ...TRIPS,
    ...shared.POSITIONS_OUTPUT,
    ...shared.toCrs(),
    ...group('Cells', {
      by: BY,
      percentiles: option(PERCENTILES, 'add these percentiles of the travel time, such as 50,90'),
      minCount: MIN_COUNT,
    }),
    ...shared.ZONES,
  },
  refuses: { '--crs <system>': "Taps have no positions. Name the stations' system with --stations-crs." },
  reasons: { ...OF_TAPS.reasons, outside_zones: 'A station is in no zone' },
  columns: { origin: 'text', destination: 'text', trips: 'integer', median_minutes: 'decimal' },
  memory: 'about 30 bytes a tap, spilled to disk past --memory',
  examples: [
    'taps.csv --by hour --min-count 10 -o flows.csv',
    'taps.csv --stations stations.csv --zones districts.shp -o flows.geojson',
  ],
});

/** Those of `TRIPS`, less some. */
const tripsWithout = <Name extends keyof typeof TRIPS>(...names: Name[]): Omit<typeof TRIPS, Name> =>
  Object.fromEntries(Object.entries(TRIPS).filter(([name]) => !names.includes(name as Name))) as Omit<
    typeof TRIPS,
    Name
  >;

const EVERY = option(INTERVAL, 'the length of an interval, counted from midnight', { default: '15m' });

export const METRO_STATIONS = spec({
  ...OF_TAPS,
  name: 'metro stations',
  roles: `${OF_TAPS.roles}, gate`,
  summary: "count each station's entries and exits",
  about: "Count each station's entries and exits in each interval, from all taps, paired or not.",
  options: {
    ...tripsWithout('maxTrip', 'dayStart', 'impute'),
    ...group('Cells', {
      every: EVERY,
      minCount: option(type.count(0), 'hide smaller counts, for publication', { default: 1 }),
    }),
  },
  columns: { station: 'text', time: 'time', entries: 'integer', exits: 'integer' },
  memory: 'about 30 bytes a tap, spilled to disk past --memory',
  examples: ['taps.csv --every 1h -o stations.xlsx'],
});

export const TRANSFER_COLUMNS = {
  station: 'text',
  from_line: 'text',
  to_line: 'text',
  time: 'time',
  passengers: 'decimal',
} as const;

export const METRO_LOADS = spec({
  ...OF_TAPS,
  name: 'metro loads',
  summary: 'count the passengers on each section of a line',
  about: `Count the passengers on each section, in each direction and interval. Running and transfer
times are learned from the trips, and a trip is shared among routes by how well each
explains its duration.`,
  options: {
    ...TRIPS,
    ...group('Loads', {
      network: option(
        type.TABLE,
        "a table of line and station in running order, Amap's JSON or a GTFS feed",
        {
          required: 'Give the lines with --network FILE: a table of line and station, in running order.',
        },
      ),
      networkEncoding: option(type.ENCODING, "that file's encoding", { defaultText: 'that of the taps' }),
      networkCrs: shared.OWN_CRS,
      every: EVERY,
      transfers: option(
        type.OUTPUT_FILE,
        `write each interchange's transfers: ${Object.keys(TRANSFER_COLUMNS).join()}`,
      ),
      minCount: option(type.count(0), 'leave out cells with fewer passengers, for publication', {
        default: 0,
      }),
    }),
  },
  columns: { line: 'text', from: 'text', to: 'text', time: 'time', passengers: 'decimal' },
  reasons: {
    ...OF_TAPS.reasons,
    outside_network: 'A station is not in the network',
    no_route: 'No line leads from one station to the other',
  },
  memory: 'about 30 bytes a tap, spilled to disk past --memory',
  examples: ['taps.csv --network lines.csv -o loads.csv --transfers transfers.csv'],
});

const OF_JOURNEY = {
  journey: 'integer',
  card: 'text',
  origin: 'text',
  destination: 'text',
  entered: 'time',
  exited: 'time',
} as const;
export const PER_RIDE = { ...OF_JOURNEY, mode: 'text', inferred: 'text' } as const;

export const METRO_JOURNEYS = spec({
  ...OF_TAPS,
  name: 'metro journeys',
  roles: `${OF_TAPS.roles}, route; or only card, origin, entered`,
  summary: 'join rides by bus and metro into journeys',
  about: `Join each card's rides by bus and metro into journeys. Where no exit is recorded, the
stop is inferred from where the card boards next.`,
  options: {
    ...tripsWithout('impute'),
    ...group('Journeys', {
      maxTransfer: option(type.DURATION, 'the longest time from an exit to the next boarding', {
        default: '45m',
      }),
      perRide: option(type.SWITCH, 'a row for each ride, with the number of its journey'),
    }),
  },
  columns: { ...OF_JOURNEY, rides: 'integer', modes: 'text' },
  otherColumns: `. With --per-ride:\n${Object.keys(PER_RIDE).join()}`,
  memory: 'about 80 bytes a ride, spilled to disk past --memory',
  examples: ['rides.csv -o journeys.csv', 'boardings.csv --per-ride -o rides.csv'],
});

export const METRO_COMMUTES = spec({
  ...OF_TAPS,
  name: 'metro commutes',
  summary: 'find where cards live and work',
  about: "Find each commuter's home and work stations, from repeated trips there and back.",
  options: {
    ...TRIPS,
    ...group('Commuters', {
      minDays: option(type.count(), 'the fewest days with a trip to work and back', { default: 3 }),
    }),
  },
  columns: {
    card: 'text',
    home: 'text',
    work: 'text',
    commute_days: 'integer',
    days: 'integer',
    leaves_home: 'text',
    leaves_work: 'text',
  },
  memory: 'about 25 bytes a tap, spilled to disk past --memory',
  examples: ['taps.csv --pseudonymize -o commutes.csv'],
});

export const GENERATE_METRO = spec({
  name: 'generate metro',
  summary: 'a tap log with companions planted in it',
  about: 'Make up a tap log in time order: commuters, occasional riders, companions and dirt.',
  options: {
    ...shared.TABLE_OUTPUT,
    ...group('City', {
      cards: option(type.count(1, 20_000_000), 'how many cards', { default: 10_000 }),
      days: option(type.count(1, 3660), 'how many days, from Saturday 2018-09-01', { default: 14 }),
      seed: shared.SEED,
      missing: option(type.SHARE, 'the share of taps that go unrecorded', { default: 0.002 }),
      network: option(type.OUTPUT_FILE, 'let trips follow lines, and write those: line,station,lon,lat'),
      truth: option(type.OUTPUT_FILE, 'write who each card is: card,kind,home,work,group,shares'),
    }),
    ...group('Difficulties', {
      couples: option(type.SHARE, 'the share of riders with companions, who then are of all five kinds'),
      companionGap: option(type.positive(type.DURATION), "the median gap between companions' taps", {
        defaultText: 'up to 30s',
      }),
      homes: option(type.count(1, 169), 'crowd all homes into so many stations'),
      headway: option(type.positive(type.DURATION), 'run trains this far apart, so that exits bunch'),
      clock: option(type.positive(type.DURATION), 'cut times to this, such as 1m'),
      matches: option(type.count(0, 3660), 'evenings on which fans leave a stadium together'),
      gates: option(type.count(1, 64), 'add a column gate, with so many gates at a station'),
    }),
  },
  columns: { id: 'text', time: 'text', station: 'text', type: 'text' },
  memory: 'about 150 bytes a card, however many days',
  examples: ['--cards 50000 --days 30 -o taps.csv --truth truth.csv'],
});

export interface MetroOptions extends OptionsOf<typeof METRO_TRIPS.options> {}
export interface MetroCompanionsOptions extends OptionsOf<typeof METRO_COMPANIONS.options> {}
export interface MetroSimilarOptions extends OptionsOf<typeof METRO_SIMILAR.options> {}
export interface MetroExplainOptions extends OptionsOf<typeof METRO_EXPLAIN.options> {}
export interface MetroFlowsOptions extends OptionsOf<typeof METRO_FLOWS.options> {}
export interface MetroStationsOptions extends OptionsOf<typeof METRO_STATIONS.options> {}
export interface MetroLoadsOptions extends OptionsOf<typeof METRO_LOADS.options> {}
export interface MetroJourneysOptions extends OptionsOf<typeof METRO_JOURNEYS.options> {}
export interface MetroCommutesOptions extends OptionsOf<typeof METRO_COMMUTES.options> {}
export interface GenerateMetroOptions extends OptionsOf<typeof GENERATE_METRO.options> {}
