import { generateMetro, metroCommutes } from 'citytrace';
import { expect, it } from 'vitest';
import { newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { tripRow } from './reference.js';

const ride = (origin, destination, hour) =>
  tripRow({ card: 'A', origin, destination, entered: hour * 3600, exited: hour * 3600 + 600 });
/** To work and back on each of the days. A return past 24 is on the next. */
const shifts = (days, leaves, returns) =>
  days.flatMap((day) => [ride('H', 'W', 24 * day + leaves), ride('W', 'H', 24 * day + returns)]);
const commutes = async (trips, options) => (await collect(metroCommutes(trips, options))).rows;

it('gives home, work, the days and the usual times', async () => {
  expect(
    await commutes([...shifts([0, 1, 2], 8, 18.5), ...shifts([3], 9, 20), ride('H', 'Park', 5 * 24 + 13)]),
  ).toEqual([
    { card: 'A', home: 'H', work: 'W', commute_days: 4, days: 5, leaves_home: '08:00', leaves_work: '18:30' },
  ]);
});

it.each([
  ['a night shift', shifts([0, 1, 2, 3], 21, 31)],
  ['a night shift that the data cuts at both ends', shifts([0, 1, 2, 3, 4], 22, 30).slice(1, -1)],
  ['a long night shift with a weekend, cut at both ends', shifts([0, 1, 2, 5, 6, 7], 18, 32).slice(1, -1)],
  ['a day shift that the data cuts at noon', shifts([0, 1, 2, 3, 4], 8, 18).slice(1, -1)],
  ['a day shift with two trips missing in a row', shifts([0, 1, 2, 3, 4], 8, 18).toSpliced(3, 2)],
  ['a long day shift', shifts([0, 1, 2, 3], 7, 20)],
  ['an evening shift that ends after midnight', shifts([0, 1, 2], 15, 24.5)],
])('does not reverse %s', async (_, trips) => {
  expect(await commutes(trips)).toMatchObject([{ home: 'H', work: 'W' }]);
});

it('takes the usual time round midnight', async () => {
  const trips = [
    ...shifts([0], 15, 23.75),
    ...shifts([1], 15, 24.25),
    ...shifts([2], 15, 23.5),
    ...shifts([3], 15, 24.5),
  ];
  expect(await commutes(trips)).toMatchObject([{ leaves_work: '00:00' }]);
});

it.each([
  ['two days', shifts([0, 1], 8, 18)],
  ['one way only', [0, 1, 2, 3].map((day) => ride('H', 'W', 24 * day + 8))],
  ['short errands', shifts([0, 1, 2, 3], 8, 9)],
])('counts and leaves out a card with %s', async (_, trips) => {
  const { rows, summary } = await collect(metroCommutes(trips));
  expect(rows).toEqual([]);
  expect(summary).toMatchObject({ counts: { no_pattern: 1 }, notes: [expect.stringMatching(/--min-days/)] });
});

it.each([7, 14])(
  'places 95% of generated commuters of each kind in %i days, and hardly anyone else',
  async (days) => {
    const [taps, truth] = [newPath('taps.csv'), newPath('truth.csv')];
    await generateMetro({ cards: 5000, days, output: taps, truth });
    const found = new Map((await commutes(taps)).map((row) => [row.card, row]));
    const share = (kind, test) => {
      const riders = readCsv(truth).filter((rider) => rider.kind === kind);
      return riders.filter(test).length / riders.length;
    };
    const isRight = ({ card, home, work }) => found.get(card)?.home === home && found.get(card).work === work;
    expect(share('commuter', isRight)).toBeGreaterThanOrEqual(0.95);
    // A week has only four whole nights, so some night workers have too few days to be placed at all.
    const placed = days === 7 ? share('night_shift', ({ card }) => found.has(card)) : 1;
    expect(placed).toBeGreaterThan(0.9);
    expect(share('night_shift', isRight) / placed).toBeGreaterThanOrEqual(0.95);
    expect(share('occasional', ({ card }) => found.has(card))).toBeLessThan(0.01);
  },
);
