import { generateTraces, tracesConvert, tracesStops, tracesTrips } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { bestDrivable, isDrivable, lengthOf, stopsOf, tracksOf, tripsOf } from './reference.js';

const fixOf = (vehicles, seconds) =>
  fc.record({
    vehicle: fc.constantFrom(...vehicles),
    // No clock that shows half seconds is coarse.
    time: fc.nat(seconds).map((whole) => whole + 0.5),
    x: fc.nat(8),
    y: fc.nat(4),
    speed: fc.nat(2),
    state: fc.constantFrom('free', 'free', 'free', 'hired'),
  });
const anyFixes = fc.array(fixOf(['1', '01', '10', '2', '粤B'], 60), {
  minLength: 1,
  maxLength: 150,
  size: 'max',
});

const csvOf = (fixes) =>
  fileWith(
    [
      'vehicle,time,x_m,y_m,speed_mps,state',
      ...fixes.map((fix) => [fix.vehicle, fix.time, fix.x, fix.y, fix.speed, fix.state].join()),
    ].join('\n'),
  );

const inDegrees = (...lines) => fileWith(['vehicle,time,lon,lat', ...lines].join('\n'));

describe.each(RESOURCES)('agrees with the plain rules %s', (_, resources, numRuns) => {
  it('on trips', async () => {
    const rules = fc.record({
      gap: fc.integer({ min: 1, max: 8 }),
      minPoints: fc.integer({ min: 1, max: 4 }),
      splits: fc.boolean(),
      flicker: fc.nat(2),
    });
    await fc.assert(
      fc.asyncProperty(anyFixes, rules, async (fixes, rule) => {
        const tracks = tracksOf(fixes);
        const trips = tracks.flatMap((track) =>
          tripsOf(track, rule).map((trip, at) => ({ trip: at + 1, ...trip })),
        );
        const rejects = newPath('rejects.csv');
        const options = {
          ...resources,
          gap: `${rule.gap}s`,
          minPoints: rule.minPoints,
          flicker: rule.flicker,
          keep: 'state',
          splitOn: rule.splits ? 'state' : undefined,
        };
        const { rows, summary } = await collect(tracesTrips(csvOf(fixes), { ...options, rejects }));
        expect(rows).toEqual(trips.flatMap(({ trip, run }) => run.map((fix) => ({ trip, ...fix }))));
        expect(summary.kept).toBe(rows.length);
        expect(summary.rejected.duplicate ?? 0).toBe(fixes.length - tracks.flat().length);
        expect(new Set(readCsv(rejects).map(({ row }) => row)).size).toBe(fixes.length - rows.length);

        const perTrip = await collect(tracesTrips(csvOf(fixes), { ...options, keep: [], perTrip: true }));
        expect(perTrip.rows).toEqual(
          trips.map(({ trip, run, line }) => ({
            trip,
            vehicle: run[0].vehicle,
            start: run[0].time,
            end: line.at(-1).time,
            points: run.length,
            length_m: expect.closeTo(lengthOf(line), 1.99),
            duration_s: line.at(-1).time - run[0].time,
            ...{ start_x: run[0].x, start_y: run[0].y, end_x: line.at(-1).x, end_y: line.at(-1).y },
          })),
        );
      }),
      { numRuns },
    );
  });

  it('on stops', async () => {
    const rules = fc.record({
      gap: fc.integer({ min: 2, max: 12 }),
      radius: fc.nat(7),
      minDuration: fc.integer({ min: 1, max: 9 }),
    });
    await fc.assert(
      fc.asyncProperty(anyFixes, rules, async (fixes, rule) => {
        const options = {
          gap: `${rule.gap}s`,
          radius: `${rule.radius}m`,
          minDuration: `${rule.minDuration}s`,
        };
        const { rows } = await collect(tracesStops(csvOf(fixes), { ...resources, ...options }));
        const mean = (stop, axis) =>
          expect.closeTo(stop.reduce((total, fix) => total + fix[axis], 0) / stop.length, 1.99);
        expect(rows).toEqual(
          tracksOf(fixes)
            .flatMap((track) => stopsOf(track, rule))
            .map((stop) => ({
              vehicle: stop[0].vehicle,
              start: stop[0].time,
              end: stop.at(-1).time,
              x: mean(stop, 'x'),
              y: mean(stop, 'y'),
              points: stop.length,
              duration_s: stop.at(-1).time - stop[0].time,
            })),
        );
      }),
      { numRuns },
    );
  });
});

describe('--max-speed', () => {
  it('keeps as many fixes, on as short a path, as the best of all subsets', async () => {
    const fixes = fc.array(fixOf(['a'], 14), { minLength: 1, maxLength: 11, size: 'max' });
    await fc.assert(
      fc.asyncProperty(fixes, fc.integer({ min: 1, max: 3 }), async (fixes, speed) => {
        const { rows } = await collect(tracesTrips(csvOf(fixes), { maxSpeed: `${speed}m/s`, minPoints: 1 }));
        const best = bestDrivable(tracksOf(fixes)[0], speed);
        expect(isDrivable(rows, speed)).toBe(true);
        expect(rows).toHaveLength(best.length);
        expect(lengthOf(rows)).toBeCloseTo(lengthOf(best), 9);
      }),
      { numRuns: 200 },
    );
  });

  it('rejects a bad first fix, not the good ones after it', async () => {
    const lines = [23, 22.501, 22.502, 22.503, 22.504].map((lat, at) => `a,${10 * at},114,${lat}`);
    const { rows, summary } = await collect(tracesTrips(inDegrees(...lines), { maxSpeed: '120km/h' }));
    expect(rows.map((fix) => fix.lat)).toEqual([22.501, 22.502, 22.503, 22.504]);
    expect(summary.rejected).toEqual({ too_fast: 1 });
  });

  it('finds the track behind hundreds of wild first fixes', async () => {
    const wild = Array.from(
      { length: 300 },
      (_, at) => `a,${at},${(at % 100) + 1},${-20 - Math.floor(at / 100)}`,
    );
    const good = Array.from({ length: 20 }, (_, at) => `a,${300 + at},114,22.5`);
    const { summary } = await collect(tracesTrips(inDegrees(...wild, ...good), { maxSpeed: '120km/h' }));
    expect(summary).toMatchObject({ kept: 20, rejected: { too_fast: 300 } });
  });
});

it('counts real time across a change of the clocks', async () => {
  const file = inDegrees('a,2023-10-29T02:05+01:00,8.5,50', 'a,2023-10-29T02:55+02:00,8.5,50');
  const { rows } = await collect(tracesTrips(file, { gap: '11m', perTrip: true, timezone: 'Europe/Berlin' }));
  expect(rows).toMatchObject([
    { start: '2023-10-29T02:55:00+02:00', end: '2023-10-29T02:05:00+01:00', duration_s: 600 },
  ]);
});

it('measures Frankfurt to Munich as 299 km', async () => {
  const { rows } = await collect(
    tracesTrips(inDegrees('a,0,8.570556,50.033333', 'a,9,11.786111,48.353889'), {
      perTrip: true,
      maxSpeed: 'none',
    }),
  );
  expect(Math.round(rows[0].length_m / 1000)).toBe(299);
});

it('places a stop on the antimeridian there, and not at Greenwich', async () => {
  const { rows } = await collect(
    tracesStops(inDegrees('a,0,179.9999,-17', 'a,200,-179.9997,-17', 'a,400,-179.9999,-17')),
  );
  expect(rows).toMatchObject([{ lon: -179.9999, lat: -17, points: 3 }]);
});

it('says why there are no trips', async () => {
  const notesOf = async (file, options) => (await collect(tracesTrips(file, options))).summary.notes.join();
  expect(await notesOf(inDegrees('a,0,114,22', 'a,900,114,22'))).toMatch(/longer --gap/);
  expect(await notesOf(inDegrees('1,0,114,22', '2,1,114,22'))).toMatch(/--map vehicle=/);
  expect(await notesOf(inDegrees('a,0,114,22'), { vehicles: 'b' })).toMatch(/filters/);
});

describe.each([[undefined], ['cologne']])('on generated traffic in the layout %s', (layout) => {
  it('finds the planted trips and stops, however the file is cut', async () => {
    const [fixes, truth, trips, stops] = ['fixes.txt', 'truth.csv', 'trips.csv', 'stops.csv'].map(newPath);
    const made = await generateTraces({ vehicles: 300, layout, output: fixes, truth });
    await tracesTrips(fixes, {
      layout,
      perTrip: true,
      maxSpeed: '100km/h',
      threads: 2,
      memory: '8MB',
      output: trips,
    });
    await tracesStops(fixes, { layout, radius: '2m', output: stops });
    const planted = readCsv(truth);
    const outline = ({ trip, vehicle, start, end, points }) => [trip, vehicle, start, end, points];
    expect(readCsv(trips).map(outline)).toEqual(planted.map(outline));
    expect(readCsv(stops).map((stop) => stop.vehicle)).toEqual(
      planted.filter((trip) => trip.parked_s > 0).map((trip) => trip.vehicle),
    );
    expect((await tracesConvert(fixes, { layout, output: trips })).summary.kept).toBe(
      made.summary.counts.fixes,
    );
  });
});
