import { tracesFlows, tracesTrips } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { square } from '../parcels/features.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { csvOf } from './streets.js';

const flows = (...given) => collect(tracesFlows(...given));

function medianOf(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

it.each(RESOURCES)('adds up the rows of traces trips %s', async (_, resources, numRuns) => {
  const fix = fc.record({
    vehicle: fc.constantFrom('A', 'B', 'C'),
    time: fc.nat(150).map((minute) => 60 * minute + 0.5),
    x_m: fc.integer({ min: -150, max: 150 }),
    y_m: fc.integer({ min: -90, max: 90 }),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(fix, { minLength: 1, maxLength: 200, size: 'max' }),
      fc.nat(2),
      async (fixes, minCount) => {
        const [file, cells] = [csvOf(fixes), new Map()];
        const centre = (value) => 100 * Math.floor(value / 100) + 50;
        for (const trip of (await collect(tracesTrips(file, { perTrip: true, gap: '3m' }))).rows) {
          const key = [
            Math.floor(trip.start / 3600),
            ...['start_y', 'start_x', 'end_y', 'end_x'].map((name) => centre(trip[name])),
          ];
          cells.set(String(key), { key, trips: [...(cells.get(String(key))?.trips ?? []), trip] });
        }
        const expected = [...cells.values()]
          .filter(({ trips }) => trips.length >= minCount)
          .sort((a, b) => a.key.map((value, at) => value - b.key[at]).find(Boolean))
          .map(({ key: [hour, fromY, fromX, toY, toX], trips }) => ({
            hour,
            origin: `x${fromX} y${fromY}`,
            destination: `x${toX} y${toY}`,
            trips: trips.length,
            median_minutes: medianOf(trips.map((trip) => trip.duration_s / 60)),
            median_m: expect.closeTo(medianOf(trips.map((trip) => trip.length_m)), 1),
          }));
        expect(
          (await flows(file, { ...resources, grid: '100m', by: 'hour', gap: '3m', minCount })).rows,
        ).toEqual(expected);
      },
    ),
    { numRuns: Math.ceil(numRuns / 2) },
  );
});

const trip = (vehicle, from, to, clock = '2018-09-03 08:00') =>
  [from, to].map(([lon, lat], at) => ({ vehicle, time: `${clock}:${at}0`, lon, lat }));
const unchecked = { maxSpeed: 'none' };

it.each([0.2, 30.6, -45.1, 69.9])('has cells of the asked size at latitude %d', async (lat) => {
  const metres = 111_195.08;
  const [east, north] = [500 / metres / Math.cos((lat * Math.PI) / 180), 500 / metres];
  const fixes = [
    ...trip('A', [-70, lat], [-70 + 20 * east, lat]),
    ...trip('B', [-70, lat], [-70, lat - 20 * north]),
  ];
  const { rows } = await flows(fixes, { grid: '500m', ...unchecked });
  const degrees = (name) => name.split(' ').map((part) => parseFloat(part) * (/[WS]/.test(part) ? -1 : 1));
  const [[x, y], [sameX, lowerY], [furtherX, sameY]] = [
    rows[0].origin,
    ...rows.map((row) => row.destination),
  ].map(degrees);
  expect([sameX, sameY]).toEqual([x, y]);
  expect([(furtherX - x) / east, (y - lowerY) / north]).toEqual([
    expect.closeTo(20, 0),
    expect.closeTo(20, 2),
  ]);
  expect(Math.max(Math.abs(x + 70) / east, Math.abs(y - lat) / north)).toBeLessThan(0.51);
});

describe('between zones', () => {
  const zones = [
    square([104, 30, 104.1, 30.1], { name: '西' }),
    square([104.1, 30, 104.2, 30.1], { name: '东' }),
  ];
  const [west, east, outside] = [
    [104.05, 30.02],
    [104.15, 30.02],
    [105, 30],
  ];
  const fixes = [
    ...trip('A', west, east),
    ...trip('B', west, east),
    ...trip('C', east, east),
    ...trip('D', west, outside),
  ];

  it('counts a trip with an end in no zone, and draws desire lines between centres', async () => {
    const output = newPath('flows.geojson');
    const { summary } = await tracesFlows(fixes, { zones, output, ...unchecked });
    expect(summary).toMatchObject({
      rejected: { outside_zones: 2 },
      counts: { trips: 4, outside_trips: 1, cells: 2 },
    });
    expect(JSON.parse(readText(output)).features).toMatchObject([
      { properties: { origin: '东', destination: '东', trips: 1, median_m: 0 }, geometry: null },
      {
        properties: { origin: '西', destination: '东', trips: 2, median_minutes: 0.17 },
        geometry: {
          coordinates: [104.05, 104.15].map((lon) => [expect.closeTo(lon), expect.closeTo(30.05)]),
        },
      },
    ]);
  });

  it('lays the fixes and the zones over each other in one system', async () => {
    // GCJ-02 is about 250 m east here, so this is west of the border.
    const atBorder = trip('A', [104.101, 30.05], [104.101, 30.06]);
    const originOf = async (options) =>
      (await flows(atBorder, { zones, ...unchecked, ...options })).rows[0].origin;
    expect(await originOf({})).toBe('东');
    expect(await originOf({ crs: 'gcj02' })).toBe('西');
    expect(await originOf({ crs: 'gcj02', zonesCrs: 'gcj02' })).toBe('东');
  });

  it('shows no suppressed cell in the report', async () => {
    const report = newPath('flows.html');
    const { rows, summary } = await flows(fixes, { zones, minCount: 2, report, ...unchecked });
    expect([rows.length, summary.counts.suppressed_trips]).toEqual([1, 1]);
    expect(readText(report)).toMatch(/2 trips went between 1 pair of places/);
    expect(readText(report)).not.toMatch(/Rows read|"东","东"/);
  });
});

it('needs the local clock for --by, and one kind of place', async () => {
  const fixes = fileWith('vehicle,time,lon,lat\nA,1535932800,104,30\nA,1535932860,104,30.001\n');
  await expect(flows(fixes, { grid: '1km', by: 'hour' })).rejects.toThrow(/--timezone/);
  expect((await flows(fixes, { grid: '1km', by: 'day,15m', timezone: '+08:00' })).rows).toMatchObject([
    { day: '2018-09-03', time: '08:00' },
  ]);
  await expect(flows(fixes, {})).rejects.toThrow(/--zones FILE and --grid/);
});
