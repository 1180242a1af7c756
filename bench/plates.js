import { closeSync, existsSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { madeUpRoads } from '../dist/jobs/plates/generate/city.js';
import {
  cached,
  citytrace,
  peer,
  printRatio,
  race,
  readSummary,
  requireSameValues,
  run,
  THREADS,
} from './harness.js';

const VEHICLES = { small: 40_000, full: 480_000 };
const ACTIVE_PLATES = { small: 500_000, full: 5_000_000 };
const CONFLICT = 'plate:VARCHAR,from_camera:VARCHAR,from_time:TIMESTAMP,to_camera:VARCHAR,to_time:TIMESTAMP';

export function camerasFile() {
  const { cameras, positions } = madeUpRoads(1);
  writeFileSync(
    cached('cameras.csv'),
    ['camera,lon,lat', ...cameras.map((name, at) => `${name},${positions[at]}`)].join('\n'),
  );
  return cached('cameras.csv');
}

export function readsFile(vehicles) {
  const path = cached(`reads-${vehicles}.csv`);
  if (!existsSync(path))
    run(citytrace('generate', 'plates', '--vehicles', vehicles, '--cameras', camerasFile(), '-o', path));
  return path;
}

function scanContest(size, rounds) {
  const [input, cameras, output] = [
    readsFile(VEHICLES[size]),
    camerasFile(),
    (name) => cached(`plates-${name}.csv`),
  ];
  console.log(`plates scan: a week of ${VEHICLES[size]} vehicles`);
  const files = ['-o', output('ours'), '--cases', output('cases'), '--summary', cached('plates.json')];
  const plain = (route) => peer('plates.py', route, input, cameras, output(route), THREADS);
  const sides = {
    ours: {
      label: 'citytrace, with verdicts and cases',
      command: citytrace('plates', 'scan', input, '--cameras', cameras, ...files),
    },
    pandas: { label: 'the plain rule in pandas', command: plain('pandas'), once: true },
    duckdb: { label: 'the plain rule in DuckDB SQL', command: plain('duckdb') },
  };
  const times = race(sides, { rounds, input });
  console.log(`  ${readSummary(cached('plates.json')).rows} reads`);
  requireSameValues(Object.keys(sides).map(output), CONFLICT);
  printRatio('times as fast as pandas', times.pandas.seconds / times.ours.seconds);
  printRatio('times as fast as DuckDB', times.duckdb.seconds / times.ours.seconds);
}

/** Every plate is read three times in twenty minutes, so none can be forgotten. One in 200 gets a clone. */
function rushFile(plates) {
  const path = cached(`rush-${plates}.csv`);
  if (existsSync(path)) return path;
  const [file, { cameras }] = [openSync(path, 'w'), madeUpRoads(1)];
  const perSecond = (3 * plates) / 1200;
  writeSync(file, 'read,plate,plate_type,camera,time\n');
  for (let second = 0, read = 0; second < 1200; second++) {
    const time = new Date(Date.UTC(2023, 11, 4, 8, 0, second)).toISOString().slice(0, 19);
    const lines = Array.from({ length: perSecond }, () => {
      const own = ++read % plates;
      const plate = own % 200 === 1 && second >= 400 ? own - 1 : own;
      return `${read},冀A${(1e7 + plate).toString(34).toUpperCase()},02,${cameras[own % cameras.length]},${time}\n`;
    });
    writeSync(file, lines.join(''));
  }
  closeSync(file);
  return path;
}

function watchContest(size, rounds) {
  const [input, summary, output] = [
    rushFile(ACTIVE_PLATES[size]),
    cached('plates.json'),
    cached('plates-alerts.jsonl'),
  ];
  console.log('plates watch, from standard input, on one core');
  const watch = citytrace('plates', 'watch', '--cameras', camerasFile(), '--summary', summary, '-o', output);
  const command = ['sh', '-c', 'input=$1; shift; exec taskset -c 0 "$@" < "$input"', 'sh', input, ...watch];
  const { ours } = race({ ours: { label: 'citytrace', command } }, { rounds, input });
  rmSync(output);
  const { rows, counts } = readSummary(summary);
  run(
    citytrace(
      'plates',
      'scan',
      input,
      '--cameras',
      camerasFile(),
      '--summary',
      summary,
      '-o',
      cached('plates-ours.csv'),
    ),
  );
  if (readSummary(summary).counts.conflicts !== counts.conflicts) throw new Error('watch and scan disagree');
  console.log(
    `  ${rows} reads, ${counts.active_plates} active plates, and ${counts.conflicts} conflicts as in scan`,
  );
  printRatio('thousand reads a second', rows / ours.seconds / 1000);
  printRatio('GB', ours.megabytes / 1000);
}

export function benchmark({ size, rounds }) {
  scanContest(size, rounds);
  watchContest(size, rounds);
}
