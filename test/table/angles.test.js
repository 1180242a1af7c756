import { dedupe, tracesConvert } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { citytrace } from '../support/cli.js';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const convert = (header, ...rows) =>
  collect(tracesConvert(fileWith([`id,time,${header}`, ...rows.map((row) => `a,1,${row}`)].join('\n'))));
const SANTIAGO = { lon: -70.66, lat: -33.45 };

describe('longitudes and latitudes', () => {
  it.each([
    ['33.45S', '70.66W'],
    ['s 33.45°', 'w 70.66°'],
    ['33,45 S', '70,66 W'],
    ['-33.45 S', '-70.66°E'],
    [`33°27'00"S`, `70°39'36"W`],
    ['33º 27’ 0” S', '70º 39′ 36″ W'],
    ['-33 27.0', '-70 39.6'],
    ['33:27:00 S', '70-39-36W'],
    ['33d27m0s S', '70d39m36s W'],
    ['南纬33度27分', '西经70度39分36秒'],
    ['3327.000S', '07039.600W'],
    ['332700S', '0703936W'],
  ])('reads %s, %s', async (lat, lon) => {
    expect((await convert('lat,lon', `${quoted(lat)},${quoted(lon)}`)).rows).toMatchObject([SANTIAGO]);
  });

  it.each([
    ['lat,N/S,lon,E/W', '33.45,S,70.66,W'],
    ['lat,lon,note,lon_dir,lat_dir', '33.45,70.66,x,West,South'],
    ['lat,a,lon,b', '3327.000,S,07039.600,W'],
    ['Latitude (°S),Longitude (°W)', '33.45,70.66'],
    ['lat,lon,direction', '-33.45,-70.66,N'],
    ['lat_deg,lat_min,lon_deg,lon_min', '-33,27,-70,39.6'],
    ['lat,min,sec,a,lon,min,sec,b', '33,27,0,S,70,39,36,W'],
    ['lat,lat_min,lon,lon_min', '-33.45,12,-70.66,13'],
  ])('reads the columns %s', async (header, row) => {
    expect((await convert(header, row)).rows).toMatchObject([SANTIAGO]);
  });

  it('keeps the sign of less than a degree, and takes no direction of travel for a hemisphere', async () => {
    expect((await convert('lat,lon', "-0°30',0°6'W")).rows).toMatchObject([{ lat: -0.5, lon: -0.1 }]);
    expect((await convert('lat,lon,dir', '33,70,S')).rows).toMatchObject([{ lat: 33, lon: 70 }]);
  });

  it('takes no heading or wind for a hemisphere', async () => {
    expect((await convert('lat,lon,heading,wind', '33,70,S,W')).rows).toMatchObject([{ lat: 33, lon: 70 }]);
  });

  it('reads minutes from columns of their own, also under merged cells', async () => {
    const split = await convert('lat,lat_min,lon,lon_min', '-0,30,1,15', '1,30,1,15', '1,,1,15');
    expect(split.rows[0]).toMatchObject({ lat: -0.5, lon: 1.25 });
    expect(split.summary.rejected.bad_position).toBe(1);
    const merged = fileWith(
      'id,time,Latitude,,Longitude,\n,,deg,min,deg,min\na,1,-33,27,-70,39.6\nb,1,-33,27,-70,39.6\n',
    );
    expect((await collect(tracesConvert(merged))).rows).toMatchObject([SANTIAGO, SANTIAGO]);
  });

  it('rejects what is no angle, or might lie in either hemisphere', async () => {
    const good = Array(4).fill('33.45,S,70.66,W');
    const { summary } = await convert('lat,ns,lon,ew', ...good, '33,,70,W', "33°75',S,70,W", '33N,S,70,W');
    expect(summary.rejected).toEqual({ bad_position: 3 });
    await expect(convert('lat,lon', '70.66W,33.45S')).rejects.toThrow(/other way round/);
  });

  it.each([[{}], [{ on: 'lon,lat' }]])('are the same to dedupe with %j', async (options) => {
    const file = fileWith("lat,ns,lon,ew\n33.45,S,70.66,W\n33°27',S,70°39.6',W\n33.45,N,70.66,W\n");
    const { rows } = await collect(dedupe(file, { ...options, within: '5m', emit: 'unique' }));
    expect(rows.map((row) => row.ns)).toEqual(['S', 'N']);
  });

  it('place cameras', () => {
    const cameras = fileWith('camera,lat,ns,lon,ew\nA,1,N,9,E\nB,1,S,9,E\n');
    const reads = fileWith('plate,time,camera\nAB123,2024-03-01 08:00:00,A\nAB123,2024-03-01 08:01:00,B\n');
    expect(citytrace(['plates', 'scan', reads, '--cameras', cameras]).stdout).toContain('AB123');
  });
});
