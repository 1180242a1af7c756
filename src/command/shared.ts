// The options that commands of several jobs take.
import type { Progress } from '../engine/engine.js';
import { usageError } from '../errors.js';
import * as kinds from './kinds.js';
import { type Argument, group, type Option, option } from './spec.js';
import * as type from './types.js';

const ROLE_MAP: type.OptionType<Record<string, string | number>> = {
  kind: kinds.recordOf(kinds.stringOrNumber),
  placeholder: 'role=column,...',
  fromText(word, earlier?: Record<string, string>) {
    // A comma divides only where another role follows, so a column's name may hold one.
    // PowerShell turns the commas into spaces.
    const entries = word
      .split(/[,，]/.test(word) ? /[,，](?=[^,，=]+=)/ : /(?<=[^\s=]) +(?=[\w.]+=)/)
      .map((entry) => {
        const [role, column] = entry.split(/=(.*)/s).map((part) => part.trim());
        if (!role || !column) throw usageError('Write ROLE=COLUMN, as in --map card=card_no,time=3');
        return [role.toLowerCase(), column] as const;
      });
    return { ...earlier, ...Object.fromEntries(entries) };
  },
};

const SETTINGS: type.OptionType<Record<string, string>> = {
  kind: kinds.recordOf(kinds.string),
  placeholder: 'key=value',
  fromText(word, earlier?: Record<string, string>) {
    const [, key, value] = /^([^=\s]+)=(.*)$/s.exec(word) ?? [];
    if (!key) throw usageError('Write KEY=VALUE, as in --spark-conf spark.executor.memory=4g');
    return { ...earlier, [key]: value };
  },
};

const SHEETS: type.OptionType<string | number | readonly (string | number)[]> = {
  ...type.repeated('name', kinds.stringOrNumber),
  kind: kinds.either(kinds.stringOrNumber, kinds.arrayOf(kinds.stringOrNumber)),
};

type Destination = string | NodeJS.WritableStream;

export const DESTINATION: type.OptionType<Destination> = {
  kind: kinds.either(kinds.string, kinds.stream),
  placeholder: 'file',
  offers: 'files',
  isIncidental: true,
};

export const FILES: Argument = {
  name: '<files...>',
  help: 'files, folders or globs, or - for standard input',
};

export const INPUT = group('Input', {
  map: option(ROLE_MAP, 'which column plays which role, by name or by number from 1'),
  encoding: option(type.ENCODING, 'the encoding of text files, such as gbk', { defaultText: 'utf-8' }),
  sheet: option(
    SHEETS,
    "which sheet of a workbook, by name or number; repeatable; a side file's as stations:NAME",
  ),
});

export const NUMBERS = group('Input', {
  decimal: option(
    type.choice('mark', ['point', 'comma']),
    'for a file that does not settle what 1,234 means',
  ),
});

export const TIME_SPELLING = group('Input', {
  timeFormat: option(
    type.text('format'),
    'for ambiguous or rare times: "%d/%m/%Y %H:%M", dmy, mdy, unix, unix-ms, excel, seconds',
    { offers: ['dmy', 'mdy', 'unix', 'unix-ms', 'excel', 'seconds'] },
  ),
  timezone: option(type.text('zone'), 'the local zone, such as Asia/Shanghai or +08:00'),
});

export const TIMES = group('Input', {
  ...TIME_SPELLING,
  from: option(type.textOrNumber('time'), 'keep rows from this time'),
  to: option(type.textOrNumber('time'), 'keep rows before this time'),
});

export const LAYER = group('Input', {
  layer: option(type.text('name'), 'which layer of a GeoPackage, or which Shapefile of a zip'),
});

export const DATUM_SHIFT = option(
  type.numbers('parameters'),
  'from a local datum to WGS 84 or CGCS2000: dx,dy,dz, dx,dy,dz,rx,ry,rz,scale or none',
  { defaultText: 'the registered one' },
);

/** For the commands that read a layer of points as a table. */
export const POINTS = group('Input', { ...LAYER, datumShift: DATUM_SHIFT });

export const SYSTEM = { ...type.textOrNumber('system'), offers: ['wgs84', 'gcj02', 'bd09', 'cgcs2000'] };

/** For the commands whose main input is a table with positions. */
export const CRS = group('Input', {
  crs: option(SYSTEM, 'the system of the positions: gcj02, bd09, or a code such as EPSG:4547', {
    defaultText: "the file's own, or WGS 84",
  }),
});

/** Stands after the option that names a second input. */
export const OWN_CRS = option(SYSTEM, 'its coordinate system, such as gcj02 or EPSG:4547', {
  defaultText: "the file's own, or WGS 84",
});

export const toCrs = (
  defaultText = 'WGS 84',
): { toCrs: Option<string | number, string | number, 'optional'> } =>
  group('Output', {
    toCrs: option(SYSTEM, 'write positions in this system, such as gcj02 or EPSG:4547', { defaultText }),
  });

/** Stands after the option that names a second input. */
export const OWN_LAYER = option(type.text('name'), 'its layer', { defaultText: 'that of --layer' });

export const PLANAR = group('Input', { planar: option(type.SWITCH, 'x and y are metres') });

/** Stands after the option that names a second input. */
export const OWN_ENCODING = option(type.ENCODING, "that file's encoding", {
  defaultText: 'that of --encoding',
});

export const ZONES = group('Zones', {
  zones: option(type.TABLE, 'polygons to add the flows up between'),
  zonesId: option(type.text('attribute'), 'what names a zone', {
    defaultText: 'one with a usual name, such as name',
  }),
  zonesLayer: option(type.text('name'), 'which layer of a GeoPackage, or which Shapefile of a zip'),
  zonesEncoding: OWN_ENCODING,
  zonesCrs: OWN_CRS,
});

export const SEED = option(type.count(0), 'the same seed gives the same data', { default: 1 });

export const LANGUAGE = group('Output', {
  lang: option(type.choice('language', ['en', 'zh']), 'the language of messages, reports and workbooks', {
    implied: 'en',
    defaultText: "en, but the terminal follows the system's",
  }),
});

export const CONTROL = {
  ...LANGUAGE,
  signal: option({ kind: kinds.signal }, 'stops the run; a stream first finishes what it has read', {
    libraryOnly: true,
  }),
  onProgress: option({ kind: kinds.callback<Progress>() }, 'is told of each stage and warning', {
    libraryOnly: true,
  }),
};

/** Every command has these flags. They are about printing, so the library lets them pass and has no use for them. */
export const MESSAGES = group('Output', {
  quiet: option(type.SWITCH, 'show no progress bar and no summary'),
  debug: option(type.SWITCH, 'show the stack trace of an error'),
});

const TEMP = option(type.FOLDER, 'where to spill', { defaultText: "the system's temporary folder" });

/** What every command that gives a summary takes. */
export const SUMMARY = group('Output', {
  ...CONTROL,
  temp: option(TEMP, TEMP.help, { libraryOnly: true }),
  summary: option(type.OUTPUT_FILE, 'at the end, write the counts, times and options as JSON'),
  rawText: option(type.SWITCH, "put no ' before text that a spreadsheet would run, and take none off"),
});

const outputAs = (formats: string): Option<Destination, Destination, 'optional'> => ({
  ...option(DESTINATION, formats, { short: 'o', defaultText: 'CSV on standard output' }),
  group: 'Output',
});

export const TABLE_OUTPUT = {
  ...group('Output', {
    bom: option(type.SWITCH, 'begin CSV and TSV with a byte-order mark, so that Excel reads Chinese in them'),
  }),
  output: outputAs('.csv, .tsv, .jsonl, .xlsx, .parquet, or DIR/ for Parquet parts'),
  ...SUMMARY,
};
export const POSITIONS_OUTPUT = {
  output: outputAs(
    '.csv, .tsv, .jsonl, .geojson, .gpkg, .fgb, .shp, .xlsx, .parquet, or DIR/ for Parquet parts',
  ),
};
export const FEATURES_OUTPUT = {
  output: outputAs(
    '.gpkg, .shp, .zip, .fgb, .parquet, .geojson, .geojsonl, .xlsx, .csv, .txt for boundary points, or DIR/ for GeoParquet parts',
  ),
};

export const REJECTS = group('Output', {
  rejects: option(type.OUTPUT_FILE, 'list each rejected row with its reason'),
});

/** The memory of each Node process on Spark. */
export const SPARK_MEMORY = '2GB';

export const RESOURCES = group('Resources', {
  threads: option(type.count(1, 256), 'how many threads to work on', {
    defaultText: 'all cores',
    isIncidental: true,
  }),
  memory: option(type.positive(type.SIZE), 'spill to disk to stay under this, such as 4GB', {
    defaultText: `half the machine's; on Spark, ${SPARK_MEMORY} a process`,
    isIncidental: true,
  }),
  temp: TEMP,
  engine: option(type.choice('name', ['local', 'spark']), 'what runs the job', { implied: 'local' }),
  master: option(type.text('url'), "Spark's master", { implied: 'local[*]', isIncidental: true }),
  sparkConf: option(SETTINGS, 'a setting for Spark; repeatable', { isIncidental: true }),
  shipNode: option(type.SWITCH, "send Node to Spark's executors with the job", { isIncidental: true }),
  dryRun: option(type.SWITCH, 'show what would be submitted to Spark, and run nothing'),
});

/** What every command that reads and writes tables takes. */
export const RUN = { ...RESOURCES, ...TABLE_OUTPUT, ...REJECTS, temp: RESOURCES.temp };

export const REPORT = group('Output', {
  report: option(type.OUTPUT_FILE, 'write one page of charts and maps that opens offline', {
    placeholder: 'file.html',
  }),
  basemap: option(type.TABLE, 'draw this layer or OpenStreetMap extract under its maps'),
  basemapLayer: option(type.text('name'), 'which layer of a GeoPackage, or which Shapefile of a zip'),
  basemapEncoding: OWN_ENCODING,
  basemapCrs: OWN_CRS,
  tiles: option(type.text('url'), 'the tiles that a reader may turn on, with {z}, {x} and {y}', {
    defaultText: "OpenStreetMap's",
  }),
});

/** What every command that follows a stream takes. */
export const LIVE = group('Output', {
  ...SUMMARY,
  rejects: option(type.OUTPUT_FILE, 'append each rejected row with its reason'),
});

export const TLS = group('Services', {
  tlsCa: option(type.FILE, "the private authority of the servers' certificates, as PEM"),
});

/** A job adds its own `topic`. */
export const KAFKA = group('Services', {
  kafka: option(
    { kind: kinds.either(kinds.string, kinds.arrayOf(kinds.string)), placeholder: 'host:port,...' },
    "Kafka's brokers",
  ),
  kafkaTls: option(type.SWITCH, 'reach Kafka over TLS'),
  kafkaSasl: option(
    type.choice<string>('mechanism', ['plain', 'scram-sha-256', 'scram-sha-512']),
    'how CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD log in',
  ),
  ...TLS,
});

/** What every command that watches a topic takes. */
export const WATCH = {
  ...group('Output', { rejectsTopic: option(type.text('name'), 'send rejected records to this topic') }),
  ...group('Services', {
    untilEnd: option(type.SWITCH, "stop at the topic's present end"),
    sessionTimeout: option(type.positive(type.DURATION), "how soon others take a dead watcher's partitions", {
      implied: '10s',
    }),
    metrics: option(
      type.textOrNumber('[host:]port'),
      'serve /metrics and /health, on loopback unless a host is given',
    ),
  }),
};
