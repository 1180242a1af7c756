import {
  dedupe,
  metroSimilar,
  metroTrips,
  parcelsClip,
  platesScan,
  platesWatch,
  setjoin,
  tracesConvert,
} from 'citytrace';
import { LiveRun } from '../../dist/stream/live.js';
import { Logs } from '../../dist/jobs/plates/feed/logs.js';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

// A small table for every reader, in which each row counts towards the answer. Times are dates, and numbers numbers.

const at = (clock) => new Date(`2018-09-01T${clock}:00Z`);
const square = (x, y, side) =>
  `POLYGON ((${x} ${y}, ${x + side} ${y}, ${x + side} ${y + side}, ${x} ${y + side}, ${x} ${y}))`;

const TAPS = [
  ['card', 'time', 'station', 'type'],
  ...['01067', '北 2', 'c3'].flatMap((card) => [
    [card, at('09:05'), '老街', 'in'],
    [card, at('12:35'), 'Old Street', 'out'],
  ]),
];
const TRIPS = [
  ['card', 'origin', 'destination', 'entered', 'exited'],
  ['01067', '老街', 'Old Street', at('11:05'), at('12:35')],
  ['北 2', 'Old Street', '老街', at('20:05'), at('20:35')],
];
const STATIONS = [
  ['station', 'alias'],
  ['东门', '老街'],
  ['Central Station', 'Old Street'],
];
const TOKENS = [
  ['id', 'token'],
  ...['01067', '北 2'].flatMap((id) => [
    [id, '老街'],
    [id, 'Old Street'],
  ]),
  ['北 2', 'c3'],
];
const FIXES = [
  ['vehicle', 'time', 'lon', 'lat', 'speed_ms'],
  ['01067', at('08:05'), 114.057, 22.543, 1.5],
  ['北 2', at('12:35'), 114.1, 22.6, 12],
  ['北 2', at('20:05'), 114.2, 22.625, 0],
];
const PLACES = [
  ['id', 'name', 'lon', 'lat'],
  ['01067', '老街 Tea House', 114.057, 22.543],
  ['北 2', '老街 Tea House', 114.0571, 22.5431],
];
const READS = [
  ['plate', 'time', 'camera'],
  ['粤B12345', at('08:05'), '老街'],
  ['粤B12345', at('08:06'), 'Old Street'],
  ['粤B12345', at('12:35'), 'Old Street'],
  ['粤B12345', at('12:36'), '老街'],
];
const CAMERAS = [
  ['camera', 'lon', 'lat'],
  ['老街', 114.057, 22.543],
  ['Old Street', 114.5, 22.625],
];
const SECTIONS = [
  ['from', 'to', 'min_seconds'],
  ['老街', 'Old Street', 600.5],
  ['Old Street', '老街', 1200.25],
];
const PLACED_READS = READS.map((row, number) => [
  ...row,
  ...(number === 0 ? CAMERAS[0] : CAMERAS.find(([camera]) => camera === row[2])).slice(1),
]);
const PARCELS = [
  ['class', 'geometry'],
  ['水田', square(114, 22, 0.5)],
  ['dry land', square(114.5, 22, 0.5)],
];
const PATCHES = [
  ['kind', 'geometry'],
  ['新建', square(114.25, 22.25, 0.5)],
  ['road works', square(114, 22, 0.125)],
];

const textOf = (cell) =>
  cell instanceof Date ? cell.toISOString().slice(0, 19).replace('T', ' ') : String(cell);

export const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

export function csvOf(table, { delimiter = ',', newline = '\n', spell = (text) => text } = {}) {
  const cellOf = (text) => (text.includes(delimiter) || /["\n]/.test(text) ? quoted(text) : text);
  return table
    .map((row) => row.map((cell) => spell(cellOf(textOf(cell)))).join(delimiter) + newline)
    .join('');
}

const clean = (table) => fileWith(csvOf(table));

/** What `plates feed` would send. */
export async function fed(file, options) {
  const run = new LiveRun(options);
  const rows = [];
  const summary = await run.complete(async () => {
    const logs = new Logs(run, [file], options, []);
    await logs.start();
    for (const cursor of logs.open)
      for (await cursor.fill(); cursor.time !== undefined; await cursor.fill())
        rows.push(JSON.parse(cursor.take().value));
  });
  return { summary, rows };
}

const timezone = '+08:00';
const job =
  (run, settings = { threads: 1, timezone }) =>
  (file, options) =>
    collect(run(file, { ...settings, ...options }));
const NO_TIMES = { threads: 1 };
/** The other files stay in UTF-8. */
const side = (flag, run, settings) =>
  job((file, { encoding, ...options }) => run(file, { ...options, [`${flag}Encoding`]: encoding }), settings);
const NEAR = { within: '25m', like: 'name=0.8', id: 'id' };

/** Each with its table, the rows in its answer, and how to run it on a file. */
export const READERS = {
  taps: [TAPS, 3, job(metroTrips)],
  trips: [TRIPS, 2, job(metroTrips)],
  '--stations': [
    STATIONS,
    2,
    side('stations', (stations, options) => metroTrips(clean(TRIPS), { ...options, stations })),
  ],
  '--stations of one column': [
    [['station name'], ['老街站'], ['Old Street站']],
    2,
    side('stations', (stations, options) => metroTrips(clean(TRIPS), { ...options, stations })),
  ],
  '--card': [
    [['card'], ['01067'], ['北 2']],
    3,
    side('card', (file, options) => metroSimilar(clean(TAPS), { ...options, minTrips: 1, card: `@${file}` })),
  ],
  setjoin: [TOKENS, 1, job((file, options) => setjoin(file, { ...options, threshold: 0.5 }), NO_TIMES)],
  'setjoin --with': [
    TOKENS,
    4,
    side(
      'with',
      (file, options) => setjoin(clean(TOKENS), { ...options, threshold: 0.5, with: file }),
      NO_TIMES,
    ),
  ],
  traces: [FIXES, 3, job(tracesConvert)],
  dedupe: [PLACES, 1, job((file, options) => dedupe(file, { ...options, ...NEAR }), NO_TIMES)],
  'dedupe --with': [
    PLACES,
    4,
    side('with', (file, options) => dedupe(clean(PLACES), { ...options, ...NEAR, with: file }), NO_TIMES),
  ],
  'plates scan': [PLACED_READS, 2, job(platesScan)],
  'plates watch': [PLACED_READS, 2, job(platesWatch, { timezone })],
  'plates feed': [PLACED_READS, 4, (file, options) => fed(file, { timezone, ...options })],
  '--cameras': [
    CAMERAS,
    2,
    side('cameras', (cameras, options) => platesScan(clean(READS), { ...options, cameras })),
  ],
  '--sections': [
    SECTIONS,
    2,
    side('sections', (sections, options) => platesScan(clean(READS), { ...options, sections })),
  ],
  parcels: [
    PARCELS,
    2,
    job(
      (file, options) => totals(file, clean(PATCHES), { ...options, patchEncoding: 'utf-8' }, 'class'),
      NO_TIMES,
    ),
  ],
  patches: [
    PATCHES,
    2,
    side('patch', (file, options) => totals(clean(PARCELS), file, options, 'kind'), NO_TIMES),
  ],
};

/** Without the name of the column, which is the file's own. */
async function totals(parcels, patches, options, column) {
  const { summary, rows } = await collect(
    parcelsClip(parcels, patches, { ...options, crs: 'metres', totals: column }),
  );
  return { summary, rows: rows.map(Object.values) };
}
