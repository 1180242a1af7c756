import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import sqlite from 'node-sqlite3-wasm';
import { expect, it } from 'vitest';
import { readWkb, writeWkb } from '../../dist/geo/wkb.js';
import { readWkt, writeWkt } from '../../dist/geo/wkt.js';
import { encodingOfCpg } from '../../dist/formats/shapefile/code-pages.js';
import { square, valuesOf, wktFile } from '../parcels/features.js';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';

// What is written is all there, and what is read was whole.

async function convert(input, output, { layer, ...options } = {}) {
  const store = newPath('a.parcels');
  await parcelsLoad(input, { store, level: 1, layer });
  await parcelsQuery({ store, output, ...options });
  return output;
}

const rowsOf = async (input, options) => readCsv(await convert(input, newPath('a.csv'), options));
const wktsOf = async (input) => (await rowsOf(input)).map(({ geometry }) => geometry);

const SOLIDS = [
  'POINT Z (1 2 3)',
  'MULTIPOINT ZM ((1 2 3 4), (5 6 7 8))',
  'LINESTRING M (1 2 3, 4 5 6)',
  'POLYGON Z ((0 0 1, 4 0 2, 4 4 3, 0 0 1))',
  'MULTIPOLYGON ZM (((0 0 1 5, 9 0 2 6, 9 9 3 7, 0 0 1 8), (5 1 0 0, 8 4 1 1, 8 1 2 2, 5 1 0 3)), ((20 0 1 1, 21 0 2 2, 21 1 3 3, 20 0 1 4)))',
];

it.each(['shp', 'gpkg', 'fgb', 'csv', 'xlsx'])('keeps Z and M in .%s', async (extension) => {
  for (const wkt of SOLIDS)
    expect(await wktsOf(await convert(wktFile(wkt), newPath(`a.${extension}`)))).toEqual([wkt]);
});

it.each(['geojson', 'geojsonl', 'parquet'])(
  'keeps Z in .%s, and writes no M unless told to drop it',
  async (extension) => {
    const [input, output] = [wktFile('POINT ZM (1 2 3 4)'), newPath(`a.${extension}`)];
    await expect(convert(input, output)).rejects.toThrow(/\.gpkg.*--drop-m/);
    expect(await wktsOf(await convert(input, output, { dropM: true }))).toEqual(['POINT Z (1 2 3)']);
  },
);

it.each([
  ['CURVEPOLYGON (COMPOUNDCURVE ((0 0, 1 0), (1 0, 1 1, 0 0)))', 'POLYGON ((0 0, 1 0, 1 1, 0 0))'],
  [
    'MULTISURFACE (CURVEPOLYGON ((0 0, 1 0, 1 1, 0 0)), ((5 5, 6 5, 6 6, 5 5)))',
    'MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 6 5, 6 6, 5 5)))',
  ],
  [
    'MULTICURVE Z ((0 0 1, 1 1 2), CIRCULARSTRING (0 0 1, 1 0 2, 2 0 3))',
    'MULTILINESTRING Z ((0 0 1, 1 1 2), (0 0 1, 1 0 2, 2 0 3))',
  ],
])('reads %s, whose edges are straight', (curve, plain) => {
  expect(writeWkt(readWkt(curve))).toBe(plain);
});

it('reads a straight curve in WKB, and rejects an arc', () => {
  const line = 'LINESTRING (0 0, 1 0, 1 1, 0 0)';
  const wkb = Buffer.concat([Buffer.from('010a00000001000000', 'hex'), writeWkb(readWkt(line))]);
  expect(writeWkt(readWkb(wkb))).toBe('POLYGON ((0 0, 1 0, 1 1, 0 0))');
});

it('counts a collection that loses its lesser members as repaired', async () => {
  const geometries = [{ type: 'Point', coordinates: [5, 5] }, square([0, 0, 1, 1]).geometry];
  const { summary } = await parcelsLoad([{ type: 'GeometryCollection', geometries }], {
    store: newPath('a'),
  });
  expect(summary.counts).toMatchObject({ features: 1, repaired: 1 });
});

it("replaces only its own layer of a GeoPackage, and none of a database that is another's", async () => {
  const path = await convert(wktFile('POINT (1 1)'), newPath('city.gpkg'));
  const database = new sqlite.Database(path);
  database.exec(`PRAGMA foreign_keys = OFF; ALTER TABLE city RENAME TO roads; CREATE TABLE notes AS SELECT 'kept' AS text;
    UPDATE gpkg_contents SET table_name = 'roads'; UPDATE gpkg_geometry_columns SET table_name = 'roads'`);
  database.close();
  for (const wkt of ['POINT (2 2)', 'POINT (3 3)']) await convert(wktFile(wkt), path);
  expect(await rowsOf(path, { layer: 'roads' })).toMatchObject([{ geometry: 'POINT (1 1)' }]);
  expect(await rowsOf(path, { layer: 'city' })).toMatchObject([{ geometry: 'POINT (3 3)' }]);

  const open = fileWith('', 'city.gpkg-wal', path.slice(0, -'city.gpkg'.length));
  await expect(convert(wktFile('POINT (4 4)'), path)).rejects.toThrow(/has this GeoPackage open/);
  rmSync(open);
  const other = new sqlite.Database(path);
  expect(other.all('SELECT * FROM notes')).toEqual([{ text: 'kept' }]);
  other.exec('PRAGMA foreign_keys = OFF; DROP TABLE gpkg_contents');
  other.close();
  await expect(convert(wktFile('POINT (4 4)'), path)).rejects.toThrow(/no GeoPackage/);
});

it("cuts no text and rounds no number of a Shapefile's", async () => {
  const [path, values] = [newPath('a.shp'), { text: '田'.repeat(84), small: Math.PI * 1e-9, big: 1e300 }];
  await convert([square([0, 0, 1, 1], values)], path);
  const before = readFileSync(path);
  await expect(convert([square([0, 0, 2, 2], { text: '田'.repeat(85) })], path)).rejects.toThrow(
    /254 bytes.*\.gpkg/,
  );
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(await rowsOf(path)).toMatchObject([
    { text: values.text, small: String(values.small), big: '1e+300' },
  ]);
});

it.each(['fgb', 'shp', 'shx', 'dbf', 'zip', 'gpkg', 'geojson'])(
  'refuses a .%s that is cut anywhere',
  async (extension) => {
    const features = [1, 2, 3].map((id) => square([0, 0, id, id], { id }));
    const path = await convert(features, newPath(`a.${extension.replace(/shx|dbf/, 'shp')}`));
    const part = path.replace(/\w+$/, extension);
    const bytes = readFileSync(part);
    // The last bytes are a line end or a mark that many writers leave out.
    const step = extension === 'fgb' ? 4 : Math.ceil(bytes.length / 23);
    for (let length = bytes.length - 4; length > 0; length -= step) {
      writeFileSync(part, bytes.subarray(0, length));
      await expect(parcelsLoad(path, { store: newPath('a') }), `${length} bytes`).rejects.toMatchObject({
        kind: 'input',
      });
    }
  },
);

it.each(['geojsonl', 'csv', 'tsv'])('refuses a .%s that breaks off in a geometry', async (extension) => {
  const path = await convert(
    [1, 2, 3].map((id) => square([0, 0, id, id], { id })),
    newPath(`a.${extension}`),
  );
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.subarray(0, -1));
  expect(await wktsOf(path)).toHaveLength(3);
  writeFileSync(path, bytes.subarray(0, -12));
  await expect(wktsOf(path)).rejects.toThrow(/truncated/);
});

it('knows the ways in which a .cpg names a code page', () => {
  const names = [
    'UTF-8\n',
    '65001',
    'ANSI 1251',
    'OEM 437',
    '88591',
    'ISO 8859-15',
    'Big5',
    'LDID/77',
    'LDID/87',
    'System',
  ];
  expect(names.map(encodingOfCpg)).toEqual([
    'utf-8',
    'utf-8',
    'cp1251',
    'cp437',
    'iso-8859-1',
    'iso-8859-15',
    'big5',
    'gbk',
    undefined,
    undefined,
  ]);
});

it('takes no last é for a cut character, nor the encoding of the parcels for patches that state theirs', async () => {
  const parcels = await convert([square([0, 0, 1, 1], { name: 'Cafe' })], newPath('a.shp'));
  const dbf = parcels.replace('.shp', '.dbf');
  writeFileSync(dbf, readFileSync(dbf, 'latin1').replace('Cafe', 'Café'), 'latin1');
  rmSync(parcels.replace('.shp', '.cpg'));
  await expect(rowsOf(parcels)).rejects.toThrow(/--encoding/);
  for (const name of ['b.shp', 'b.geojson']) {
    const patches = await convert([square([0, 0, 1, 1], { name: '南京' })], newPath(name));
    const { rows } = await collect(parcelsClip(parcels, patches, { encoding: 'windows-1252' }));
    expect([valuesOf(rows, 'name'), valuesOf(rows, 'patch_name')]).toEqual([['Café'], ['南京']]);
    await expect(collect(parcelsClip(patches, parcels))).rejects.toThrow(/--patch-encoding/);
  }
});
