import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { tracesConvert, tracesTrips } from 'citytrace';
import fc from 'fast-check';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { GTFS_REALTIME } from '../../dist/jobs/traces/read/formats/gtfs-realtime.js';
import { citytrace, MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const convert = (text, options, name) => collect(tracesConvert(fileWith(text, name), options));
const valuesOf = async (...args) => (await convert(...args)).rows.map((row) => Object.values(row).join());

describe('layouts', () => {
  it.each([
    ['cologne', '28800 222454 19053.557601 9789.137665 2.44', '222454,28800,19053.557601,9789.137665,2.44'],
    ['tdrive', '1,2008-02-02 15:36:08,116.51172,39.92123', '1,2008-02-02T15:36:08,116.51172,39.92123,'],
    ['tdrive', 'id,time,long,lat\n1,2008-02-02 15:36:08,116.5,39.9', '1,2008-02-02T15:36:08,116.5,39.9,'],
    ['cabspotting', '37.7 -122.4 0 1211033530', 'input,2008-05-17T14:12:10Z,-122.4,37.7,'],
    ['roma', '7;2014-02-01 00:00:00.5+01;POINT(41.9 12.5)', '7,2014-01-31T23:00:00.500Z,12.5,41.9,'],
    [
      'shanghai',
      '105,2007-02-20 00:00:48,121.466600,31.220800, 36, 45,0',
      '105,2007-02-20T00:00:48,121.4666,31.2208,10',
    ],
    ['cta', 'vid,tmstmp,lat,lon\n1958,20150211 23:59,41.88,-87.67', '1958,2015-02-11T23:59:00,-87.67,41.88,'],
    [
      'creteil',
      'timestep_time;vehicle_id;vehicle_speed;vehicle_x;vehicle_y\n7.50;f.1;3.2;20;10',
      'f.1,7.5,20,10,3.2',
    ],
    ['madrid', '600.5 17 40 2 0', '17,600.5,40,0,0'],
  ])('reads %s', async (layout, text, row) => {
    expect(await valuesOf(text, { layout })).toEqual([row]);
    if (!['cologne', 'creteil', 'madrid'].includes(layout)) expect(await valuesOf(text)).toEqual([row]);
  });

  it("names a GeoLife vehicle after the user's folder, and passes over its labels", async () => {
    const folder = newFolder();
    const plt = (clock) =>
      `Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n39.9,116.3,0,492,39744.1,2008-10-23,${clock}\n`;
    fileWith(plt('02:53:04'), '007/Trajectory/a.plt', folder);
    fileWith(plt('02:54:04'), '007/Trajectory/b.plt', folder);
    fileWith('Start Time\tEnd Time\tTransportation Mode\n', '007/labels.txt', folder);
    expect((await collect(tracesTrips(folder, { perTrip: true }))).rows).toMatchObject([
      { vehicle: '007', points: 2 },
    ]);
  });

  it('cuts a cab that is listed newest first where its occupancy changes', async () => {
    const lines = [1, 1, 0, 0].map((occupied, at) => `37.7 -122.4 ${occupied} ${1211033530 - 60 * at}`);
    const options = { splitOn: 'occupied', keep: [3], perTrip: true };
    const { rows } = await collect(tracesTrips(fileWith(lines.join('\n'), 'new_ab.txt'), options));
    expect(rows).toMatchObject([
      { trip: 1, vehicle: 'new_ab', occupied: '0' },
      { trip: 2, occupied: '1' },
    ]);
  });
});

describe('formats', () => {
  const sumo = (comment) =>
    `<!-- ${comment} --><fcd-export><timestep time="1.50"><vehicle id="a&amp;,b" x="5" y="6" speed="2"/><person id="p" x="1" y="1"/></timestep></fcd-export>`;

  it("takes the units of SUMO's positions from its configuration", async () => {
    const rowOf = async (comment) => (await convert(gzipSync(sumo(comment)), {}, 'fcd.xml.gz')).rows;
    expect(await rowOf('<fcd-output value="f"/>')).toEqual([
      { vehicle: 'a&,b', time: 1.5, x: 5, y: 6, speed: 2 },
    ]);
    expect(await rowOf('<fcd-output value="f"/><fcd-output.geo value="true"/>')).toMatchObject([
      { lon: 5, lat: 6 },
    ]);
    await expect(rowOf('')).rejects.toThrow(/--planar/);
  });

  it('reads the track points of GPX, and not its waypoints', async () => {
    const point = (tag) => `<${tag} lat="45.7" lon="14.3"><time>2010-08-05T14:23:59Z</time></${tag}>`;
    const gpx = `<gpx>${point('wpt')}<trk><trkseg>${point('trkpt')}</trkseg></trk></gpx>`;
    expect(await valuesOf(gpx, {}, 'ride.GPX')).toEqual(['ride,2010-08-05T14:23:59Z,14.3,45.7,']);
    await expect(convert(gpx.slice(0, -9), {}, 'ride.gpx')).rejects.toThrow(/cut short/);
    await expect(convert('<routes/>', {}, 'a.xml')).rejects.toThrow(/--fcd-output/);
  });

  it('reads GTFS Realtime, and takes no missing field for a zero', async () => {
    const position = { longitude: -122.3, latitude: 47.6 };
    const feed = bindings.transit_realtime.FeedMessage.encode({
      header: { gtfsRealtimeVersion: '2.0', timestamp: 1630596716 },
      entity: [
        {
          id: '1',
          vehicle: { vehicle: { id: 'bus' }, position: { ...position, speed: 0 }, timestamp: 1630596700 },
        },
        { id: '2', vehicle: { position } },
        { id: '3', vehicle: { vehicle: { id: 'lost' } } },
      ],
    }).finish();
    expect(await valuesOf(feed, {}, 'a.pb')).toEqual([
      'bus,2021-09-02T15:31:40Z,-122.3,47.6,0',
      '2,2021-09-02T15:31:56Z,-122.3,47.6,',
    ]);
    await expect(convert(feed.subarray(0, 30), {}, 'a.pb')).rejects.toThrow(/GTFS Realtime/);
  });

  it('reads what the official bindings write, and refuses it when it is cut within an entity', async () => {
    const some = (model, requiredKeys = []) => fc.record(model, { requiredKeys });
    const [text, eighths] = [
      fc.stringMatching(/^[a-z路]{1,20}$/),
      fc.integer({ min: -700, max: 700 }).map((n) => n / 8),
    ];
    const position = some(
      { latitude: eighths, longitude: eighths, speed: eighths, bearing: eighths, odometer: eighths },
      ['latitude', 'longitude'],
    );
    const report = some({
      trip: some({ tripId: text, routeId: text, startDate: text }),
      vehicle: some({ id: text, label: text, licensePlate: text }),
      position,
      timestamp: fc.nat(),
      stopId: text,
    });
    const entity = some(
      { id: text, isDeleted: fc.boolean(), vehicle: report, alert: fc.constant({ cause: 2 }) },
      ['id'],
    );
    async function rowsOf(bytes) {
      let csv = '';
      const chunks = (async function* () {
        yield bytes;
      })();
      for await (const chunk of GTFS_REALTIME.toCsv('a.pb', chunks)) csv += Buffer.from(chunk);
      return csv.replaceAll('"', '').split('\n').slice(1, -1);
    }
    await fc.assert(
      fc.asyncProperty(fc.array(entity, { minLength: 1 }), async (entities) => {
        const header = { gtfsRealtimeVersion: '2.0', timestamp: 7 };
        const feed = bindings.transit_realtime.FeedMessage.encode({ header, entity: entities }).finish();
        const expected = entities
          .filter(({ vehicle, isDeleted }) => vehicle && !isDeleted)
          .map(({ id, vehicle: { vehicle, timestamp, position: at, trip, stopId } }) =>
            [
              vehicle?.id ?? vehicle?.label ?? id,
              timestamp || 7,
              at?.longitude,
              at?.latitude,
              at?.speed,
              at?.bearing,
              trip?.tripId,
              trip?.routeId,
              stopId,
            ].join(),
          );
        expect(await rowsOf(feed)).toEqual(expected);
        await expect(rowsOf(feed.subarray(0, -1))).rejects.toThrow(/not a whole GTFS Realtime/);
      }),
    );
  });

  it('reads ten thousand small files as it does one (long)', async () => {
    const folder = newFolder();
    const lines = Array.from({ length: 10_000 }, (_, file) =>
      [0, 1]
        .map(
          (at) =>
            `${file % 5000},2008-02-02 15:3${2 * Math.floor(file / 5000) + at}:00,116.5,39.${file + 1}\n`,
        )
        .join(''),
    );
    lines.forEach((text, file) => fileWith(text, `${file}.txt`, folder));
    const [many, one] = [newPath('many.csv'), newPath('one.csv')];
    expect((await tracesTrips(folder, { output: many })).summary.counts.trips).toBe(5000);
    await tracesTrips(fileWith(lines.join('')), { output: one });
    expect(readText(many) === readText(one)).toBe(true);
  });
});

describe('positions', () => {
  it('asks whether x and y are degrees, unless most cannot be', async () => {
    const text = 'id,time,X,Y\na,1,116.3,39.9\na,2,116.3,39.9\n';
    await expect(convert(text)).rejects.toThrow('--map lon=X,lat=Y, and for metres add --planar');
    expect((await convert(text, { planar: true })).rows[0]).toHaveProperty('x');
    expect((await convert(text, { map: { lon: 'X', lat: 'Y' } })).rows[0]).toHaveProperty('lon');
    await expect(convert(`${text}a,3,5000,39.9`)).rejects.toThrow('--planar');
    expect((await convert(text + 'a,3,5000,39.9\n'.repeat(2))).rows).toHaveLength(4);
  });

  it('rejects 0,0 and what is out of range, and points out swapped columns', async () => {
    const head = 'id,time,lon,lat\na,1,114,22\na,2,114,22\n';
    const { summary } = await convert(
      `${head}a,3,0,0\na,4,200,22\na,5,22,114\na,6,,22\n,7,114,22\na,8,114,0`,
    );
    expect(summary.rejected).toEqual({
      out_of_range: 2,
      zero_position: 1,
      bad_position: 1,
      missing_vehicle: 1,
    });
    expect(summary.notes.join()).toMatch(/swapped in 1 row/);
    await expect(convert('id,time,lon,lat\na,1,22,114')).rejects.toThrow(
      'swapped. Add --map lat=lon,lon=lat',
    );
    await expect(convert('id,time,lon,lat\na,1,2200,1140')).rejects.toThrow('--map x=lon,y=lat');
  });

  it('reads decimal commas, Chinese headers and a unit in the header', async () => {
    const text = '车牌号;定位时间;经度;纬度;速度（km/h）\n粤B1;2018/9/1 8:05;114,05;22,5;18';
    expect(await valuesOf(text)).toEqual(['粤B1,2018-09-01T08:05:00,114.05,22.5,5']);
  });

  it('reads WKT with the longitude first', async () => {
    expect(await valuesOf('id,time,geometry\na,1600000000123,POINT Z (114.1 22.5 9)')).toEqual([
      'a,2020-09-13T12:26:40.123Z,114.1,22.5,',
    ]);
  });
});

describe('convert', () => {
  const text = 'id,time,lon,lat,speed,note\nb,9,179,1,0,=x\na1,5,-179,2,36,"p,q"\n7,7,10,3,?,';

  it('keeps the input order, and carries other columns as text', () => {
    const { stdout, stderr } = citytrace([
      'traces',
      'convert',
      fileWith(text),
      '--keep',
      'note,speed',
      '--speed-unit',
      'km/h',
    ]);
    expect(stdout).toBe(
      `vehicle,time,lon,lat,speed,note,speed_input\nb,9,179,1,0,'=x,0\na1,5,-179,2,10,"p,q",36\n7,7,10,3,,,?\n`,
    );
    expect(stderr).toMatch(/Left 1 speed empty[^]*before 1 cell/);
  });

  it.each([
    [{ moving: true }, 'a1,7'],
    [{ vehicles: '^\\d+$' }, '7'],
    [{ from: '7', to: '9' }, '7'],
    [{ bbox: '10,1,179,3' }, 'b,7'],
    [{ bbox: [170, 0, -170, 5] }, 'b,a1'],
  ])('filters by %j', async (options, vehicles) => {
    const { rows, summary } = await convert(text, { ...options, speedUnit: 'm/s' });
    expect(rows.map((row) => row.vehicle).join()).toBe(vehicles);
    expect(summary.rejected).toEqual({ filtered: 3 - rows.length });
  });

  it('lets a late date settle day and month', async () => {
    const rows = await valuesOf(
      `id,time,lon,lat\n${'a,01/02/2021 08:00,1,1\n'.repeat(500)}a,01/13/2021 08:00,1,1`,
    );
    expect(rows[0]).toBe('a,2021-01-02T08:00:00,1,1,');
  });

  it('writes rows before its input has ended', async () => {
    const child = spawn(process.execPath, [
      MAIN,
      'traces',
      'convert',
      '-',
      '--memory',
      '300MB',
      '--threads',
      '1',
      '--quiet',
    ]);
    child.stdin.on('error', () => {});
    child.stdin.write(`id,time,lon,lat\n${'a,2021-01-02 08:00:00,114.05,22.5\n'.repeat(1_000_000)}`);
    const [first] = await once(child.stdout, 'data');
    expect(String(first)).toMatch(/^vehicle,time,lon,lat,speed\n/);
    child.stdout.resume();
    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});

describe('what a file does not spell out', () => {
  const PLT = '39.98,116.31,0,492,39744.12,2008-10-23,02:53:04\n';

  it('names vehicles after their folder only in GeoLife', async () => {
    const folder = newFolder();
    for (const name of ['bus.A1', 'bus.B2'])
      fileWith('time,lon,lat\n0,114,22\n', `fleet/trajectory/${name}`, folder);
    expect((await collect(tracesConvert(folder))).rows.map(({ vehicle }) => vehicle)).toEqual([
      'bus.A1',
      'bus.B2',
    ]);
  });

  it.each([
    ['GeoLife is in GMT', PLT, { timezone: 'Asia/Shanghai' }, { time: '2008-10-23T10:53:04+08:00' }],
    [
      'Roma has the latitude first',
      'id;time;point\n7;2014-02-01 00:00:00+01;POINT(41.9 12.5)',
      {},
      { lon: 12.5 },
    ],
    [
      '30060 is no clock',
      'id,date,time,lon,lat\nA,2020-01-01,30060,114,22',
      {},
      { time: '2020-01-01T08:21:00' },
    ],
  ])('knows that %s', async (_, text, options, row) => {
    expect((await convert(text, options)).rows).toMatchObject([row]);
  });

  it('says so when --speed-unit has no column', async () => {
    const { summary } = await convert('id,time,lon,lat\nA,0,116,39', {
      speedUnit: 'mph',
    });
    expect(summary.notes).toEqual([expect.stringContaining('--map speed=')]);
  });

  it('reads GPX in the encoding that it declares, and says when it has no times', async () => {
    const gpx = (time) =>
      Buffer.from(
        `<?xml version="1.0" encoding="ISO-8859-1"?><gpx><trk><name>Köln</name><trkpt lon="7" lat="50">${time}</trkpt></trk></gpx>`,
        'latin1',
      );
    expect(
      (await convert(gpx('<time><![CDATA[2020-01-01T00:00:00Z]]></time>'), {}, 'a.gpx')).rows,
    ).toHaveLength(1);
    await expect(convert(gpx(''), {}, 'a.gpx')).rejects.toThrow(/no times/);
  });
});
