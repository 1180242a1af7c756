import { metroFlows } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { median } from '../../src/columns/median.js';
import { square } from '../parcels/features.js';
import { newPath, readText } from '../support/files.js';
import { byBytes, collect, RESOURCES } from '../support/jobs.js';
import { anyTrips, groupBy, iso, serviceDay, tripRow } from './reference.js';

function plainQuantile(values, share) {
  const [sorted, rank] = [values.toSorted((a, b) => a - b), share * (values.length - 1)];
  return sorted[Math.floor(rank)] + (sorted[Math.ceil(rank)] - sorted[Math.floor(rank)]) * (rank % 1);
}

const PERIODS = {
  hour: (time) => Math.floor(time / 3600) % 24,
  day: (time) => iso(serviceDay(time) * 86400).slice(0, 10),
  weekday: (time) => new Date(`${iso(serviceDay(time) * 86400)}Z`).getUTCDay() || 7,
  '15m': (time) => iso(time - (time % 900)).slice(11, 16),
};

describe.each(RESOURCES)('%s', (_, resources, numRuns) => {
  it('equals plain counting', async () => {
    const anyBy = fc.constantFrom(undefined, ...Object.keys(PERIODS), 'day,15m', 'hour,weekday');
    const property = fc.asyncProperty(anyTrips, anyBy, fc.nat(3), async (trips, by, minCount) => {
      const periodOf = (trip) =>
        Object.fromEntries(
          (by?.split(',') ?? []).map((name) => [
            name === '15m' ? 'time' : name,
            PERIODS[name](trip.entered ?? trip.exited),
          ]),
        );
      const cells = [
        ...groupBy(trips, (trip) => [...Object.values(periodOf(trip)), trip.origin, trip.destination].join()),
      ];
      const expected = cells
        .filter(([, all]) => all.length >= minCount)
        .sort(([a], [b]) => byBytes(a, b))
        .map(([, all]) => {
          const seconds = all
            .filter((trip) => trip.entered && trip.exited)
            .map((trip) => trip.exited - trip.entered);
          const minutes = (share) =>
            seconds.length > 0 ? expect.closeTo(plainQuantile(seconds, share) / 60, 1.99) : null;
          const { origin, destination } = all[0];
          return {
            ...periodOf(all[0]),
            origin,
            destination,
            trips: all.length,
            median_minutes: minutes(0.5),
            p90_minutes: minutes(0.9),
          };
        });
      const { rows, summary } = await collect(
        metroFlows(trips.map(tripRow), { ...resources, by, minCount, percentiles: [90] }),
      );
      expect(rows).toEqual(expected);
      expect(summary.counts.suppressed_cells).toBe(cells.length - expected.length);
    });
    await fc.assert(property, { numRuns });
  });
});

it('counts a ride after midnight in its own hour, but in the day before', async () => {
  const trips = [
    tripRow({ card: 'A', origin: 'X', destination: 'Y', entered: 24.5 * 3600, exited: 24.5 * 3600 + 100 }),
  ];
  for (const [by, value] of [
    ['hour', 0],
    ['day', '2018-09-01'],
    ['weekday', 6],
  ]) {
    expect((await collect(metroFlows(trips, { by }))).rows.map(Object.values)).toEqual([
      [value, 'X', 'Y', 1, 1.67],
    ]);
  }
});

it('refuses two kinds of time of day, and what is no period', async () => {
  await expect(metroFlows([], { by: 'hour,15m' })).rejects.toThrow('hour or one interval');
  await expect(metroFlows([], { by: 'month' })).rejects.toThrow('give hour, day, weekday, or an interval');
});

describe('with the positions of stations', () => {
  const stations = [
    ['A', 1],
    ['B', 3],
    ['C', 11],
    ['D', 50],
  ].map(([station, lon]) => ({ station, lon, lat: 5 }));
  const trips = ['AB', 'AC', 'BC', 'AD', 'AE'].map(([origin, destination], at) =>
    tripRow({ card: `c${at}`, origin, destination, entered: 30_000, exited: 30_600 + 60 * at }),
  );
  const zones = [square([0, 0, 10, 10], { name: 'West' }), square([10, 0, 20, 10], { name: 'East' })];
  async function linesOf(options) {
    const output = newPath('flows.geojson');
    await metroFlows(trips, { stations, output, ...options });
    return JSON.parse(readText(output)).features.map(({ properties, geometry }) => [
      properties.day,
      geometry?.coordinates.map(([lon]) => lon),
    ]);
  }

  it('draws desire lines, and keeps a flow that can have none', async () => {
    expect(await linesOf({ by: 'day' })).toEqual(
      [[1, 3], [1, 11], [1, 50], undefined, [3, 11]].map((line) => ['2018-09-01', line]),
    );
    await expect(linesOf({ stations: undefined })).rejects.toThrow(/Desire lines need .* --stations/);
  });

  it('adds stations up into zones, and names those that are in none', async () => {
    const { rows, summary } = await collect(metroFlows(trips, { stations, zones }));
    expect(rows.map(Object.values)).toEqual([
      ['West', 'East', 2, 11.5],
      ['West', 'West', 1, 10],
    ]);
    expect(summary).toMatchObject({ rejected: { outside_zones: 2 }, outside_stations: ['D', 'E'] });
    expect((await linesOf({ zones })).map(([, line]) => line)).toEqual([[2, 11], undefined]);
  });
});

it('selects the median that sorting gives', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 300, size: 'max' }), (values) => {
      expect(median(Float64Array.from([99, ...values, -1]), 1, values.length + 1)).toBe(
        plainQuantile(values, 0.5),
      );
    }),
    { numRuns: 500 },
  );
});
