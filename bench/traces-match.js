import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, citytrace, median, peer, printRatio, race, run } from './harness.js';

/** About 200,000 fixes, and a million. */
const VEHICLES = { small: 400, full: 2000 };
/** Ten million, which the peer is spared. */
const MANY_VEHICLES = 20_000;
/** fastmm's `gps_error`. Its best result counts. */
const PEER_ERRORS = [20, 50, 100];

const [ours, theirs] = [cached('routes-ours.csv'), (error) => cached(`routes-fastmm-${error}.csv`)];
const match = (fixes, roads, ...flags) =>
  citytrace('traces', 'match', fixes, '--roads', roads, '-o', ours, ...flags);
const lastJson = (text) => JSON.parse(text.trim().split('\n').at(-1));
const fastmm = (roads, fixes, apart, ...errors) =>
  lastJson(run(peer('match.py', 'match', roads, fixes, cached('routes-fastmm'), apart, ...errors)));

/** The percent of the true length that is missed or added, on the vehicles whose numbers pass a test. */
function errorsOf(roads, truth, routes) {
  const scores = Object.entries(lastJson(run(peer('match.py', 'score', roads, truth, routes))));
  return (counts = () => true) => {
    const some = scores.filter(([vehicle]) => counts(Number(/\d+/.exec(vehicle)))).map(([, score]) => score);
    const total = (name) => some.reduce((all, score) => all + score[name], 0);
    return (100 * total('wrong')) / total('length');
  };
}

/** Each vehicle's every so-manyth fix, and its last. */
function thinned(path, every) {
  const [header, ...lines] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
  const [seen, vehicles] = [new Map(), lines.map((line) => line.split(',')[0])];
  const lasts = new Set(new Map(vehicles.map((vehicle, at) => [vehicle, at])).values());
  const isKept = (vehicle, at) =>
    seen.set(vehicle, (seen.get(vehicle) ?? -1) + 1).get(vehicle) % every === 0 || lasts.has(at);
  writeFileSync(
    cached('thinned.csv'),
    [header, ...lines.filter((_, at) => isKept(vehicles[at], at)), ''].join('\n'),
  );
  return cached('thinned.csv');
}

function compareSpeed(fixes, roads, peerRoads, apart, rounds) {
  const runs = Array.from({ length: rounds }, () => ({
    ours: race({ ours: { label: 'citytrace', command: match(fixes, roads) } }, { rounds: 1, input: fixes })
      .ours,
    theirs: fastmm(peerRoads, fixes, apart, 50),
  }));
  const [own, other] = ['ours', 'theirs'].map(
    (side) => runs[0].theirs.fixes / median(runs.map((one) => one[side].cpu)),
  );
  console.log(
    `  Fixes a CPU second: ${Math.round(own)} for the whole run, ${Math.round(other)} for fastmm's matching alone`,
  );
  printRatio("times fastmm's fixes a CPU second", own / other);
}

function onLabelledRoutes(folder, rounds) {
  const [fixes, roads, truth] = ['fixes.csv', 'roads.parquet', 'routes.csv'].map((name) =>
    join(folder, name),
  );
  for (const apart of [1, 30]) {
    console.log(
      `Labelled routes, a fix every ${apart} s: % of the length missed or added, on even, odd and all tracks`,
    );
    const input = thinned(fixes, apart);
    const print = (label, errors) =>
      console.log(
        `  ${label.padEnd(28)} ${[0, 1, undefined].map((odd) => errors((number) => (odd ?? number % 2) === number % 2).toFixed(2)).join('  ')}`,
      );
    run(match(input, roads));
    print('citytrace', errorsOf(roads, truth, ours));
    fastmm(roads, input, apart, ...PEER_ERRORS);
    for (const error of PEER_ERRORS)
      print(`fastmm, gps_error ${error}`, errorsOf(roads, truth, theirs(error)));
  }
  compareSpeed(fixes, roads, roads, 1, rounds);
}

function onChengdu(roads, size, rounds) {
  const [store, layer] = [cached('chengdu.parcels'), cached('chengdu.geoparquet')];
  rmSync(store, { force: true });
  run(citytrace('parcels', 'load', roads, '--store', store));
  run(citytrace('parcels', 'query', '--store', store, '-o', layer));
  const fixesOf = (vehicles) => {
    const path = cached(`chengdu-${vehicles}.csv`);
    if (!existsSync(path))
      run(citytrace('generate', 'traces', '--vehicles', vehicles, '--roads', roads, '-o', path));
    return path;
  };
  for (const [apart, vehicles] of [
    [1, VEHICLES[size]],
    [10, 5 * VEHICLES[size]],
  ]) {
    console.log(`Chengdu: ${vehicles} generated vehicles, a fix every ${apart} s`);
    compareSpeed(thinned(fixesOf(vehicles), apart), roads, layer, apart, rounds);
    // Two models never give the same rows, but they must have done the same job.
    const differing = errorsOf(layer, theirs(50), ours)();
    console.log(`  The routes differ in ${differing.toFixed(1)}% of their length`);
    if (differing > 25) throw new Error('The answers differ too much to be compared.');
  }
  if (size !== 'full') return;
  console.log(`Chengdu: ${MANY_VEHICLES} generated vehicles, with --speeds`);
  const input = fixesOf(MANY_VEHICLES);
  const command = match(input, roads, '--speeds', cached('speeds.csv'));
  printRatio(
    'GB',
    race({ ours: { label: 'citytrace', command } }, { rounds: 1, input }).ours.megabytes / 1000,
  );
}

export function benchmark({ size, rounds }) {
  const data = process.env.CITYTRACE_DATA;
  if (!data)
    throw new Error('Set CITYTRACE_DATA to the folder that has traces/matching/ and traces/chengdu.osm.pbf.');
  onLabelledRoutes(join(data, 'traces/matching'), rounds);
  onChengdu(join(data, 'traces/chengdu.osm.pbf'), size, rounds);
}
