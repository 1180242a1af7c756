// A user's program. It calls every function of the installed package, and prints what each gave.
import * as citytrace from 'citytrace';
import { CitytraceError, type GeoJsonFeature, type Result, type SimilarPair } from 'citytrace';

const seen: Record<string, unknown> = {};

async function rowsOf<Row>(job: Promise<Result<Row>>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of (await job).rows) rows.push(row);
  return rows;
}

const faultOf = (job: Promise<unknown>): Promise<string | undefined> =>
  job.then(
    () => undefined,
    (error: unknown) => (error instanceof CitytraceError ? error.kind : String(error)),
  );

const square = (id: string, x: number, side: number): GeoJsonFeature => ({
  type: 'Feature',
  properties: { id },
  geometry: {
    type: 'Polygon',
    coordinates: [
      [
        [x, 0],
        [x + side, 0],
        [x + side, side],
        [x, side],
        [x, 0],
      ],
    ],
  },
});

// Two cards ride to work and home together on ten weekdays.
const taps = ['03', '04', '05', '06', '07', '10', '11', '12', '13', '14'].flatMap((day) =>
  ['a', 'b'].flatMap((id) =>
    [
      ['08:00', '罗湖', 'in'],
      ['08:30', '老街', 'out'],
      ['18:00', '老街', 'in'],
      ['18:30', '罗湖', 'out'],
    ].map(([clock, station, type]) => ({ id, time: `2018-09-${day} ${clock}:00`, station, type })),
  ),
);
await citytrace.metroTrips(taps, { output: 'trips.parquet' });
await citytrace.metroTrips('trips.parquet', { output: 'trips.xlsx' });
seen.metroTrips = (await rowsOf(citytrace.metroTrips('trips.xlsx'))).length;
const pairs: SimilarPair[] = await rowsOf(citytrace.metroSimilar('trips.parquet', { threads: 2 }));
seen.metroSimilar = pairs.map(({ a, b, shared }) => [a, b, shared]);
// They keep to the minute every day, so their habits explain all their meetings.
const { days, pairs: companions } = (await citytrace.metroCompanions(taps, { output: 'companions.csv' }))
  .summary.counts;
seen.metroCompanions = { days, companions };
seen.metroExplain = (await rowsOf(citytrace.metroExplain('a', 'b', taps))).length;
seen.metroFlows = (await rowsOf(citytrace.metroFlows(taps))).map(({ trips }) => trips);
seen.metroStations = (await rowsOf(citytrace.metroStations(taps))).length;
const network = ['罗湖', '国贸', '老街'].map((station) => ({ line: '1', station }));
seen.metroLoads = (await rowsOf(citytrace.metroLoads(taps, { network, every: '24h' }))).length;
seen.metroJourneys = (await rowsOf(citytrace.metroJourneys(taps))).length;
seen.metroCommutes = (await rowsOf(citytrace.metroCommutes(taps))).map(({ home }) => home);
seen.inspect = (await citytrace.inspect('trips.xlsx')).length;

const sets = [
  ['tea', 'milk'],
  ['tea', 'milk', 'jam', 'egg'],
];
seen.setjoin = (await rowsOf(citytrace.setjoin(sets, { threshold: 0.5 }))).map((pair) => pair.similarity);
seen.dedupe = (
  await rowsOf(
    citytrace.dedupe(
      [
        [0, 0],
        [0, 0.25],
        [9, 9],
      ],
      { within: 0.5 },
    ),
  )
).length;

// A fix a minute: ten minutes' drive, half an hour's stay, and ten minutes more.
const fixes = Array.from({ length: 50 }, (_, minute) => ({
  vehicle: 'v',
  time: `2018-09-03 08:${String(minute).padStart(2, '0')}:00`,
  lon: 114 + (Math.min(minute, 10) + Math.max(0, minute - 40)) / 200,
  lat: 22.5,
}));
seen.tracesConvert = (await rowsOf(citytrace.tracesConvert(fixes))).length;
seen.tracesTrips = (await rowsOf(citytrace.tracesTrips(fixes, { perTrip: true }))).length;
seen.tracesStops = (await rowsOf(citytrace.tracesStops(fixes))).length;
seen.tracesFlows = (await rowsOf(citytrace.tracesFlows(fixes, { grid: '1km' }))).length;
const roads = [
  {
    type: 'Feature',
    properties: {},
    geometry: {
      type: 'LineString',
      coordinates: [
        [0, 0],
        [1, 1],
      ],
    },
  },
];
const drive = [0.1, 0.101].map((lon, at) => ({ vehicle: 'A', time: 10 * at, lon, lat: lon }));
seen.tracesMatch = (await rowsOf(citytrace.tracesMatch(drive, { roads }))).map((row) => row.road);

const reads = [
  { plate: 'A1', camera: 'West', time: '2018-09-03 08:00:00', x_m: 0, y_m: 0 },
  { plate: 'A1', camera: 'East', time: '2018-09-03 08:00:05', x_m: 9000, y_m: 0 },
];
async function* lines(objects: object[]): AsyncGenerator<string> {
  for (const object of objects) yield `${JSON.stringify(object)}\n`;
}
seen.platesScan = (await rowsOf(citytrace.platesScan(reads))).map((conflict) => conflict.distance_m);
seen.platesWatch = (await rowsOf(citytrace.platesWatch(lines(reads)))).map((conflict) => conflict.distance_m);
await citytrace.generatePlates({ vehicles: 200, days: 1, output: 'reads.csv' });
seen.platesSections = (await rowsOf(citytrace.platesSections('reads.csv', { minPlates: 2 }))).length > 0;
seen.platesTrips = (await rowsOf(citytrace.platesTrips('reads.csv'))).some((trip) => trip.reads > 2);
seen.platesTimes = (await rowsOf(citytrace.platesTimes('reads.csv'))).some((cell) => cell.median_s > 0);
seen.platesTopology = (await citytrace.platesTopology({ output: 'storm' })).files.length;
seen.platesFeed = await faultOf(citytrace.platesFeed('reads.csv', { kafka: process.argv[2] }));

// The patch shares borders with both parcels, which takes GEOS.
const [parcels, patch] = [[square('p', 0, 1), square('q', 1, 1)], square('patch', 0.5, 1)];
const store = 'town.parcels';
seen.parcelsLoad = (await citytrace.parcelsLoad(parcels, { store })).summary.kept;
seen.parcelsQuery = (await rowsOf(citytrace.parcelsQuery({ store, point: [1.5, 0.5] }))).length;
seen.parcelsWatch = (await rowsOf(citytrace.parcelsWatch(lines([patch]), { store }))).length;
seen.parcelsAudit = (await rowsOf(citytrace.parcelsAudit([patch], { store, class: 'id' }))).filter(
  (row) => row.class !== null,
).length;
const counts: number[] = [];
for (const output of ['town.gpkg', 'town.parquet', 'town.fgb', 'town.zip']) {
  await citytrace.parcelsQuery({ store, output });
  const totals = await rowsOf(citytrace.parcelsClip(output, [patch], { totals: 'id' }));
  counts.push(totals.reduce((all, { pieces }) => all + pieces, 0));
}
seen.parcelsClip = counts;

seen.generateMetro = (await rowsOf(citytrace.generateMetro({ cards: 50, days: 1 }))).length > 0;
seen.generateTraces = (await rowsOf(citytrace.generateTraces({ vehicles: 1 }))).length > 0;
seen.generatePlates = (await rowsOf(citytrace.generatePlates({ vehicles: 10, days: 1 }))).length > 0;
seen.generatePoints = (await rowsOf(citytrace.generatePoints({ records: 20 }))).length;
seen.generateParcels = (await rowsOf(citytrace.generateParcels({ parcels: 9, crs: 4549 }))).length;

// @ts-expect-error The types know which languages there are.
seen.demo = await faultOf(citytrace.demo({ lang: 'fr' }));
// @ts-expect-error They also know what an option takes.
seen.CitytraceError = await faultOf(citytrace.metroSimilar(taps, { threshold: 'high' }));

console.log(JSON.stringify(seen));
