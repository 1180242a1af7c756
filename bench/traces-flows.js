import { existsSync, rmSync } from 'node:fs';
import {
  cached,
  citytrace,
  peer,
  printRatio,
  race,
  requireSameRows,
  requireSameValues,
  run,
  THREADS,
} from './harness.js';

const VEHICLES = { small: 6000, full: 40_000 };

function taxisFile(vehicles) {
  const [plain, path] = [cached('plain-taxis.csv'), cached(`taxis-${vehicles}.csv`)];
  if (existsSync(path)) return path;
  run(citytrace('generate', 'traces', '--vehicles', vehicles, '-o', plain));
  run(peer('flows.py', 'taxis', plain, path, THREADS));
  rmSync(plain);
  return path;
}

export function benchmark({ size, rounds }) {
  const [input, output] = [taxisFile(VEHICLES[size]), (name) => cached(`flows-${name}.csv`)];
  console.log(`traces flows --occupied --grid 500m: ${VEHICLES[size]} taxis`);
  const side = (route, label) => ({ label, command: peer('flows.py', route, input, output(route), THREADS) });
  const sides = {
    ours: {
      label: 'citytrace',
      command: citytrace('traces', 'flows', input, '--occupied', '--grid', '500m', '-o', output('ours')),
    },
    duckdb: side('duckdb', 'DuckDB window SQL'),
    transbigdata: side('transbigdata', 'TransBigData'),
  };
  const times = race(sides, { rounds, input });
  requireSameRows(Object.keys(sides).map(output), ['origin', 'destination', 'trips']);
  requireSameValues(['ours', 'duckdb'].map(output), 'origin:VARCHAR,destination:VARCHAR,median_m:DOUBLE');
  for (const route of ['duckdb', 'transbigdata'])
    printRatio(`times as fast as ${sides[route].label}`, times[route].seconds / times.ours.seconds);
}
