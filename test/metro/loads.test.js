import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { metroLoads } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/columns/random.js';
import { zipOf } from '../../src/io/archives/zip.js';
import { learnModel, sampleOf } from '../../src/jobs/metro/loads/learn.js';
import { Terms } from '../../src/jobs/metro/loads/model.js';
import { networkOf } from '../../src/jobs/metro/loads/network.js';
import { MOST_ROUTES, Router } from '../../src/jobs/metro/loads/routes.js';
import { fileWith, newFolder, newPath, readCsv } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { bySection, errorOf, ridersOn } from './known-routes.js';
import { iso, tripRow } from './reference.js';

const tableOf = (lines) =>
  Object.entries(lines).flatMap(([line, stations]) => [...stations].map((station) => ({ line, station })));
const total = (items, of) => items.reduce((sum, item) => sum + of(item), 0);

/** Every way from one station to another that passes none twice, from the cheapest. */
function plainRoutes({ from, to, stationOf, sectionCount }, costs, origin, destination) {
  function extend(route, passed) {
    if (passed.at(-1) === destination) return [route];
    return [...from.keys()].flatMap((step) => {
      if (route.length > 0 ? from[step] !== to[route.at(-1)] : stationOf[from[step]] !== origin) return [];
      if (step >= sectionCount) return route.at(-1) < sectionCount ? extend([...route, step], passed) : [];
      return passed.includes(stationOf[to[step]])
        ? []
        : extend([...route, step], [...passed, stationOf[to[step]]]);
    });
  }
  const costOf = (route) => total(route, (step) => costs[step]);
  const all = extend([], [origin]).sort((a, b) => costOf(a) - costOf(b));
  return all.slice(0, MOST_ROUTES).filter((route) => costOf(route) < 1.5 * costOf(all[0]) + 600);
}

const anyLines = fc
  .array(fc.shuffledSubarray([...'ABCDEFG'], { minLength: 2, maxLength: 5 }), { minLength: 1, maxLength: 4 })
  .map((lines) => Object.fromEntries(lines.map((stations, at) => [`L${at}`, stations])));
const networkWith = (lines, isOneWay) =>
  networkOf(
    '',
    Object.entries(lines).map(([line, names]) => ({
      line,
      isOneWay,
      stops: names.map((name) => ({ name })),
    })),
    new Map(),
  );

it('finds the routes that trying every way finds', () => {
  const property = fc.property(anyLines, fc.boolean(), fc.nat(), (lines, isOneWay, seed) => {
    const [network, random] = [networkWith(lines, isOneWay), new Random(seed)];
    const costs = network.from.map(() => 30 + 600 * random.next());
    const router = new Router(network, costs);
    for (const origin of network.stations.keys())
      for (const destination of network.stations.keys())
        if (origin !== destination)
          expect(router.between(origin, destination)).toEqual(
            plainRoutes(network, costs, origin, destination),
          );
  });
  fc.assert(property, { numRuns: 40 });
});

/** The rule, trip by trip. The model and its routes are the product's, and have tests of their own. */
function plainLoads(lines, all, seconds) {
  const network = networkWith(lines);
  const { stations, stationOf, lineOf, from, to, sectionCount } = network;
  const ends = ({ origin, destination }) => [origin, destination].map((name) => stations.indexOf(name));
  const trips = all.filter(
    (trip) =>
      !ends(trip).includes(-1) &&
      plainRoutes(
        network,
        from.map(() => 1),
        ...ends(trip),
      ).length > 0,
  );
  const pairOf = (trip) => (ends(trip)[0] << 16) | ends(trip)[1];
  const model = learnModel(
    network,
    sampleOf([Int32Array.from(trips.flatMap((trip) => [pairOf(trip), trip.exited - trip.entered]))]),
  );
  const [router, terms, loads] = [new Router(network, model.costs), new Terms(network), {}];
  for (const trip of trips) {
    const duration = trip.exited - trip.entered;
    let routes = router.between(...ends(trip)).map((steps, rank) => {
      const [times, transfers] = [
        terms.of(steps).map((term) => model.times[term]),
        steps.filter((step) => step >= sectionCount).length,
      ];
      const [time, spread] = [total(times, Number), model.spreads[Math.min(3, transfers)]];
      const taken = model.taken[MOST_ROUTES * model.pairs.indexOf(pairOf(trip)) + rank];
      return {
        steps,
        times,
        time,
        taken,
        appeal: Math.exp(-model.dislikes[0] * time - model.dislikes[1] * transfers),
        fit: (1 + ((duration - time) / spread) ** 2 / 5) ** -3 / spread,
      };
    });
    const keep = (least, weigh) => {
      const shared = (some) =>
        some.map((route) => ({ ...route, share: route.share / total(some, ({ share }) => share) }));
      routes = shared(
        shared(routes.map((route) => ({ ...route, share: weigh(route) }))).filter(
          ({ share }) => share >= least,
        ),
      );
    };
    keep(0.005, ({ appeal, taken }) => (20 * appeal) / total(routes, (route) => route.appeal) + taken);
    keep(0.02, ({ share, fit }) => share * fit);
    for (const { steps, times, time, share } of routes) {
      steps.forEach((step, before) => {
        const passes =
          trip.exited - Math.min(1, duration / time) * Math.floor(total(times.slice(before + 1), Number));
        const names =
          step < sectionCount
            ? [`L${lineOf[from[step]]}`, stations[stationOf[from[step]]], stations[stationOf[to[step]]]]
            : [stations[stationOf[from[step]]], `L${lineOf[from[step]]}`, `L${lineOf[to[step]]}`];
        const key = [...names, iso(passes - (passes % seconds))].join();
        loads[key] = (loads[key] ?? 0) + share;
      });
    }
  }
  return { trips, loads };
}

const anyTrips = fc
  .array(
    fc.tuple(fc.shuffledSubarray([...'ABCDEFG'], { minLength: 2, maxLength: 2 }), fc.nat(3000), fc.nat(1500)),
    { minLength: 1, maxLength: 30, size: 'max' },
  )
  .map((trips) =>
    trips.map(([[origin, destination], late, seconds], at) => ({
      card: `c${at}`,
      origin,
      destination,
      entered: 30_000 + late,
      exited: 30_200 + late + seconds,
    })),
  );

describe.each(RESOURCES)('%s', (_, resources, runs) => {
  it('equals the plain rule, and loses no passenger', async () => {
    const property = fc.asyncProperty(anyLines, anyTrips, async (lines, some) => {
      const all = [
        ...some,
        { card: 'sure', origin: lines.L0[0], destination: lines.L0[1], entered: 30_000, exited: 30_400 },
      ];
      const transfers = newPath('transfers.csv');
      const { rows, summary } = await collect(
        metroLoads(all.map(tripRow), { ...resources, network: tableOf(lines), every: '10m', transfers }),
      );
      const { trips, loads } = plainLoads(lines, all, 600);
      const ours = [...rows, ...readCsv(transfers)]
        .map(Object.values)
        .map((cells) => [cells.slice(0, 4).join(), Number(cells[4])]);
      expect(Object.fromEntries(ours)).toEqual(
        Object.fromEntries(Object.entries(loads).map(([key, load]) => [key, expect.closeTo(load, 1.5)])),
      );
      expect(summary.kept).toBe(trips.length);
      for (const station of 'ABCDEFG') {
        const carried = total(
          rows,
          ({ from, to, passengers }) => passengers * ((from === station) - (to === station)),
        );
        expect(carried).toBeCloseTo(
          total(trips, ({ origin, destination }) => (origin === station) - (destination === station)),
          9,
        );
      }
    });
    await fc.assert(property, { numRuns: Math.ceil(runs / 4) });
  });
});

it('comes within 5% of known routes, and nearer than the quickest routes do', async () => {
  const nine = [...Array(9).keys()];
  const lines = Object.fromEntries(
    [1, 4, 7].flatMap((at) => [
      [`H${at}`, nine.map((x) => `s${x}_${at}`)],
      [`V${at}`, nine.map((y) => `s${at}_${y}`)],
    ]),
  );
  const { trips, truth, quickest } = ridersOn(lines, 8000, new Random(5));
  const error = errorOf(
    bySection((await collect(metroLoads(trips.map(tripRow), { network: tableOf(lines) }))).rows),
    truth,
  );
  expect(error).toBeLessThan(Math.min(0.05, 0.8 * errorOf(quickest, truth)));
});

it('shares trips between the two ways round a loop by their durations', async () => {
  const trips = Array.from({ length: 200 }, (_, at) =>
    tripRow({
      card: `c${at}`,
      origin: 'A',
      destination: 'D',
      entered: 30_000,
      exited: 30_000 + (at < 140 ? 600 : 1100) + (at % 20) * 3,
    }),
  );
  const loads = bySection((await collect(metroLoads(trips, { network: tableOf({ O: 'ABCDEFGHA' }) }))).rows);
  expect(loads).toMatchObject({ 'O,A,B': expect.closeTo(140, -0.5), 'O,A,H': expect.closeTo(60, -0.5) });
});

describe('a network', () => {
  async function ridden(network, origin, destination) {
    const { rows } = await collect(
      metroLoads([tripRow({ card: 'c', origin, destination, entered: 30_000, exited: 30_500 })], {
        network,
        every: '24h',
      }),
    );
    return rows
      .filter(({ passengers }) => passengers > 0.9)
      .map(({ line, from, to }) => `${line} ${from}${to}`)
      .sort();
  }

  it.each([
    ['that goes back to its junction', tableOf({ L: 'ABCDBEF' })],
    ['that is listed in full', tableOf({ L: 'ZABCDZABEF' })],
    ['that has a column', fileWith('line,branch,station\nL,,A\nL,,B\nL,,C\nL,,D\nL,b,F\nL,b,E\nL,b,B\n')],
    [
      'whose numbers begin again, in a sheet that names the line once',
      fileWith('线路,站序,站名\nL,1,A\n,2,B\n,3,C\n,4,D\n,1,F\n,2,E\n,3,B\n'),
    ],
  ])('has a branch %s', async (_, network) => {
    expect(await ridden(network, 'D', 'F')).toEqual(['L BE', 'L CB', 'L DC', 'L EF']);
  });

  it('is put in order by its numbers, and must say whether a line that comes back has a branch', async () => {
    expect(await ridden(fileWith('line,order,station\nL,10,C\nL,1,A\nL,2,B\n'), 'A', 'C')).toEqual([
      'L AB',
      'L BC',
    ]);
    await expect(ridden(tableOf({ L: 'ABCDABEF' }), 'D', 'F')).rejects.toThrow(
      /comes back to A.*column branch/,
    );
    await expect(ridden(tableOf({ L: 'ABCDFEB' }), 'D', 'F')).rejects.toThrow(
      /comes back to B.*column branch/,
    );
  });

  it.each([
    ['before a branch', tableOf({ L: 'ABCDEFGHACZ' })],
    [
      'by its first row again',
      [...'ABCDEFGHA'].map((station, at) => ({ line: 'L', station, order: at % 8 })),
    ],
  ])('closes a loop %s', async (_, network) => {
    expect(await ridden(network, 'H', 'A')).toEqual(['L HA']);
  });

  it.each([
    ['L,3,C\nL,,A\nL,2,B', /row 3: A has no number/],
    ['L,1,A\nL,2,B\nL,2,C\nL,4,D', /row 4: another station .* has the number 2/],
    ['L.,1,A\nL,2,B\nL,3,C', /row 2: no other station is on this row's line/],
    ['L,1,A\nL,2,B\nL,3,C\nL,4,A\nL,5,Z', /row 5: the line comes back to A/],
  ])('stops at %j, which would invent or lose a section', async (rows, message) => {
    await expect(ridden(fileWith(`line,order,station\n${rows}\n`), 'B', 'C')).rejects.toThrow(message);
  });

  it("may be Amap's, with a loop", async () => {
    const amap = { l: [{ ln: 'O', lo: '1', st: [...'ABCDEFGHIJ'].map((n) => ({ n, sl: '114,22' })) }] };
    expect(await ridden(fileWith(JSON.stringify(amap), 'lines.json'), 'J', 'B')).toEqual(['O AB', 'O JA']);
  });

  it('may be a GTFS feed, in a folder or zipped, whose buses are left out', async () => {
    const files = {
      'routes.txt': 'route_id,route_short_name,route_type\nr,Red,1\ng,Green,401\nb,Bus,3\n',
      'trips.txt': 'route_id,service_id,trip_id\nr,s,t1\ng,s,t2\nb,s,t3\n',
      'stops.txt': 'stop_id,stop_name,parent_station\na,A,\nb,B,\nb1,B north,b\nb2,B south,b\nc,C,\n',
      'stop_times.txt': 'trip_id,stop_id,stop_sequence\nt1,b1,10\nt1,a,9\nt2,b2,1\nt2,c,2\nt3,a,1\nt3,c,2\n',
    };
    const [folder, zip] = [newFolder(), newPath('feed.zip')];
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    writeFileSync(
      zip,
      await buffer(
        zipOf(
          Object.fromEntries(
            Object.entries(files).map(([name, text]) => [`feed/${name}`, [Buffer.from(text)]]),
          ),
        ),
      ),
    );
    for (const feed of [folder, zip]) expect(await ridden(feed, 'A', 'C')).toEqual(['Green BC', 'Red AB']);
    expect(await ridden(folder, 'a', 'b2')).toEqual(['Red AB']);
  });

  it('rejects the trips at stations that it lacks, by name, and those that no line joins', async () => {
    const trips = ['AB', 'AZ', 'AC'].map(([origin, destination]) =>
      tripRow({ card: destination, origin, destination, entered: 30_000, exited: 30_500 }),
    );
    const { summary } = await collect(metroLoads(trips, { network: tableOf({ L: 'AB', M: 'CD' }) }));
    expect(summary).toMatchObject({
      kept: 1,
      rejected: { outside_network: 1, no_route: 1 },
      outside_stations: ['Z'],
    });
    await expect(metroLoads(trips, { network: tableOf({ L: 'PQ' }) })).rejects.toThrow(
      /none of the input's stations/,
    );
  });
});
