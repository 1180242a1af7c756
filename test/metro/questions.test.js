import { generateMetro, metroExplain, metroSimilar, metroTrips } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { byBytes, collect, RESOURCES } from '../support/jobs.js';
import { anyRule, anyTrips, comparison, groupBy, optionsFor, referencePairs, tripRow } from './reference.js';

const anyMatchRule = fc.constantFrom('together', 'slots', 'routine', 'points').chain(anyRule);
const cardsOf = (trips) => [...new Set(trips.map((trip) => trip.card))];
const withSomeCards = (minLength) =>
  anyTrips
    .filter((trips) => cardsOf(trips).length >= 2)
    .chain((trips) => fc.tuple(fc.constant(trips), fc.shuffledSubarray(cardsOf(trips), { minLength })));
const trip = (card, entered, origin = 'X') =>
  tripRow({ card, origin, destination: 'Y', entered, exited: entered + 1200 });

/** The pairs that are among the best of one of the cards. */
function topPairs(pairs, cards, top) {
  const kept = new Set(
    cards.flatMap((card) => {
      const other = ({ a, b }) => (a === card ? b : a);
      const own = pairs.filter(({ a, b }) => a === card || b === card);
      return own.sort((x, y) => y.similarity - x.similarity || byBytes(other(x), other(y))).slice(0, top);
    }),
  );
  return pairs.filter((pair) => kept.has(pair));
}

describe.each(RESOURCES)('%s', (_, resources, numRuns) => {
  it('--card and --top, alone and together, equal brute force', async () => {
    const anyAsk = fc.constantFrom([true], [false, 1], [false, 2], [false, 4], [true, 1], [true, 3]);
    const property = fc.asyncProperty(
      withSomeCards(1),
      anyMatchRule,
      anyAsk,
      async ([trips, some], rule, [named, top]) => {
        const options = { ...optionsFor(rule), ...resources, top, card: named ? some : undefined };
        const { rows } = await collect(metroSimilar(trips.map(tripRow), options));
        expect(rows).toEqual(topPairs(referencePairs(trips, rule), named ? some : cardsOf(trips), top));
      },
    );
    await fc.assert(property, { numRuns: 2 * numRuns });
  });

  it('--top equals brute force in a crowd of copies', async () => {
    const anyCopies = fc.array(fc.nat(40), { minLength: 3, maxLength: 3 });
    const property = fc.asyncProperty(anyTrips, anyCopies, anyMatchRule, async (few, spread, rule) => {
      // Each copy is a little late, and some lack a trip.
      const trips = cardsOf(few)
        .slice(0, 3)
        .flatMap((card, at) =>
          Array.from({ length: 20 + spread[at] }, (_, copy) =>
            few
              .filter((one, place) => one.card === card && place !== copy)
              .slice(0, 4)
              .map((one) => ({
                ...one,
                card: `${(copy * 37) % 61}${card}`,
                exited: one.exited && one.exited + (copy % 3),
              })),
          ).flat(),
        );
      const top = 1 + (spread[0] % 2);
      const { rows } = await collect(
        metroSimilar(trips.map(tripRow), { ...optionsFor(rule), ...resources, top }),
      );
      expect(rows).toEqual(topPairs(referencePairs(trips, rule), cardsOf(trips), top));
    });
    await fc.assert(property, { numRuns: Math.ceil(numRuns / 3) });
  });

  it('explain shows every trip, and the similarity and other cards that brute force gives', async () => {
    const property = fc.asyncProperty(withSomeCards(2), anyMatchRule, async ([trips, [a, b]], rule) => {
      const { rows, summary } = await collect(
        metroExplain(a, b, trips.map(tripRow), { ...optionsFor(rule), ...resources }),
      );
      const own = trips.filter(({ card }) => card === a || card === b);
      const [{ shared = 0, similarity = 0 } = {}] = referencePairs(own, {
        ...rule,
        percent: 0,
        minShared: 1,
        minTrips: 1,
      });
      const { items, same } = comparison(rule);
      expect(summary.counts).toMatchObject({ shared, similarity });
      expect(rows).toHaveLength(items(own).length - shared);
      expect(rows.filter((row) => row.other_cards !== null)).toHaveLength(shared);

      const others = [
        ...groupBy(
          trips.filter((one) => !own.includes(one)),
          ({ card }) => card,
        ).values(),
      ].map(items);
      const seconds = (time) => time && (Date.parse(`${time}Z`) - Date.UTC(2018, 8, 1)) / 1000;
      for (const row of rows.filter(({ other_cards: count }) => count !== null)) {
        const [x, y] = ['a', 'b'].flatMap((side) =>
          items([
            {
              ...row,
              entered: seconds(row[`${side}_entered`]),
              exited: seconds(row[`${side}_exited`]),
              inferred: row[`${side}_inferred`],
            },
          ]),
        );
        expect(same(x, y)).toBe(true);
        expect(row.other_cards).toBe(
          others.filter((all) => all.some((one) => same(one, x) || same(one, y))).length,
        );
      }
    });
    await fc.assert(property, { numRuns });
  });
});

it('reads only the neighbours of --card from its own Parquet, and gives the same answer', async () => {
  let unread = 0;
  const property = fc.asyncProperty(withSomeCards(1), anyMatchRule, async ([trips, card], rule) => {
    const output = newPath('trips.parquet');
    await metroTrips([...trips.map(tripRow), trip('stranger', 30000, 'Far')], { output });
    const { rows, summary } = await collect(metroSimilar(output, { ...optionsFor(rule), card }));
    expect(rows).toEqual(topPairs(referencePairs(trips, rule), card));
    expect(summary.rows).toBe(trips.length + 1);
    unread += summary.rejected.filtered ?? 0;
  });
  await fc.assert(property, { numRuns: 25 });
  expect(unread).toBeGreaterThan(0);
});

describe('named cards', () => {
  const trips = [trip('01', 30000), trip('1', 30010), trip('2', 30020), trip('3', 50000)];
  const similar = (options) => collect(metroSimilar(trips, { minTrips: 1, ...options }));

  it.each(['01\r\n\r\n 3 \r\n', 'card\n01\n3\n', 'group,card\n1,"01"\n1,3\n'])(
    'come from a file: %j',
    async (content) => {
      const { rows, summary } = await similar({ card: `@${fileWith(content)}` });
      expect(rows.map(({ a, b }) => `${a} ${b}`)).toEqual(['01 1', '01 2']);
      expect(summary.notes).toEqual([]);
    },
  );

  it('stop the run if none is known, and are listed if only some are not', async () => {
    await expect(similar({ card: '001' })).rejects.toThrow(/Unknown card: 001/);
    await expect(metroExplain('1', '4', trips)).rejects.toThrow(/Unknown card: 4/);
    expect((await similar({ card: ['1', '001'] })).summary.unknown_cards).toEqual(['001']);
  });

  it('are told when they have too few trips', async () => {
    expect((await similar({ card: '1', minTrips: 2 })).summary.notes[0]).toMatch(
      /--min-trips 2: 1 \(1 trip\)/,
    );
  });

  it('are explained in time order, with the seconds at each gate', async () => {
    const { rows } = await collect(metroExplain('01', '2', [...trips, trip('2', 20000), trip('01', 40000)]));
    expect(rows).toMatchObject([
      { a_entered: null, b_entered: '2018-09-01T05:33:20', entry_gap_s: null, other_cards: null },
      { entry_gap_s: 20, exit_gap_s: 20, other_cards: 1, similarity: 0.333333 },
      { a_entered: '2018-09-01T11:06:40', b_entered: null },
    ]);
  });
});

describe('--groups', () => {
  it('joins chains, and numbers the largest group first, whatever the row order', async () => {
    const trips = [
      trip('z', 30000),
      trip('y', 30100),
      trip('x', 30200),
      trip('c', 40000),
      trip('d', 40000),
      trip('a', 50000),
      trip('e', 50000),
    ];
    for (const rows of [trips, trips.toReversed()]) {
      const groups = newPath('groups.csv');
      await collect(metroSimilar(rows, { minTrips: 1, groups }));
      expect(readCsv(groups).map((row) => Object.values(row).join(''))).toEqual([
        '1x3',
        '1y3',
        '1z3',
        '2a2',
        '2e2',
        '3c2',
        '3d2',
      ]);
    }
  });

  it('finds the planted groups whole', async () => {
    const [taps, truth, groups] = ['taps', 'truth', 'groups'].map((name) => newPath(`${name}.csv`));
    await generateMetro({ cards: 4000, days: 28, seed: 2, output: taps, truth });
    await collect(metroSimilar(taps, { groups }));
    const members = (rows) =>
      [...groupBy(rows, ({ group }) => group).values()].map((all) =>
        all
          .map(({ card }) => card)
          .sort()
          .join(),
      );
    const planted = members(readCsv(truth).filter(({ shares }) => shares === 'all'));
    expect(planted.length).toBeGreaterThan(20);
    expect(members(readCsv(groups))).toEqual(expect.arrayContaining(planted));
  });
});

it('does not narrow Parquet by its wall times when --timezone moves them', async () => {
  const output = newPath('trips.parquet');
  const ride = (card, entered) => ({
    card,
    origin: 'X',
    destination: 'Y',
    entered: `2018-03-25 ${entered}`,
    exited: '2018-03-25 03:30',
  });
  await metroTrips([ride('A', '01:59:30'), ride('B', '03:00:30')], { output });
  const { rows } = await collect(metroSimilar(output, { card: 'A', minTrips: 1, timezone: 'Europe/Berlin' }));
  expect(rows).toMatchObject([{ a: 'A', b: 'B' }]);
});

it.each([
  ['identical', (card, day) => trip(card, day * 86400 + 30000)],
  ['a few seconds apart', (card, day, number) => trip(card, day * 86400 + 30000 + ((number * day) % 50))],
  ['alike in one trip', (card, day) => trip(card, day * 86400 + 30000, day === 1 ? 'X' : `S${card}`)],
])('--top matches few pairs among cards that are %s', async (_, tripOf) => {
  const trips = Array.from({ length: 3000 }, (_, number) =>
    [1, 2, 3, 4].map((day) => tripOf(`c${String(number).padStart(4, '0')}`, day, number)),
  );
  const { rows, summary } = await collect(metroSimilar(trips.flat(), { top: 3 }));
  expect(new Set(rows.map(({ a }) => a))).toEqual(new Set(['c0000', 'c0001', 'c0002']));
  expect(rows).toHaveLength(3 * 3000 - 6);
  expect(summary.counts.candidates).toBe(3 * 3000);
});
