import { existsSync, readFileSync } from 'node:fs';
import { Random } from '../dist/columns/random.js';
import { metroLoads } from '../dist/index.js';
import { bySection, errorOf, ridersOn } from '../test/metro/known-routes.js';
import { cached, citytrace, peer, printRatio, race, requireSameValues, run, THREADS } from './harness.js';
import { CARDS } from './metro.js';

const TRIPS_WITH_KNOWN_ROUTES = 100_000;

async function measureAccuracy(network) {
  const lines = {};
  for (const [line, station] of readFileSync(network, 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(',')))
    (lines[line] ??= []).push(station);
  const { trips, truth, quickest } = ridersOn(lines, TRIPS_WITH_KNOWN_ROUTES, new Random(1));
  const time = (second) => new Date(Date.UTC(2018, 8, 3) + 1000 * second).toISOString().slice(0, 19);
  const [rows, input] = [
    [],
    trips.map((trip) => ({ ...trip, entered: time(trip.entered), exited: time(trip.exited) })),
  ];
  for await (const row of (await metroLoads(input, { network, every: '24h' })).rows) rows.push(row);
  printRatio('loads: % off the true loads', 100 * errorOf(bySection(rows), truth));
  printRatio('the quickest routes, with the true times: % off', 100 * errorOf(quickest, truth));
}

export async function benchmark({ size, rounds }) {
  const [input, network] = [cached(`taps-on-lines-${CARDS[size]}.csv`), cached('lines.csv')];
  if (![input, network].every(existsSync))
    run(
      citytrace('generate', 'metro', '--cards', CARDS[size], '--days', 61, '-o', input, '--network', network),
    );
  console.log(`metro-network: ${CARDS[size]} cards over 61 days`);
  await measureAccuracy(network);
  const side = (job, ...flags) => ({
    label: `metro ${job}`,
    command: citytrace('metro', job, input, ...flags, '--memory', '3000MB', '-o', cached(`${job}.csv`)),
  });
  const { similar, stations, loads, sql } = race(
    {
      similar: side('similar'),
      stations: side('stations'),
      loads: side('loads', '--network', network),
      sql: {
        label: 'stations in DuckDB SQL',
        command: peer('metro.py', 'stations', input, cached('stations-sql.csv'), THREADS),
      },
    },
    { rounds, input },
  );
  requireSameValues(
    [cached('stations.csv'), cached('stations-sql.csv')],
    'station:VARCHAR,time:TIMESTAMP,entries:INTEGER,exits:INTEGER',
  );
  printRatio('stations: times the time of similar', stations.seconds / similar.seconds);
  printRatio('loads: times the time of similar', loads.seconds / similar.seconds);
  printRatio('stations: times as fast as DuckDB SQL', sql.seconds / stations.seconds);
}
