import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import * as citytrace from 'citytrace';
import fc from 'fast-check';
import sqlite from 'node-sqlite3-wasm';
import { beforeAll, expect, it } from 'vitest';
import { openZip, zipOf } from '../../dist/io/archives/zip.js';
import { box, feature, square } from '../parcels/features.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { daysOf, styled, workbookWith } from '../table/workbooks.js';
import { damagedBytes, damagedJson, damagedText, outcomeOf, runs } from './damage.js';

// Whole jobs on damaged files and streams. Each ends with every row accounted for, or with an error that is meant for users.

const { dedupe, inspect, metroTrips, parcelsClip, parcelsLoad, parcelsQuery, parcelsWatch } = citytrace;
const { platesScan, platesWatch, setjoin, tracesConvert } = citytrace;

/** `job` is given each input, and should succeed on some of them: else the search never gets past the first check. */
async function check(count, inputs, job) {
  let answers = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    const outcome = await outcomeOf(collect(job(input instanceof String ? String(input) : input)));
    if (!outcome) return;
    const { rows, kept, rejected } = outcome.summary;
    expect(Object.values(rejected).reduce((a, b) => a + b, kept)).toBe(rows);
    expect(kept).toBeGreaterThanOrEqual(0);
    answers++;
  });
  await fc.assert(property, runs(count));
  expect(answers).toBeGreaterThan(0);
}

const SMALL = { threads: 1, memory: '200MB' };
const texts = (...samples) => damagedText(samples, 50_000);
const TAPS = 'card,time,station,type\n"a,1",2018-09-01 08:00:00,X,in\n"a,1",2018-09-01 08:30:00,Y,out\n';
const [READS, LATER] = [
  'plate,time,lon,lat\nA1,2018-09-01 08:00,114,22.5\n',
  'A1,2018-09-01 08:01,115,22.5\n',
];
const FIX = { vehicle: 'a', time: '2018-09-01 08:00', lon: 114.05, lat: 22.5 };
const FIX_JSON = JSON.stringify(FIX);

const TABLES = [
  ['taps.csv', metroTrips, TAPS, '1,2018-09-01,08:00:00,1号线莘庄,地铁,0.00,非优惠\n'],
  [
    'fixes.txt',
    tracesConvert,
    'title\nvehicle;date;time;lon;lat\na;01/13/2018;80500;114,05;22,5\n',
    '156;2014-02-01 00:00:00.73+01;POINT(41.88 12.48)\n',
    '37.75 -122.39 0 1213084687\n',
    '39.98,116.31,0,492,39744.12,2008-10-23,02:53:04\n',
  ],
  [
    'fixes.json',
    tracesConvert,
    `[${FIX_JSON},${FIX_JSON}]`,
    `{"data":[${FIX_JSON}]}`,
    `${FIX_JSON}\n${FIX_JSON}`,
  ],
  [
    'fixes.xml',
    tracesConvert,
    '<?xml version="1.0" encoding="gbk"?><gpx><trk><trkpt lon="1" lat="2"><time>2018-09-01T08:00:00Z</time></trkpt></trk></gpx>',
    '<!-- <fcd-output value="a"/> --><fcd-export><timestep time="1.0"><vehicle id="a" x="1" y="2" speed="3"/></timestep></fcd-export>',
  ],
  ['reads.csv', platesScan, READS + LATER],
  [
    'sets.txt',
    (path, options) => setjoin(path, { ...options, threshold: 0.5 }),
    '["a",1]\n["a",[2]]\n',
    'a b\na c\n',
  ],
  [
    'points.csv',
    (path, options) => dedupe(path, { ...options, on: 'x,y', within: 1 }),
    'x,y,z\n1,2.5,a\n1,2,b\n',
  ],
];

it.each(TABLES)('reads a damaged %s', (name, job, ...samples) =>
  check(30, texts(...samples), async (text) => {
    const path = fileWith(text, name);
    await outcomeOf(inspect(path));
    return job(path, SMALL);
  }),
);

it('gets to the end of a bracket and spaces', () =>
  expect(metroTrips(fileWith(`[${' '.repeat(60_000)}x`))).rejects.toThrow(/no column/));

it('reads a table under any layout and map', () => {
  const role = fc.constantFrom(
    'vehicle',
    'time',
    'date',
    'lon',
    'lat',
    'x',
    'y',
    'point',
    'speed',
    'toString',
  );
  const column = fc.oneof(fc.integer({ min: -1, max: 7 }), fc.constantFrom('time', 'lon', '', 1.5, 1e9));
  const layout = fc.constantFrom(
    undefined,
    undefined,
    'cologne',
    'roma',
    'geolife',
    'madrid',
    'cta',
    '__proto__',
  );
  const path = fileWith(
    'vehicle,time,lon,lat,speed\na,2018-09-01 08:00,114,22,3\na,2018-09-01 08:01,114,22,3\n',
  );
  return check(60, fc.record({ layout, map: fc.dictionary(role, column, { maxKeys: 3 }) }), (options) =>
    tracesConvert(path, { ...SMALL, speedUnit: 'm/s', ...options }),
  );
});

it('reads damaged gzip', () =>
  check(30, damagedBytes(gzipSync(TAPS)), (bytes) => metroTrips(fileWith(bytes, 'a.csv.gz'), SMALL)));

it('reads a workbook with a damaged part', async () => {
  const tap = (time, station, type) => [
    styled(7, '000'),
    styled(daysOf(`2018-09-01T${time}`), 22),
    station,
    type,
  ];
  const rows = [['card', 'time', 'station', 'type'], tap('08:00', 'X', 'in'), tap('08:30', 'Y', 'out')];
  const noted =
    '<Properties><property name="citytrace.timezone"><lpwstr>+08:00</lpwstr></property></Properties>';
  const zip = await openZip('a', await workbookWith({ rows }, { parts: { 'docProps/custom.xml': noted } }));
  const parts = {};
  for (const { name, read } of zip.entries) parts[name] = [await buffer(read())];
  const damaged = Object.entries(parts).map(([name, [xml]]) =>
    fc.tuple(fc.constant(name), texts(String(xml))),
  );
  await check(60, fc.oneof(...damaged), async ([name, xml]) =>
    metroTrips(
      fileWith(await buffer(zipOf({ ...parts, [name]: [Buffer.from(String(xml))] })), 'a.xlsx'),
      SMALL,
    ),
  );
});

const PARCELS = [
  feature('Polygon', [box(1, 1, 4.1, 4), box(2, 2, 3, 3)], {
    名称: '玄武',
    count: -7,
    price: 0.1,
    open: true,
  }),
  feature('MultiPolygon', [[box(1, 1, 2, 2)], [box(3, 3, 4, 4)]], { 名称: null, count: 2 ** 40 }),
];
const PATCH = {
  ...square([1, 1, 3, 3], { id: 1, tags: ['a'] }),
  crs: { type: 'name', properties: { name: 'EPSG:4326' } },
};
const COLLECTION = { type: 'FeatureCollection', crs: PATCH.crs, features: [square([1, 1, 3, 3], { a: 1 })] };
const store = newPath('a.parcels');
beforeAll(() => parcelsLoad(PARCELS, { store }));

const clip = (path) => parcelsClip(path, [square([0, 0, 3.5, 3.5])], SMALL);

async function written(name) {
  const output = newPath(name);
  await parcelsQuery({ store, output });
  return output;
}

it.each([
  ['a.shp', 'a.shp'],
  ['a.shx', 'a.shp'],
  ['a.dbf', 'a.shp'],
  ['a.zip', 'a.zip'],
  ['a.fgb', 'a.fgb'],
])('reads a damaged %s', async (name, main) => {
  const path = await written(main);
  const target = join(dirname(path), name);
  await check(40, damagedBytes(readFileSync(target)), (bytes) => {
    writeFileSync(target, bytes);
    return clip(path);
  });
});

it('reads a table of WKT whose files are damaged', async () => {
  const path = await written('a.csv');
  const files = readdirSync(dirname(path)).map((name) => join(dirname(path), name));
  const sound = files.map(readText);
  const damaged = sound.map((text, at) => texts(text).map((one) => sound.with(at, one)));
  await check(40, fc.oneof(...damaged), (contents) => {
    files.forEach((file, at) => writeFileSync(file, String(contents[at])));
    return clip(path);
  });
});

it('reads a GeoPackage with a damaged geometry or catalogue', async () => {
  const path = await written('a.gpkg');
  const use = (work) => {
    const database = new sqlite.Database(path);
    const result = work(database);
    database.close();
    return result;
  };
  const [sound, { geom }] = [readFileSync(path), use((database) => database.get('SELECT geom FROM a'))];
  const cell = fc.constantFrom(
    ['gpkg_geometry_columns', 'table_name'],
    ['gpkg_geometry_columns', 'column_name'],
    ['gpkg_geometry_columns', 'srs_id'],
    ['gpkg_spatial_ref_sys', 'definition'],
    ['gpkg_spatial_ref_sys', 'organization_coordsys_id'],
    ['a', 'count'],
    ['a', 'geom'],
  );
  const changes = fc.oneof(
    fc.tuple(fc.constant(['a', 'geom']), damagedBytes(geom)),
    fc.tuple(cell, fc.constantFrom('', 'x', -1, 1e300, Buffer.of(0x47), Buffer.from('a'))),
  );
  await check(30, changes, ([[table, column], value]) => {
    writeFileSync(path, sound);
    use(
      (database) =>
        database.run(`PRAGMA foreign_keys = OFF`) &&
        database.run(`UPDATE ${table} SET ${column} = ?`, [value]),
    );
    return clip(path);
  });
});

const PATCHES = fc.oneof(
  damagedJson(PATCH),
  damagedJson(COLLECTION),
  texts(JSON.stringify(PATCH), JSON.stringify(COLLECTION, null, 1)),
);

it('reads damaged GeoJSON', () => check(60, PATCHES, (text) => clip(fileWith(text, 'a.geojson'))));

it('names a coordinate system that is no text as unknown', () =>
  expect(clip([{ ...PATCH, crs: { properties: { name: { toString: 1 } } } }])).rejects.toThrow(
    /is not known/,
  ));

it('goes on after any record in a stream of patches', () =>
  fc.assert(
    fc.asyncProperty(PATCHES, async (record) => {
      const last = JSON.stringify(square([1, 1, 1.5, 1.5], { name: 'last' }));
      const { rows } = await collect(parcelsWatch([`${record}\n`, `${last}\n`], { store }));
      expect(rows.filter(({ properties }) => properties.patch_name === 'last')).toHaveLength(2);
    }),
    runs(100),
  ));

const readJson = (time, lon) => JSON.stringify({ plate: 'A1', time: `2018-09-01 ${time}`, lon, lat: 22.5 });
const OTHER = { plate: '粤B2', time: '2018-09-01 08:00:30', lon: 114.5, lat: 22.5 };

it.each([
  ['delimited text', READS, LATER, texts(Object.values(OTHER).join())],
  [
    'JSON',
    `${readJson('08:00', 114)}\n`,
    readJson('08:01', 115),
    fc.oneof(texts(JSON.stringify(OTHER)), damagedJson(OTHER)),
  ],
])('goes on after any record in a stream of reads as %s', (_, first, last, records) =>
  fc.assert(
    fc.asyncProperty(records, async (record) => {
      const { rows } = await collect(platesWatch([first, `${record}\n`, last]));
      expect(rows.map(({ plate }) => plate)).toEqual(['A1']);
    }),
    runs(100),
  ),
);
