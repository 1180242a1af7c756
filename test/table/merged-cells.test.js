import { dedupe, metroTrips, tracesConvert } from 'citytrace';
import { expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { workbookWith } from './workbooks.js';

const FIX = 'van,2024-03-01 08:00:00,11.5,48.25';

it.each([
  'Vehicle,Time,Position,\n,,Longitude,Latitude',
  'Vehicle,Time,Position,Position\nVehicle,Time,Longitude,Latitude',
  'Fixes of March,,,\nVehicle,Time,Position,\n,,Longitude,Latitude',
  'Vehicle,Fix,,\n,Time,Longitude,Latitude',
  'Vehicle,Fix,,\n,Time,Position,\n,,Longitude,Latitude',
  'Fixes of March,,,\nVehicle,Time,Longitude,Latitude',
  '车辆,,位置,\n编号,时间,经度,纬度',
])('reads the header %j, in a sheet and as CSV', async (header) => {
  const text = `${header}\n${FIX}`;
  for (const file of [
    fileWith(text),
    await workbookWith({ rows: text.split('\n').map((row) => row.split(',')) }),
  ]) {
    const { rows, summary } = await collect(tracesConvert(file));
    expect([summary.rows, rows]).toMatchObject([1, [{ vehicle: 'van', lon: 11.5, lat: 48.25 }]]);
  }
});

it.each(['卡号,进站,,出站,\n,站点,时间,站点,时间', 'Card,Entry,,Exit,\n,Station,Time,Station,Time'])(
  'tells like columns apart by the name above them, in %j',
  async (header) => {
    const { rows } = await collect(
      metroTrips(fileWith(`${header}\na,X,2024-03-01 08:00,Y,2024-03-01 08:20\n`)),
    );
    expect(rows).toMatchObject([{ card: 'a', origin: 'X', destination: 'Y', exited: '2024-03-01T08:20:00' }]);
  },
);

it('takes joined names in --map, and lists them when a role is missing', async () => {
  const file = fileWith(`Vehicle,Time,Start,,End,\n,,Lon,Lat,Lon,Lat\n${FIX},12,49\n`);
  await expect(collect(tracesConvert(file))).rejects.toThrow('Start Lon, Start Lat, End Lon, End Lat');
  const { rows } = await collect(tracesConvert(file, { map: { lon: 'End Lon', lat: 'End Lat' } }));
  expect(rows).toMatchObject([{ lon: 12, lat: 49 }]);
});

it('takes a second row for names only if it has no value of a role', async () => {
  const unique = async (text) =>
    (await collect(dedupe(fileWith(text), { same: 'name', emit: 'unique' }))).rows;
  expect(await unique('name,address,\n,town,street\nAda,X,Y\n')).toEqual([
    { name: 'Ada', town: 'X', street: 'Y' },
  ]);
  expect(await unique('name,address,\nBo,town,street\nAda,X,Y\n')).toHaveLength(2);
});

it('gives a cell that is merged down a column to each of its rows', async () => {
  const fix = (vehicle, second, note = '') => [vehicle, `2024-03-01 08:00:0${second}`, 11.5, 48.25, note];
  const rows = [
    ['vehicle', 'time', 'lon', 'lat', 'note'],
    fix('a', 0, 'x,\n"y"'),
    fix('', 1),
    [],
    fix('b', 2),
    fix('', 3),
    fix('', 4),
  ];
  const book = await workbookWith({ rows }, { merges: ['A2:A4', 'A5:A6', 'E2:E3'] });
  const read = await collect(tracesConvert(book, { keep: 'note' }));
  expect(read.rows.map(({ vehicle, note }) => [vehicle, note])).toEqual([
    ...Array(2).fill(['a', 'x,\n"y"']),
    ...Array(2).fill(['b', null]),
  ]);
  expect(read.summary.rejected).toEqual({ missing_vehicle: 1 });
});
