import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';
import { SPEED_UNITS } from '../../command/units.js';
import { LAYOUTS } from './read/layouts.js';

const SPEED_LIMIT: type.OptionType<string, number | 'none'> = {
  ...type.SPEED,
  parse: (flag, given) => (given === 'none' ? given : type.positive(type.SPEED).parse!(flag, given)),
};

/** What every `traces` command that reads takes. */
const FIXES = {
  ...shared.RUN,
  ...shared.POSITIONS_OUTPUT,
  ...group('Input', {
    ...shared.INPUT,
    ...shared.POINTS,
    ...shared.NUMBERS,
    layout: option(type.choice('name', Object.keys(LAYOUTS)), 'a known public layout'),
    oneVehicle: option(type.SWITCH, 'a file with no vehicle column is one, however its rows look'),
    ...shared.PLANAR,
    speedUnit: option(type.choice('unit', Object.keys(SPEED_UNITS)), "the unit of the input's speeds", {
      defaultText: 'as the header or the positions show',
    }),
    ...shared.TIMES,
    moving: option(type.SWITCH, 'keep fixes whose speed is not 0'),
    vehicles: option(type.text('regex'), 'keep vehicles whose id matches'),
    bbox: option(type.numbers('w,s,e,n'), 'keep fixes in this box, edges included'),
  }),
};

export const TRACKS = {
  gap: option(type.positive(type.DURATION), 'a silence this long ends a trip or a stop', { default: '5m' }),
  maxSpeed: option(SPEED_LIMIT, 'reject fixes that could only be reached faster, such as 120km/h, or none', {
    defaultText: 'suits each vehicle',
  }),
};

const OF_FIXES = {
  arguments: [{ name: '<files...>', help: 'files, folders or globs of fixes, or - for standard input' }],
  roles: 'vehicle, time, lon and lat (or x and y in metres), and speed if there is one',
  reasons: {
    missing_vehicle: ['No vehicle', '缺少车辆编号'],
    too_fast: ['An impossible jump', '位置跳变过快'],
    short_trip: ['Too few fixes for a trip', '定位点太少，不成行程'],
  },
} as const;

const FIX = { vehicle: 'text', time: 'time', lon: 'decimal', lat: 'decimal', speed: 'decimal' } as const;
const SPAN = { vehicle: 'text', start: 'time', end: 'time' } as const;
export const PER_TRIP = {
  trip: 'integer',
  ...SPAN,
  points: 'integer',
  length_m: 'decimal',
  duration_s: 'decimal',
} as const;

export const TRACES_CONVERT = spec({
  ...OF_FIXES,
  name: 'traces convert',
  summary: 'write fixes as one clean table',
  about: 'Write fixes as one clean table, in input order.',
  options: {
    ...FIXES,
    ...group('Columns', { keep: option(type.COLUMNS, 'carry other columns along, by name or by number') }),
  },
  refuses: {
    '--max-speed <speed>':
      '--max-speed needs each vehicle in order. Use traces trips --min-points 1 --max-speed.',
  },
  columns: FIX,
  otherColumns: ' (or x,y), with speed in m/s',
  memory: 'constant, since rows are written as they are read',
  examples: ['koln.tr --layout cologne --moving -o fixes.csv'],
});

export const TRACES_TRIPS = spec({
  ...OF_FIXES,
  name: 'traces trips',
  summary: 'cut traces into trips',
  about: "Put each vehicle's fixes in order, and cut them into trips.",
  options: {
    ...FIXES,
    ...shared.REPORT,
    ...group('Trips', {
      ...TRACKS,
      splitOn: option(
        type.textOrNumber('column'),
        "also cut where this column changes, such as a taxi's occupancy",
      ),
      minPoints: option(type.count(), 'drop trips of fewer fixes', { default: 2 }),
      perTrip: option(type.SWITCH, 'write one row for each trip'),
      keep: option(type.COLUMNS, "carry other columns along; with --per-trip, the first fix's"),
    }),
  },
  columns: { trip: 'integer', ...FIX },
  otherColumns: ` (or x,y). With --per-trip:\n${Object.keys(PER_TRIP).join()}, and a line in geographic files`,
  memory: 'about 90 bytes a fix, spilled to disk past --memory',
  examples: [
    'cabspottingdata --split-on occupied --per-trip -o trips.geojson',
    "koln.tr --layout cologne --moving --vehicles '^\\d+$' --gap 30s --min-points 60",
  ],
});

export const TRACES_STOPS = spec({
  ...OF_FIXES,
  name: 'traces stops',
  summary: 'find where vehicles stayed',
  about: 'Find where each vehicle stayed.',
  options: {
    ...FIXES,
    ...shared.REPORT,
    ...group('Stops', {
      ...TRACKS,
      radius: option(type.LENGTH, "how far a stop's fixes may lie from its first", {
        placeholder: 'distance',
        default: '100m',
      }),
      minDuration: option(type.positive(type.DURATION), 'the shortest stop', { default: '5m' }),
    }),
  },
  columns: { ...SPAN, lon: 'decimal', lat: 'decimal', points: 'integer', duration_s: 'decimal' },
  otherColumns: ' (or x,y)',
  memory: 'about 35 bytes a fix, spilled to disk past --memory',
  examples: ['fixes.csv --radius 50m --min-duration 10m -o stops.gpkg'],
});

export const GENERATE_TRACES = spec({
  name: 'generate traces',
  summary: 'vehicle traces with known trips',
  about: 'Make up a day of traffic in time order, with a fix every second and a few repeated rows.',
  options: {
    ...shared.TABLE_OUTPUT,
    ...group('City', {
      vehicles: option(type.count(1, 2_000_000), 'how many vehicles; each makes about 500 fixes', {
        default: 1000,
      }),
      seed: shared.SEED,
      layout: option(
        type.choice<string>('name', ['cologne']),
        'cologne: time, id, x, y and speed, with spaces and no header',
      ),
      truth: option(type.OUTPUT_FILE, 'write the trips: trip,vehicle,start,end,points,parked_s'),
    }),
  },
  columns: { vehicle: 'text', time: 'time', lon: 'decimal', lat: 'decimal', speed_mps: 'decimal' },
  memory: 'about 100 bytes a vehicle',
  examples: ['--vehicles 5000 -o fixes.csv --truth truth.csv'],
});

export type TracesOptions = OptionsOf<typeof FIXES>;
export interface TracesConvertOptions extends OptionsOf<typeof TRACES_CONVERT.options> {}
export interface TracesTripsOptions extends OptionsOf<typeof TRACES_TRIPS.options> {}
export interface TracesStopsOptions extends OptionsOf<typeof TRACES_STOPS.options> {}
export interface GenerateTracesOptions extends OptionsOf<typeof GENERATE_TRACES.options> {}
