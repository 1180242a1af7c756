import { tracesConvert, tracesFlows, tracesStops, tracesTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

const trips = (input, options) => collect(tracesTrips(input, { perTrip: true, ...options }));

/** A fix every so many seconds, 100 m apart. */
const taxi = (statuses, { seconds = 20, column = 'occupied' } = {}) =>
  [...statuses].map((status, at) => ({
    vehicle: 'A',
    time: seconds * at,
    x_m: 100 * at,
    y_m: 0,
    [column]: status,
  }));
const sizesOf = async (fixes, options) =>
  (await trips(fixes, { splitOn: 'occupied', ...options })).rows.map((trip) => trip.points);

describe('a status', () => {
  it.each([
    ['0001000', {}, [7]],
    ['11100111', {}, [8]],
    ['000111000', {}, [3, 3, 3]],
    ['0001011111', {}, [5, 5]],
    ['0001000', { flicker: 0 }, [3, 1, 3]],
    ['00011000', { flicker: 1 }, [3, 2, 3]],
  ])('of %s with %j gives trips of %j fixes', async (statuses, options, sizes) => {
    expect(await sizesOf(taxi(statuses), options)).toEqual(sizes);
  });

  it('is no flicker if its two fixes take minutes', async () => {
    expect(await sizesOf(taxi('00011000', { seconds: 60 }))).toEqual([8]);
    expect(await sizesOf(taxi('00011000', { seconds: 120 }))).toEqual([3, 2, 3]);
  });

  it.each([
    ['occupied', '0', '1'],
    ['载客状态', '空车', '重车'],
    ['OpenStatus', 'False', 'True'],
  ])('in %s gives the share driven empty, and the rides alone', async (column, empty, hired) => {
    const fixes = taxi(
      [...'000111011111100'].map((digit) => (digit === '1' ? hired : empty)),
      { column },
    );
    const counts = { occupied_trips: 1, flickers: 1, empty_m: 400, occupied_m: 1000, empty_share: 0.2857 };
    expect((await trips(fixes, { splitOn: column })).summary.counts).toMatchObject({ trips: 3, ...counts });
    expect(await trips(fixes, { occupied: true })).toMatchObject({
      rows: [{ trip: 1, start_x: 300, end_x: 1300 }],
      summary: { rejected: { not_occupied: 5 }, counts },
    });
    expect((await collect(tracesFlows(fixes, { occupied: true, grid: '1km' }))).rows).toMatchObject([
      { trips: 1, median_m: 1000 },
    ]);
  });

  it('gives no share where the column is something else', async () => {
    for (const [column, statuses] of [
      ['direction', '000111'],
      ['status', '222111'],
    ])
      expect((await trips(taxi(statuses, { column }), { splitOn: column })).summary.counts).toEqual({
        vehicles: 1,
        trips: 2,
      });
    await expect(trips(taxi('222111'), { occupied: true })).rejects.toThrow(/status "2"/);
    await expect(trips(taxi('0011', { column: 'flag' }), { occupied: true })).rejects.toThrow(/--split-on/);
  });
});

describe('layouts', () => {
  it.each(['', 'VehicleNum,Stime,Lng,Lat,OpenStatus,Speed\n'])(
    "Shenzhen's, under the header %j, has times of day and km/h",
    async (header) => {
      const file = fileWith(
        `${header}34745,20:27:43,113.806847,22.623249,1,36\n34745,20:28:03,113.808,22.623249,1,18\n`,
      );
      expect((await collect(tracesTrips(file, { occupied: true }))).rows).toMatchObject([
        { vehicle: '34745', time: 73_663, lon: 113.806847, speed: 10 },
        { time: 73_683, speed: 5 },
      ]);
    },
  );

  it("Didi's is in GCJ-02, and each order is a trip", async () => {
    const row = (order, second, lon) =>
      `${'d'.repeat(32)},${order.repeat(32)},${1_477_969_100 + second},${lon},30.65758\n`;
    const file = fileWith(
      row('a', 0, 104.06751) + row('a', 3, 104.0678) + row('b', 60, 104.07) + row('b', 63, 104.0703),
      'gps_20161101',
    );
    expect((await trips(file)).rows).toMatchObject([
      { duration_s: 3, start_lon: expect.closeTo(104.065, 4), start_lat: expect.closeTo(30.66, 4) },
      { duration_s: 3 },
    ]);
    for (const options of [{ toCrs: 'gcj02' }, { crs: 'wgs84' }])
      expect((await collect(tracesConvert(file, options))).rows[0]).toMatchObject({
        lon: 104.06751,
        lat: 30.65758,
      });
  });

  it("Didi's is known under a header too, and orders that share a ride keep their fixes", async () => {
    const order = (id, from) =>
      [0, 1, 2, 3].map(
        (at) => `d,${id},${1_477_969_100 + 3 * (from + at)},${104.06751 + (from + at) / 1e4},30.65758`,
      );
    const file = fileWith(
      ['Driver ID,Order ID,timestamp,lng,lat', ...order('z', 0), ...order('a', 2)].join('\n'),
    );
    expect(await trips(file)).toMatchObject({
      rows: [
        { trip: 1, points: 4, start_lon: expect.closeTo(104.065, 4) },
        { trip: 2, points: 4 },
      ],
      summary: { notes: [expect.stringContaining('moved from gcj02')] },
    });
  });

  const porto = [
    '"TRIP_ID","CALL_TYPE","ORIGIN_CALL","ORIGIN_STAND","TAXI_ID","TIMESTAMP","DAY_TYPE","MISSING_DATA","POLYLINE"',
    '"1372636858620000589","C","","","20000589","1372636858","A","False","[[-8.618643,41.141412],[-8.618499,41.141376],[-8.620326,41.14251]]"',
    '"1372636958620000589","B","","7","20000589","1372636958","A","False","[[-8.6201,41.1426], [-8.621,41.143]]"',
    '"1372637303620000596","B","","7","20000596","1372637303","A","False","[]"',
    '"1372637403620000596","B","","7","20000596","1372637403","A","True","[[-8.6,41.1],[-8.7,41.2]]"',
  ];

  it.each([
    ['as published', porto.join('\n')],
    [
      'as a spreadsheet saves it',
      `\ufeffTaxis\r\n${porto.map((line) => line.replaceAll('","', ';').replaceAll('"', '')).join('\r\n')}\r\n;;;;;;;;\r\n`,
    ],
    ['in UTF-16', Buffer.from(`\ufeff${porto.join('\n')}`, 'utf16le')],
  ])("Porto's polylines, %s, have a fix every 15 s", async (_, text) => {
    expect(await trips(fileWith(text, 'train.csv'), { keep: 'CALL_TYPE' })).toMatchObject({
      rows: [
        {
          vehicle: '20000589',
          start: '2013-07-01T00:00:58Z',
          duration_s: 30,
          CALL_TYPE: 'C',
          end_lon: -8.620326,
        },
        { trip: 2, points: 2, CALL_TYPE: 'B', start_lat: 41.1426 },
      ],
      summary: { rows: 8, rejected: { bad_position: 1, bad_time: 2 } },
    });
  });
});

describe('a vehicle that is silent', () => {
  const fixes = [
    [0, 0],
    [60, 500],
    [120, 510],
    [7320, 520],
    [7380, 1500],
    [9000, 5000],
  ].map(([time, x_m]) => ({ vehicle: 'A', time, x_m, y_m: 0 }));

  it('has stopped if it starts again at the same place', async () => {
    expect((await collect(tracesStops(fixes, { throughSilence: true }))).rows).toEqual([
      { vehicle: 'A', start: 60, end: 7320, x: 510, y: 0, points: 3, duration_s: 7260, silent_s: 7200 },
    ]);
  });

  it('is told of in the summary without the flag', async () => {
    expect(await collect(tracesStops(fixes))).toMatchObject({
      rows: [],
      summary: {
        counts: { silent_s: 7200 },
        notes: expect.arrayContaining([expect.stringMatching(/For 2 h more.*--through-silence/)]),
      },
    });
  });
});
