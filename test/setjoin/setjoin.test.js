import { setjoin } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DATA, fileWith, newPath, realFile } from '../support/files.js';
import { byBytes, collect, RESOURCES, rounded } from '../support/jobs.js';

/** The similarity, and whether it reaches so many per cent (or tokens), in whole numbers. */
const MEASURES = {
  jaccard: (s, a, b, t) => [s / (a + b - s), 100 * s >= t * (a + b - s)],
  cosine: (s, a, b, t) => [s / Math.sqrt(a * b), 10_000 * s * s >= t * t * a * b],
  dice: (s, a, b, t) => [(2 * s) / (a + b), 200 * s >= t * (a + b)],
  overlap: (s, _a, _b, t) => [s, s >= t],
};

function bruteForce(left, right, measure, level) {
  return left.flatMap((a, i) =>
    (right ?? left).flatMap((b, j) => {
      const [setA, setB] = [new Set(a), new Set(b)];
      const shared = [...setA].filter((token) => setB.has(token)).length;
      const [value, reaches] = MEASURES[measure](shared, setA.size, setB.size, level);
      return (right || i < j) && shared > 0 && reaches
        ? [{ a: i + 1, b: j + 1, similarity: rounded(value) }]
        : [];
    }),
  );
}

const anyToken = fc
  .oneof(fc.nat(3), fc.nat(12), fc.nat(12), fc.nat(400))
  .map((n) => [`词${n}`, `あ、${n}`, `a-token-longer-than-sixteen-bytes-${n}`, `t${n}`, `${n}`][n % 5]);
const anySets = fc
  .array(fc.oneof(fc.array(anyToken, { maxLength: 4 }), fc.array(anyToken, { maxLength: 30, size: 'max' })), {
    minLength: 1,
    maxLength: 50,
    size: 'max',
  })
  .filter((sets) => sets.flat().length > 0);
const SPACES = [' ', '\t', '\u3000', '  '];
const linesOf = (sets) => fileWith(sets.map((set, i) => `${set.join(SPACES[i % 4])}\n`).join(''), 'sets.txt');

describe.each(RESOURCES)('%s', (_, resources, runs) => {
  it.each(Object.keys(MEASURES))('%s equals brute force', async (measure) => {
    const levels =
      measure === 'overlap'
        ? fc.integer({ min: 1, max: 6 })
        : fc.constantFrom(5, 20, 33, 50, 60, 75, 80, 100);
    let found = 0;
    const property = fc.asyncProperty(
      anySets,
      fc.option(anySets, { freq: 2 }),
      levels,
      fc.boolean(),
      async (left, right, level, suffixFilter) => {
        const threshold = measure === 'overlap' ? level : level / 100;
        const options = {
          ...resources,
          measure,
          threshold,
          suffixFilter,
          with: right ? linesOf(right) : undefined,
        };
        const { rows } = await collect(setjoin(linesOf(left), options));
        expect(rows).toEqual(bruteForce(left, right, measure, level));
        found += rows.length;
      },
    );
    await fc.assert(property, { numRuns: Math.max(6, runs / 3) | 0 });
    expect(found).toBeGreaterThan(0);
  });

  it('reads a table of id and token in any row order, and orders its ids as text', async () => {
    const property = fc.asyncProperty(anySets, async (sets) => {
      const rows = sets.flatMap((set, i) => set.map((token) => `${token},${i + 1}\n`)).sort();
      const expected = bruteForce(sets, undefined, 'jaccard', 30)
        .map(({ a, b, similarity }) => [...[`${a}`, `${b}`].sort(), similarity])
        .sort((x, y) => byBytes(x[0], y[0]) || byBytes(x[1], y[1]));
      const result = await collect(
        setjoin(fileWith(`Token,ID\n${rows.join('')}`), { ...resources, threshold: 0.3 }),
      );
      expect(result.rows.map(Object.values)).toEqual(expected);
    });
    await fc.assert(property, { numRuns: Math.max(3, runs / 5) | 0 });
  });
});

it('joins arrays in memory, whose tokens may hold spaces', async () => {
  const { rows, summary } = await collect(
    setjoin([['a b', 1], [], ['a', 'b', 1], new Set(['1', 'a b'])], { threshold: 0.5 }),
  );
  expect(rows).toEqual([{ a: 1, b: 4, similarity: 1 }]);
  expect(summary).toMatchObject({
    rows: 4,
    kept: 3,
    rejected: { empty_set: 1 },
    counts: { sets: 3, pairs: 1 },
  });
});

const WITH_NULLS = [
  ['x', 'NULL', 'Nan'],
  ['Nan', '-', 'x', 'n/a'],
  ['NULL'],
  ['NULL', '\\N'],
  ['1.0', '**'],
  ['1.0', '**'],
  ['1', '**'],
];

it.each([
  ['lines', () => linesOf(WITH_NULLS), { empty_set: 2 }],
  ['arrays', () => WITH_NULLS, { empty_set: 2 }],
  ['records', () => WITH_NULLS.map((token, at) => ({ id: at + 1, token })), { missing_token: 2 }],
  [
    'rows',
    () =>
      fileWith(
        `id,token\n${WITH_NULLS.flatMap((set, at) => set.map((token) => `${at + 1},${token}\n`)).join('')}`,
      ),
    { missing_token: 6 },
  ],
])('takes null words for no tokens, and all else as it is, in %s', async (_, input, rejected) => {
  const { rows, summary } = await collect(setjoin(input(), { threshold: 0.5 }));
  expect(rows.map((pair) => Object.values(pair).join())).toEqual(['1,2,1', '5,6,1']);
  expect(summary.rejected).toEqual(rejected);
});

it('makes no set of an id that stands for many, and one of 7 and 7.0', async () => {
  const input = fileWith('id,token\n7,a\n7.0,b\n8,a\n8,b\nNULL,a\n000000,a\n13**5,a\n1.23E+17,a\n');
  const { rows, summary } = await collect(setjoin(input, { threshold: 0.5 }));
  expect(rows).toEqual([{ a: '7', b: '8', similarity: 1 }]);
  expect(summary.rejected).toEqual({ missing_id: 1, placeholder_id: 1, masked_id: 1, rounded_id: 1 });
  await expect(setjoin(fileWith('id,token\n1.23E+17,a\n'), { threshold: 1 })).rejects.toThrow(/rounded/);
});

it('counts sets of 31 and 32 that share 28 as similar at 0.8', async () => {
  const run = (from, length) => Array.from({ length }, (_, i) => from + i);
  expect((await collect(setjoin([run(0, 31), run(3, 32)], { threshold: 0.8 }))).rows).toEqual([
    { a: 1, b: 2, similarity: 0.8 },
  ]);
});

it('joins identical sets once', async () => {
  const sets = [...Array(300).fill(['a', 'b', 'c']), ...Array(300).fill(['a', 'b', 'c', 'd'])];
  const { summary } = await setjoin(sets, { threshold: 0.7, output: newPath('pairs.csv') });
  expect(summary.counts).toMatchObject({ candidates: 1, pairs: (600 * 599) / 2 });
});

it('asks for the columns of a table, instead of reading it as lines', async () => {
  const path = fileWith('basket,product\n1,tea\n2,tea\n');
  await expect(setjoin(path, { threshold: 1 })).rejects.toThrow(/no column for "id", "token"/);
  const { rows } = await collect(setjoin(path, { threshold: 1, map: { id: 'basket', token: 'product' } }));
  expect(rows).toEqual([{ a: '1', b: '2', similarity: 1 }]);
});

it.skipIf(!DATA).each([
  [0.8, 568_171],
  [0.5, 5_081_632],
])('finds at %d the %i pairs of retail.dat', async (threshold, pairs) => {
  const { summary } = await setjoin(realFile('sets/retail.dat'), { threshold, output: newPath('pairs.csv') });
  expect(summary).toMatchObject({ rows: 88_162, counts: { pairs } });
});

it.each([
  ['words that could be a header', 'a b\na b\nset the item down\nc d\n', 'sets.txt'],
  ['a token called item between tabs', 'a\tb\titem\na\tb\titem\nc\td\n', 'sets.txt'],
  ['a JSON array of arrays', '[\n ["a", "b"],\n ["a", "b"],\n ["c"]\n]', 'sets.json'],
  ['a JSON array a line', '["a", "b"]\n["b", "a"]\n["c"]\n', 'sets.txt'],
  [
    'JSON records that list their tokens',
    '{"id":1,"token":["x","y"]}\n{"id":2,"token":["y","x"]}\n',
    'sets.jsonl',
  ],
  ['a table with spaces', 'id token\n1 x\n2 x\n3 y\n', 'sets.txt'],
  ['an unknown header, by number', 'user,product\n1,product\n2,product\n', 'sets.csv', { id: 1, token: 2 }],
])('reads %s', async (_, content, name, map) => {
  const { rows } = await collect(setjoin(fileWith(content, name), { threshold: 0.5, map }));
  expect(rows.map((pair) => Object.values(pair).join())).toEqual(['1,2,1']);
});

it('joins thousands of sets that grow ever longer, as words and as arrays with a bad line among them', async () => {
  // Sets 2n and 2n + 1 have the same tokens in opposite orders, and share none with any other.
  const sets = Array.from({ length: 3000 }, (_, at) => {
    const tokens = Array.from({ length: 1 + (at >> 3) }, (_, token) => `${at >> 1}.${token}`);
    return at % 2 ? tokens.reverse() : tokens;
  });
  const pairs = Array.from({ length: 1500 }, (_, at) => ({ a: 2 * at + 1, b: 2 * at + 2, similarity: 1 }));
  expect((await collect(setjoin(linesOf(sets), { threshold: 0.9 }))).rows).toEqual(pairs);
  const lines = sets.map((set, at) => (at === 1500 ? '["cut' : JSON.stringify(set)));
  const { rows, summary } = await collect(
    setjoin(fileWith(lines.join('\n'), 'sets.jsonl'), { threshold: 0.9 }),
  );
  expect([rows, summary.rejected]).toEqual([pairs.toSpliced(750, 1), { bad_json: 1 }]);
});
