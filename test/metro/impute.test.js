import { generateMetro, metroSimilar, metroTrips } from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { tapRow } from './reference.js';

const tap = (day, hour, type, station, card = 'A') =>
  tapRow({ card, time: (24 * day + hour) * 3600, type, station });
const ride = (day, hour, origin, destination, card) => [
  tap(day, hour, 'in', origin, card),
  tap(day, hour + 0.5, 'out', destination, card),
];
const habit = (card) => [0, 1, 2].flatMap((day) => ride(day, 8, 'H', 'W', card));
const filled = async (taps) =>
  (await collect(metroTrips(taps, { impute: true }))).rows.filter((trip) => trip.inferred);

it('fills a missing tap from a habit, and leaves its time empty', async () => {
  expect(
    await filled([...habit(), tap(3, 8, 'in', 'H'), ...ride(4, 8, 'H', 'W'), tap(5, 8.5, 'out', 'W')]),
  ).toMatchObject([
    { day: '2018-09-04', destination: 'W', exited: null, inferred: 'destination' },
    { day: '2018-09-06', origin: 'H', entered: null, inferred: 'origin' },
  ]);
});

it('fills an unknown station, and keeps its time', async () => {
  expect(await filled([...habit(), ...ride(3, 8, '-', 'W')])).toMatchObject([
    { origin: 'H', entered: '2018-09-04T08:00:00' },
  ]);
});

it("fills from the day's next trip, on a route that the card knows", async () => {
  expect(await filled([...habit(), tap(3, 14, 'in', 'H'), ...ride(3, 20, 'W', 'H')])).toMatchObject([
    { destination: 'W' },
  ]);
});

it.each([
  ['too little history', [...habit().slice(2), tap(3, 8, 'in', 'H')]],
  ['another time of day', [...habit(), tap(3, 14, 'in', 'H')]],
  ['a divided habit', [...habit(), ...ride(3, 8, 'H', 'X'), ...ride(4, 8, 'H', 'X'), tap(5, 8, 'in', 'H')]],
  ['a next trip that contradicts the habit', [...habit(), tap(3, 8, 'in', 'H'), ...ride(3, 18, 'X', 'H')]],
  ["only another card's habit", [...habit('B'), tap(3, 8, 'in', 'H')]],
])('fills nothing with %s', async (_, taps) => {
  expect(await filled(taps)).toEqual([]);
});

it('shares an inferred trip with a whole one, but never with another inferred one', async () => {
  const taps = ['A', 'B', 'C'].flatMap((card) => [
    ...habit(card),
    ...ride(3, 8, 'H', 'W', card).slice(0, card === 'C' ? 2 : 1),
  ]);
  const { rows } = await collect(metroSimilar(taps, { impute: true, minShared: 1 }));
  expect(rows.map(({ a, b, shared }) => a + b + shared)).toEqual(['AC4', 'BC4', 'AB3']);
});

describe('with 5% of generated taps removed', () => {
  const [whole, damaged] = [newPath('whole.csv'), newPath('damaged.csv')];
  beforeAll(async () => {
    await generateMetro({ cards: 2000, days: 28, missing: 0, output: whole });
    await generateMetro({ cards: 2000, days: 28, missing: 0.05, output: damaged });
  });

  it('gets at least 90% of filled ends right, and says so about itself', async () => {
    const keyOf = (trip, end) => `${trip.card} ${end === 'origin' ? trip.exited : trip.entered}`;
    const truth = new Map(
      (await collect(metroTrips(whole))).rows.flatMap((trip) =>
        ['origin', 'destination'].map((end) => [keyOf(trip, end), trip[end]]),
      ),
    );
    const { rows, summary } = await collect(metroTrips(damaged, { impute: true }));
    const inferred = rows.filter((trip) => trip.inferred);
    // Where the whole log has no station either, there is nothing to compare with.
    const checked = inferred.filter((trip) => truth.has(keyOf(trip, trip.inferred)));
    const accuracy =
      checked.filter((trip) => truth.get(keyOf(trip, trip.inferred)) === trip[trip.inferred]).length /
      checked.length;
    expect(checked.length).toBeGreaterThan(0.05 * rows.length);
    expect(accuracy).toBeGreaterThanOrEqual(0.9);
    expect(summary.counts.inferred).toBe(inferred.length);
    expect(Math.abs(summary.counts.impute_accuracy - accuracy)).toBeLessThan(0.03);
  });

  it('gives the same pairs from the filled trips as from the taps', async () => {
    const output = newPath('trips.csv');
    await metroTrips(damaged, { impute: true, output });
    const { rows } = await collect(metroSimilar(damaged, { impute: true }));
    expect((await collect(metroSimilar(output))).rows).toEqual(rows);
    expect(rows.length).toBeGreaterThan((await collect(metroSimilar(damaged))).rows.length);
  });
});
