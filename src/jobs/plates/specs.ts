import { INTERVAL } from '../../command/periods.js';
import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';
import { LAYOUTS } from './read/tables.js';

declare module '../../run/options.js' {
  interface SummaryLists {
    /** Cameras that reads name, and that no side file lists. */
    unknown_cameras?: string[];
    /** Cameras whose clock or position is wrong, the worst first. */
    faulty_cameras?: string[];
    /** For those whose clock is steadily wrong, the seconds that it is ahead. */
    clock_offsets?: Record<string, number>;
  }
}

const MARGIN = type.refusing(
  type.number('factor'),
  (margin) =>
    !(margin >= 1 && margin < Infinity) &&
    `${margin}: give how many times the limit is still possible: 1 or more, such as 1.5.`,
);

const READS = group('Input', {
  ...shared.INPUT,
  ...shared.POINTS,
  ...shared.NUMBERS,
  layout: option(type.choice('name', Object.keys(LAYOUTS)), 'a known public layout'),
  ...shared.PLANAR,
  ...shared.CRS,
  ...shared.TIMES,
});

/** When two reads conflict. */
export const RULE = group('Conflicts', {
  cameras: option(type.TABLE, 'where the cameras stand: camera,lon,lat'),
  camerasEncoding: shared.OWN_ENCODING,
  camerasLayer: shared.OWN_LAYER,
  camerasCrs: shared.OWN_CRS,
  minDistance: option(type.LENGTH, 'reads that are nearer never conflict', { default: '1km' }),
  clockSlack: option(type.DURATION, 'added to the time between two reads', { default: '30s' }),
  limit: option(type.positive(type.SPEED), 'the speed limit', { default: '120km/h' }),
  margin: option(MARGIN, 'how many times the limit a car might still do', { default: 1.5 }),
});

const SECTIONS = group('Conflicts', {
  sections: option(type.TABLE, 'the fastest honest times, which replace the rule: from,to,min_seconds'),
  sectionsEncoding: shared.OWN_ENCODING,
});

const TOPIC = group('Services', {
  ...shared.KAFKA,
  topic: option(type.text('name'), 'the topic of reads', { default: 'reads' }),
});

/** What decides the conflicts of a stream, and where its state is kept. */
const STREAM = {
  ...READS,
  ...group('Conflicts', {
    ...RULE,
    ...SECTIONS,
    lateness: option(type.DURATION, 'put reads in order that are this far out of it', { default: '2m' }),
  }),
  ...group('Services', {
    redis: option(
      type.text('url'),
      'where the state is kept: redis://HOST:PORT, or rediss:// for TLS; a password comes from CITYTRACE_REDIS_PASSWORD',
    ),
    redisPrefix: option(type.text('text'), 'what its keys begin with', { default: 'citytrace' }),
    group: option(type.text('name'), 'watchers of one group share the partitions and the state', {
      default: 'citytrace',
    }),
    ...TOPIC,
    unkeyed: option(type.choice('what', ['stop', 'reject']), 'for a read that is not keyed by its plate', {
      implied: 'stop',
    }),
  }),
};

const OF_READS = {
  arguments: [
    { name: '<reads...>', help: 'files, folders or globs of plate reads, or - for standard input' },
  ],
  roles: `plate, time, and camera (with --cameras or --sections) or lon and lat (or x and y in metres);
optionally read, direction, plate_type, make, colour and confidence`,
  reasons: {
    no_plate: 'No plate',
    bad_plate: 'Not a plate',
    ambiguous_type: 'No plate type, where the number has several',
    bad_read: 'The record id cannot be used',
    missing_camera: 'No camera',
    unknown_camera: 'The camera is not listed',
  },
} as const;

const CONFLICT = {
  id: 'text',
  plate: 'text',
  plate_type: 'text',
  from_read: 'text',
  from_camera: 'text',
  from_time: 'time',
  to_read: 'text',
  to_camera: 'text',
  to_time: 'time',
  distance_m: 'decimal',
  speed_kmh: 'decimal',
  verdict: 'text',
} as const;

export const PLATES_SCAN = spec({
  ...OF_READS,
  name: 'plates scan',
  summary: 'find cloned plates',
  about: `List each time that a plate was read at two places sooner than a car could drive between them,
with a verdict: clone, misread, camera or unclear. --cases lists the plates that two cars explain
far better than one, by conflicts, jumps and looks. A case is a lead: check the photographs.`,
  options: {
    ...shared.RUN,
    ...shared.REPORT,
    ...shared.toCrs(),
    ...READS,
    ...group('Conflicts', {
      ...RULE,
      ...SECTIONS,
      cases: option(type.OUTPUT_FILE, 'write the suspected plates, strongest first'),
      falseShare: option(type.positive(type.SHARE), 'the share of the cases that may be innocent', {
        default: 0.02,
      }),
      trail: option(
        type.text('plate'),
        "instead of the conflicts, give this plate's reads, divided between vehicles",
      ),
    }),
  },
  columns: CONFLICT,
  memory: 'about 60 bytes a read, spilled to disk past --memory',
  examples: [
    'reads.csv --cameras cameras.csv --cases cases.csv -o conflicts.csv',
    'reads.csv --cameras cameras.csv --trail 冀A12345',
  ],
});

export const PLATES_SECTIONS = spec({
  ...OF_READS,
  name: 'plates sections',
  summary: 'learn driving times between cameras',
  about: `Learn from traffic the fastest honest time between cameras, for plates scan --sections.
With positions, in the reads or from --cameras, no time is learned that no car could drive.`,
  options: {
    ...shared.RUN,
    ...READS,
    ...group('Conflicts', {
      ...RULE,
      sectionsEncoding: option(type.ENCODING, 'has no effect here', { libraryOnly: true }),
      minPlates: option(type.count(), 'list a section only if so many plates agree', { default: 8 }),
    }),
  },
  roles: 'plate, time and camera; optionally plate_type, and lon,lat or x,y',
  columns: { from: 'text', to: 'text', min_seconds: 'integer' },
  memory: 'about 50 bytes a read, spilled to disk past --memory',
  examples: ['reads.csv -o sections.csv'],
});

const JOURNEYS = {
  ...shared.RUN,
  ...shared.REPORT,
  ...READS,
  ...group('Conflicts', { ...RULE, ...SECTIONS }),
  ...group('Trips', {
    gap: option(type.positive(type.DURATION), 'a vehicle that is not read for so long has ended its trip', {
      default: '30m',
    }),
  }),
};

export const PLATES_TRIPS = spec({
  ...OF_READS,
  name: 'plates trips',
  summary: "cut each vehicle's reads into trips",
  about: `List each vehicle's trips from its first camera to its last. Wrong clocks are corrected, and reads
that one car could not have made go to separate trips.`,
  options: {
    ...JOURNEYS,
    ...group('Trips', {
      minCameras: option(type.count(), 'list a trip only if it passes so many cameras', { default: 2 }),
    }),
  },
  roles: 'plate, time, and camera or lon and lat (or x and y in metres); optionally plate_type',
  columns: {
    trip: 'integer',
    plate: 'text',
    plate_type: 'text',
    start: 'time',
    end: 'time',
    from_camera: 'text',
    to_camera: 'text',
    reads: 'integer',
  },
  memory: 'about 50 bytes a read, spilled to disk past --memory',
  examples: ['reads.csv --cameras cameras.csv -o trips.csv'],
});

export const PLATES_TIMES = spec({
  ...OF_READS,
  name: 'plates times',
  summary: 'measure travel times between cameras',
  about: `Give the travel times between successive cameras in each interval, without the cars that stopped on
the way, misreads, clones and bad clocks.`,
  options: {
    ...JOURNEYS,
    ...group('Trips', {
      every: option(INTERVAL, 'the length of an interval, counted from midnight', { default: '1h' }),
    }),
  },
  roles: 'plate, time and camera; optionally lon,lat or x,y, plate_type, make, colour and confidence',
  columns: {
    from: 'text',
    to: 'text',
    time: 'time',
    vehicles: 'integer',
    median_s: 'decimal',
    p85_s: 'decimal',
    speed_kmh: 'decimal',
  },
  memory: 'about 80 bytes a read, spilled to disk past --memory',
  examples: ['reads.csv --cameras cameras.csv --every 15m -o times.csv'],
});

const stateFile = (topic: unknown): string => `.citytrace-feed-${String(topic)}.json`;

export const PLATES_FEED = spec({
  ...OF_READS,
  name: 'plates feed',
  summary: 'send reads to Kafka',
  about:
    'Send log files of reads (CSV or JSON Lines) to Kafka, merged by time and keyed by the folded plate.',
  arguments: [shared.FILES],
  options: {
    ...shared.LIVE,
    ...READS,
    ...TOPIC,
    ...group('Logs', {
      follow: option(type.SWITCH, 'go on as files grow, are rotated and appear'),
      state: option(type.FILE, 'note how far each file was sent, and resume there', {
        defaultText: `with --follow, ${stateFile('TOPIC')}`,
        defaultBeside: ({ follow, topic }) => (follow ? stateFile(topic) : undefined),
      }),
    }),
  },
  memory: 'about 1 MB a file',
  examples: ["'logs/*.csv' --kafka localhost:9092 --topic reads --follow"],
});

export const PLATES_WATCH = spec({
  ...OF_READS,
  name: 'plates watch',
  summary: 'find conflicts in a live stream',
  about: `Follow a stream of reads, as CSV or JSON Lines, and write one JSON line for each conflict as soon
as it is known. Verdicts are provisional.`,
  arguments: [{ name: '[reads]', help: 'a file, or - for standard input', default: '-' }],
  options: {
    ...group('Output', {
      output: option(shared.DESTINATION, 'append to this .jsonl file', {
        short: 'o',
        defaultText: 'standard output',
      }),
      alertsTopic: option(type.text('name'), 'send conflicts to this topic, in place of standard output'),
      ...shared.LIVE,
    }),
    ...STREAM,
    ...shared.WATCH,
  },
  columns: CONFLICT,
  memory: 'about 150 bytes for each plate that could still conflict',
  examples: [
    '< reads.csv',
    '--kafka localhost:9092 --redis redis://localhost --cameras cameras.csv -o alerts.jsonl',
  ],
});

export const PLATES_TOPOLOGY = spec({
  name: 'plates topology',
  summary: 'write a Storm topology',
  about: `Write an Apache Storm topology for Flux: a Kafka spout, then split, speed and storage bolts that
run the detector of plates watch.`,
  options: {
    signal: shared.CONTROL.signal,
    ...shared.LANGUAGE,
    rawText: option(type.SWITCH, shared.SUMMARY.rawText.help, { libraryOnly: true }),
    ...STREAM,
    // The bolts read these for themselves, so they cannot be rows in memory.
    ...group('Conflicts', {
      cameras: option(type.FILE, RULE.cameras.help),
      sections: option(type.FILE, SECTIONS.sections.help),
    }),
    ...group('Services', {
      kafka: option(TOPIC.kafka, TOPIC.kafka.help, { implied: 'localhost:9092' }),
      redis: option(STREAM.redis, STREAM.redis.help, { implied: 'redis://localhost:6379' }),
    }),
    ...group('Topology', {
      output: option(type.FOLDER, 'where to write topology.yaml and settings.json', {
        short: 'o',
        required: 'Name the folder to write in with -o DIR.',
      }),
      alerts: option(type.OUTPUT_FILE, 'where the storage bolt appends conflicts', {
        defaultText: 'conflicts.jsonl there',
      }),
      parallelism: option(type.count(1, 1024), 'tasks of the split bolt, and of the speed bolt', {
        implied: 2,
      }),
    }),
  },
  examples: ['-o /opt/plates --kafka kafka:9092 --redis redis://redis --cameras cameras.csv'],
});

export const GENERATE_PLATES = spec({
  name: 'generate plates',
  summary: 'plate reads with known clones',
  about: 'Make up the reads of cars that drive past cameras, with clones, misreads and wrong clocks.',
  options: {
    ...shared.TABLE_OUTPUT,
    ...shared.INPUT,
    ...shared.POINTS,
    ...shared.PLANAR,
    ...group('City', {
      vehicles: option(type.count(1, 1_000_000), 'how many cars', { default: 2000 }),
      days: option(type.count(1, 3660), 'how many days', { default: 7 }),
      cameras: option(type.TABLE, RULE.cameras.help, { defaultText: '600 made-up ones' }),
      camerasEncoding: shared.OWN_ENCODING,
      camerasCrs: shared.OWN_CRS,
      clones: option(type.SHARE, 'the share of plates that are on a second car', { default: 0.001 }),
      misreads: option(type.SHARE, 'the share of reads with a look-alike plate', { default: 0.03 }),
      missed: option(type.SHARE, 'the share of passages that are not read', { default: 0.1 }),
      repeats: option(
        type.refusing(type.SHARE, (share) => share > 0.5 && `${share}: give at most 0.5.`),
        'the share of passages that are read again',
        { default: 0.01 },
      ),
      badClocks: option(type.SHARE, 'the share of cameras that are ten minutes off', { default: 0.01 }),
      seed: shared.SEED,
      truth: option(type.OUTPUT_FILE, 'write the cloned plates: plate,plate_type,conflicts'),
      rate: option(type.positive(type.number('n')), 'write so many reads a second, as a live stream'),
    }),
  },
  columns: {
    read: 'integer',
    plate: 'text',
    plate_type: 'text',
    camera: 'text',
    time: 'time',
    make: 'text',
    colour: 'text',
  },
  otherColumns: '; and lon,lat if the cameras are made up',
  memory: 'about 1 KB a vehicle',
  examples: ['--rate 5000 | citytrace plates watch', '--vehicles 20000 -o reads.csv --truth clones.csv'],
});

/** How reads are read, and where the cameras stand. */
export type RoadOptions = OptionsOf<typeof READS & typeof RULE & typeof SECTIONS>;
export interface PlatesScanOptions extends OptionsOf<typeof PLATES_SCAN.options> {}
export interface PlatesSectionsOptions extends OptionsOf<typeof PLATES_SECTIONS.options> {}
export interface PlatesTripsOptions extends OptionsOf<typeof PLATES_TRIPS.options> {}
export interface PlatesTimesOptions extends OptionsOf<typeof PLATES_TIMES.options> {}
export interface PlatesFeedOptions extends OptionsOf<typeof PLATES_FEED.options> {}
export interface PlatesWatchOptions extends OptionsOf<typeof PLATES_WATCH.options> {}
export interface PlatesTopologyOptions extends OptionsOf<typeof PLATES_TOPOLOGY.options> {}
export interface GeneratePlatesOptions extends OptionsOf<typeof GENERATE_PLATES.options> {}
