import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { dedupe, inspect, metroTrips, platesScan, tracesConvert } from 'citytrace';
import { expect, it } from 'vitest';
import { zipOf } from '../../src/io/archives/zip.js';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';

const point = (...coordinates) => ({ type: 'Point', coordinates });
const layer = (features, crs) =>
  fileWith(
    JSON.stringify({
      type: 'FeatureCollection',
      crs: crs && { type: 'name', properties: { name: crs } },
      features: features.map(([properties, geometry]) => ({ type: 'Feature', properties, geometry })),
    }),
    'a.geojson',
  );
const rowsOf = async (result) => (await collect(result)).rows;
const time = '2024-03-01T08:00:00';
const LINE = {
  type: 'LineString',
  coordinates: [
    [0, 1],
    [2, 3],
  ],
};

const fixes = (names, x, y) =>
  fileWith(
    `vehicle,time,${names}\n` +
      Array.from(
        { length: 1500 },
        (_, n) => `0${n % 7}深,${1_709_280_000 + n},${x + (n % 89) / 64},${y - n / 4096}\n`,
      ).join(''),
  );

it.each(['gpkg', 'fgb', 'shp', 'zip', 'geojson', 'geojsonl.gz', 'geoparquet'])(
  'reads back the fixes that it writes as .%s, in degrees or in metres',
  async (extension) => {
    for (const csv of [fixes('lon,lat', 11.5, 48.25), fixes('x,y', 5000, 7000)].slice(
      0,
      extension.endsWith('gz') ? 1 : 2,
    )) {
      const output = newPath(`a.${extension}`);
      await tracesConvert(csv, { output });
      expect(await rowsOf(tracesConvert(output))).toEqual(await rowsOf(tracesConvert(csv)));
    }
  },
);

it('brings a grid to degrees, unless --planar keeps it', async () => {
  // On its central meridian, at 9° east. The attributes are out of date.
  const file = layer(
    [[{ vehicle: 'a', time, lon: 1, lat: 2 }, point(500_000, 5_316_300.2245)]],
    'EPSG:32632',
  );
  const [{ lon, lat }] = await rowsOf(tracesConvert(file));
  expect([lon, lat]).toEqual([9, expect.closeTo(48, 7)]);
  expect(await rowsOf(tracesConvert(file, { planar: true }))).toMatchObject([
    { x: 500_000, y: 5_316_300.2245 },
  ]);
  expect(await rowsOf(tracesConvert(file, { map: { lon: 'lon_input', lat: 'lat_input' } }))).toMatchObject([
    { lon: 1, lat: 2 },
  ]);
});

it('measures true metres in a grid that stretches them', async () => {
  const at = (code, x) => [{ code }, point(x, 8_399_737.89)];
  const file = layer([at('a', 1000), at('b', 1040)], 'EPSG:3857');
  expect(await rowsOf(dedupe(file, { within: '25m', id: 'code' }))).toEqual([
    { a: 'a', b: 'b', distance: expect.closeTo(19.98, 1) },
  ]);
});

it('stops where no shift of datum is known, and names the flag', async () => {
  const file = layer([[{ vehicle: 'a', time }, point(500_000, 3_400_000)]], 'EPSG:2383');
  await expect(tracesConvert(file)).rejects.toThrow(/--datum-shift/);
  expect(await rowsOf(tracesConvert(file, { datumShift: 'none' }))).toMatchObject([{ lon: 114 }]);
});

it('rejects what is no point by name, with its row', async () => {
  const shapes = [
    point(11, 48),
    LINE,
    { type: 'MultiPoint', coordinates: [[11, 49]] },
    null,
    point(11, 50, 500),
  ];
  const [file, rejects] = [
    layer(shapes.map((shape, n) => [{ vehicle: `v${n}`, time }, shape])),
    newPath('r.csv'),
  ];
  expect((await rowsOf(tracesConvert(file, { rejects }))).map(({ lat }) => lat)).toEqual([48, 49, 50]);
  expect(readCsv(rejects)).toMatchObject([
    { row: '2', reason: 'not_point', text: `v1,${time},,` },
    { row: '4', reason: 'no_geometry' },
  ]);
  await expect(collect(tracesConvert(layer([[{ time }, LINE]])))).rejects.toThrow(/not_point[^]*Only points/);
});

it('needs no points where only attributes are compared', async () => {
  const file = layer(['a', 'b'].map((code) => [{ code, name: 'Main Street' }, LINE]));
  expect(await rowsOf(dedupe(file, { same: 'name', id: 'code' }))).toMatchObject([{ a: 'a', b: 'b' }]);
});

it('gives whole records back with their position', async () => {
  const file = layer([
    [{ code: '01' }, point(11, 48)],
    [{ code: '02' }, point(11, 48)],
    [{ code: '03' }, null],
  ]);
  expect(await rowsOf(dedupe(file, { within: '5m', emit: 'unique' }))).toMatchObject([
    { code: '01', lon: '11', lat: '48' },
    { code: '03' },
  ]);
});

it('takes cameras and stations from layers', async () => {
  const cameras = layer([
    [{ camera: 'A' }, point(114, 22)],
    [{ camera: 'B' }, point(115, 22)],
    [{ camera: 'C' }, null],
  ]);
  const reads = fileWith('plate,time,camera\n粤B12345,2024-03-01 08:00,A\n粤B12345,2024-03-01 08:01,B\n');
  expect(await rowsOf(platesScan(reads, { cameras }))).toEqual(
    await rowsOf(platesScan(reads, { cameras: fileWith('camera,lon,lat\nA,114,22\nB,115,22\n') })),
  );
  await expect(platesScan(reads, { cameras: layer([[{ camera: 'A' }, LINE]]) })).rejects.toThrow(
    /row 1.*not_point/,
  );

  const stations = layer([
    [{ station: 'Alder', alias: 'A' }, point(114, 22)],
    [{ station: 'Birch', alias: 'B' }, LINE],
  ]);
  const taps = fileWith('card,time,station,type\nc1,2024-03-01 08:00,A,in\nc1,2024-03-01 08:20,B,out\n');
  expect(await rowsOf(metroTrips(taps, { stations }))).toMatchObject([
    { origin: 'Alder', destination: 'Birch' },
  ]);
});

it('does not mix the metres of two grids', async () => {
  const inZone = (code) => layer([[{ vehicle: 'a', time }, point(500_000, 5_000_000)]], `EPSG:${code}`);
  expect(await rowsOf(tracesConvert([inZone(32632), inZone(32632)], { planar: true }))).toHaveLength(2);
  expect(await rowsOf(tracesConvert([inZone(32632), inZone(32633)]))).toMatchObject([
    { lon: 9 },
    { lon: 15 },
  ]);
  await expect(tracesConvert([inZone(32632), inZone(32633)], { planar: true })).rejects.toThrow(
    /another grid/,
  );
});

it('chooses the layer of a second input by its own flag', async () => {
  const members = {};
  for (const [name, lon] of Object.entries({ west: 114, east: 115 })) {
    const output = newPath('a.shp');
    await tracesConvert(fileWith(`vehicle,time,lon,lat\nA,${time},114,22\nB,${time},${lon},22\n`), {
      output,
    });
    for (const end of ['shp', 'shx', 'dbf', 'prj'])
      members[`${name}.${end}`] = [readFileSync(output.replace(/shp$/, end))];
  }
  const city = fileWith(await buffer(zipOf(members)), 'city.zip');
  const pairs = (withLayer) =>
    rowsOf(dedupe(city, { layer: 'east', with: city, withLayer, within: '5m', id: 'vehicle' }));
  expect(await pairs('west')).toMatchObject([
    { a: 'A', b: 'A' },
    { a: 'A', b: 'B' },
  ]);
  expect(await pairs(undefined)).toMatchObject([
    { a: 'A', b: 'A' },
    { a: 'B', b: 'B' },
  ]);

  const reads = fileWith('plate,time,camera\n粤B12345,2024-03-01 08:00,A\n粤B12345,2024-03-01 08:01,B\n');
  const scan = (camerasLayer) =>
    platesScan(reads, { cameras: city, camerasLayer, map: { 'cameras.camera': 'vehicle' } });
  expect(await rowsOf(scan('east'))).toHaveLength(1);
  expect(await rowsOf(scan('west'))).toHaveLength(0);
  await expect(scan(undefined)).rejects.toThrow(/--cameras-layer: east, west/);
});

it('is inspected as the table that it stands for', async () => {
  const [seen] = await inspect(layer([[{ vehicle: 'a', time }, point(11, 48)]]));
  expect(seen).toMatchObject({
    holds: 'vehicle fixes',
    roles: { lon: 'lon' },
    format: expect.stringMatching(/^GeoJSON/),
  });
});
