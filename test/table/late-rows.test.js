import { gzipSync } from 'node:zlib';
import {
  dedupe,
  metroFlows,
  metroTrips,
  parcelsClip,
  platesScan,
  platesWatch,
  setjoin,
  tracesTrips,
} from 'citytrace';
import { expect, it } from 'vitest';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';

const CLEAN_ROWS = 400_000;
const TRIANGLE = '"POLYGON((0 0,1 0,1 1,0 0))"';

/** Each reader's header, its nth row, a row that it alone rejects, and how to run it. */
const READERS = {
  taps: [
    'card,time,station,type',
    (n) => `${n >> 1},2018-09-01 0${n % 2 ? '9:00,B,out' : '8:00,A,in'}`,
    ['1,2018-02-30 08:00,A,in', 'bad_time'],
    metroFlows,
  ],
  trips: [
    'card,origin,destination,entered,exited',
    (n) => `c${n},A,B,2018-09-01 08:00,2018-09-01 09:00`,
    [',A,B,2018-09-01 08:00,2018-09-01 09:00', 'missing_card'],
    metroFlows,
  ],
  setjoin: [
    'id,token',
    (n) => `${n % 1000},${n % 100_003}`,
    [',7', 'missing_id'],
    (file, options) => setjoin(file, { ...options, threshold: 1 }),
  ],
  traces: [
    'vehicle,time,lon,lat',
    (n) => `${n % 100},${1_535_760_000 + n / 100},114,22`,
    ['1,1535760000,#N/A,22', 'bad_position'],
    (file, options) => tracesTrips(file, { ...options, perTrip: true }),
  ],
  dedupe: [
    'id,x',
    (n) => `a,${n}`,
    ['a,12 kg', 'bad_number'],
    (file, options) => dedupe(file, { ...options, on: 'x', within: 0.5 }),
  ],
  'plates scan': [
    'plate,time,lon,lat',
    (n) => `A${n % 1000},${1_535_760_000 + n},114,22`,
    ['A1,1535760000,114,91', 'out_of_range'],
    platesScan,
  ],
  'plates watch': [
    'plate,time,lon,lat',
    (n) => `A${n % 1000},${1_535_760_000 + n},114,22`,
    ['A1,soon,114,22', 'bad_time'],
    platesWatch,
  ],
  parcels: [
    'id,geometry',
    () => `a,${TRIANGLE}`,
    ['a,"POLYGON((0 0,1"', 'bad_geometry'],
    (file, options) =>
      parcelsClip(file, fileWith('wkt\n"POLYGON((5 5,6 5,6 6,5 5))"\n'), { ...options, crs: 'metres' }),
  ],
};

const ON_THREADS = { threads: 2 };
const IN_GZIP = { threads: 1, gzip: true };

it.each([
  ['taps', { threads: 2, gzip: true, encoding: 'gbk' }],
  ['trips', IN_GZIP],
  ['setjoin', ON_THREADS],
  ['traces', IN_GZIP],
  ['dedupe', ON_THREADS],
  ['plates scan', ON_THREADS],
  ['plates watch', { gzip: true }],
  ['parcels', ON_THREADS],
])(
  '%s rejects odd rows after 400,000 clean ones by their numbers, with %o (long)',
  async (reader, settings) => {
    const [header, rowOf, ownFault, run] = READERS[reader];
    const { gzip, ...options } = settings;
    const odd = [
      ownFault,
      [`${rowOf(0)},more`, 'bad_field_count'],
      [header, 'repeated_header'],
      [`\xe8\xff${rowOf(0)}`, 'bad_encoding'],
      [rowOf(0).replaceAll('"', '').replace(',', ',"'), 'bad_quoting'],
    ];
    let count = 0;
    const clean = (length) => Array.from({ length }, () => `${rowOf(count++)}\r\n`).join('');
    const text = `Title\r\n${header}\r\n${clean(CLEAN_ROWS)}${odd.map(([row]) => `${row}\r\n\r\n${clean(2)}`).join('')}`;
    const bytes = Buffer.from(text, 'latin1');
    const file = gzip ? fileWith(gzipSync(bytes, { level: 1 }), 'input.csv.gz') : fileWith(bytes);
    const rejects = newPath('rejects.csv');
    const { summary } = await run(file, { ...options, rejects, output: newPath('out.jsonl') });
    expect(readCsv(rejects).map(({ row, reason }) => [Number(row), reason])).toEqual(
      odd.map(([, reason], at) => [CLEAN_ROWS + 3 + 4 * at, reason]),
    );
    const patches = summary.counts.patches ?? 0;
    expect([summary.rows - patches, summary.kept - patches]).toEqual([count + odd.length, count]);
  },
);

it('names --encoding where the first bytes that are not UTF-8 come late', async () => {
  const taps = (count, station) => `a,2018-09-01 08:00,${station},in\n`.repeat(count);
  const withGbk = (count) =>
    fileWith(Buffer.from(`card,time,station,type\n${taps(20_000, 'A')}${taps(count, '\xc0\xcf')}`, 'latin1'));
  const { summary } = await collect(metroTrips(withGbk(3)));
  expect([summary.rejected.bad_encoding, summary.notes.join()]).toEqual([
    3,
    expect.stringMatching(/--encoding gbk/),
  ]);
  await expect(metroTrips(withGbk(30_000))).rejects.toThrow(/Row 20002 .* bad_encoding[^]*--encoding gbk/);
});
