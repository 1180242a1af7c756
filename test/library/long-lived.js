// A program that calls the library again and again, as a server would. It prints what it finds as JSON.
import { spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import * as library from '../../dist/index.js';

const [part, folder] = process.argv.slice(2);
process.chdir(folder);

function openFiles() {
  return readdirSync('/proc/self/fd').flatMap((descriptor) => {
    try {
      const path = readlinkSync(`/proc/self/fd/${descriptor}`);
      return path.startsWith(folder) || path.endsWith('.js') ? [path] : [];
    } catch {
      return [];
    }
  });
}

async function makeInputs() {
  for (const output of ['taps.csv', 'taps.csv.gz', 'taps.parquet', 'taps.xlsx'])
    await library.generateMetro({ cards: 1000, days: 3, output });
  await library.generateParcels({
    parcels: 2000,
    patches: 50,
    output: 'land.geojson',
    patchesOutput: 'patches.geojson',
  });
  await library.parcelsLoad('land.geojson', { store: 'land.store' });
  for (const output of ['land.gpkg', 'land.fgb', 'land.shp', 'land.zip'])
    await library.parcelsQuery({ store: 'land.store', output });
}

const CALLS = {
  ...Object.fromEntries(
    ['csv', 'csv.gz', 'parquet', 'xlsx'].map((kind) => [
      kind,
      (options) => library.metroTrips(`taps.${kind}`, { output: `trips.${kind}`, ...options }),
    ]),
  ),
  ...Object.fromEntries(
    ['store', 'gpkg', 'fgb', 'shp', 'zip'].map((kind) => [
      kind,
      (options) =>
        library.parcelsClip(`land.${kind}`, 'patches.geojson', {
          output: `pieces.${kind === 'store' ? 'geojson' : kind}`,
          ...options,
        }),
    ]),
  ),
  threads: (options) => library.metroTrips('taps.csv', { threads: 2, ...options }),
  load: ({ output, ...options }) =>
    library.parcelsLoad('land.zip', { ...options, store: output ? '.' : 'more.store' }),
};

/** Ways to stop a call: at each report of progress, after a while, and by an output that fails. */
function* stops() {
  for (const reports of [1, 2, 3, 5, 8]) {
    const [stop, left] = [new AbortController(), { reports }];
    yield { signal: stop.signal, onProgress: () => --left.reports === 0 && stop.abort() };
  }
  for (const milliseconds of [1, 3, 8, 20, 50, 120]) yield { signal: AbortSignal.timeout(milliseconds) };
  yield {
    output: new Writable({ write: (_, __, done) => done(new Error('Refused')) }).on('error', () => {}),
  };
}

async function descriptors() {
  await makeInputs();
  const found = { stopped: 0, leaks: [] };
  for (const [name, call] of Object.entries(CALLS)) {
    for (const options of stops()) await call({ temp: folder, ...options }).catch(() => found.stopped++);
    // Streams close their files a moment after they are destroyed.
    const leaked = () => openFiles().slice(found.leaks.length);
    for (let wait = 0; wait < 40 && leaked().length > 0; wait++) await setTimeout(50);
    found.leaks.push(...leaked().map((path) => `${name}: ${path}`));
  }
  return found;
}

async function children() {
  const trip = {
    card: 'A',
    origin: 'X',
    destination: 'Y',
    entered: '2024-03-04 08:00',
    exited: '2024-03-04 08:20',
  };
  const results = [];
  for (let run = 0; run < 8; run++) results.push(await library.metroTrips([trip]));
  const { status, error } = spawnSync(process.execPath, ['--version']);
  return { status: error?.code ?? status, trips: results.map(({ summary }) => summary.counts.trips) };
}

process.stdout.write(JSON.stringify(await { descriptors, children }[part]()));
