import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CitytraceError, generateParcels, parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import fc from 'fast-check';
import sqlite from 'node-sqlite3-wasm';
import { expect, it } from 'vitest';
import { BadGeometry } from '../../dist/geo/geometry.js';
import { readWkb, writeWkb } from '../../dist/geo/wkb.js';
import { readWkt } from '../../dist/geo/wkt.js';
import { FeatureSplitter } from '../../dist/formats/geojson/feature-splitter.js';
import { box, feature, square, valuesOf, wktFile } from '../parcels/features.js';
import { shell } from '../support/cli.js';
import { fileWith, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';

async function query(input, options, output) {
  const store = newPath('a.parcels');
  const { summary } = await parcelsLoad(input, { store, level: 1, ...options });
  return { loaded: summary, ...(await collect(parcelsQuery({ store, output }))) };
}

async function written(features, name, options) {
  const path = newPath(name);
  return { path, ...(await query(features, options, path)) };
}

const FORMATS = ['shp', 'zip', 'gpkg', 'fgb', 'parquet', 'geojson', 'geojsonl', 'csv'];
const VALUES = [
  { 名称: '=玄武 "湖",\n\t😀', code: '01067', count: -7, price: 0.1, open: true },
  { 名称: null, code: '9007199254740993', count: 2 ** 40, price: null, open: false },
  { 名称: "it's", code: null, count: null, price: 1e-7, open: null },
];
const hole = box(2, 2, 3, 3).reverse();
const KINDS = {
  polygons: [
    ['Polygon', [box(1, 1, 4.1, 4), hole]],
    ['MultiPolygon', [[box(1, 1, 4, 4), hole], [box(2.2, 2.2, 2.4, 2.4)]]],
  ],
  lines: [
    [
      'LineString',
      [
        [1, 2],
        [3, 4.000000000000001],
      ],
    ],
    [
      'MultiLineString',
      [
        [
          [1, 2],
          [3, 4],
        ],
        [
          [5, 6],
          [7, 8],
        ],
      ],
    ],
  ],
  points: [
    ['MultiPoint', [[1, 2]]],
    [
      'MultiPoint',
      [
        [1, 2],
        [3, 4],
      ],
    ],
  ],
};
const asMulti = (geometry) =>
  geometry && (geometry.type.startsWith('Multi') ? geometry.coordinates : [geometry.coordinates]);

it.each(FORMATS)('reads back what it writes as .%s', async (extension) => {
  for (const geometries of Object.values(KINDS)) {
    const features = [
      { type: 'Feature', properties: VALUES[2], geometry: null },
      ...geometries.map((one, at) => feature(...one, VALUES[at])),
    ];
    const { rows } = await query((await written(features, `地块 [1].${extension}`)).path);
    expect(rows).toMatchObject(features.map(({ properties }) => ({ properties })));
    expect(rows.map(({ geometry }) => asMulti(geometry))).toEqual(
      features.map(({ geometry }) => asMulti(geometry)),
    );
  }
  expect((await query((await written([], `none.${extension}`)).path)).rows).toEqual([]);
});

it.each(FORMATS)('keeps the coordinate system in .%s', async (extension) => {
  const grid = '+proj=tmerc +lon_0=118.5 +x_0=50000 +y_0=-3000000 +ellps=GRS80 +units=m';
  const patches = (await collect(generateParcels({ parcels: 1 }))).rows;
  for (const crs of [4549, grid]) {
    const output = newPath(`a.${extension}`);
    await generateParcels({ parcels: 1, crs, output });
    expect(valuesOf((await collect(parcelsClip(output, patches))).rows, 'parcel_share')).toEqual([1]);
  }
});

it("shortens a Shapefile's field names uniquely, and takes an old system away", async () => {
  const { path, summary } = await written(
    [square([0, 0, 1, 1], { 土地利用类型: 1, 土地利用面积: 2, land_use_class: 3, land_use_c: 4 })],
    'a.shp',
  );
  expect((await query(path)).rows[0].properties).toMatchObject({
    土地利: 1,
    土地_2: 2,
    land_use_2: 3,
    land_use_c: 4,
  });
  expect(summary.notes.join()).toMatch(/land_use_class → land_use_2/);
  await query(wktFile('POINT (1 1)'), {}, path);
  expect(existsSync(path.replace('.shp', '.prj'))).toBe(false);
  await expect(written([feature('Point', [1, 1]), square([0, 0, 1, 1])], 'a.shp')).rejects.toThrow(
    /cannot mix/,
  );
});

it("honours a Shapefile's .cpg, or else its language byte, unless --encoding overrides it", async () => {
  const { path } = await written([square([0, 0, 1, 1], { name: 'XXXX' })], 'a.shp');
  const [dbf, cpg] = ['.dbf', '.cpg'].map((extension) => path.replace('.shp', extension));
  const bytes = Buffer.from(readFileSync(dbf, 'latin1').replace('XXXX', '\xc4\xcf\xbe\xa9'), 'latin1');
  const name = async (options) => (await query(path, options)).rows[0].properties.name;
  writeFileSync(dbf, bytes.fill(0x57, 29, 30));
  await expect(name()).rejects.toThrow(/--encoding gbk/);
  expect(await name({ encoding: 'gbk' })).toBe('南京');
  writeFileSync(cpg, '936\r\n');
  expect(await name()).toBe('南京');
  writeFileSync(cpg, 'OEM 850');
  expect(await name()).toBe('─¤¥®');
  rmSync(cpg);
  await expect(name()).rejects.toThrow(/no .cpg file.*--encoding/);
  writeFileSync(dbf, bytes.fill(0x4d, 29, 30));
  expect(await name()).toBe('南京');
  expect((await query(dirname(path))).rows).toHaveLength(1);
  await expect(parcelsClip(path, path, { summary: dbf })).rejects.toThrow(/also an input/);
});

it('asks which layer of a GeoPackage to read', async () => {
  const { path } = await written([square([0, 0, 1, 1], { id: 1 })], 'first.gpkg');
  const database = new sqlite.Database(path);
  database.exec(`CREATE TABLE second AS SELECT geom, 9007199254740993 AS id FROM first; PRAGMA foreign_keys = OFF;
    INSERT INTO gpkg_geometry_columns VALUES ('second', 'geom', 'POLYGON', 4326, 0, 0)`);
  database.close();
  await expect(query(path)).rejects.toThrow(/--layer: first, second/);
  expect(valuesOf((await query(path, { layer: 'second' })).rows, 'id')).toEqual(['9007199254740993']);
});

const ONE = square([0, 0, 1, 1], { id: '甲]}' });
const COLLECTION = { type: 'FeatureCollection', bbox: [0, 0, 1, 1], features: [ONE, ONE], name: 'features' };

it.each([
  ['a.json', `\ufeff${JSON.stringify(COLLECTION, null, 2).replaceAll('\n', '\r\n')}`],
  ['a.geojson.gz', gzipSync(JSON.stringify(COLLECTION))],
  ['a.json', JSON.stringify([ONE, ONE])],
  ['a.geojson', `${JSON.stringify(ONE)}\n\n${JSON.stringify(ONE)}`],
  ['a.geojsons', `\x1e${JSON.stringify(ONE)}\n`.repeat(2)],
  ['a.csv', `Parcels\n\nID;WKT\r\n${'甲]}; polygon((0 0,1 0,1 1,0 1,0 0))\r\n'.repeat(2)}`],
])('reads %s as it may be saved, also from a pipe', async (name, content) => {
  const path = fileWith(content, name);
  expect(
    (await query(path)).rows.map(({ properties, geometry }) => [Object.values(properties)[0], geometry]),
  ).toEqual(Array(2).fill(['甲]}', ONE.geometry]));
  expect(shell(`cat '${path}' | citytrace parcels load - --store '${newPath('a')}'`).stderr).toMatch(
    /^2 rows: 2 kept/,
  );
});

it('keeps long ids of GeoJSON, and rejects a broken line alone', async () => {
  const line = JSON.stringify(square([0, 0, 1, 1], { id: 1 })).replace(':1}', ':9007199254740993}');
  const { rows, loaded } = await query(fileWith(`${line}\n{"type":\n${line}\n`, 'a.geojsonl'));
  expect(valuesOf(rows, 'id')).toEqual(['9007199254740993', '9007199254740993']);
  expect(loaded.rejected).toEqual({ bad_json: 1 });
  await expect(query(fileWith(JSON.stringify(COLLECTION).slice(0, 250), 'a.geojson'))).rejects.toThrow(
    /cut short/,
  );
});

it('reads a cell of WKT that is longer than a megabyte', async () => {
  const ring = Array.from({ length: 40_001 }, (_, at) =>
    [Math.cos, Math.sin].map((axis) => axis(((at % 40_000) * Math.PI) / 20_000)).join(' '),
  );
  expect((await query(wktFile(`POLYGON ((${ring}))`))).rows[0].geometry.coordinates[0]).toHaveLength(40_001);
});

it('splits a collection alike wherever its chunks end', () => {
  fc.assert(
    fc.property(
      fc.array(fc.dictionary(fc.string(), fc.jsonValue())),
      fc.integer({ min: 1, max: 30 }),
      (features, size) => {
        const bytes = Buffer.from(
          JSON.stringify({ a: [[1], { features: [] }], features, z: {} }, null, size % 2),
        );
        const [splitter, texts] = [new FeatureSplitter('a'), []];
        for (let at = 0; at < bytes.length; at += size)
          texts.push(...splitter.split(bytes.subarray(at, at + size)));
        expect(JSON.stringify(texts.map((text) => JSON.parse(text)))).toBe(
          JSON.stringify([...features, { a: [[1], { features: [] }], features: [], z: {} }]),
        );
      },
    ),
  );
});

const damage = (bytes) =>
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 }),
      fc.option(fc.nat(bytes.length), { freq: 2, nil: undefined }),
    )
    .map(([changes, length]) => {
      const copy = Buffer.from(bytes);
      for (const [at, byte] of changes) copy[at] = byte;
      return copy.subarray(0, length);
    });

it('gives a geometry or a reason for any WKT or WKB', () => {
  const text =
    'GEOMETRYCOLLECTION (MULTIPOINT ((1 2), 3 4), POLYGON EMPTY, MULTIPOLYGON Z (((0 0 1, 1 0 1, 1 1 1, 0 0 1))))';
  for (const [bytes, read] of [
    [Buffer.from(text), (some) => readWkt(String(some))],
    [writeWkb(readWkt(text)), readWkb],
  ]) {
    fc.assert(
      fc.property(damage(bytes), (damaged) => {
        try {
          expect(read(damaged)?.parts.length ?? 1).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toBeInstanceOf(BadGeometry);
        }
      }),
      { numRuns: 3000 },
    );
  }
});

it.each(['shp', 'dbf', 'shx', 'zip', 'fgb', 'geojson'])(
  'gives an answer or a clean error for a damaged .%s',
  async (extension) => {
    const { path } = await written(
      KINDS.polygons.map((one, at) => feature(...one, VALUES[at])),
      `a.${extension.replace(/dbf|shx/, 'shp')}`,
    );
    const target = path.replace(/\w+$/, extension);
    await fc.assert(
      fc.asyncProperty(damage(readFileSync(target)), async (bytes) => {
        writeFileSync(target, bytes);
        const outcome = await query(path).then(
          ({ loaded }) => loaded.kept,
          (error) => (error instanceof CitytraceError ? 0 : Promise.reject(error)),
        );
        expect(outcome).toBeLessThanOrEqual(3);
      }),
      { numRuns: Number(process.env.CITYTRACE_RUNS ?? 60) },
    );
  },
);

it('takes dates as GDAL writes them, the system that PostGIS states, and the NaN of Python', async () => {
  const table = fileWith('day,geom\n2024/01/02,"SRID=3857;POINT (111319.49 0)"\n', 'a.csv');
  fileWith('Date,WKT', 'a.csvt', dirname(table));
  const { rows } = await query((await written((await written(table, 'a.shp')).path, 'a.geojsonl')).path);
  expect(rows).toMatchObject([
    { properties: { day: '2024-01-02' }, geometry: { coordinates: [expect.closeTo(1), expect.closeTo(0)] } },
  ]);
  const python = JSON.stringify(square([0, 0, 1, 1], { a: 1, b: 'NaN', c: 1e21 })).replace(':1,', ':NaN,');
  expect(
    (await query((await written(fileWith(python, 'a.geojson'), 'a.fgb')).path)).rows[0].properties,
  ).toMatchObject({ a: null, b: 'NaN', c: 1e21 });
});

it("passes over a folder's other files, and lets no CSV take a Shapefile's system", async () => {
  const { path } = await written([square([0, 0, 1, 1])], 'a.shp');
  fileWith('<qgis/>', 'a.qml', dirname(path));
  expect((await query(dirname(path))).rows).toHaveLength(1);
  await expect(generateParcels({ crs: 4549, output: path.replace('.shp', '.csv') })).rejects.toThrow(
    /Choose another name/,
  );
});
