import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generateParcels, parcelsLoad, parcelsQuery } from 'citytrace';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { box, feature, square, valuesOf } from './features.js';

async function stored(features, options) {
  const store = newPath('a.parcels');
  return { store, ...(await parcelsLoad(features, { store, ...options })) };
}

const found = async (store, options, name = 'id') =>
  valuesOf((await collect(parcelsQuery({ store, ...options }))).rows, name);

it('numbers quadrants anticlockwise from the north-east, and gives large features shorter codes', async () => {
  const points = [
    [100, 50],
    [-100, 10],
    [-10, -10],
    [10, -50],
  ].map((point) => feature('Point', point));
  const { store } = await stored([...points, square([1, 1, 179, 89]), square([-170, 1, 179, 2])], {
    level: 2,
  });
  expect((await found(store, {}, 'codes')).map(String).sort()).toEqual([
    '11',
    '11,12,13,14',
    '13,14,23,24',
    '23',
    '31',
    '43',
  ]);
});

it('chooses the deepest level at which most features have one code', async () => {
  const parcels = newPath('a.fgb');
  await generateParcels({ parcels: 2000, output: parcels });
  const { level, with_one_code: single } = (await stored(parcels)).summary.counts;
  expect(single).toBeGreaterThanOrEqual(1500);
  expect((await stored(parcels, { level: level + 1 })).summary.counts.with_one_code).toBeLessThan(1500);
});

it('finds by code just what a scan of all features finds, each once', async () => {
  // Whole numbers lie on the edges of cells, and some lie outside the extent.
  const number = fc.oneof(
    fc.integer({ min: -1, max: 17 }),
    fc.integer({ min: 0, max: 160 }).map((tenths) => tenths / 10),
  );
  const span = fc.tuple(number, fc.constantFrom(0, 0.1, 1, 2, 9));
  const anyBox = fc.tuple(span, span).map(([[x, width], [y, height]]) => [x, y, x + width, y + height]);
  const featureOf = ([a, b, c, d], id) => {
    // Long values spread the features over many pages.
    const properties = { id, filler: 'x'.repeat(3000) };
    if (a === c && b === d) return feature('Point', [a, b], properties);
    return a === c || b === d
      ? feature(
          'LineString',
          [
            [a, b],
            [c, d],
          ],
          properties,
        )
      : square([a, b, c, d], properties);
  };
  const meets = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
  const inOrder = (ids) => ids.toSorted((a, b) => a - b);
  await fc.assert(
    fc.asyncProperty(
      fc.array(anyBox, { minLength: 20, maxLength: 80 }),
      fc.array(anyBox, { minLength: 3, maxLength: 3 }),
      fc.option(fc.integer({ min: 1, max: 9 }), { nil: undefined }),
      fc.stringMatching(/^[1-4]{1,5}$/),
      async (boxes, places, level, code) => {
        const { store } = await stored(boxes.map(featureOf), { extent: '0,0,16,16', level });
        const meeting = (...some) =>
          [...boxes.keys()].filter((id) => some.some((place) => meets(boxes[id], place)));
        const [x, y] = places[1];
        expect(inOrder(await found(store, { bbox: places[0] }))).toEqual(meeting(places[0]));
        expect(inOrder(await found(store, { point: [x, y] }))).toEqual(meeting([x, y, x, y]));
        expect(inOrder(await found(store, { intersects: places.map(featureOf) }))).toEqual(
          meeting(...places),
        );
        const all = (await collect(parcelsQuery({ store }))).rows;
        expect(inOrder(valuesOf(all, 'id'))).toEqual([...boxes.keys()]);
        const related = all.filter(({ properties }) =>
          properties.codes.some((own) => own.startsWith(code) || code.startsWith(own)),
        );
        expect(inOrder(await found(store, { code }))).toEqual(inOrder(valuesOf(related, 'id')));
      },
    ),
    { numRuns: 40 },
  );
});

it('tests the true geometry, and the attributes', async () => {
  const { store } = await stored([
    feature('Polygon', [box(0, 0, 9, 9), box(3, 3, 6, 6)], { id: 1, use: '水田', price: 1.5 }),
    feature(
      'LineString',
      [
        [0, 0],
        [9, 9],
      ],
      { id: 2, use: '01' },
    ),
    { type: 'Feature', properties: { id: 3, use: '1' }, geometry: null },
  ]);
  expect(await found(store, { point: '4,5' })).toEqual([]);
  expect(await found(store, { point: '3,5' })).toEqual([1]);
  expect(await found(store, { bbox: '4,4,5,5' })).toEqual([2]);
  expect(await found(store, { point: '111319,500000', crs: 3857 })).toEqual([1]);
  expect(await found(store, { where: 'use=1' })).toEqual([3]);
  expect(await found(store, { where: ['use=水田', 'use=01', 'price=1.50'] })).toEqual([1]);
});

it('reads only the cells concerned', async () => {
  const parcels = newPath('a.fgb');
  await generateParcels({ parcels: 10_000, output: parcels });
  const { summary } = await collect(
    parcelsQuery({ store: (await stored(parcels)).store, point: '118.8001,32.0501' }),
  );
  expect(summary.counts.features).toBe(1);
  expect(summary.rows).toBeLessThan(300);
});

it('replaces features by id, wherever they have moved, and otherwise adds them', async () => {
  const first = [square([0, 0, 1, 1], { id: 'a' }), square([2, 2, 3, 3], { id: 'b' })];
  const { store } = await stored(first);
  await parcelsLoad(first, { store });
  expect(await found(store)).toHaveLength(4);
  const again = [
    square([7, 7, 8, 8], { id: 'a', more: 1 }),
    square([50, 50, 51, 51], { id: 'a', more: 2 }),
    square([0, 0, 1, 1]),
  ];
  const { summary } = await parcelsLoad(again, { store, id: 'id' });
  expect(summary).toMatchObject({
    rows: 3,
    rejected: { duplicate_id: 1, missing_id: 1 },
    counts: { replaced: 2, features: 3 },
  });
  expect(await found(store, { bbox: '0,0,9,9' })).toEqual(['b', 'b']);
  expect(await found(store, { where: 'id=a' }, 'more')).toEqual([2]);
});

it('is left as it was by a load that is killed', async () => {
  const [{ store }, parcels] = [await stored([square([0, 0, 1, 1], { id: 0 })]), newPath('a.fgb')];
  const before = readFileSync(store);
  await generateParcels({ parcels: 40_000, output: parcels });
  const load = spawn(process.execPath, [
    MAIN,
    'parcels',
    'load',
    parcels,
    '--store',
    store,
    '--temp',
    newFolder(),
  ]);
  const isWriting = (name) => name.endsWith('.part') && statSync(join(dirname(store), name)).size > 0;
  await vi.waitUntil(() => readdirSync(dirname(store)).some(isWriting), { interval: 2, timeout: 100_000 });
  load.kill('SIGKILL');
  await once(load, 'exit');
  expect(readFileSync(store).equals(before)).toBe(true);
  await parcelsLoad([square([0, 0, 1, 1], { id: 1 })], { store });
  expect(await found(store)).toEqual([0, 1]);
});

it('loses neither of two loads at once without saying so', async () => {
  const { store } = await stored([square([0, 0, 1, 1], { id: 0 })]);
  async function* slowly() {
    await parcelsLoad([square([0, 0, 1, 1], { id: 1 })], { store });
    yield square([0, 0, 1, 1], { id: 2 });
  }
  await expect(parcelsLoad(slowly(), { store })).rejects.toThrow(/another load changed the store/);
  expect(await found(store)).toEqual([0, 1]);
});

it('refuses a file that is no store, a newer format, and damage', async () => {
  const other = fileWith('precious');
  await expect(parcelsLoad([], { store: other })).rejects.toThrow(/not a parcel store/);
  expect(readText(other)).toBe('precious');
  const { store } = await stored([square([0, 0, 1, 1], { id: 'abc' })]);
  const text = readFileSync(store, 'latin1');
  for (const [changed, message] of [
    [text.replace('store 1', 'store 2'), /Upgrade citytrace/],
    [text.replace('abc', 'abd'), /damaged/],
    [text.slice(0, -3), /damaged/],
  ]) {
    writeFileSync(store, changed, 'latin1');
    await expect(found(store)).rejects.toThrow(message);
  }
});

it('refuses an id that does not tell features apart, and another id than its own', async () => {
  const features = Array.from({ length: 20 }, (_, id) => square([0, 0, 1, 1], { id, kind: id % 2 }));
  const { store } = await stored(features);
  await expect(parcelsLoad(features, { store, id: 'kind' })).rejects.toThrow(/tells features apart/);
  await parcelsLoad(features, { store, id: 'id' });
  await expect(parcelsLoad(features.slice(0, 1), { store, id: 'kind' })).rejects.toThrow(/known by id/);
  expect(await found(store)).toHaveLength(20);
});
