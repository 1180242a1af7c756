import { existsSync } from 'node:fs';
import { cached, citytrace, peer, printRatio, race, requireSameValues, run, THREADS } from './harness.js';

const VEHICLES = { small: 6000, full: 40_000 };
/** MovingPandas would take hours on the whole. */
const FEWER_VEHICLES = { small: 1500, full: 10_000 };
/** About a million fixes, and ten million. */
const WRITTEN_VEHICLES = { small: 2000, full: 20_000 };
const FORMATS = { parquet: 'Parquet', fgb: 'FlatGeobuf', gpkg: 'GeoPackage' };
const FIX = 'vehicle:VARCHAR,time:DOUBLE,x:DOUBLE,y:DOUBLE,speed:DOUBLE';
const TRIP = 'vehicle:VARCHAR,start:DOUBLE,end:DOUBLE,points:BIGINT';

export function fixesFile(vehicles) {
  const path = cached(`fixes-${vehicles}.tr`);
  if (!existsSync(path))
    run(citytrace('generate', 'traces', '--vehicles', vehicles, '--layout', 'cologne', '-o', path));
  return path;
}

export function benchmark({ size, rounds }) {
  function contest(vehicles, args, columns, peers) {
    const input = fixesFile(vehicles);
    console.log(`traces ${args.join(' ')}: ${vehicles} vehicles in the Cologne layout`);
    const output = (name) => cached(`traces-${name}.csv`);
    const sides = {
      ours: {
        label: 'citytrace',
        command: citytrace('traces', ...args, input, '--layout', 'cologne', '-o', output('ours')),
      },
    };
    for (const [route, label, once] of peers)
      sides[route] = { label, once, command: peer('traces.py', route, input, output(route), THREADS) };
    const times = race(sides, { rounds, input });
    requireSameValues(Object.keys(sides).map(output), columns);
    for (const [route, label] of peers)
      printRatio(`times as fast as ${label}`, times[route].seconds / times.ours.seconds);
  }

  function writing(vehicles) {
    const input = fixesFile(vehicles);
    console.log(`traces convert, to each format: ${vehicles} vehicles in the Cologne layout`);
    const output = (extension) => cached(`traces-written.${extension}`);
    const side = (extension, label) => ({
      label,
      command: citytrace(
        'traces',
        'convert',
        input,
        '--layout',
        'cologne',
        '--memory',
        '512MB',
        '-o',
        output(extension),
      ),
    });
    const sides = { csv: side('csv', 'CSV') };
    for (const [extension, label] of Object.entries(FORMATS)) sides[extension] = side(extension, label);
    const times = race(sides, { rounds, input });
    requireSameValues(Object.keys(sides).map(output), FIX);
    for (const [extension, label] of Object.entries(FORMATS))
      printRatio(`${label}, times as long as CSV`, times[extension].seconds / times.csv.seconds);
  }

  writing(WRITTEN_VEHICLES[size]);
  contest(VEHICLES[size], ['convert', '--moving', '--vehicles', '^\\d+$'], FIX, [
    ['loop', 'a Python line loop'],
  ]);
  contest(VEHICLES[size], ['trips'], `trip:BIGINT,${FIX}`, [
    ['pandas', 'pandas', true],
    ['duckdb', 'DuckDB window SQL'],
    ['polars', 'Polars'],
  ]);
  contest(VEHICLES[size], ['trips', '--per-trip'], `trip:BIGINT,${TRIP}`, [
    ['pandas-per-trip', 'pandas'],
    ['duckdb-per-trip', 'DuckDB window SQL'],
    ['polars-per-trip', 'Polars'],
  ]);
  contest(FEWER_VEHICLES[size], ['trips', '--per-trip'], TRIP, [['movingpandas', 'MovingPandas', true]]);
}
