import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { generateParcels, parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import { expect, it } from 'vitest';
import { crsOfCode, WGS84 } from '../../dist/geo/crs.js';
import { planReprojection } from '../../dist/geo/reprojection.js';
import { citytrace } from '../support/cli.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { box, square, valuesOf, wktFile } from './features.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const IN_DEGREES = [118.8, 32, 118.801, 32.001];
const ON_GRID = [386_000, 3_547_000, 386_040, 3_547_030];
const AROUND_NANJING = [square([118.7, 31.9, 118.9, 32.1])];

const unnamed = (corners) => wktFile(`POLYGON ((${box(...corners).map((position) => position.join(' '))}))`);
const areasOf = async (...given) => valuesOf((await collect(parcelsClip(...given))).rows, 'area_m2');

it.each([
  ['degrees with no system', unnamed(IN_DEGREES), AROUND_NANJING, {}, /names no coordinate system.*--crs/s],
  ['a grid with no system', unnamed(ON_GRID), unnamed(ON_GRID), {}, /metres or feet.*--crs/s],
  ['planar degrees', [square(IN_DEGREES)], AROUND_NANJING, { area: 'planar' }, /Leave --area out/],
  [
    'planar degrees with no system',
    unnamed(IN_DEGREES),
    unnamed(IN_DEGREES),
    { area: 'planar' },
    /like degrees.*--crs/s,
  ],
  [
    'a planar grid with no system under degrees',
    unnamed(ON_GRID),
    AROUND_NANJING,
    { area: 'planar' },
    /--crs/,
  ],
  ['degrees said to be a grid', unnamed(IN_DEGREES), AROUND_NANJING, { crs: 4549 }, /like degrees.*--crs/s],
  [
    'patches in degrees with no system',
    unnamed(ON_GRID),
    unnamed(IN_DEGREES),
    { crs: 4549 },
    /like degrees.*--patch-crs/s,
  ],
])('gives no area for %s', (_, parcels, patches, options, message) =>
  expect(areasOf(parcels, patches, options)).rejects.toThrow(message),
);

it.each([
  [{ crs: 'metres' }, 1200],
  [{ crs: 'feet' }, 111.48],
  [{ area: 'planar' }, 1200],
  [{ area: 'planar', patchCrs: 2263 }, 111.48],
])('measures a grid with no system, given %o', async (options, area) =>
  expect(await areasOf(unnamed(ON_GRID), unnamed(ON_GRID), options)).toEqual([area]),
);

it('takes --crs for a store that has no system, and for no other', async () => {
  const [store, named] = ['a.parcels', 'b.parcels'].map(newPath);
  await parcelsLoad(unnamed(IN_DEGREES), { store });
  await parcelsLoad(unnamed(IN_DEGREES), { store: named, crs: 4326 });
  const areas = await areasOf(undefined, AROUND_NANJING, { store: named });
  await expect(areasOf(undefined, AROUND_NANJING, { store })).rejects.toThrow(/--crs/);
  expect(await areasOf(undefined, AROUND_NANJING, { store, crs: 4326 })).toEqual(areas);
  await expect(areasOf(undefined, AROUND_NANJING, { store: named, crs: 4549 })).rejects.toThrow(
    /its own system/,
  );
  const input = JSON.stringify(AROUND_NANJING[0]);
  const { stdout } = citytrace(['parcels', 'watch', '--store', store, '--crs', '4326'], { input });
  expect(valuesOf([JSON.parse(stdout)], 'area_m2')).toEqual(areas);
});

it("asks for a shift wherever Xi'an 1980 meets WGS 84, and applies it", async () => {
  const [store, lines] = ['a.parcels', 'a.geojsonl'].map(newPath);
  await parcelsLoad(unnamed(ON_GRID), { store, crs: 2385 });
  const jobs = [
    (options) => parcelsClip(undefined, AROUND_NANJING, options),
    (options) => parcelsQuery({ ...options, bbox: '118,31,119,33', crs: 4326 }),
    (options) => parcelsQuery({ ...options, output: lines }),
  ];
  for (const job of jobs) {
    await expect(collect(job({ store }))).rejects.toThrow(/no shift is known.*--datum-shift/s);
    expect((await collect(job({ store, datumShift: [0, 0, 100] }))).summary.notes.join()).toMatch(
      /by --datum-shift/,
    );
  }
  await expect(parcelsLoad(AROUND_NANJING, { store })).rejects.toThrow(/--datum-shift/);

  const watch = (...flags) =>
    citytrace(['parcels', 'watch', '--store', store, ...flags], { input: JSON.stringify(AROUND_NANJING[0]) });
  expect(watch()).toMatchObject({ status: 1, stderr: expect.stringMatching(/--datum-shift/) });
  const south = (text) =>
    Math.min(
      ...JSON.parse(text)
        .geometry.coordinates.flat()
        .map(([, lat]) => lat),
    );
  const [shifted, left] = ['0,0,100', 'none'].map((shift) => south(watch('--datum-shift', shift).stdout));
  // At 32° north, 100 m along the Earth's axis are 85 m along the ground.
  expect((shifted - left) * 110_890).toBeCloseTo(84.8, 0);
  expect(south(readText(lines))).toBe(shifted);
});

it('takes a Shapefile and a GeoPackage in one system for that', async () => {
  const [parcels, patches] = ['a.shp', 'b.gpkg'].map(newPath);
  for (const output of [parcels, patches]) await generateParcels({ parcels: 1, crs: 2437, output });
  const { rows, summary } = await collect(parcelsClip(parcels, patches));
  expect([valuesOf(rows, 'parcel_share'), summary.notes]).toEqual([[1], []]);
});

async function inDuckDb(query) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(query)).getRowsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

it.each([4326, 4490, 4549, 3857, '+proj=tmerc +lon_0=118.5 +ellps=GRS80'])(
  'writes GeoParquet in %s that DuckDB opens',
  async (crs) => {
    const output = newPath('a.parquet');
    await generateParcels({ parcels: 2, crs, output });
    expect(await inDuckDb(`SELECT ST_AsText(geometry) FROM '${output}'`)).toEqual(
      Array(2).fill([expect.stringMatching(/^POLYGON/)]),
    );
  },
);

it("takes the system of Parquet's own GEOMETRY type", async () => {
  const [grid, onGrid, inDegrees] = ['grid.parquet', 'a.parquet', 'b.parquet'].map(newPath);
  await generateParcels({ parcels: 1, crs: 4549, output: grid });
  const options = "(FORMAT parquet, GEOPARQUET_VERSION 'NONE')";
  await inDuckDb(`COPY (FROM '${grid}') TO '${onGrid}' ${options}`);
  await inDuckDb(
    `COPY (SELECT 'POLYGON ((118 31, 119 31, 119 33, 118 33, 118 31))'::GEOMETRY AS geometry) TO '${inDegrees}' ${options}`,
  );
  const areas = await areasOf(grid, AROUND_NANJING);
  expect(areas).toHaveLength(1);
  expect(await areasOf(onGrid, inDegrees)).toEqual(areas);
});

it.each([4326, 4490])('does not load PROJ for EPSG:%s', (crs) => {
  const probe = fileWith(
    `process.on('exit', () => Object.keys(require.cache).some((path) => path.endsWith('glue.cjs')) && console.error('PROJ'));`,
    'probe.cjs',
  );
  const loads = (...words) => {
    const { status, stderr } = citytrace(words, {
      env: { ...process.env, NODE_OPTIONS: `--require "${probe}"` },
    });
    expect(status).toBe(0);
    return stderr.includes('PROJ');
  };
  const [shp, fgb, gpkg, parquet, json] = ['a.shp', 'b.fgb', 'c.gpkg', 'd.parquet', 'e.geojson'].map(newPath);
  expect(
    loads('generate', 'parcels', '--parcels', '9', '--crs', `${crs}`, '-o', shp, '--patches-output', fgb),
  ).toBe(false);
  expect(loads('parcels', 'clip', shp, fgb, '-o', gpkg)).toBe(false);
  expect(loads('parcels', 'clip', gpkg, fgb, '-o', parquet)).toBe(false);
  expect(loads('parcels', 'clip', parquet, fgb, '-o', json)).toBe(false);
  expect(loads('parcels', 'clip', json, shp, '-o', newPath('f.geojsonl'))).toBe(false);
  expect(loads('generate', 'parcels', '--parcels', '1', '--crs', '4549')).toBe(true);
});

it("reprojects in a task that lacks PROJ's database, as Spark's do", () => {
  const copy = newPath('package');
  const filter = (path) => statSync(path).isDirectory() || !path.endsWith('proj.db');
  for (const part of ['package.json', 'dist/errors.js', 'dist/columns', 'dist/geo'])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true, filter });
  const script = `import { reproject } from '${pathToFileURL(join(copy, 'dist/geo/reprojection.js'))}';
    console.log(reproject(JSON.parse(process.argv[1]), { parts: [[[2666000, 5987000]]] }).parts[0][0][0]);`;
  const plan = JSON.stringify(planReprojection('a point', crsOfCode(27200), WGS84));
  expect(Number(execFileSync(process.execPath, ['--input-type=module', '-e', script, plan]))).toBeCloseTo(
    174.86,
    1,
  );
  rmSync(copy, { recursive: true });
});
