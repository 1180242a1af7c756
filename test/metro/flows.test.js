import { metroFlows } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { median } from '../../src/columns/median.js';
import { byBytes, collect, RESOURCES } from '../support/jobs.js';
import { anyTrips, groupBy, iso, serviceDay, tripRow } from './reference.js';

function plainMedian(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const PERIODS = {
  hour: (time) => Math.floor(time / 3600) % 24,
  day: (time) => iso(serviceDay(time) * 86400).slice(0, 10),
  weekday: (time) => new Date(`${iso(serviceDay(time) * 86400)}Z`).getUTCDay() || 7,
};

describe.each(RESOURCES)('%s', (_, resources, numRuns) => {
  it('equals plain counting', async () => {
    const anyBy = fc.constantFrom(undefined, ...Object.keys(PERIODS));
    const property = fc.asyncProperty(anyTrips, anyBy, fc.nat(3), async (trips, by, minCount) => {
      const periodOf = (trip) => (by ? { [by]: PERIODS[by](trip.entered ?? trip.exited) } : {});
      const cells = [
        ...groupBy(trips, (trip) => [...Object.values(periodOf(trip)), trip.origin, trip.destination].join()),
      ];
      const expected = cells
        .filter(([, all]) => all.length >= minCount)
        .sort(([a], [b]) => byBytes(a, b))
        .map(([, all]) => {
          const seconds = plainMedian(
            all.filter((trip) => trip.entered && trip.exited).map((trip) => trip.exited - trip.entered),
          );
          const { origin, destination } = all[0];
          return {
            ...periodOf(all[0]),
            origin,
            destination,
            trips: all.length,
            median_minutes: seconds ? expect.closeTo(seconds / 60, 1.99) : null,
          };
        });
      const { rows, summary } = await collect(metroFlows(trips.map(tripRow), { ...resources, by, minCount }));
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

it('selects the median that sorting gives', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 300, size: 'max' }), (values) => {
      expect(median(Float64Array.from([99, ...values, -1]), 1, values.length + 1)).toBe(plainMedian(values));
    }),
    { numRuns: 500 },
  );
});
