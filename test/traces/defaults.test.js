import { gzipSync } from 'node:zlib';
import { tracesConvert, tracesStops, tracesTrips } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { citytrace } from '../support/cli.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { withoutJumps } from './reference.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const table = (header, rows) => fileWith([header, ...rows].join('\n'));
const track = (rows) =>
  table(
    'vehicle,time,x_m,y_m',
    rows.map((row) => ['a', ...row]),
  );
const trips = (file, options) => collect(tracesTrips(file, { perTrip: true, ...options }));
const outline = ({ rows }) => rows.map((trip) => [trip.points, trip.length_m]);

describe('jumps', () => {
  const car = (isOff) => track(times(60, (at) => [10 * at, 150 * at, isOff(at) ? 80_000 : 0]));

  it.each([
    ['in the middle', (at) => at === 30, [[59, 8850]]],
    ['at both ends', (at) => at < 2 || at === 59, [[57, 8400]]],
    ['in a burst', (at) => at >= 20 && at < 28, [[52, 8850]]],
    ['at every third fix', (at) => at % 3 === 1, [[40, 8850]]],
    ['for good', (at) => at >= 30, times(2, () => [30, 4350])],
  ])('add nothing to a trip: %s', async (_, isOff, expected) => {
    expect(outline(await trips(car(isOff)))).toEqual(expected);
    expect(outline(await trips(car(isOff), { maxSpeed: 'none' }))).toEqual([[60, expect.any(Number)]]);
  });

  it.each([
    ['a train', 90, 1, 600],
    ['an aircraft', 250, 10, 12],
    ['an aircraft seen twice', 250, 60, 2],
    ['a satellite', 7600, 5, 40],
  ])('are not seen in %s', async (_, speed, interval, count) => {
    const { summary } = await trips(track(times(count, (at) => [interval * at, speed * interval * at, 0])));
    expect(summary.rejected).toEqual({});
  });

  it.each([
    ['a train that stops between most fixes', (at) => [240 * at, 20_000 * (at >> 1) + 2000 * (at % 2), 0]],
    ['an aircraft that circles', (at) => [60 * at, 4000 * Math.cos(1.65 * at), 4000 * Math.sin(1.65 * at)]],
  ])('are not seen in %s', async (_, fixAt) => {
    expect((await trips(track(times(30, fixAt)))).summary.rejected).toEqual({});
  });

  it('are found in a flight that begins with a long wait', async () => {
    let x = 0;
    const rows = times(2000, (at) => [
      at,
      (x += Math.max(0, Math.min(250, 2 * (at - 1500)))),
      at === 1900 ? 9000 : 0,
    ]);
    expect((await trips(track(rows))).summary.rejected).toEqual({ too_fast: 1 });
  });

  it('are not seen across a silence', async () => {
    const rows = times(6, (at) => (at < 3 ? [at, at, 0] : [3600 + at, 900_000 + at, 0]));
    expect((await trips(track(rows))).summary).toMatchObject({ kept: 6, counts: { trips: 2 } });
  });

  it.each(RESOURCES)('go as the plain rule says %s', async (_, resources, numRuns) => {
    const stage = fc.record({
      count: fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 30 })),
      speed: fc.constantFrom(0, 13, 31, 97, 241),
      interval: fc.constantFrom(1, 3, 11),
      y: fc.constantFrom(0, 0, 0, 307, 5003, 90_001),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(stage, { minLength: 1, maxLength: 8 }), async (stages) => {
        let [time, x] = [0, 0];
        const fixes = stages.flatMap(({ count, speed, interval, y }) =>
          times(count, () => ({ time: (time += interval), x: (x += speed * interval), y })),
        );
        // Two stretches, so that the second has to close up to the first.
        const file = track(
          [0, 9000].flatMap((later) => fixes.map((fix) => [fix.time + later, fix.x, fix.y])),
        );
        const { rows, summary } = await trips(file, { ...resources, minPoints: 1, gap: '1h' });
        const best = withoutJumps(fixes);
        expect(summary.kept - 10 * (rows.length - 2)).toBe(2 * best.score);
        expect(rows.reduce((total, trip) => total + trip.length_m, 0)).toBeCloseTo(2 * best.metres, 0);
      }),
      { numRuns },
    );
  });
});

describe('coarse times', () => {
  const westward = (tick) => times(36, (at) => [tick * Math.floor(at / 6), -10 * at, 0]);

  it.each([
    ['oldest first', (rows) => rows],
    ['newest first', (rows) => rows.toReversed()],
    ['twice', (rows) => [...rows, ...rows]],
    ['shuffled', (rows) => rows.map((_, at) => rows[(17 * at) % 36])],
  ])('keep their fixes, listed %s', async (_, listed) => {
    for (const options of [{}, { maxSpeed: '250km/h' }]) {
      for (const tick of [60, 1])
        expect(outline(await trips(track(listed(westward(tick))), options))).toEqual([[36, 350]]);
    }
  });

  it('are not assumed for one clash', async () => {
    const { summary } = await trips(track([...times(9, (at) => [at, at, 0]), [4, 5, 0]]));
    expect(summary.rejected).toEqual({ duplicate: 1 });
  });
});

it('gives the step at a change of --split-on to the trip before it', async () => {
  const file = table(
    'id,time,x_m,y_m,hired',
    [0, 0, 1, 0, 0].map((hired, at) => ['a', 10 * at, 100 * at, 0, hired]),
  );
  expect(outline(await trips(file, { splitOn: 'hired', flicker: 0 }))).toEqual([
    [2, 200],
    [1, 100],
    [2, 100],
  ]);
});

it.each([4095, 4096, 9000])('writes the whole line of a trip of %d fixes, and of the next', async (count) => {
  const rows = times(count + 5000, (at) => ['a', at, at, 0, at < count]);
  const output = newPath('trips.geojson');
  await tracesTrips(table('id,time,x_m,y_m,hired', rows), { splitOn: 'hired', perTrip: true, output });
  expect(JSON.parse(readText(output)).features.map(({ geometry }) => geometry.coordinates)).toEqual([
    times(count + 1, (at) => [at, 0]),
    times(5000, (at) => [count + at, 0]),
  ]);
});

describe('vehicles', () => {
  const fix = (vehicle, at) => [`v${vehicle}`, 10 * at + vehicle, 100 * at, 3000 * vehicle];
  const HEADER = 'Kennung,time,x_m,y_m';

  it.each([
    ['mixed', times(40, (at) => fix(at % 2, at >> 1))],
    ['one after another', times(2000, (at) => fix(Math.floor(at / 1000), at % 1000))],
  ])('in a column of an unknown name stop the run: %s', async (_, rows) => {
    const file = table(HEADER, rows);
    for (const job of [tracesTrips, tracesStops, tracesConvert])
      await expect(collect(job(file))).rejects.toThrow('--map vehicle=Kennung');
    expect((await trips(file, { map: { vehicle: 'Kennung' } })).rows).toHaveLength(2);
    expect((await trips(file, { oneVehicle: true })).summary.counts.vehicles).toBe(1);
  });

  it.each([
    ['side by side', times(60, (at) => [`v${at % 2}`, 30 * at, 70 * (at >> 1), 200 * (at % 2)])],
    ['in shifts', times(60, (at) => [`v${(at / 20) | 0}`, 30 * at, 70 * at, 3000 * ((at / 20) | 0)])],
  ])('that are near each other stop it too: %s', async (_, rows) => {
    await expect(trips(table(HEADER, rows))).rejects.toThrow('--map vehicle=Kennung');
  });

  it('are one where a column flickers, on the move or at rest', async () => {
    const rows = times(200, (at) => [at % 3, 10 * at, 100 * Math.min(at, 100), (at * 7) % 11]);
    expect((await trips(table('signal,time,x_m,y_m', rows))).rows).toMatchObject([{ points: 200 }]);
  });

  it('are not the numbers of the rows', async () => {
    const file = table(
      'id,Kennung,time,x_m,y_m',
      times(9, (at) => [at, ...fix(0, at)]),
    );
    for (const job of [tracesTrips, tracesStops]) await expect(job(file)).rejects.toThrow('--map vehicle=');
  });

  it('are one where other columns change along one track', async () => {
    const rows = times(50, (at) => [at >> 3, at, 10 * at, 100 * at, at === 20 ? 90_000 : 0]);
    expect(outline(await trips(table('leg,row,time,x_m,y_m', rows)))).toEqual([[49, 4900]]);
  });

  it('are one in files of one name, unless those cover the same time', async () => {
    const folder = newFolder();
    const day = (name, from) =>
      fileWith(`time,x_m,y_m\n${from},0,0\n${from + 10},9,0`, `${name}/7.csv`, folder);
    [0, 20].forEach((from) => day(from, from));
    expect((await trips(folder)).rows).toMatchObject([{ vehicle: '7', points: 4 }]);
    day('other', 5);
    await expect(trips(folder)).rejects.toThrow(/cover the same time/);
  });

  it('are several where GPX tracks overlap', async () => {
    const point = (minute) => `<trkpt lat="48" lon="11"><time>2024-03-01T08:${minute}:00Z</time></trkpt>`;
    const trk = (name, ...minutes) =>
      `<trk><name>${name}</name><trkseg>${minutes.map(point).join('')}</trkseg></trk>`;
    const tracks = [
      trk('a', 30, 32),
      trk('b', 28, 31),
      trk('', 29, 33),
      trk('early', 10, 11),
      trk('b', 50, 51),
    ];
    const { rows } = await trips(fileWith(`<gpx>${tracks.join('')}</gpx>`, 'f.gpx'));
    expect(rows.map((trip) => trip.vehicle)).toEqual(['f', 'f', 'f/#3', 'f/b', 'f/b']);
  });

  it('go by the rule for ids, and times by theirs', async () => {
    const rows = ['0', '000', 'NULL', '000000', 'AB1***'].map((id) => [id, '2023-10-29 01:30:00', 8, 50]);
    const file = table('vehicle,time,lon,lat', [...rows, ['0', '2023-03-26 02:30:00', 8, 50]]);
    expect((await collect(tracesConvert(file, { timezone: 'Europe/Berlin' }))).summary).toMatchObject({
      kept: 2,
      rejected: { missing_vehicle: 1, placeholder_id: 1, masked_id: 1, nonexistent_time: 1 },
    });
  });
});

describe('a speed with no unit', () => {
  const text = (speed, vehicles = 1) =>
    [
      'id,time,x_m,y_m,speed',
      ...times(8 * vehicles, (at) => {
        const step = Math.floor(at / vehicles);
        return [`v${at % vehicles}`, 10 * step, 200 * step, 0, speed];
      }),
    ].join('\n');
  const speedsOf = async (input, options) =>
    new Set((await collect(tracesConvert(input, options))).rows.map((fix) => Math.round(fix.speed)));

  it.each([20, 72, 44.7, 38.9])('of %d takes the unit that the positions show', async (speed) => {
    expect(await speedsOf(fileWith(text(speed)))).toEqual(new Set([20]));
  });

  it('is judged for each file', async () => {
    expect(await speedsOf([fileWith(text(20)), fileWith(gzipSync(text(72)), 'b.csv.gz')])).toEqual(
      new Set([20]),
    );
  });

  it('is found in a large fleet that comes through a pipe', () => {
    const output = newPath('fixes.csv');
    citytrace(['traces', 'convert', '-', '-o', output], { input: text(72, 20_000) });
    expect(readText(output).match(/,20\n/g)).toHaveLength(160_000);
  });

  it('stops a run that would write it, if no unit fits', async () => {
    const file = fileWith(text(2000));
    await expect(speedsOf(file)).rejects.toThrow('--speed-unit');
    expect(await speedsOf(file, { speedUnit: 'm/s' })).toEqual(new Set([2000]));
    expect((await trips(file)).rows).toHaveLength(1);
  });
});
