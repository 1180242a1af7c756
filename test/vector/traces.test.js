import { readFileSync } from 'node:fs';
import { metroTrips, tracesStops, tracesTrips } from 'citytrace';
import { geojson } from 'flatgeobuf';
import sqlite from 'node-sqlite3-wasm';
import { expect, it } from 'vitest';
import { fileWith, newPath, readText } from '../support/files.js';

const fixes = fileWith(
  'id,time,lon,lat,geom\n"粤""B",0,114,22.5,\n"粤""B",299,114.0002,22.5,\n"粤""B",300,114.0004,22.5,',
);
const LINE = [
  [114, 22.5],
  [114.0002, 22.5],
  [114.0004, 22.5],
];
const TRIP = { trip: 1, vehicle: '粤"B', start: 0, end: 300, points: 3, length_m: 41.09, duration_s: 300 };

async function written(job, name, options) {
  const output = newPath(name);
  await job(fixes, { ...options, output });
  return output;
}

const ENDS = { start_lon: 114, start_lat: 22.5, end_lon: 114.0004, end_lat: 22.5 };

it('writes a line for each trip, and a point for each stop, as GeoJSON', async () => {
  const featuresOf = async (...args) => JSON.parse(readText(await written(...args))).features;
  expect(await featuresOf(tracesTrips, 'a.geojson', { perTrip: true })).toEqual([
    {
      type: 'Feature',
      properties: { ...TRIP, ...ENDS },
      geometry: { type: 'LineString', coordinates: LINE },
    },
  ]);
  expect(await featuresOf(tracesStops, 'a.geojson')).toMatchObject([
    { geometry: { type: 'Point', coordinates: LINE[1] } },
  ]);
  expect(await featuresOf(tracesTrips, 'a.geojson', { minPoints: 9 })).toEqual([]);
});

it('writes FlatGeobuf', async () => {
  const bytes = new Uint8Array(readFileSync(await written(tracesTrips, 'a.fgb', { perTrip: true })));
  const features = [];
  for await (const feature of geojson.deserialize(bytes)) features.push(feature);
  expect(features).toMatchObject([{ properties: TRIP, geometry: { coordinates: LINE } }]);
});

it.each([
  [false, 4326],
  [true, -1],
])('writes a GeoPackage, planar: %s', async (planar, system) => {
  const database = new sqlite.Database(
    await written(tracesTrips, 'my "trips".gpkg', { keep: 'geom', planar }),
  );
  expect(database.all('SELECT * FROM gpkg_geometry_columns')).toMatchObject([
    { table_name: 'my "trips"', column_name: 'geom_', geometry_type_name: 'POINT', srs_id: system },
  ]);
  const blobs = database.all('SELECT geom_ FROM "my ""trips"""').map((row) => Buffer.from(row.geom_));
  expect(blobs.map((blob) => [blob.readDoubleLE(13), blob.readDoubleLE(21)])).toEqual(LINE);
  database.close();
});

it('refuses a geographic file for a table with no positions', async () => {
  await expect(written(metroTrips, 'a.gpkg')).rejects.toThrow(/no positions/);
});
