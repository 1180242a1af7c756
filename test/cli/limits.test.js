import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { metroTrips, parcelsClip, tracesConvert } from 'citytrace';
import { serialize } from 'flatgeobuf/lib/mjs/geojson.js';
import sqlite from 'node-sqlite3-wasm';
import { describe, expect, it } from 'vitest';
import yazl from 'yazl';
import { readWkb } from '../../dist/geo/wkb.js';
import { square } from '../parcels/features.js';
import { MAIN } from '../support/cli.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { workbookWith } from '../table/workbooks.js';

const MIB = 2 ** 20;
const [HEADER, TAP] = ['card,time,station,type', 'a,2018-09-01 08:00,X,in'];
const TAP_JSON = '{"card":"a","time":"2018-09-01 08:00","station":"X","type":"in"}';
const SQUARE = JSON.stringify(square([0, 0, 1, 1]));
const patches = fileWith(SQUARE, 'patches.geojson');
const collection = (depth) =>
  `${'GEOMETRYCOLLECTION ('.repeat(depth)}POLYGON ((0 0, 1 0, 1 1, 0 0))${')'.repeat(depth)}`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** Runs a command with 1 GB for all that it allocates. The timeout only ends a hang. */
function capped(...args) {
  const output = fileWith('earlier', 'out.csv');
  const flags = ['-o', output, '--temp', dirname(output), '--memory', '300MB', '--threads', '1'];
  const { status, stderr } = spawnSync(
    'bash',
    ['-c', 'ulimit -d 1000000 && exec "$@"', '-', process.execPath, MAIN, ...args, ...flags],
    { encoding: 'utf8', timeout: 100_000, killSignal: 'SIGKILL' },
  );
  return { status, stderr, output };
}

const trips = (...args) => capped('metro', 'trips', ...args);
const fixes = (path) => capped('traces', 'convert', path);
const parcels = (path) => capped('parcels', 'clip', path, patches, '--crs', '4326');

/** A small gzip file of a start, a middle that is repeated to so many MiB, and an end. */
function expanding(name, start, middle, mebibytes, end = '') {
  const member = gzipSync(middle.repeat(Math.ceil(MIB / middle.length)));
  return fileWith(
    Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(member), gzipSync(end)]),
    `${name}.gz`,
  );
}

/** A zstd frame with a window of 2^`power` bytes. A block is a text as it is, or a number of spaces. */
function zstd(power, blocks) {
  const parts = blocks.map((block, at) => {
    const [isRun, header] = [typeof block === 'number', Buffer.alloc(3)];
    header.writeUIntLE(8 * (isRun ? block : block.length) + 2 * isRun + (at === blocks.length - 1), 0, 3);
    return Buffer.concat([header, Buffer.from(isRun ? ' ' : block)]);
  });
  return fileWith(
    Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, 8 * (power - 10)), ...parts]),
    'a.csv.zst',
  );
}

/** Changes the size that the archive's directory states for its first file. */
async function zipStating(size) {
  const bytes = readFileSync(await workbookWith({ rows: [HEADER.split(',')] }));
  bytes.writeUInt32LE(size, bytes.indexOf('PK\x01\x02') + 24);
  return fileWith(bytes, 'a.xlsx');
}

const sheetWith = (xml, parts) =>
  workbookWith({ rows: [] }, { parts: { 'xl/worksheets/s0.xml': xml, ...parts } });

async function parquetWith(geometry) {
  const path = newPath('a.parquet');
  const database = await (await DuckDBInstance.create()).connect();
  await database.run(
    `COPY (FROM (VALUES ('POLYGON ((0 0, 1 0, 1 1, 0 0))'), (${geometry})) AS t(geometry)) TO '${path}'`,
  );
  return path;
}

const int32 = (...values) => Buffer.from(Int32Array.from(values).buffer);

/** A GeoPackage whose one layer has been replaced by a view with this query. */
async function geoPackageViewing(query) {
  const output = newPath('a.gpkg');
  await parcelsClip(patches, patches, { output });
  const database = new sqlite.Database(output);
  database.exec(`PRAGMA foreign_keys = OFF; CREATE VIEW made AS ${query}`);
  database.exec(`UPDATE gpkg_geometry_columns SET table_name = 'made', column_name = 'shape'`);
  database.close();
  return output;
}

/** A zip that says it has so many files, in the form that can count past 65,535. */
async function zipOf(files) {
  const zip = new yazl.ZipFile();
  zip.addEmptyDirectory('a');
  zip.end({ forceZip64Format: true });
  const bytes = await buffer(zip.outputStream);
  bytes.writeUInt32LE(files, bytes.indexOf('PK\x06\x06') + 32);
  return fileWith(bytes, 'a.zip');
}

/** A Shapefile of one point, and one line of so many vertices. */
function shapefileWith(vertices) {
  const line = Buffer.concat([
    int32(3),
    Buffer.alloc(32),
    int32(1, vertices, 0),
    Buffer.alloc(16 * vertices),
  ]);
  const shapes = [Buffer.concat([int32(1), Buffer.alloc(16)]), line];
  const records = shapes.flatMap((shape, at) => [int32(at + 1, shape.length / 2).swap32(), shape]);
  const bytes = Buffer.concat([int32(9994).swap32(), Buffer.alloc(96), ...records]);
  bytes.writeInt32BE(bytes.length / 2, 24);
  return fileWith(bytes, 'a.shp');
}

// Only Linux counts mapped memory towards `ulimit -d`.
describe.runIf(process.platform === 'linux')('under a cap on memory', () => {
  const ROWS = `${HEADER},note\n${TAP},\n`;
  const keys = Object.fromEntries(Array.from({ length: 16_385 }, (_, at) => [`k${at}`, 1]));

  it.each([
    [
      'a first line without end',
      () => trips(expanding('a.csv', '', 'x', 2000)),
      /line is longer than 16 MiB/,
    ],
    [
      'a later line without end',
      () => trips(expanding('a.csv', ROWS, 'x', 2000)),
      /line is longer than 16 MiB/,
    ],
    [
      'too many columns',
      () => trips(fileWith(`${HEADER}${',x'.repeat(2e6)}\n`)),
      /more than 16,?384 columns/,
    ],
    [
      'too many properties',
      () => parcels(fileWith(JSON.stringify(square([0, 0, 1, 1], keys)), 'a.geojsonl')),
      /more than 16,384 different/,
    ],
    ['deep JSON', () => trips(expanding('a.json', '', '[', 2000)), /JSON is nested over 1,000 deep/],
    ['deep GeoJSON', () => parcels(expanding('a.geojson', '{"a":', '[', 2000)), /nested over 1,000 deep/],
    ['deep XML', () => fixes(expanding('a.gpx', '<gpx>', '<a>', 2000)), /XML is nested over 1,000 deep/],
    [
      'a JSON text without end',
      () => trips(expanding('a.json', '[{"a":"', 'x', 2000)),
      /value of over 16 MiB/,
    ],
    ['an XML text without end', () => fixes(expanding('a.gpx', '<gpx>', 'x', 2000)), /text of over 16 MiB/],
    [
      'a line of GeoJSON without end',
      () => parcels(expanding('a.geojsonl', '{"a":"', 'x', 2000)),
      /longer than 400 MB/,
    ],
    [
      'a side file that expands',
      () => trips(fileWith(ROWS), '--stations', expanding('a.txt', '', 'X\n', 2000)),
      /too large for --stations/,
    ],
    [
      'gzip that expands (long)',
      () => trips(expanding('a.csv', ROWS, `${TAP},${'x'.repeat(MIB)}\n`, 6000)),
      /expands more than 500 times/,
    ],
    [
      'zstd that expands (long)',
      () =>
        trips(
          zstd(17, [
            ROWS,
            ...Array(100_000)
              .fill([`${TAP},`, 2 ** 17, '\n'])
              .flat(),
          ]),
        ),
      /expands more than 500 times/,
    ],
    ['zstd with a vast window', () => trips(zstd(28, [ROWS])), /window of over 128 MiB/],
    [
      'a zip that says it expands',
      async () => trips(await zipStating(2 ** 31)),
      /expands more than 500 times/,
    ],
    ['a zip that understates its size', async () => trips(await zipStating(10)), /archive cannot be read/],
    ['a zip of too many files', async () => parcels(await zipOf(100_001)), /over 100,000 files/],
    ['a vast GTFS snapshot', () => fixes(expanding('a.pb', '', 'x', 2000)), /over 64 MB/],
    [
      'a GeoPackage view without end (long)',
      async () =>
        parcels(
          await geoPackageViewing(
            'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT zeroblob(0) AS shape, hex(zeroblob(500000)) AS note FROM n',
          ),
        ),
      /view that gives far more/,
    ],
    [
      'cells that share one long text',
      async () =>
        trips(
          await sheetWith(`<worksheet><row>${'<c t="s"><v>0</v></c>'.repeat(16_000)}</row></worksheet>`, {
            'xl/strings.xml': `<sst><si><t>${'x'.repeat(MIB)}</t></si></sst>`,
          }),
        ),
      /too long to read/,
    ],
  ])('refuses %s', async (_, run, message) => {
    const { status, stderr, output } = await run();
    expect(stderr).toMatch(message);
    expect(stderr.trim()).not.toContain('\n');
    expect([status, readText(output), readdirSync(dirname(output))]).toEqual([1, 'earlier', ['out.csv']]);
  });

  const LINE = '{"type":"LineString","coordinates":[';

  it.each([
    [
      'a deep line of JSON',
      () => trips(fileWith(`${TAP_JSON}\n{"card":${nested(7e6)}}\n${TAP_JSON}\n`, 'a.jsonl')),
      'bad_json 1',
    ],
    [
      'a deep line of GeoJSON',
      () => parcels(fileWith(`${SQUARE}\n${nested(14e6)}\n`, 'a.geojsonl')),
      'bad_json 1',
    ],
    [
      'too many vertices in GeoJSON',
      () => parcels(expanding('a.geojson', `{"features":[${SQUARE},${LINE}`, '[0,0],', 100, '[0,0]]}]}')),
      'too_many_vertices 1',
    ],
    [
      'too many vertices in WKT',
      async () => parcels(await parquetWith(`'LINESTRING (' || repeat('0 0,', 5000000) || '0 0)'`)),
      'too_many_vertices 1',
    ],
    ['too many vertices in a Shapefile', () => parcels(shapefileWith(5_000_001)), 'too_many_vertices 1'],
    [
      'collections nested too deep',
      async () => parcels(await parquetWith(`'${collection(33)}'`)),
      'bad_geometry 1',
    ],
  ])('rejects the one row with %s', async (_, run, rejected) => {
    const { status, stderr } = await run();
    expect(stderr).toContain(rejected);
    expect(status).toBe(0);
  });
});

it('counts the vertices of WKB and FlatGeobuf', async () => {
  const line = Buffer.concat([Buffer.of(1), int32(2, 5_000_001), Buffer.alloc(16 * 5_000_001)]);
  expect(() => readWkb(line)).toThrow('too_many_vertices');
  const features = [2, 5_000_001].map((length) => ({
    type: 'Feature',
    geometry: { type: 'LineString', coordinates: Array(length).fill([0, 0]).with(0, [1, 1]) },
  }));
  const path = fileWith(serialize({ type: 'FeatureCollection', features }), 'a.fgb');
  expect((await collect(parcelsClip(path, patches, { crs: 4326 }))).summary.rejected.too_many_vertices).toBe(
    1,
  );
});

it('reads what is just within the limits', async () => {
  const json = TAP_JSON.replace('}', `,"more":${nested(998)},"note":"${'x'.repeat(15 * MIB)}"}`);
  for (const path of [
    fileWith(`${HEADER}${',x'.repeat(16_380)}\n${TAP}${',x'.repeat(16_380)}\n`),
    fileWith(`${HEADER},note\n${TAP},${'x'.repeat(16 * MIB - 100)}\n`),
    fileWith(json, 'a.jsonl'),
    fileWith(`[${json}]`, 'a.json'),
  ])
    expect((await collect(metroTrips(path))).summary.rows).toBe(1);
  const deep = SQUARE.replace('"properties":{}', `"properties":{"more":${nested(998)}}`);
  expect((await collect(parcelsClip(fileWith(deep, 'a.geojsonl'), patches))).rows).toHaveLength(1);
  expect(
    (await collect(parcelsClip(await parquetWith(`'${collection(32)}'`), patches, { crs: 4326 }))).rows,
  ).toHaveLength(2);
});

describe('an XML entity', () => {
  const outside = pathToFileURL(fileWith('OUTSIDE', 'outside.txt'));
  const definitions = pathToFileURL(fileWith('<!ENTITY e "OUTSIDE">', 'outside.dtd'));
  const doubling = Array.from({ length: 40 }, (_, at) => `<!ENTITY e${at + 1} "&e${at};&e${at};">`).join('');

  it.each([
    ['that names a file', `[<!ENTITY e SYSTEM "${outside}">]`],
    ['of an outside definition', `SYSTEM "${definitions}"`],
    ['of a parameter that names a file', `[<!ENTITY % p SYSTEM "${definitions}">%p;]`],
    ['that doubles forty times', `[<!ENTITY e0 "OUTSIDE">${doubling}<!ENTITY e "&e40;">]`],
  ])('%s is never resolved', async (_, declaration) => {
    const start = `<!DOCTYPE a ${declaration}>`;
    const gpx = `${start}<gpx><trkpt lon="1" lat="2"><time>&e;</time></trkpt></gpx>`;
    const sumo = `${start}<fcd-export><timestep time="1"><vehicle id="&e;" x="1" y="2"/></timestep></fcd-export>`;
    const book = await sheetWith('<worksheet/>', {
      'xl/strings.xml': `${start}<sst><si><t>&e;</t></si></sst>`,
    });
    for (const path of [fileWith(gpx, 'a.gpx'), fileWith(sumo, 'a.xml'), book])
      await expect(tracesConvert(path)).rejects.toThrow(/entity of its own, and those are never resolved/);
  });
});
