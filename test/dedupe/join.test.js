import { dedupe, generatePoints } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { DATA, fileWith, newPath, readCsv, realFile } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { allPairs, clustersOf, uniqueOf } from './reference.js';

const many = (record) =>
  fc.integer({ min: 2, max: 260 }).chain((count) => fc.array(record, { minLength: count, maxLength: count }));
const name = fc.string({ unit: fc.constantFrom(...'aAbc 深圳站𠮷-ｂ'), maxLength: 7 });
const key = fc.constantFrom('', 'p', 'p', 'q');
const extras = {
  same: fc.constantFrom(false, false, true),
  like: fc.constantFrom(undefined, undefined, 0.2, 0.5, 1),
};

/** Tenths on a small grid, so that many pairs are identical, or exactly at the distance. */
const onGrid = fc
  .tuple(fc.integer({ min: 1, max: 32 }), fc.constantFrom(1, 3, 30))
  .chain(([dimensions, span]) => {
    const point = fc
      .array(fc.tuple(fc.nat(dimensions - 1), fc.integer({ min: -span, max: span })), { maxLength: 4 })
      .map((steps) =>
        Object.assign(new Array(dimensions).fill(0), Object.fromEntries(steps)).map(
          (step) => (step + 1) / 10,
        ),
      );
    const voting = fc.integer({ min: Math.ceil(dimensions / 6), max: dimensions }).chain((subspace) =>
      fc.record({
        subspace: fc.constant(subspace),
        votes: fc.integer({ min: 1, max: Math.ceil(dimensions / subspace) }),
      }),
    );
    const rule = fc.record({ within: fc.constantFrom(0, 0.1, 0.2, 0.3, 0.5), ...extras });
    return fc.record({
      records: many(fc.record({ point, key, name })),
      rule: fc.oneof(
        { arbitrary: rule, weight: 3 },
        fc.tuple(rule, voting).map(([a, b]) => ({ ...a, ...b })),
      ),
    });
  });

const place = fc
  .tuple(
    fc.constantFrom([180, 0], [0, 90], [30, -90], [114, 22]),
    fc.integer({ min: -40, max: 40 }),
    fc.integer({ min: -40, max: 40 }),
  )
  .map(([[lon, lat], east, north]) => {
    const x = lon + east * (Math.abs(lat) === 90 ? 4 : 1e-4);
    return [
      x > 180 ? x - 360 : x,
      Math.abs(lat) === 90 ? lat - Math.sign(lat) * Math.abs(north) * 1e-4 : lat + north * 1e-4,
    ];
  });
const onEarth = fc.record({
  records: many(fc.record({ point: place, key, name })),
  rule: fc.record({ within: fc.constantFrom(5, 50, 300), metres: fc.constant(true), ...extras }),
});
const byText = fc.record({
  records: many(fc.record({ point: fc.constant([]), key, name })),
  rule: fc.oneof(
    fc.record({ same: fc.boolean(), like: fc.constantFrom(0.2, 1 / 3, 0.5, 0.8, 1) }),
    fc.constant({ same: true }),
  ),
});

const columnsOf = (records) => records[0].point.map((_, axis) => `v${axis}`);
const fileOf = (records, firstRow = 1) =>
  fileWith(
    [
      ['tag', ...columnsOf(records), 'key', 'name'],
      ...records.map(({ point, key, name }, at) => [`r${firstRow + at}`, ...point, key, name]),
    ].join('\n'),
  );

async function expectBruteForce({ records, rule }, across, options) {
  const firstCount = across ? records.length >> 1 : undefined;
  const { within, metres, same, like, subspace, votes } = rule;
  const input = fileOf(records.slice(0, firstCount));
  const all = {
    ...options,
    ...(within !== undefined && {
      on: columnsOf(records),
      within: metres ? `${within}m` : within,
      subspace,
      votes,
    }),
    same: same ? 'key' : undefined,
    like: like && { name: like },
    with: across ? fileOf(records.slice(firstCount), firstCount + 1) : undefined,
  };
  const expected = allPairs(records, rule, firstCount);
  const { rows, summary } = await collect(dedupe(input, all));
  expect(rows.map(({ a, b }) => `${a} ${b + (firstCount ?? 0)}`).join()).toBe(
    expected.map(({ a, b }) => `${a} ${b}`).join(),
  );
  expect(
    rows.filter(
      ({ distance }, at) => !(Math.abs(distance - expected[at].distance) < (metres ? 0.0051 : 1e-6)),
    ),
  ).toEqual([]);
  expect(summary.counts.pairs).toBe(expected.length);
  const clustered = await collect(dedupe(input, { ...all, emit: 'clusters' }));
  expect(clustered.rows.map((row) => row.cluster)).toEqual(clustersOf(records.length, expected));
  const [unique, kept] = [
    await collect(dedupe(input, { ...all, emit: 'unique' })),
    uniqueOf(records.length, expected),
  ];
  expect(unique.rows.map((row) => row.tag).join()).toBe(kept.rows.map((row) => `r${row}`).join());
  expect(unique.summary.counts.duplicates).toBe(records.length - kept.rows.length);
  if (!across) expect(unique.summary.counts.largest_cluster).toBe(kept.largest);
}

describe.each(RESOURCES)('%s', (_, resources, cases) => {
  it.each([
    ['in 1 to 32 dimensions', onGrid, 1 / 2],
    ['across the antimeridian and at the poles', onEarth, 1 / 4],
    ['by text alone', byText, 1 / 4],
  ])('agrees with brute force %s', (_, arbitrary, share) =>
    fc.assert(
      fc.asyncProperty(arbitrary, fc.boolean(), fc.constantFrom('str', 'nsksa'), (given, across, index) =>
        expectBruteForce(given, across, { ...resources, index }),
      ),
      { numRuns: Math.ceil(cases * share), endOnFailure: true },
    ),
  );
});

it('agrees with brute force where many differently named records share one position', () => {
  const names = fc.sample(
    fc.string({ unit: fc.constantFrom(...'abcdefgh'), minLength: 3, maxLength: 6 }),
    700,
  );
  const records = names.map((name, at) => ({ point: [at % 50 ? 0 : at, 0], key: 'p', name }));
  return expectBruteForce({ records, rule: { within: 1, like: 0.5 } }, false, {});
});

/** Many records bear each of a few names, in one or two crowds that are wider than the distance. */
const crowded = fc.record({
  names: fc.array(fc.string({ unit: fc.constantFrom(...'abcd'), minLength: 2, maxLength: 5 }), {
    minLength: 1,
    maxLength: 150,
    size: 'max',
  }),
  seed: fc.nat(),
  crowds: fc.constantFrom(1, 2),
  rule: fc.record({
    within: fc.constantFrom(0.7, 1),
    like: fc.constantFrom(0.3, 0.6, 1),
    same: fc.boolean(),
  }),
});

it.each([
  [{ threads: 1 }, 16],
  [{ threads: 2, memory: '200KB' }, 2],
])('agrees with brute force on crowds of namesakes, with %j (long)', (resources, numRuns) =>
  fc.assert(
    fc.asyncProperty(crowded, fc.boolean(), ({ names, seed, crowds, rule }, across) => {
      const random = new Random(seed);
      const records = Array.from({ length: across ? 1100 : 700 }, () => ({
        point: [5 * random.below(crowds) + random.below(130) / 100, random.below(130) / 100],
        key: random.chance(0.95) ? 'p' : 'q',
        name: names[Math.floor(names.length * random.next() ** 3)],
      }));
      return expectBruteForce({ records, rule }, across, resources);
    }),
    { numRuns, endOnFailure: true },
  ),
);

it.each(['clustered', 'uniform'])(
  'finds every planted copy among %s points, with either index and any cells',
  async (shape) => {
    const [points, truth] = [newPath('points.csv'), newPath('truth.csv')];
    await generatePoints({ records: 60_000, dimensions: 3, shape, output: points, truth });
    const [first, ...others] = await Promise.all(
      [{}, { index: 'nsksa' }, { memory: '20MB', threads: 1 }].map(
        async (options) => (await collect(dedupe(points, { on: 'x1,x2,x3', within: 1, ...options }))).rows,
      ),
    );
    for (const rows of others) expect(rows).toEqual(first);
    const [found, planted] = [new Set(first.map(({ a, b }) => `${a} ${b}`)), readCsv(truth)];
    expect(planted.length).toBeGreaterThan(2500);
    expect(planted.filter(({ a, b }) => !found.has(`${a} ${b}`))).toEqual([]);
  },
);

describe.skipIf(!DATA)('on the Pittsburgh places', () => {
  it.each([
    ['25m', 1656],
    ['100m', 11_049],
  ])('finds the pairs within %s', async (within, pairs) => {
    expect((await collect(dedupe(realFile('dedupe/pois.csv'), { within }))).rows).toHaveLength(pairs);
  });

  it('has the F1 that the manual gives for its recipe', async () => {
    const { rows } = await collect(
      dedupe(realFile('dedupe/pois.csv'), { within: '200m', like: 'name=0.5', id: 'id' }),
    );
    const found = new Set(rows.flatMap(({ a, b }) => [`${a} ${b}`, `${b} ${a}`]));
    const labelled = readCsv(realFile('dedupe/pairs.csv'));
    const [claimed, matches] = [
      labelled.filter(({ a, b }) => found.has(`${a} ${b}`)),
      labelled.filter(({ match }) => match === '1'),
    ];
    const right = claimed.filter(({ match }) => match === '1');
    expect((2 * right.length) / (claimed.length + matches.length)).toBeCloseTo(0.859, 3);
  });
});
