import {
  dedupe,
  metroFlows,
  parcelsClip,
  parcelsLoad,
  parcelsQuery,
  platesScan,
  platesWatch,
  tracesConvert,
  tracesStops,
  tracesTrips,
} from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withOffset, withoutOffset } from '../../dist/geo/china.js';
import { square } from '../parcels/features.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

/** Chengdu, Beijing and Ürümqi in WGS 84, and as TransBigData 0.5.3 moves them. */
const PLACES = {
  wgs84: [104.065, 30.66, 116.397, 39.909, 87.6, 43.8],
  gcj02: [104.067506097, 30.657578342, 116.403243506, 39.910403397, 87.602838972, 43.80121203],
  bd09: [104.073996547, 30.663619708, 116.409615693, 39.916744222, 87.609210152, 43.807472508],
};
/** Chengdu on CGCS2000's Gauss-Krüger grid for 105° east, from pyproj. */
const ON_GRID = [410386.341, 3393652.585];

/** To about a millimetre. */
const close = (values, digits = 7.5) => values.map((value) => expect.closeTo(value, digits));
const chengdu = (system) => PLACES[system].slice(0, 2);

describe.each(['gcj02', 'bd09'])('%s', (system) => {
  it('agrees with a public implementation', () => {
    expect(withOffset(system, PLACES.wgs84)).toEqual(close(PLACES[system]));
    expect(withoutOffset(system, PLACES[system])).toEqual(close(PLACES.wgs84));
  });

  it('goes there and back within a millimetre', () => {
    const within = (min, max) => fc.integer({ min: 1e6 * min, max: 1e6 * max }).map((value) => value / 1e6);
    fc.assert(
      fc.property(fc.oneof(within(73, 136), fc.constant(105)), within(3, 54), (...position) => {
        expect(withoutOffset(system, withOffset(system, position))).toEqual(close(position, 8));
        expect(withOffset(system, withoutOffset(system, position))).toEqual(close(position, 8));
      }),
      { numRuns: 2000 },
    );
  });

  it('is WGS 84 far from China', () => {
    expect(withOffset(system, [-8.6, 41.1])).toEqual([-8.6, 41.1]);
  });
});

describe('traces', () => {
  const fixesAt = ([x, y], names = 'lon,lat') =>
    fileWith(`vehicle,time,${names}\nA,0,${x},${y}\nA,200,${x},${y}\nA,400,${x},${y}\nA,401,0,0\n`);
  const firstOf = async (job, ...given) => (await collect(job(...given))).rows[0];

  it.each(['gcj02', 'BD-09'])('reads %s, and writes WGS 84 or what is asked for', async (crs) => {
    const own = chengdu(crs.replace('-', '').toLowerCase());
    const [lon, lat] = close(chengdu('wgs84'), 6.5);
    expect(await collect(tracesConvert(fixesAt(own), { crs }))).toMatchObject({
      rows: { 0: { lon, lat } },
      summary: { rejected: { zero_position: 1 } },
    });
    const [east, north] = close(own, 6.5);
    for (const job of [tracesConvert, tracesTrips, tracesStops])
      expect(await firstOf(job, fixesAt(chengdu('wgs84')), { toCrs: crs })).toMatchObject({
        lon: east,
        lat: north,
      });
    expect(await firstOf(tracesConvert, fixesAt([104.1, 30.123456]), { crs, toCrs: crs })).toMatchObject({
      lon: 104.1,
      lat: 30.123456,
    });
  });

  it('reads and writes x and y by an EPSG code', async () => {
    const [[lon, lat], [x, y]] = [close(chengdu('wgs84'), 7), close(ON_GRID, 2)];
    for (const options of [{}, { map: { x: 'x', y: 'y' } }])
      expect(await firstOf(tracesConvert, fixesAt(ON_GRID, 'x,y'), { crs: 4544, ...options })).toMatchObject({
        lon,
        lat,
      });
    expect(
      await firstOf(tracesTrips, fixesAt(chengdu('gcj02')), {
        crs: 'gcj02',
        toCrs: 'EPSG:4544',
        perTrip: true,
      }),
    ).toMatchObject({ start_x: x, end_y: y });
  });

  it.each([
    [fixesAt(ON_GRID.toReversed(), 'x,y'), { crs: 4544 }, /other way round/],
    [fixesAt([35_410_000, ON_GRID[1]], 'x,y'), { crs: 4544 }, /far from where EPSG:4544/],
    [fixesAt(chengdu('wgs84')), { crs: 4544 }, /look like degrees/],
    [fixesAt(ON_GRID, 'x,y'), { crs: 'gcj02' }, /out of range for degrees/],
    [fixesAt(ON_GRID, 'x,y'), { toCrs: 'gcj02' }, /Name it, as in --crs/],
    [fixesAt(ON_GRID, 'x,y'), { crs: 'metres' }, /--planar/],
  ])('stops where the system cannot be right (%#)', async (file, options, message) => {
    await expect(collect(tracesConvert(file, options))).rejects.toThrow(message);
  });

  it.each(['geojson', 'gpkg', 'fgb', 'shp'])(
    'names the system in a .%s file, which then needs no flag',
    async (extension) => {
      for (const toCrs of ['bd09', 4544]) {
        const output = newPath(`fixes.${extension}`);
        await tracesConvert(fixesAt(chengdu('wgs84')), { toCrs, output });
        const [lon, lat] = close(chengdu('wgs84'), 7);
        expect(await firstOf(tracesConvert, output, { speedUnit: 'm/s' })).toMatchObject({ lon, lat });
      }
    },
  );

  it("lets --crs override a layer's own system, and moves it once", async () => {
    const output = newPath('fixes.geojson');
    await tracesConvert(fixesAt(chengdu('gcj02')), { output });
    expect((await firstOf(tracesConvert, output, { crs: 'gcj02' })).lon).toBeCloseTo(104.065, 7);
  });
});

describe('metro stations', () => {
  const taps = fileWith('card,time,station,type\n1,2018-09-03 08:00,甲,in\n1,2018-09-03 08:20,乙,out\n');
  const [first, second] = [0, 2].map((at) => PLACES.gcj02.slice(at, at + 2));
  const lineOf = async (stations, options) => {
    const output = newPath('flows.geojson');
    await metroFlows(taps, { stations, output, ...options });
    return JSON.parse(readText(output)).features[0].geometry.coordinates.flat();
  };

  it("are in GCJ-02 if they are Amap's, or if --stations-crs says so", async () => {
    const amap = fileWith(
      JSON.stringify({
        l: [
          {
            st: [
              { n: '甲', sl: `${first}` },
              { n: '乙', sl: `${second}` },
            ],
          },
        ],
      }),
      'subway.json',
    );
    const table = fileWith(`station,lon,lat\n甲,${first}\n乙,${second}\n`);
    expect(await lineOf(amap)).toEqual(close(PLACES.wgs84.slice(0, 4)));
    expect(await lineOf(amap, { stationsCrs: 'wgs84' })).toEqual(close(PLACES.gcj02.slice(0, 4)));
    expect(await lineOf(table, { stationsCrs: 'gcj02', toCrs: 'bd09' })).toEqual(
      close(PLACES.bd09.slice(0, 4)),
    );
  });
});

describe('plates', () => {
  const reads = 'plate,time,camera\nA1,2018-09-03 08:00:00,K1\nA1,2018-09-03 08:00:05,K2\n';

  it('moves cameras, and writes a trail in another system', async () => {
    const cameras = fileWith(`camera,x,y\nK1,${ON_GRID}\nK2,${ON_GRID[0] + 9000},${ON_GRID[1]}\n`);
    const { rows } = await collect(
      platesScan(fileWith(reads), { cameras, camerasCrs: 4544, trail: 'A1', toCrs: 'gcj02' }),
    );
    expect([rows[0].lon, rows[0].lat]).toEqual(close(chengdu('gcj02'), 6.5));
    await expect(platesScan(fileWith(reads), { cameras, planar: true, crs: 4544 })).rejects.toThrow(
      /--cameras-crs/,
    );
  });

  it("moves the reads' own positions, in a scan and a watch alike", async () => {
    // Web Mercator's metres are a sixth too long here.
    const file = fileWith(
      'plate,time,x,y\nA1,2018-09-03 08:00:00,11584000,3588000\nA1,2018-09-03 08:00:05,11594000,3588000\n',
    );
    for (const job of [platesScan, platesWatch])
      expect((await collect(job(file, { crs: 3857 }))).rows).toMatchObject([
        { distance_m: expect.closeTo(8593, -1) },
      ]);
  });
});

it('links places across two systems in dedupe', async () => {
  const [left, right] = [fileWith(`lon,lat\n${chengdu('bd09')}\n`), fileWith(`x,y\n${ON_GRID}\n`)];
  const { rows } = await collect(dedupe(left, { within: '1m', crs: 'bd09', with: right, withCrs: 4544 }));
  expect(rows).toMatchObject([{ distance: expect.closeTo(0, 1) }]);
});

describe('parcels', () => {
  const around = ([lon, lat], half) => square([lon - half, lat - half, lon + half, lat + half], { id: 1 });
  const centreOf = ({ geometry }) => {
    const ring = geometry.coordinates.flat(geometry.type === 'Polygon' ? 1 : 2);
    return [0, 1]
      .map((axis) => ring.map((point) => point[axis]))
      .map((values) => (Math.min(...values) + Math.max(...values)) / 2);
  };

  it('clips across systems, and writes the one that is asked for', async () => {
    const [parcels, patches] = [[around(chengdu('gcj02'), 0.001)], [around(chengdu('bd09'), 0.0001)]];
    const clip = async (options) =>
      (await collect(parcelsClip(parcels, patches, { crs: 'gcj02', patchCrs: 'bd09', ...options }))).rows;
    expect((await clip({})).map(centreOf)).toEqual([close(chengdu('gcj02'), 6)]);
    expect((await clip({ toCrs: 4544 })).map(centreOf)).toEqual([close(ON_GRID, 1)]);
  });

  it.each(['parquet', 'geojsonl'])('keeps the system in a store, and writes it to .%s', async (extension) => {
    const [store, output] = [newPath('a.parcels'), newPath(`a.${extension}`)];
    await parcelsLoad([around(chengdu('gcj02'), 0.001)], { store, crs: 'gcj02' });
    await parcelsQuery({ store, output, point: chengdu('wgs84'), crs: 'wgs84' });
    const { rows } = await collect(
      parcelsClip(output, [around(chengdu('wgs84'), 0.0001)], { toCrs: 'wgs84' }),
    );
    expect(rows.map(centreOf)).toEqual([close(chengdu('wgs84'), 6)]);
  });
});
