import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { parcelsLoad, parcelsQuery, tracesConvert, tracesTrips } from 'citytrace';
import fc from 'fast-check';
import { geojson } from 'flatgeobuf';
import sqlite from 'node-sqlite3-wasm';
import { expect, it } from 'vitest';
import { ByteBuffer } from '../../dist/columns/bytes.js';
import { appendRecord, recordsIn } from '../../dist/formats/features/records.js';
import { PAGE_BYTES, TableWriter } from '../../dist/formats/geopackage/table-writer.js';
import { readWkt, writeWkt } from '../../dist/geo/wkt.js';
import { box, feature, square, valuesOf } from '../parcels/features.js';
import { fileWith, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

// The binary forms that citytrace writes and reads itself, against other programs' readers.

async function query(input, output) {
  const store = newPath('a.parcels');
  await parcelsLoad(input, { store, level: 1 });
  return (await collect(parcelsQuery({ store, output }))).rows;
}

function recordsOf(rows) {
  const out = new ByteBuffer();
  for (const row of rows) appendRecord(out, ...row);
  return out.contents();
}

it('gives back from a record what was put in, even half a surrogate pair', () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const cells = fc.array(
    fc.oneof(number, fc.string({ unit: 'binary' }), fc.constantFrom(null, true, false, 'a\ud83d')),
  );
  const wkt = fc.constantFrom(undefined, 'POINT Z (1 2 3)', 'MULTILINESTRING ((1 2, 3 4), (5 6, 7 8))');
  fc.assert(
    fc.property(fc.array(fc.tuple(cells, wkt, cells)), (rows) => {
      const bytes = recordsOf(rows.map(([label, text, values]) => [label, text && readWkt(text), values]));
      const read = (one) => [one.label, one.geometry() && writeWkt(one.geometry()), one.values()];
      expect(Array.from(recordsIn(bytes), read)).toEqual(rows);
    }),
  );
});

/** Writes the pages of a table, and gives the rows that SQLite finds in them. */
function throughSqlite(types, rows) {
  const path = newPath('a.sqlite');
  let database = new sqlite.Database(path);
  database.exec(`PRAGMA page_size = ${PAGE_BYTES};
    CREATE TABLE t (fid INTEGER PRIMARY KEY, geom BLOB, ${types.map((_, at) => `c${at}`)})`);
  const table = new TableWriter(path, database.get('SELECT rootpage FROM sqlite_schema').rootpage);
  database.close();
  table.add(
    recordsOf(rows.map((values) => [[], undefined, values])),
    types.map((type) => ({ type })),
    0,
  );
  table.finish();
  table.close();
  database = new sqlite.Database(path);
  try {
    expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
    return rows.map((_, at) =>
      Object.values(database.get('SELECT * FROM t WHERE fid = ?', [at + 1])).slice(2),
    );
  } finally {
    database.close();
  }
}

it('writes pages in which SQLite finds every row, however long', () => {
  // Around the sizes at which a row spills from its leaf, and its chain grows by a page.
  const length = fc.oneof(
    fc.nat(200),
    ...[32_700, 36_800, 65_450].map((min) => fc.integer({ min, max: min + 90 })),
  );
  const row = fc.tuple(
    fc.option(length.map((bytes) => 'x'.repeat(bytes))),
    fc.option(fc.oneof(fc.integer({ min: -33_000, max: 33_000 }), fc.integer(), fc.maxSafeInteger())),
    fc.option(fc.double({ noNaN: true, min: 1e-9, max: 1e9 })),
  );
  fc.assert(
    fc.property(fc.array(row, { maxLength: 12 }), (rows) => {
      expect(throughSqlite(['text', 'integer', 'decimal'], rows)).toEqual(rows);
    }),
    { numRuns: 60 },
  );
  const wide = Array.from({ length: 300 }, (_, at) => '田'.repeat(at));
  expect(throughSqlite(Array(300).fill('text'), [wide])).toEqual([wide]);
  expect(throughSqlite(['integer', 'boolean'], [['-9007199254740993', true]])).toEqual([
    [-9007199254740993n, 1],
  ]);
});

it('writes a table of more leaves than one page can list', () => {
  const filler = 'x'.repeat(17_000);
  const rows = Array.from({ length: 2002 }, (_, at) => [at, filler]);
  expect(throughSqlite(['integer', 'text'], rows).map(([at]) => at)).toEqual([...rows.keys()]);
});

it('does not let a GeoPackage grow when its only layer is replaced', async () => {
  const [path, features] = [newPath('a.gpkg'), [square([0, 0, 1, 1], { text: 'x'.repeat(200_000) })]];
  await query(features, path);
  const { size } = statSync(path);
  await query(features, path);
  expect(statSync(path).size).toBe(size);
  expect(await query(path)).toMatchObject(features);
});

const POLYGONS = [[box(0, 0, 9, 9), box(2, 2, 3, 3).reverse()], [box(20, 0, 21, 1)]];
const SHAPES = {
  Point: [1, 2],
  LineString: box(0, 0, 1, 1),
  Polygon: POLYGONS[0],
  MultiPoint: box(0, 0, 1, 1),
  MultiLineString: POLYGONS[0],
  MultiPolygon: POLYGONS,
};
const FEATURES = Object.entries(SHAPES).map(([type, coordinates], at) =>
  feature(type, coordinates, {
    name: '田'.repeat(at + 1),
    count: -(2 ** 33) * at - 1,
    share: at + 0.5,
    open: at > 2,
  }),
);

async function readByLibrary(path) {
  const features = [];
  for await (const one of geojson.deserialize(new Uint8Array(readFileSync(path)))) features.push(one);
  return features;
}

it("writes FlatGeobuf that the format's own library reads, and reads what that writes", async () => {
  for (const features of [FEATURES, ...FEATURES.map((one) => [one])]) {
    const path = newPath('a.fgb');
    await query(features, path);
    expect(await readByLibrary(path)).toMatchObject(features);
    writeFileSync(path, geojson.serialize({ type: 'FeatureCollection', features }));
    expect(await query(path)).toMatchObject(features.map(({ geometry }) => ({ geometry })));
  }
});

it("reads GeoArrow's six encodings, and GeoParquet's attributes of every kind", async () => {
  const database = await (await DuckDBInstance.create()).connect();
  const sql = (nested) =>
    Array.isArray(nested[0]) ? `[${nested.map(sql)}]` : `{x: ${nested[0]}::DOUBLE, y: ${nested[1]}::DOUBLE}`;
  const attributes = `9007199254740993 AS long, 0.1::FLOAT AS float, 1.50 AS price, 'nan'::DOUBLE AS none, DATE '2024-02-29' AS day,
    TIMESTAMP '2024-02-29 08:00:00.5' AS time, '\\xFF'::BLOB AS bytes, ['a', 'b'] AS list`;
  const properties = {
    long: '9007199254740993',
    float: 0.1,
    price: 1.5,
    none: null,
    day: '2024-02-29',
    time: '2024-02-29 08:00:00.5',
    bytes: 'ff',
    list: '[a, b]',
  };
  for (const [type, coordinates] of Object.entries(SHAPES)) {
    const path = newPath('a.parquet');
    const geo = JSON.stringify({ primary_column: 'g', columns: { g: { encoding: type.toLowerCase() } } });
    await database.run(
      `COPY (SELECT ${attributes}, unnest([NULL, ${sql(coordinates)}]) AS g) TO '${path}' (KV_METADATA {geo: '${geo}'})`,
    );
    expect(await query(path)).toMatchObject([{ geometry: null }, feature(type, coordinates, properties)]);
  }
  database.closeSync();
});

it('writes no date to GeoParquet that is none', async () => {
  const table = fileWith('day,wkt\n2024-02-29,POINT (1 1)\n', 'a.csv');
  writeFileSync(`${table}t`, 'Date,WKT');
  const path = newPath('a.parquet');
  await query(table, path);
  expect(valuesOf(await query(path), 'day')).toEqual(['2024-02-29']);
  writeFileSync(table, 'day,wkt\n2023-02-29,POINT (1 1)\n');
  await expect(query(table, path)).rejects.toThrow(/column of dates, day, cannot hold 2023-02-29/);
});

it.each(['fgb', 'gpkg', 'geoparquet', 'shp', 'geojson'])(
  'gives a .%s the fixes that it gives a table',
  async (extension) => {
    // Through a change of the clocks, with fractions of a second and empty cells.
    const lines = Array.from({ length: 300 }, (_, at) => {
      const time = new Date(Date.UTC(2024, 2, 31, 0, 58) + 1000 * at + (at % 7 ? 0 : 250)).toISOString();
      return `粤${at % 2},${time},${(13.4 + at / 1e5).toFixed(5)},52.5,${at % 3 ? 'a' : ''}\n`;
    });
    const [input, path] = [fileWith(`id,time,lon,lat,note\n${lines.join('')}`), newPath(`a.${extension}`)];
    const options = { timezone: 'Europe/Berlin', keep: 'note' };
    await tracesConvert(input, { ...options, output: path });
    const { rows } = await collect(tracesConvert(input, options));
    expect(rows).toHaveLength(300);
    expect(await query(path)).toMatchObject(rows.map((row) => feature('Point', [row.lon, row.lat], row)));
  },
);

it('joins the parts of a long line', async () => {
  const positions = Array.from({ length: 9000 }, (_, at) => [Number((114 + at / 1e5).toFixed(5)), 22.5]);
  const input = fileWith(
    `id,time,lon,lat\n${positions.map((position, at) => `a,${at},${position}\n`).join('')}`,
  );
  const [lines, table] = [newPath('a.geojson'), newPath('a.csv')];
  for (const output of [lines, table]) await tracesTrips(input, { perTrip: true, output });
  expect(readCsv(table)).toMatchObject([{ points: '9000' }]);
  expect(JSON.parse(readText(lines)).features).toMatchObject([
    feature('LineString', positions, { points: 9000 }),
  ]);
});

it('follows the index of a Shapefile that was edited in place', async () => {
  const [path, features] = [newPath('a.shp'), [1, 2, 3].map((id) => square([0, 0, id, id], { id }))];
  await query(features, path);
  const indexPath = path.replace(/p$/, 'x');
  const [shapes, index] = [path, indexPath].map((name) => readFileSync(name));
  const [start, end] = [100, 108].map((at) => 2 * index.readUInt32BE(at));
  const moved = Buffer.concat([shapes, shapes.subarray(start, end)]).fill(0, start, end);
  moved.writeUInt32BE(moved.length / 2, 24);
  index.writeUInt32BE(shapes.length / 2, 100);
  writeFileSync(path, moved);
  writeFileSync(indexPath, index);
  expect(await query(path)).toMatchObject(features);
});
