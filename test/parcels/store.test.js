import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generateParcels, parcelsLoad, parcelsQuery } from 'citytrace';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { swapIn } from '../../dist/io/swap.js';
import { MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { box, feature, square, valuesOf, wktFile } from './features.js';

const SWAP = String(new URL('../../dist/io/swap.js', import.meta.url));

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

it('finds by prefix, range and comparison', async () => {
  const rows = [
    ['0101', 5, '2020-01-05T08:00:00'],
    ['0103', 50, '2020-02-01'],
    ['0201', 500, null],
    ['1..2', null, '2021-01-01'],
  ];
  const { store } = await stored(
    rows.map(([code, area, day], id) =>
      square([0, 0, 1, 1], { id, code, area, day, long: `32010521100000000${id}` }),
    ),
  );
  for (const [where, ids] of [
    ['code=01*', [0, 1]],
    [
      ['code=0101', 'code=02*'],
      [0, 2],
    ],
    ['area=5..50', [0, 1]],
    ['area=..49.5', [0]],
    [
      ['area>5', 'area＜＝500'],
      [1, 2],
    ],
    ['code=0102..0299', [1, 2]],
    ['code=1..2', [3]],
    ['code=01..02', [0, 1, 2]],
    ['code=01*..01*', [0, 1]],
    ['code!=01*', [2, 3]],
    ['long=320105211000000001..320105211000000002', [1, 2]],
    ['long>320105211000000002', [3]],
    ['day<=2020-01-05', [0]],
    ['day=*', [0, 1, 3]],
  ])
    expect(await found(store, { where }), String(where)).toEqual(ids);
  await expect(found(store, { where: 'area<>5' })).rejects.toThrow(/COLUMN>=LOW/);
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

it('replaces features by id, and with `replace` wherever they have moved', async () => {
  const { store } = await stored([square([0, 0, 1, 1], { id: 'a' }), square([2, 2, 3, 3], { id: 'b' })]);
  const again = [
    square([7, 7, 8, 8], { id: 'a', more: 1 }),
    square([50, 50, 51, 51], { id: 'a', more: 2 }),
    square([0, 0, 1, 1]),
    square([2.5, 2, 4, 3], { id: 'b' }),
  ];
  const { summary } = await parcelsLoad(again, { store, id: 'id', replace: true });
  expect(summary).toMatchObject({
    rows: 4,
    rejected: { duplicate_id: 1, missing_id: 1 },
    counts: { replaced: 2, features: 2 },
  });
  expect(await found(store, { bbox: '0,0,9,9' })).toEqual(['b']);
  expect(await found(store, { where: 'id=a' }, 'more')).toEqual([2]);
});

const county = (x) => Array.from({ length: 12 }, (_, y) => square([x, y, x + 1, y + 1], { id: y + 1, x }));
const fileOf = (features) =>
  fileWith(features.map((one) => `${JSON.stringify(one)}\n`).join(''), 'a.geojsonl');

it('lets no second county erase the first, in one load or in two', async () => {
  const { store } = await stored(county(0), { id: 'id' });
  const refusal = /12 features would be replaced.*--replace/;
  await expect(parcelsLoad(county(1), { store })).rejects.toThrow(refusal);
  await expect(stored([county(0), county(5)].map(fileOf), { id: 'id' })).rejects.toThrow(refusal);
  await expect(stored([...county(0), ...county(5)], { id: 'id' })).rejects.toThrow(refusal);
  await expect(parcelsLoad([{ ...county(0)[0], geometry: null }], { store })).rejects.toThrow(/--replace/);
  expect(await found(store, {}, 'x')).toEqual(Array(12).fill(0));
  await parcelsLoad(county(0.3), { store });
  expect(await found(store, {}, 'x')).toEqual(Array(12).fill(0.3));
});

it('holds a feature as often as the fullest of the files that were loaded', async () => {
  const kinds = fc.array(fc.nat(3), { minLength: 1, maxLength: 6 });
  const loads = fc.array(fc.array(kinds, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const featureOf = (id) => square([0, 0, 1, 1], { id });
  await fc.assert(
    fc.asyncProperty(loads, async (all) => {
      const store = newPath('a.parcels');
      for (const files of all)
        await parcelsLoad(
          files.map((ids) => fileOf(ids.map(featureOf))),
          { store },
        );
      const most = (id) => Math.max(...all.flat().map((ids) => ids.filter((one) => one === id).length));
      expect((await found(store)).sort()).toEqual([0, 1, 2, 3].flatMap((id) => Array(most(id)).fill(id)));
    }),
    { numRuns: 25 },
  );
});

it('rejects by name what is no id, and takes 7.0 for 7', async () => {
  const cut = '320105211000123000';
  const bad = ['NULL', '-', '000000', '3201**11', '3.20105E+17', 2 ** 70, cut, cut, '0', '0'];
  const good = ['7', 'Nan', '999999', '320105211000124000', ...'abcdefgh'];
  const features = (ids) => ids.map((id) => square([0, 0, 1, 1], { id }));
  const { store, summary } = await stored(features([...bad, ...good]), { id: 'id' });
  expect(summary.rejected).toEqual({ missing_id: 2, placeholder_id: 3, masked_id: 1, rounded_id: 4 });
  await parcelsLoad(features(['7.0']), { store });
  expect((await found(store)).sort()).toEqual(good.with(0, '7.0').sort());
});

it('keeps Z and M through turning, repair and reprojection, and takes them for a flat twin', async () => {
  const wktOf = async (store, options) => {
    const output = newPath('a.csv');
    await parcelsQuery({ store, output, ...options });
    return readCsv(output).map(({ geometry }) => geometry);
  };
  const { store } = await stored(wktFile('POLYGON ((0 0, 0 2, 2 2, 0 0))'));
  await parcelsLoad(wktFile('POLYGON ZM ((0 0 1 0, 0 2 2 10, 2 2 3 20, 0 0 1 30))'), { store });
  expect(await wktOf(store)).toEqual(['POLYGON ZM ((0 0 1 30, 2 2 3 20, 0 2 2 10, 0 0 1 0))']);
  expect(await wktOf(store, { dropZ: true })).toEqual(['POLYGON M ((0 0 30, 2 2 20, 0 2 10, 0 0 0))']);

  const [bowTie] = await wktOf(
    (await stored(wktFile('POLYGON Z ((0 0 0, 2 2 8, 2 0 8, 0 2 0, 0 0 0))'))).store,
  );
  expect(new Set(bowTie.match(/\d \d \d/g))).toEqual(new Set(['0 0 0', '2 2 8', '2 0 8', '0 2 0', '1 1 4']));

  const degrees = await stored([feature('Point', [0, 0, 5], { id: 1 })]);
  await parcelsLoad(wktFile('POINT Z (0 0 7)'), { store: degrees.store, crs: 3857 });
  expect((await wktOf(degrees.store)).sort()).toEqual(['POINT Z (0 0 5)', 'POINT Z (0 0 7)']);
});

it('is left as it was by a load that is killed (long)', async () => {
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

it('lets one of several runs replace a file, however their steps interleave', async () => {
  const target = fileWith('old');
  const drafts = [...'abcd'].map((text) => fileWith(text, text, dirname(target)));
  const outcomes = await Promise.all(
    drafts.map((draft) => swapIn(draft, target, () => readText(target) === 'old')),
  );
  expect(outcomes.filter(Boolean)).toHaveLength(1);

  // A rival comes just between this run's look at the file and its renaming.
  const [slow, fast] = ['slow', 'fast'].map((text) => fileWith(text, text, dirname(target)));
  const script = `const { swapIn } = await import(process.argv[1]); await swapIn(process.argv[2], process.argv[3], () => true);`;
  const rival = () =>
    spawnSync(process.execPath, ['--input-type=module', '-e', script, SWAP, fast, target]).status === 0;
  expect([await swapIn(slow, target, rival), readText(target)]).toEqual([false, 'fast']);
  expect(readdirSync(dirname(target))).toHaveLength(1);
});

it('refuses a file that is no store, a newer format, and damage', async () => {
  const other = fileWith('precious');
  await expect(parcelsLoad([], { store: other })).rejects.toThrow(/not a parcel store/);
  expect(readText(other)).toBe('precious');
  const { store } = await stored([square([0, 0, 1, 1], { id: 'abc' })]);
  const text = readFileSync(store, 'latin1');
  for (const [changed, message] of [
    [text.replace('store 3', 'store 4'), /Upgrade citytrace/],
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

it.each(['parquet', 'shp', 'geojson', 'csv'])(
  'takes attributes from the folders of %s files',
  async (ending) => {
    const { store: first } = await stored([square([1, 1, 2, 2], { id: 7 })]);
    const table = newFolder();
    for (const county of ['007', 'North%20End', '__HIVE_DEFAULT_PARTITION__']) {
      const folder = join(table, 'ID=8', `county=${county}`);
      mkdirSync(folder, { recursive: true });
      await parcelsQuery({ store: first, output: join(folder, `part.${ending}`) });
    }
    const { store } = await stored(table);
    expect(await found(store, {})).toEqual([7, 7, 7]);
    expect(new Set(await found(store, {}, 'county'))).toEqual(new Set(['007', 'North End', null]));
  },
);
