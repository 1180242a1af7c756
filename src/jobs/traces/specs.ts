import { BY, INTERVAL, MIN_COUNT } from '../../command/periods.js';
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
  ...shared.toCrs(),
  ...group('Input', {
    ...shared.INPUT,
    ...shared.POINTS,
    ...shared.NUMBERS,
    layout: option(type.choice('name', Object.keys(LAYOUTS)), 'a known public layout'),
    oneVehicle: option(type.SWITCH, 'a file with no vehicle column is one, however its rows look'),
    ...shared.PLANAR,
    ...shared.CRS,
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

/** How tracks become trips, in every command that cuts them. */
export const TRIPS = group('Trips', {
  ...TRACKS,
  splitOn: option(
    type.textOrNumber('column'),
    "also cut where this column changes, such as a taxi's occupancy",
  ),
  occupied: option(type.SWITCH, "cut where a taxi's status changes, and keep the trips with a passenger"),
  flicker: option(type.count(0, 100), 'a change that is taken back within so many fixes starts no trip', {
    default: 2,
  }),
  minPoints: option(type.count(), 'drop trips of fewer fixes', { default: 2 }),
});

const ROADS = {
  roadsLayer: shared.ZONES.zonesLayer,
  roadsEncoding: shared.OWN_ENCODING,
  roadsCrs: shared.OWN_CRS,
};

const OF_FIXES = {
  arguments: [{ name: '<files...>', help: 'files, folders or globs of fixes, or - for standard input' }],
  roles: 'vehicle, time, lon and lat (or x and y in metres), and speed if there is one',
  reasons: {
    missing_vehicle: 'No vehicle',
    too_fast: 'An impossible jump',
    short_trip: 'Too few fixes for a trip',
    not_occupied: 'The trip had no passenger',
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

export const TRIP_ENDS = {
  start_lon: 'decimal',
  start_lat: 'decimal',
  end_lon: 'decimal',
  end_lat: 'decimal',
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
      ...TRIPS,
      perTrip: option(type.SWITCH, 'write one row for each trip'),
      keep: option(type.COLUMNS, "carry other columns along; with --per-trip, the first fix's"),
    }),
  },
  columns: { trip: 'integer', ...FIX },
  otherColumns: ` (or x,y). With --per-trip:\n${Object.keys({ ...PER_TRIP, ...TRIP_ENDS }).join()},\nand a line in geographic files`,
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
      throughSilence: option(
        type.SWITCH,
        'a stop goes on through a silence that ends where it began; adds silent_s',
      ),
    }),
  },
  columns: { ...SPAN, lon: 'decimal', lat: 'decimal', points: 'integer', duration_s: 'decimal' },
  otherColumns: ' (or x,y)',
  memory: 'about 35 bytes a fix, spilled to disk past --memory',
  examples: ['fixes.csv --radius 50m --min-duration 10m -o stops.gpkg'],
});

export const TRACES_FLOWS = spec({
  ...OF_FIXES,
  name: 'traces flows',
  summary: 'count trips between zones or cells',
  about: 'Count the trips between each two zones, or cells of a grid: the origin-destination matrix.',
  options: {
    ...FIXES,
    ...shared.REPORT,
    ...TRIPS,
    ...shared.ZONES,
    ...group('Cells', {
      grid: option(
        type.refusing(type.LENGTH, (side, given) => side < 10 && `${given}: give 10m or more.`),
        'in place of --zones, squares of this side, such as 500m',
      ),
      by: BY,
      minCount: MIN_COUNT,
    }),
  },
  reasons: {
    ...OF_FIXES.reasons,
    outside_zones: 'The trip begins or ends in no zone',
  },
  columns: {
    origin: 'text',
    destination: 'text',
    trips: 'integer',
    median_minutes: 'decimal',
    median_m: 'decimal',
  },
  otherColumns: ', and a desire line in geographic files',
  memory: 'about 35 bytes a fix, spilled to disk past --memory',
  examples: [
    'taxis.csv --occupied --grid 500m -o flows.geojson',
    'fixes.csv --zones districts.shp --by hour --min-count 10',
  ],
});

export const SPEED_COLUMNS = {
  road: 'text',
  direction: 'text',
  time: 'time',
  vehicles: 'integer',
  median_kmh: 'decimal',
  p15_kmh: 'decimal',
} as const;

export const TRACES_MATCH = spec({
  ...OF_FIXES,
  name: 'traces match',
  summary: 'put trips on the roads',
  about: 'Find the roads that each trip drove, in order, by a hidden Markov model.',
  options: {
    ...FIXES,
    ...shared.REPORT,
    ...TRIPS,
    ...group('Roads', {
      roads: option(type.TABLE, 'OpenStreetMap (.osm.pbf or .osm), or a layer of lines', {
        required: 'Give the roads with --roads FILE: an OpenStreetMap extract, or a layer of lines.',
      }),
      ...ROADS,
      radius: option(
        type.refusing(
          type.LENGTH,
          (radius, given) => !(radius >= 5 && radius <= 500) && `${given}: give from 5m to 500m.`,
        ),
        'how far a fix may lie from its road',
        { placeholder: 'distance', default: '50m' },
      ),
      speeds: option(type.OUTPUT_FILE, `write each road's speeds: ${Object.keys(SPEED_COLUMNS).join()}`),
      every: option(INTERVAL, 'the length of an interval of --speeds, counted from midnight', {
        implied: '1h',
      }),
    }),
  },
  roles: `${OF_FIXES.roles};\noptionally roads.road and roads.oneway`,
  reasons: { ...OF_FIXES.reasons, unmatched: 'On no road' },
  columns: {
    trip: 'integer',
    vehicle: 'text',
    road: 'text',
    entered: 'time',
    left: 'time',
    length_m: 'decimal',
  },
  otherColumns: ', and a line in geographic files',
  memory: 'about 40 bytes a fix, spilled to disk past --memory, and 200 bytes a vertex of the roads',
  examples: ['taxis.csv --roads chengdu.osm.pbf --crs gcj02 --speeds speeds.csv -o routes.csv'],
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
      roads: option(
        type.TABLE,
        'drive on these roads, with fixes some metres off: OpenStreetMap, or a layer of lines',
      ),
      ...ROADS,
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
export interface TracesFlowsOptions extends OptionsOf<typeof TRACES_FLOWS.options> {}
export interface TracesMatchOptions extends OptionsOf<typeof TRACES_MATCH.options> {}
export interface GenerateTracesOptions extends OptionsOf<typeof GENERATE_TRACES.options> {}
