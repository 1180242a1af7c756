import { generatePlates, platesTimes, platesTrips } from 'citytrace';
import { expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { fileWith, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { trueTimes } from './true-times.js';
import { clockOf } from './reference.js';

/** Camera `Kn` stands n kilometres east. */
const readsOf = (reads) =>
  fileWith(
    [
      'plate,time,camera,x_m,y_m',
      ...reads.map(([plate, second, x]) => `${plate},${clockOf(second)},K${x},${1000 * x},0`),
    ].join('\n'),
  );
const passing = (plate, second, cameras, step = 100) =>
  cameras.map((x, at) => [plate, second + step * at, x]);
const brief = ({ trip, plate, from_camera, to_camera, reads }) =>
  `${plate} ${trip} ${from_camera}-${to_camera} ${reads}`;

it('cuts trips as the plain rule does where no reads conflict, in any row order', async () => {
  for (let seed = 0; seed < 5; seed++) {
    const [random, reads, expected] = [new Random(seed), [], []];
    for (const plate of ['AB12', 'CD34', 'EF56']) {
      for (let [trip, second] = [1, 0]; trip <= 6; trip++, second += 1800 + random.below(3)) {
        const own = Array.from({ length: 1 + random.below(5) }, (_, at) => [
          plate,
          (second += at && 200 + random.below(1599)),
          random.below(5),
        ]);
        reads.push(...own);
        expected.push({
          trip,
          plate,
          plate_type: '',
          start: clockOf(own[0][1]),
          end: clockOf(second),
          from_camera: `K${own[0][2]}`,
          to_camera: `K${own.at(-1)[2]}`,
          reads: own.length,
        });
      }
    }
    const shuffled = reads.map((read) => [random.next(), read]).sort(([a], [b]) => a - b);
    const { rows } = await collect(platesTrips(readsOf(shuffled.map(([, read]) => read)), { minCameras: 1 }));
    expect(rows.map((row) => ({ ...row, plate_type: row.plate_type ?? '' }))).toEqual(expected);
  }
});

it("gives a clone's cars a trip each, and a far misread or a repeat none", async () => {
  const { rows, summary } = await collect(
    platesTrips(
      readsOf([
        ...passing('AB12', 0, [0, 1, 2, 3]),
        ...passing('AB12', 50, [40, 41, 42]),
        ...passing('CD34', 0, [0, 1, 2]),
        ['CD34', 150, 40],
        ...passing('EF56', 0, [7, 7], 2),
      ]),
    ),
  );
  expect(rows.map(brief)).toEqual(['AB12 1 K0-K3 4', 'AB12 2 K40-K42 3', 'CD34 1 K0-K2 3']);
  expect(summary.counts).toMatchObject({ trips: 3, trip_reads: 10, lone_reads: 3 });
});

it('times the cars that drove through, keeps a jam, and leaves out stops', async () => {
  const cars = (name, start, times) =>
    times.flatMap((time, at) => passing(`${name}${at}`, start + 60 * at, [0, 2], time));
  const free = Array.from({ length: 21 }, (_, at) => 110 + at);
  const { rows, summary } = await collect(
    platesTimes(
      readsOf([
        ...cars('A', 0, free),
        ...cars('B', 30, [900, 1500]),
        ...cars('C', 3600, Array(40).fill(600)),
      ]),
    ),
  );
  expect(rows).toMatchObject([
    { from: 'K0', to: 'K2', time: clockOf(0), vehicles: 21, median_s: 120, p85_s: 127, speed_kmh: 60 },
    { time: clockOf(3600), median_s: 600, speed_kmh: 12 },
  ]);
  expect(rows[1].vehicles).toBeGreaterThan(35);
  expect(summary.counts.drives + summary.counts.stopped_drives).toBe(63);
});

it('gives no speed that no car could do', async () => {
  const { rows, summary } = await collect(platesTimes(readsOf(passing('AB12', 0, [0, 1], 3))));
  expect([rows, summary.counts.doubtful_drives]).toEqual([[], 1]);
});

it('times and cuts with a wrong clock corrected', async () => {
  const cars = Array.from({ length: 12 }, (_, car) =>
    passing(`P${111 * car + 1}`, 60 * car, [0, 2, 4, 6, 8, 10, 12, 14]),
  );
  const input = readsOf(cars.flat().map(([plate, second, x]) => [plate, second + (x === 4 ? 480 : 0), x]));
  const { rows, summary } = await collect(platesTimes(input));
  expect(summary.clock_offsets).toEqual({ K4: 480 });
  expect(rows.map(({ median_s, vehicles }) => [median_s, vehicles])).toEqual(Array(7).fill([100, 12]));
  expect((await collect(platesTrips(input))).rows.map(({ reads }) => reads)).toEqual(Array(12).fill(8));
});

it("is within 5% of the generator's true times, despite misreads, clones and wrong clocks", async () => {
  const [output, city] = [newPath('reads.csv'), { vehicles: 3000, days: 2, seed: 1 }];
  await generatePlates({ ...city, output });
  const truth = trueTimes(city, 24);
  const { rows } = await collect(platesTimes(output, { every: '24h' }));
  const errors = rows.filter((row) => row.vehicles >= 30).map((row) => row.median_s / truth(row) - 1);
  expect(errors.length).toBeGreaterThan(300);
  const meanOf = (values) => values.reduce((a, b) => a + b) / values.length;
  expect(meanOf(errors.map(Math.abs))).toBeLessThan(0.03);
  expect(Math.abs(meanOf(errors))).toBeLessThan(0.01);
});
