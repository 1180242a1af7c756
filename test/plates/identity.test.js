import { platesScan, platesWatch } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { foldPlate, LATIN_OF, whyNoPlate } from '../../dist/jobs/plates/read/plate.js';
import { whyNoId } from '../../dist/table/values/ids.js';
import { DATA, fileWith, newPath, readCsv, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { clockOf } from './reference.js';

// Which reads are of one vehicle, in files and in streams.

const HEADER = 'read,plate,plate_type,camera,time,x_m,y_m';
const table = (...lines) => fileWith(`${lines.join('\n')}\n`);

/** Reads a second apart, at two places in turn, so that each conflicts with the one before. */
const hopping = (...vehicles) =>
  table(
    HEADER,
    ...vehicles.map((vehicle, at) => `r${at},${vehicle},K${at % 2},${clockOf(at)},${9000 * (at % 2)},0`),
  );

describe.each([
  ['scan', platesScan],
  ['watch', (file, options) => platesWatch(file, { ...options, lateness: '2h' })],
])('%s', (_, job) => {
  const run = (file, options) => collect(job(file, options));

  it.each([
    ['no_plate', ['unlicensed', 'NOT READ', 'Null', '(null)', '999999', '无牌', '000', 'ＵＮＫＮＯＷＮ']],
    ['masked_id', ['苏C81***', '苏C81XXX', '苏C81???', 'AB1__', '苏Ｃ８１ＸＸＸ']],
    ['rounded_id', ['1.23E+17', '1.2345678901234568E17']],
  ])('rejects as %s each of %j', async (reason, plates) => {
    const { rows, summary } = await run(
      hopping('A1,02', ...plates.flatMap((plate) => [`${plate},02`, `${plate},02`])),
    );
    expect([rows, summary.rejected]).toEqual([[], { [reason]: 2 * plates.length }]);
  });

  it.each([
    ['A417BC,02', 'а417ВС,2', 'A417BC', '02'],
    ['ΙΚΖ4471,2.0', 'IKZ-4471,002', 'IKZ4471', '02'],
    ['١٢٣,blue', '123.0,Ｂｌｕｅ', '123', 'BLUE'],
    ['A1,', 'A1,52', 'A1', '52'],
    ['A1,52', 'A1,-', 'A1', '52'],
    ['A1,未知', 'A1,NULL', 'A1', null],
  ])('takes %s and %s for one vehicle', async (first, second, plate, type) => {
    expect((await run(hopping(first, second))).rows).toMatchObject([{ plate, plate_type: type }]);
  });

  it('keeps two types apart, and rejects a read that could be of either', async () => {
    const { rows, summary } = await run(hopping('A1,01', 'A1,02', 'A1,'));
    expect([rows, summary.rejected]).toEqual([[], { ambiguous_type: 1 }]);
  });

  it('rejects a repeated read whatever its id, and lists its row', async () => {
    const rejects = newPath('rejects.csv');
    const lines = [
      `b,A1,2,K,${clockOf(0)},0,0`,
      `c,A1,02,L,${clockOf(0)},9000,0`,
      `a,A1,,K,${clockOf(0)},0,0`,
    ];
    const { rows } = await run(table(HEADER, ...lines), { rejects });
    expect(rows).toMatchObject([{ from_read: 'a', to_read: 'c' }]);
    expect(readCsv(rejects)).toMatchObject([
      { row: '2', reason: 'duplicate', text: expect.stringMatching(/^b,A1/) },
    ]);
  });

  it('takes camera 70012.0 for 70012', async () => {
    const cameras = table('camera,x_m,y_m', '70012,0,0', '70013.0,9000,0', 'unknown,0,0');
    const reads = table('plate,camera,time', `A1,70012.0,${clockOf(0)}`, `A1,70013,${clockOf(1)}`);
    expect((await run(reads, { cameras })).rows).toMatchObject([
      { from_camera: '70012', to_camera: '70013' },
    ]);
  });

  it('loses no read with a position for its record id or its camera', async () => {
    const lines = [`000000,A1,02,NULL,${clockOf(0)},0,0`, `1E+17,A1,02,unknown,${clockOf(1)},9000,0`];
    expect((await run(table(HEADER, ...lines))).rows).toMatchObject([
      { from_read: '000000', from_camera: '0 0', to_read: '1E+17', to_camera: '9000 0' },
    ]);
  });

  describe('with one car in the two rounds of an hour', () => {
    const drive = (hour) =>
      table(
        'plate,time,x_m,y_m',
        ...Array.from(
          { length: 12 },
          (_, at) => `B1,${hour}:${String((9 * at) % 60).padStart(2, '0')},${10_000 * at},0`,
        ),
      );

    it('rejects the reads where the zone repeats it', async () => {
      const { rows, summary } = await run(drive('2023-10-29 02'), { timezone: 'Europe/Berlin' });
      expect([rows, summary.rejected]).toEqual([[], { ambiguous_time: 12 }]);
    });

    it.each(['2023-10-29 01', '2023-10-29 02', '2023-11-05 01', '2024-04-07 02'])(
      'accuses nobody at %s where no zone is given',
      async (hour) => {
        const { rows, summary } = await run(drive(hour));
        expect([...new Set(rows.map(({ verdict }) => verdict))]).toEqual(['unclear']);
        expect(summary.notes).toEqual([expect.stringContaining('--timezone')]);
      },
    );

    it.each([
      ['2023-10-29 02', 'Asia/Shanghai'],
      ['2023-10-22 02', undefined],
    ])('sees two cars at %s in %s', async (hour, timezone) => {
      expect((await run(drive(hour), { timezone })).summary.counts.clone).toBeGreaterThan(0);
    });
  });

  it.skipIf(!DATA).each(['xuzhou-1.csv', 'xuzhou-2.csv'])(
    'stops at the masked plates of %s',
    async (name) => {
      const path = realFile(`plates/${name}`);
      const places = [...new Set(readCsv(path).map(({ KKMC }) => KKMC))];
      const cameras = table('camera,x_m,y_m', ...places.map((place, at) => `${place},${50_000 * at},0`));
      const map = { time: 5, plate_type: 6, plate: 7 };
      await expect(run(path, { cameras, map })).rejects.toThrow(/are masked/);
    },
  );
});

it('gives a trail the reads that scan keeps, and counts the others', async () => {
  const lines = [
    `a,A1,,K,${clockOf(0)},0,0`,
    `b,А1,2,K,${clockOf(0)},0,0`,
    `c,A1,02,L,${clockOf(900)},9000,0`,
  ];
  const { rows, summary } = await collect(platesScan(table(HEADER, ...lines), { trail: 'а1' }));
  expect(rows.map((row) => `${row.vehicle} ${row.read} ${row.plate_type}`)).toEqual(['1 a 02', '1 c 02']);
  expect(summary.rejected).toEqual({ duplicate: 1 });
});

it('stops at a column that has too many values to be plate types', async () => {
  const vehicles = Array.from({ length: 3000 }, (_, type) => `A1,${type}`);
  await expect(platesScan(hopping(...vehicles))).rejects.toThrow(/plate types.*--map/);
});

it('folds a whole column as the plain rule folds each plate', async () => {
  const letters = [...LATIN_OF.keys()].flatMap((letter) => [letter, letter.toLowerCase()]);
  const unit = fc.constantFrom(...letters, ...'0001234567aZ冀 -·ЖßÖ٣Ａ');
  const plates = fc
    .sample(fc.string({ unit, minLength: 1, maxLength: 6 }), 5000)
    .map((plate) => plate.trim());
  const { rows } = await collect(
    platesScan(hopping(...plates.flatMap((plate) => [`${plate},02`, `${plate},02`]))),
  );
  const expected = plates.filter((plate) => !whyNoId(plate) && !whyNoPlate(foldPlate(plate))).map(foldPlate);
  expect(new Set(rows.map(({ plate }) => plate))).toEqual(new Set(expected));
});
