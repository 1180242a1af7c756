import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { generateTraces, inspect, tracesConvert, tracesMatch } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { DATA, fileWith, newPath, readCsv, readText, realFile } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { csvOf, degreesAt, drive, osmOf, pointsIn, street } from './streets.js';

const match = (fixes, roads, options) => collect(tracesMatch(fixes, { roads, ...options }));
const roadsOf = async (...given) => (await match(...given)).rows.map(({ road }) => road).join(' ');
const near = (value) => expect.closeTo(value, 0);

const TOWN = [
  street('south', '0,0 300,0 600,0'),
  street('east', '600,0 600,300'),
  street('north', '600,300 300,300 0,300'),
  street('middle', '300,0 300,300'),
];

describe('a trip', () => {
  it('has a row for each road, with its times and the length driven', async () => {
    const { rows, summary } = await match(drive('100,3 600,3 597,300 450,297'), TOWN);
    expect(rows).toEqual([
      { trip: 1, vehicle: 'A', road: 'south', entered: 0, left: near(50), length_m: near(500) },
      { trip: 1, vehicle: 'A', road: 'east', entered: rows[0].left, left: near(80), length_m: near(300) },
      { trip: 1, vehicle: 'A', road: 'north', entered: rows[1].left, left: 95, length_m: near(150) },
    ]);
    expect(summary).toMatchObject({
      rejected: {},
      counts: { passes: 3, matched_m: 950, unmatched_stretches: 0 },
    });
  });

  it('has the roads between two fixes too', async () => {
    const fixes = drive('100,0 300,0 300,300 100,300');
    expect((await match([fixes[0], fixes.at(-1)], TOWN)).rows).toMatchObject([
      { road: 'south', left: near(20) },
      { road: 'middle', left: near(50) },
      { road: 'north', left: 70 },
    ]);
  });

  it('waits at a junction on the road before it', async () => {
    const { rows } = await match(drive('100,0 295,0 295,0 300,0 300,200'), TOWN);
    expect(rows.map(({ left }) => left)).toEqual([near(81), 101]);
  });

  it('may turn round in the middle of a street, and not for noise', async () => {
    expect((await match(drive('0,0 210,0 0,0'), TOWN)).rows.map((row) => row.length_m)).toEqual([
      near(200),
      near(200),
    ]);
    expect((await match(drive('0,0 200,0 180,0 280,0'), TOWN)).rows).toMatchObject([{ length_m: near(280) }]);
  });

  it('goes on after a stretch with no road, which is counted and listed', async () => {
    const rejects = newPath('rejects.csv');
    const { rows, summary } = await match(drive('0,0 100,0 100,-400 500,-400 500,0 600,0 600,100'), TOWN, {
      rejects,
    });
    expect(rows).toMatchObject([
      { trip: 1, road: 'south', length_m: near(100) },
      { trip: 1, road: 'south', length_m: near(100) },
      { trip: 1, road: 'east' },
    ]);
    expect(summary.counts.unmatched_stretches).toBe(1);
    expect(Math.abs(summary.counts.unmatched_m - 1100)).toBeLessThan(50);
    expect(readCsv(rejects).map(({ reason }) => reason)).toEqual(
      Array(summary.rejected.unmatched).fill('unmatched'),
    );
  });

  it('is not led round a block by one stray fix', async () => {
    const fixes = drive('0,0 590,0').filter((_, at) => at % 5 === 0);
    [fixes[5].lon, fixes[5].lat] = degreesAt([250, -90]);
    const roads = [...TOWN, street('lane', '0,0 -200,0 -200,-90 260,-90')];
    expect(await match(fixes, roads)).toMatchObject({
      rows: [{ road: 'south' }],
      summary: { rejected: { unmatched: 1 } },
    });
  });

  it('is not led up a side street by a fix that no car could swerve to', async () => {
    const fixes = drive('0,0 600,0').filter((_, at) => at % 3 === 0);
    [fixes[10].lon, fixes[10].lat] = degreesAt([300, 90]);
    expect(await match(fixes, TOWN)).toMatchObject({
      rows: [{ road: 'south', length_m: near(600) }],
      summary: { rejected: { unmatched: 1 } },
    });
  });

  it.each([1, 2, 3])('drives no further for the noise of an hour at a junction (%i)', async (seed) => {
    const random = new Random(seed);
    const noisy = (time) => {
      const [lon, lat] = degreesAt([random.around(280, 10), random.around(0, 10)]);
      return { vehicle: 'A', time, lon, lat };
    };
    const standing = Array.from({ length: 1200 }, (_, at) => noisy(30 + 3 * at));
    const { rows } = await match(
      [...drive('0,0 280,0'), ...standing, ...drive('280,0 600,0', { start: 3630 })],
      TOWN,
    );
    expect(rows).toMatchObject([{ road: 'south', length_m: near(600) }]);
  });

  it('is given no long detour where the map lacks a piece', async () => {
    const roads = [
      street('west', '0,0 300,0'),
      street('east', '500,0 800,0'),
      street('round', '300,0 400,2000 500,0'),
    ];
    expect((await match(drive('0,0 800,0'), roads)).summary.counts.matched_m).toBeLessThan(650);
  });

  it('is unmatched against a one-way road', async () => {
    const { rows, summary } = await match(drive('600,0 0,0'), [
      street('one', '0,0 600,0', { oneway: 'yes' }),
    ]);
    expect(summary.counts).toMatchObject({ unmatched_stretches: 1 });
    expect([rows, summary.notes]).toEqual([
      [],
      [expect.stringMatching(/^The table is empty: \d+% of the fixes/)],
    ]);
  });

  it('has its line in a geographic file', async () => {
    const output = newPath('routes.geojson');
    await tracesMatch(drive('100,4 500,4 600,0 600,300 200,304'), { roads: TOWN, output });
    const lines = ['100,0 300,0 600,0', '600,0 600,300', '600,300 300,300 200,300'];
    expect(JSON.parse(readText(output)).features.map(({ geometry }) => geometry.coordinates)).toEqual(
      lines.map((line) =>
        pointsIn(line).map((point) => degreesAt(point).map((value) => expect.closeTo(value, 7))),
      ),
    );
  });
});

it("gives each road's vehicles and speeds, by direction and interval", async () => {
  const speeds = newPath('speeds.csv');
  const fixes = [
    ...[5, 10, 20].flatMap((speed) => drive('0,0 600,0', { vehicle: `at ${speed}`, speed })),
    ...drive('0,0 600,0', { vehicle: 'at 10', start: 1000 }),
    ...drive('600,0 0,0', { vehicle: 'back' }),
    ...drive('0,0 600,0', { vehicle: 'at 10', start: 3600 }),
  ];
  await match(fixes, TOWN, { speeds });
  expect(readText(speeds).split('\n')).toEqual([
    'road,direction,time,vehicles,median_kmh,p15_kmh',
    'south,forward,0,3,36,26.1',
    'south,forward,3600,1,36,36',
    'south,backward,0,1,36,36',
    '',
  ]);
});

describe('a layer of lines', () => {
  // The nearer road runs against the drive.
  const pair = (oneway, more) => [
    street('near', '600,0 0,0', { oneway, ...more }),
    street('far', '0,20 600,20', { oneway: 'B' }),
  ];
  const eastwards = drive('0,5 600,5');

  it.each([
    ...['yes', 'TRUE', true, 1, '1.0', 'F', 'FT', '是'].map((word) => [word, 'far']),
    ...['no', '', null, false, 0, -1, 'T', 'TF', '双向'].map((word) => [word, 'near']),
  ])('has the oneway %j', async (word, road) => {
    expect(await roadsOf(eastwards, pair(word))).toBe(road);
  });

  it('stops at a oneway that may mean two things', async () => {
    await expect(match(eastwards, pair('F').slice(0, 1))).rejects.toThrow(/which way "F".*roads.oneway=/);
  });

  it('leaves out the footways of an export from OpenStreetMap', async () => {
    expect(await roadsOf(eastwards, pair('no', { fclass: 'footway' }))).toBe('far');
  });

  it("has the rules in the other_tags of GDAL's export", async () => {
    const exported = (highway, other_tags) => [
      street('near', '600,0 0,0', { highway, other_tags }),
      street('far', '0,20 600,20', { highway: 'primary' }),
    ];
    expect(await roadsOf(eastwards, exported('primary', '"lanes"=>"2"'))).toBe('near');
    for (const tags of [
      ['primary', '"lanes"=>"2","oneway"=>"yes"'],
      ['primary', '"access"=>"no"'],
      [null, '"railway"=>"rail"'],
    ])
      expect(await roadsOf(eastwards, exported(...tags))).toBe('far');
  });

  it('has its roles named by --map, and else numbers its roads', async () => {
    const roads = pair('yes').map(({ properties: { road, oneway }, ...rest }) => ({
      ...rest,
      properties: { 路名: road, flow: oneway },
    }));
    expect(await roadsOf(eastwards, roads)).toBe('1');
    expect(await roadsOf(eastwards, roads, { map: { 'roads.road': '路名', 'roads.oneway': 'flow' } })).toBe(
      'far',
    );
    await expect(match(eastwards, roads, { map: { 'roads.road': 'nom' } })).rejects.toThrow(
      /no attribute "nom".*路名/,
    );
  });

  it('meets where a line ends on another, and not where it crosses one', async () => {
    const turn = [drive('0,0 300,0 300,300')[0], drive('0,0 300,0 300,300').at(-1)];
    const beside = (points) => [street('main', '0,0 600,0'), street('side', points)];
    for (const points of ['300,0 300,300', '300,0.6 300,300', '300,300 300,-0.6'])
      expect(await roadsOf(turn, beside(points))).toBe('main side');
    expect(await roadsOf(turn, [street('main', '0,0 299.5,0'), street('side', '300,0.4 300,300')])).toBe(
      'main side',
    );
    for (const points of ['300,-100 300,300', '300,5 300,300'])
      expect(await roadsOf(turn, beside(points))).toBe('');
  });

  it('may lie on the plane of the fixes', async () => {
    const fixes = fileWith('vehicle,time,x_m,y_m\nA,0,1000,1002\nA,30,1300,1100\n');
    const roads = fileWith(
      'road,wkt\na,"LINESTRING(1000 1000,1300 1000)"\nb,"LINESTRING(1300 1000,1300 1200)"\n',
    );
    expect((await match(fixes, roads)).rows.map((row) => [row.road, row.length_m])).toEqual([
      ['a', 300],
      ['b', 100],
    ]);
    await expect(match(fixes, TOWN)).rejects.toThrow(/is in degrees, but the positions are x and y.*--crs/);
    await expect(match(eastwards, roads)).rejects.toThrow(/--roads-crs/);
  });

  it('is refused if it holds no lines', async () => {
    const point = { ...TOWN[0], geometry: { type: 'Point', coordinates: [104, 30] } };
    await expect(match(eastwards, [point])).rejects.toThrow(/not_line.*layer of lines/);
  });
});

describe('OpenStreetMap', () => {
  const extract = (tags) =>
    osmOf([
      [1, '600,0 0,0', { highway: 'primary', ...tags }],
      [2, '0,20 600,20', { highway: 'service' }],
    ]);

  it.each([
    [{}, '1'],
    [{ oneway: 'yes' }, '2'],
    [{ oneway: '-1' }, '1'],
    [{ junction: 'roundabout' }, '2'],
    [{ highway: 'motorway' }, '2'],
    [{ highway: 'motorway', oneway: 'no' }, '1'],
    [{ highway: 'footway' }, '2'],
    [{ highway: 'pedestrian', motor_vehicle: 'yes' }, '1'],
    [{ highway: 'construction' }, '2'],
    [{ access: 'private' }, '2'],
    [{ access: 'destination' }, '1'],
    [{ access: 'no', motorcar: 'yes' }, '1'],
    [{ motor_vehicle: 'no' }, '2'],
    [{ area: 'yes' }, '2'],
  ])('has the rules of %j', async (tags, road) => {
    expect(await roadsOf(drive('0,5 600,5'), fileWith(extract(tags), 'town.osm'))).toBe(road);
  });

  it('may be compressed, and may lack some nodes', async () => {
    const cut = osmOf([[7, '0,0 200,0 300,900 400,0 600,0', { highway: 'primary' }]]).replace(
      /<node id="3".*/,
      '',
    );
    const { rows } = await match(drive('0,0 600,0'), fileWith(gzipSync(cut), 'town.osm.gz'));
    expect(rows.map((row) => row.length_m)).toEqual([near(200), near(200)]);
  });

  it('says what an extract lacks', async () => {
    const refusal = (text) => expect(match(drive('0,0 60,0'), fileWith(text, 'town.osm'))).rejects;
    await refusal(extract({}).replace(/<node.*/g, '')).toThrow(/not their nodes/);
    await refusal(extract({}).replaceAll('highway', 'waterway')).toThrow(/no road that is open to cars/);
    await refusal(extract({}).slice(0, -30)).toThrow(/cut short/);
  });
});

describe('fixes in another system than the roads', () => {
  const numbers = [...Array(13).keys()].map((step) => 230 * step - 1000);
  const city = numbers.flatMap((own) => [
    street(`x${own}`, numbers.map((other) => `${own},${other}`).join(' ')),
    street(`y${own}`, numbers.map((other) => `${other},${own}`).join(' ')),
  ]);
  const fixes = drive('-80,-80 840,-80 840,840 150,840');

  it.each(['gcj02', 'bd09'])('stop the run in %s, until it is named', async (crs) => {
    const shifted = csvOf((await collect(tracesConvert(fixes, { toCrs: crs }))).rows);
    await expect(match(shifted, city)).rejects.toThrow(
      new RegExp(`different coordinate systems[^]*--crs ${crs}$`),
    );
    expect(await roadsOf(shifted, city, { crs })).toBe('y-80 x840 y840');
    await expect(match(fixes, city, { crs })).rejects.toThrow(
      new RegExp(`--crs wgs84[^]*--roads-crs ${crs}`),
    );
    expect(await roadsOf(fixes, city, { crs, roadsCrs: crs })).toBe('y-80 x840 y840');
  });

  it('stop it also where most are off the map, or only some vehicles are shifted', async () => {
    const shifted = async (own) =>
      (await collect(tracesConvert(own, { toCrs: 'gcj02' }))).rows.map(({ vehicle, time, lon, lat }) => ({
        vehicle,
        time,
        lon,
        lat,
      }));
    const elsewhere = drive('9000,0 19000,0', { vehicle: 'B' });
    await expect(match(await shifted([...fixes, ...elsewhere]), city)).rejects.toThrow(/--crs gcj02$/);
    const others = await shifted(drive('-770,-770 1530,-770 1530,1530', { vehicle: 'B' }));
    await expect(match([...fixes, ...others], city)).rejects.toThrow(
      /vehicles seem to be in different[^]*--crs gcj02/,
    );
  });
});

describe.skipIf(!DATA)('on real roads', () => {
  const chengdu = () => realFile('traces/chengdu.osm.pbf');

  it('misses or adds at most 1.5% of the labelled routes', async () => {
    const [fixes, roads, truth] = ['fixes.csv', 'roads.parquet', 'routes.csv'].map((name) =>
      realFile(`traces/matching/${name}`),
    );
    const [found, labelled] = [(await match(fixes, roads)).rows, readCsv(truth)];
    const named = (rows) => new Map(rows.map((row) => [`${row.vehicle} ${row.road}`, Number(row.length_m)]));
    const total = (own, other = new Map()) =>
      [...own].reduce((all, [name, metres]) => all + (other.has(name) ? 0 : metres), 0);
    const [ours, theirs] = [found, labelled].map(named);
    expect((total(ours, theirs) + total(theirs, ours)) / total(theirs)).toBeLessThan(0.015);
  });

  it('gives one answer however it is run', async () => {
    const fixes = newPath('fixes.csv');
    await generateTraces({ vehicles: 25, roads: chengdu(), output: fixes });
    const answers = [];
    for (const [, resources] of [RESOURCES[0], RESOURCES[3]]) {
      const speeds = newPath('speeds.csv');
      const { rows, summary } = await match(fixes, chengdu(), {
        ...resources,
        speeds,
        memory: resources.memory && '5MB',
      });
      answers.push([rows, summary.counts, readText(speeds)]);
      expect(summary.rejected.unmatched ?? 0).toBeLessThan(summary.rows / 500);
    }
    expect(answers[1]).toEqual(answers[0]);
  });

  it('knows an extract, and a damaged one', async () => {
    expect(await inspect(chengdu())).toMatchObject([
      {
        holds: 'roads',
        rows: expect.arrayContaining([['25373585', 'yes', 'primary', '二环路', '18 points']]),
      },
    ]);
    const bytes = readFileSync(chengdu());
    for (const damaged of [bytes.subarray(0, 500_000), Buffer.from(bytes).fill(7, 90_000, 90_100)])
      await expect(inspect(fileWith(damaged, 'cut.osm.pbf'))).rejects.toThrow(/truncated or damaged/);
  });
});
