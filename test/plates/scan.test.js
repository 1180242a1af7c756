import { platesScan, platesSections } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DATA, fileWith, newPath, readCsv, realFile } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import {
  allConflicts,
  clockOf,
  conflict,
  fewestVehicles,
  inOrder,
  readLines,
  sideFiles,
  untidyWorld,
  world,
} from './reference.js';

const table = (...lines) => fileWith(`${lines.join('\n')}\n`);
const scan = (lines, options) => collect(platesScan(table(...lines), options));

it.each(RESOURCES)(
  'finds the conflicts of brute force %s, and one answer in any row order',
  (_, resources, numRuns) =>
    fc.assert(
      fc.asyncProperty(untidyWorld(true), async (given) => {
        const [options, [header, ...lines]] = [{ ...sideFiles(given), ...resources }, readLines(given.reads)];
        const { rows, summary } = await scan([header, ...lines], options);
        expect(summary.kept).toBe(inOrder(given.reads).length);
        expect(rows.map((row) => `${row.from_read} ${row.to_read}`)).toEqual(allConflicts(given));
        expect(
          (await scan([header, ...lines.reverse()], { ...options, threads: 1, memory: undefined })).rows,
        ).toEqual(rows);
      }),
      { numRuns: Math.ceil(numRuns / 2) },
    ),
);

it('divides a trail between the fewest vehicles that could have made it', () =>
  fc.assert(
    fc.asyncProperty(world, async (given) => {
      const reads = given.reads
        .slice(0, 8)
        .map((read) => ({ ...read, plate: 'AB1', type: '02', second: Math.round(read.second / 4) }));
      const { rows, summary } = await scan(readLines(reads), { ...sideFiles(given), trail: 'ab-1' });
      const ordered = inOrder(reads);
      expect(rows.map(({ read }) => read)).toEqual(ordered.map(({ id }) => id));
      expect(summary.counts.vehicles).toBe(fewestVehicles(given, ordered));
      const ends = {};
      rows.forEach(({ vehicle }, at) => {
        expect(vehicle in ends && conflict(given, ends[vehicle], ordered[at])).toBe(false);
        ends[vehicle] = ordered[at];
      });
    }),
    { numRuns: 200 },
  ));

describe('the rule', () => {
  const HEADER = 'plate,time,x_m,y_m';

  it('gives a finite speed for two reads in one second, and measures a diagonal in full', async () => {
    const { rows } = await scan([HEADER, `A1,${clockOf(0)},0,0`, `A1,${clockOf(0)},12000,16000`]);
    expect(rows).toMatchObject([
      { distance_m: 20_000, speed_kmh: 2400, from_camera: '0 0', verdict: 'unclear' },
    ]);
  });

  it.each([
    [5000, 70, {}, 0],
    [5001, 70, {}, 1],
    [1000, 0, { clockSlack: '1s' }, 1],
    [999, 0, { clockSlack: '1s' }, 0],
    [5000, 70, { limit: '100km/h' }, 1],
    [5001, 70, { margin: 2 }, 0],
  ])('finds in %i m and %i s, with %j, %i conflicts', async (metres, seconds, options, count) => {
    expect(
      (await scan([HEADER, `A1,${clockOf(0)},0,0`, `A1,${clockOf(seconds)},${metres},0`], options)).rows,
    ).toHaveLength(count);
  });

  it('folds plates, and rejects placeholders', async () => {
    const plates = [
      '冀A·12345',
      '冀a 12-345',
      '冀Ａ．１２３４５',
      '冀A•12345',
      '无牌',
      '未识别',
      '无车牌',
      '0000000',
      '-',
      '',
      'NULL',
    ];
    const { rows, summary } = await scan([
      HEADER,
      ...plates.map((plate, at) => `${plate},${clockOf(at)},${(at % 2) * 9000},0`),
    ]);
    expect(rows.map(({ plate }) => plate)).toEqual(['冀A12345', '冀A12345', '冀A12345']);
    expect(summary.rejected).toEqual({ no_plate: 7 });
  });
});

describe('input', () => {
  const cameras = table('camera,lon,lat', '东,114.7,38', '西,114.4,38');
  const CHECKPOINT = [
    '1,长安区,东,1,2023/12/9 0:00:09,02,冀A12345,大众',
    '2,桥西区,西,1,2023/12/9 0:00:19,02,冀A12345,丰田',
  ];
  const PAPER = ['1,R1,冀A12345,0,0,x,2023-12-09 00:00:09', '2,R2,冀A12345,9000,0,x,2023-12-09 00:00:19'];

  it.each([
    [['GCXH,XZQHMC,KKMC,FXLX,GCSJ,HPZL,HP,CLPPXH', ...CHECKPOINT], { cameras }],
    [['GCXH,XZQHMC,KKMC,FXLX,GCSJ,HPZL,HP,CLPPXH', ...CHECKPOINT], { cameras, layout: 'checkpoint' }],
    [CHECKPOINT, { cameras, layout: 'checkpoint' }],
    [['id,registId,hangId,x,y,dir,time', ...PAPER], {}],
    [
      ['id,registId,hangId,x,y,dir,time', ...PAPER].map((line) => line.split(',').reverse().join()),
      { layout: 'paper' },
    ],
    [PAPER, { layout: 'paper' }],
  ])('reads %j', async (lines, options) => {
    expect((await scan(lines, options)).rows).toMatchObject([
      { plate: '冀A12345', from_read: '1', to_read: '2', to_time: '2023-12-09T00:00:19' },
    ]);
  });

  it('counts and names unknown cameras, and compares the reads around them', async () => {
    const { rows, summary } = await scan(
      ['plate,camera,time', ...['东', '北', '西'].map((camera, at) => `A1,${camera},${clockOf(at)}`)],
      { cameras },
    );
    expect(rows).toMatchObject([{ from_camera: '东', to_camera: '西' }]);
    expect(summary).toMatchObject({ rejected: { unknown_camera: 1 }, unknown_cameras: ['北'] });
  });

  it('needs no positions with sections', async () => {
    const lines = ['plate,camera,time', `A1,P,${clockOf(0)}`, `A1,Q,${clockOf(60)}`, `A1,P,${clockOf(70)}`];
    const { rows } = await scan(lines, { sections: table('from,to,min_seconds', 'P,Q,600') });
    expect(rows).toMatchObject([{ from_camera: 'P', distance_m: null, speed_kmh: null }]);
  });

  it.each([
    [['plate,camera,time', `A1,P,${clockOf(0)}`], {}, /--cameras FILE/],
    [['plate,camera,time', `A1,P,${clockOf(0)}`], { cameras }, /none of those listed/],
    [['plate,x,y,time', `A1,114,38,${clockOf(0)}`], {}, /--planar/],
    [['plate,camera,time'], { cameras: table('camera,lon,lat', 'P,38,114') }, /swapped/],
    [
      ['plate,camera,time'],
      { sections: table('from,to,min_seconds', 'P,Q,soon') },
      /row 2.*number of seconds/,
    ],
    [['plate,camera,time'], { cameras, margin: 0.5 }, /1 or more/],
  ])('explains what is wrong with %j', async (lines, options, message) => {
    await expect(scan(lines, options)).rejects.toThrow(message);
  });

  it.skipIf(!DATA)('takes the real cameras, and warns of those with several positions', async () => {
    const path = realFile('plates/cameras.csv');
    const lines = readCsv(path).map(({ I_ID: id }, at) => `A${at + 1},${id},${clockOf(0)}`);
    const { summary } = await scan(['plate,camera,time', ...lines], { cameras: path });
    expect(summary).toMatchObject({
      kept: 2683,
      notes: [expect.stringContaining('57 cameras'), expect.any(String)],
    });
  });
});

it('learns the fastest honest time of a section, whatever clones and stops are in it', async () => {
  const passage = (from, to) => (seconds, plate) => [
    `${from}${plate + 1},${from},${clockOf(0)}`,
    `${from}${plate + 1},${to},${clockOf(seconds)}`,
  ];
  const honest = Array.from({ length: 40 }, (_, at) => 300 + 5 * at);
  const lines = [
    ...[...honest, 5, 20, 60, 150, 3000, 30_000].flatMap(passage('A', 'B')),
    // Too few, and with no usual time.
    ...[100, 101].flatMap(passage('C', 'D')),
    ...Array.from({ length: 30 }, (_, at) => 10 * 1.2 ** at).flatMap(passage('E', 'F')),
  ];
  const { rows } = await collect(platesSections(table('plate,camera,time', ...lines)));
  expect(rows).toEqual([{ from: 'A', to: 'B', min_seconds: 255 }]);
});

describe('sections of reads with positions', () => {
  const learned = async (seconds, metres) => {
    const lines = Array.from({ length: 10 }, (_, at) => [
      `A${at + 1},P,${clockOf(0)},0,0`,
      `A${at + 1},Q,${clockOf(seconds)},${metres},0`,
      `A${at + 1},NULL,${clockOf(2000)},${metres},5`,
    ]);
    const { rows } = await collect(platesSections(table('plate,camera,time,x_m,y_m', ...lines.flat())));
    return rows.map(({ min_seconds: seconds }) => seconds);
  };

  it.each([
    [60, 43_000, []],
    [850, 43_000, [860]],
    [1, 900, [18]],
    [1600, 43_000, [1360]],
  ])('are never faster than any car: %i s for %i m give %j', async (seconds, metres, times) => {
    expect(await learned(seconds, metres)).toEqual(times);
  });
});

it('lists every conflict of a plate on a crowd of cars, with one case, though it weighs a sample', async () => {
  const lines = Array.from(
    { length: 25_001 },
    (_, at) => `A1,${clockOf(60 * at)},${50_000 * (at % 2) + 10 * (at % 50)},0`,
  );
  const cases = newPath('cases.csv');
  const { rows, summary } = await scan(['plate,time,x_m,y_m', ...lines], { cases });
  expect(rows.map((row) => row.to_time)).toEqual(lines.slice(1).map((line) => line.split(',')[1]));
  expect(summary.counts.clone).toBeGreaterThan(24_990);
  expect(readCsv(cases)).toMatchObject([{ plate: 'A1', conflicts: String(summary.counts.clone) }]);
});
