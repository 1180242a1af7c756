import { generateParcels, parcelsClip, parcelsLoad } from 'citytrace';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { POLYGONS } from '../geo/shapes.js';
import { citytrace } from '../support/cli.js';
import { fileWith, newPath, readCsv, readText } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import {
  box,
  feature,
  LARGE_GRID,
  LARGE_SQUARE,
  pairsOf,
  square,
  totalArea,
  valuesOf,
  wktFile,
} from './features.js';

const clip = (parcels, patches, options) =>
  collect(parcelsClip(parcels, patches, { crs: 'metres', patchCrs: 'metres', ...options }));

it('gives a piece the attributes of both, its area and its share', async () => {
  const { rows } = await clip(
    [square([0, 0, 4, 2], { name: '甲', area_m2: 5 })],
    [square([3, -1, 9, 9], { name: '乙' })],
  );
  expect(rows).toMatchObject([{ geometry: { type: 'Polygon' } }]);
  expect(rows[0].properties).toEqual({
    name: '甲',
    area_m2_input: 5,
    patch_name: '乙',
    area_m2: 2,
    parcel_share: 0.25,
  });
});

it('gives nothing for mere touching, and says why the answer is empty', async () => {
  const onASlope = feature('Polygon', [
    [
      [0, 0],
      [0.3, 0.9],
      [0, 0.9],
      [0, 0],
    ],
  ]);
  const meantToTouch = feature('Polygon', [
    [
      [0.1, 0.3 + 1e-16],
      [1, 0],
      [0.2, 0.6],
      [0.1, 0.3 + 1e-16],
    ],
  ]);
  const { rows, summary } = await clip(
    [onASlope],
    [square([-1, 0, 0, 1]), square([0.3, 0.9, 2, 2]), meantToTouch],
  );
  expect(rows).toEqual([]);
  expect(summary.notes.join()).toMatch(/No parcel shares an area/);
});

it('cuts along the edge of a hole that is off by a last digit', async () => {
  const parcel = wktFile(
    'POLYGON ((0 56, 4 56, 4 60, 0 60, 0 56), (0.5 56.4, 1.5 56.4, 1.5 56.6, 0.5 56.6, 0.5 56.4))',
  );
  const patch = wktFile(
    'POLYGON ((2.3000000000000003 55.6, 0.7000000000000001 55.6, 0.6999999999999998 56.4, 2.3 56.4))',
  );
  const [clipped, erased] = [await clip(parcel, patch), await clip(parcel, patch, { erase: true })];
  expect([totalArea(clipped.rows), totalArea(erased.rows)]).toEqual([0.64, 15.16]);
});

it.each(Object.entries(POLYGONS))(
  'clips and erases all of a parcel between them, for polygons %s',
  async (_, polygons) => {
    const asFeature = (parts, id) =>
      feature(
        'MultiPolygon',
        parts.map((rings) => rings.map((ring) => pairsOf(ring).map(([x, y]) => [x % 100, y % 100]))),
        { id },
      );
    const run = async (parcels, patches, erase) =>
      (
        await clip([square([50, 50, 51, 51]), ...parcels], patches, {
          erase,
          crs: LARGE_GRID,
          patchCrs: LARGE_GRID,
        })
      ).rows;
    await fc.assert(
      fc.asyncProperty(
        fc.array(polygons, { minLength: 5, maxLength: 20 }),
        polygons,
        polygons,
        async (many, first, second) => {
          const parcels = many.map(asFeature);
          const far = square([60, 60, 61, 61]);
          // The second patch is cut back so that they share only a border.
          const patches = [
            far,
            asFeature(first),
            ...(await run([asFeature(second)], [far, asFeature(first)], true)).slice(1),
          ];
          const [whole, clipped, erased] = [
            await run(parcels, [far], true),
            await run(parcels, patches, false),
            await run(parcels, patches, true),
          ];
          for (const { id, area_m2: area } of whole.slice(1).map((row) => row.properties))
            expect(
              totalArea([...clipped, ...erased].filter((row) => row.properties.id === id)) / LARGE_SQUARE,
            ).toBeCloseTo(area / LARGE_SQUARE, 8);
        },
      ),
      { numRuns: 25 },
    );
  },
);

it('totals ground under overlapping patches once, and drops slivers first', async () => {
  const parcels = [square([0, 0, 10, 10], { use: 'farm' }), square([10, 0, 20, 10], { use: '=wood' })];
  const patches = [square([0, 0, 6, 1], { kind: 'a' }), square([4, 0, 10.5, 1], { kind: 'b' })];
  expect((await clip(parcels, patches, { totals: 'USE' })).rows).toEqual([
    { use: '=wood', pieces: 1, area_m2: 0.5 },
    { use: 'farm', pieces: 2, area_m2: 10 },
  ]);
  expect((await clip(parcels, patches, { totals: 'patch_kind', minArea: 1 })).rows).toEqual([
    { patch_kind: 'a', pieces: 1, area_m2: 6 },
    { patch_kind: 'b', pieces: 1, area_m2: 6 },
  ]);
  expect(valuesOf((await clip(parcels, patches, { erase: true })).rows, 'area_m2')).toEqual([90, 99.5]);
  const both = (await clip(parcels, patches, { totals: ['use', 'kind'] })).rows;
  expect(Object.keys(both[0])).toEqual(['use', 'kind', 'pieces', 'area_m2']);
  expect((await clip(parcels, patches, { totals: 'use,kind' })).rows).toEqual(both);
  await expect(clip(parcels, patches, { totals: 'class' })).rejects.toThrow(/Give one of: use, patch_kind/);
});

it('repairs what it can, and rejects the rest one by one', async () => {
  const parcels = wktFile(
    'POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))',
    'MULTIPOLYGON (((0 0, 2 0, 2 2, 0 2, 0 0)), ((1 1, 3 1, 3 3, 1 3, 1 1)))',
    'POLYGON Z ((0 0 5, 0 1 5, 1 1 5, 1 0 5, 0 0 5))',
    'POLYGON ((0 0, 1 1, 2 2, 0 0))',
    'POLYGON ((0 0, NaN 1, 2 0, 0 0))',
    '',
    'POINT (1 1)',
  );
  const rejects = newPath('rejects.csv');
  const { rows, summary } = await clip(parcels, [square([-9, -9, 9, 9])], { rejects });
  expect(valuesOf(rows, 'area_m2')).toEqual([2, 7, 1]);
  expect(summary).toMatchObject({ rows: 8, kept: 4, counts: { repaired: 2, parcels: 3, patches: 1 } });
  expect(readCsv(rejects).map(({ row, reason }) => `${row} ${reason}`)).toEqual([
    '5 no_area',
    '6 bad_geometry',
    '7 no_geometry',
    '8 not_polygon',
  ]);
});

// The expected areas are PROJ's.
it.each([
  [4326, box(118.79, 32.04, 118.8, 32.05), 1047299.67],
  ['EPSG:3857', box(13224000, 3769000, 13225000, 3770000), 716334.05],
  [4549, box(386000, 3547000, 387000, 3548000), 999682.47],
  [4528, box(40386000, 3547000, 40387000, 3548000), 999682.47],
])('measures on the ellipsoid in %s, and reprojects patches to it', async (crs, ring, area) => {
  const { rows } = await collect(
    parcelsClip([feature('Polygon', [ring])], [square([118.7, 32, 118.9, 32.1])], { crs }),
  );
  expect(valuesOf(rows, 'area_m2')).toEqual([area]);
});

it('stops when the positions cannot be in the system that is named', async () => {
  const inMetres = wktFile('POLYGON ((386000 3547000, 387000 3547000, 387000 3548000, 386000 3547000))');
  await expect(clip(inMetres, inMetres, { crs: 4326, patchCrs: 4326 })).rejects.toThrow(
    /bad_position.*--crs/,
  );
  await expect(clip(inMetres, inMetres, { crs: 'EPSG:1' })).rejects.toThrow(/not a known coordinate system/);
});

it('gives the same bytes whatever the resources, and the same pieces from a store', async () => {
  const [parcels, patches, store] = ['a.fgb', 'b.geojson', 'c.parcels'].map(newPath);
  await generateParcels({ parcels: 3000, traced: 0.3, output: parcels, patchesOutput: patches });
  const texts = new Set();
  for (const [, resources] of RESOURCES) {
    const output = newPath('pieces.csv');
    await parcelsClip(parcels, patches, { ...resources, output });
    texts.add(readText(output));
  }
  expect(texts.size).toBe(1);
  await parcelsLoad(parcels, { store });
  const { stdout } = citytrace(['parcels', 'clip', '--store', store, patches]);
  expect(stdout.split('\n').sort()).toEqual([...texts][0].split('\n').sort());
  expect(stdout.split('\n').length).toBeGreaterThan(1000);
});

it('asks for two inputs', () => {
  expect(citytrace(['parcels', 'clip', fileWith('')])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/then the patches/),
  });
});

it('totals just the pieces where no patches overlap, and says when nothing was erased', async () => {
  const parcel = [square([118, 32, 118.05, 32.05], { id: 1 })];
  const { rows, summary } = await collect(
    parcelsClip(parcel, [square([117, 31, 118.02, 33]), square([118.02, 31, 119, 33])], { totals: 'id' }),
  );
  expect(rows[0].area_m2).toBe(summary.counts.area_m2);
  expect((await clip(parcel, [square([0, 0, 1, 1])], { erase: true })).summary.notes.join()).toMatch(
    /No parcel shares an area/,
  );
});

it('clips a store by a stream as by a file, whatever each patch has', async () => {
  const store = newPath('a.parcels');
  await parcelsLoad([square([0, 0, 2, 2], { id: 1 })], { store, crs: 'metres' });
  const patches = [
    square([0, 0, 1, 1], { a: 1 }),
    square([1, 1, 3, 3], { b: 'x' }).geometry,
    { type: 'FeatureCollection', features: [square([1, 0, 2, 1], { b: 'y' })] },
  ];
  const lines = [
    ...patches.map((patch) => JSON.stringify(patch)),
    '',
    'nonsense',
    JSON.stringify(feature('Point', [1, 1])),
  ];
  const watch = (input) =>
    citytrace(['parcels', 'watch', '--store', store, '--patch-crs', 'metres'], { input });
  const { stdout, stderr } = watch(lines.join('\n'));
  const piece = { id: 1, area_m2: 1, parcel_share: 0.25 };
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).properties),
  ).toEqual([{ ...piece, patch_a: 1 }, piece, { ...piece, patch_b: 'y' }]);
  expect(stderr).toMatch(/5 rows: 3 kept, 2 rejected \(bad_json 1, not_polygon 1\)/);

  const [line, spread] = [JSON.stringify(patches[2]), JSON.stringify(patches[2], null, 2)];
  const twice = `${stdout.split('\n')[2]}\n`.repeat(2);
  expect(watch(`${spread}\n${spread}`).stdout).toBe(twice);
  expect(watch(`{"type":"FeatureCollection","features":[\n${line},\n${line}\n]}`).stdout).toBe(twice);
  for (const cutOff of ['{"type":"FeatureCollection","feat', '{"type":"FeatureCollection","features":[', '{'])
    expect(watch([cutOff, line, line].join('\n'))).toMatchObject({
      stdout: twice,
      stderr: expect.stringMatching(/2 kept, 1 rejected/),
    });

  const output = fileWith('{"half', 'pieces.geojsonl');
  citytrace(['parcels', 'watch', '--store', store, '--patch-crs', 'metres', '-o', output], {
    input: `${line}\n${line}`,
  });
  expect(readText(output)).toBe(`{"half\n${twice}`);
});
