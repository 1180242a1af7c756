import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const CACHE = here('../.cache/bench');
const pythonOf = (environment) => join(CACHE, environment, 'bin', 'python');

export const THREADS = availableParallelism();

export function cached(name) {
  mkdirSync(CACHE, { recursive: true });
  return join(CACHE, name);
}

export const citytrace = (...args) => [process.execPath, here('../dist/cli/main.js'), ...args, '--quiet'];

export const peer = (script, ...args) => [pythonOf('python'), here(`peers/${script}`), ...args];

export function run([program, ...args]) {
  return execFileSync(program, args.map(String), { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Returns the list of what the environment has. */
function installPeers(environment = 'python', list = 'requirements.txt') {
  const wanted = readFileSync(here(`peers/${list}`), 'utf8');
  const stamp = cached(`${environment}-installed`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return wanted;
  run(['python3', '-m', 'venv', cached(environment)]);
  const flags = ['--quiet', '--disable-pip-version-check', '-r', here(`peers/${list}`)];
  run([pythonOf(environment), '-m', 'pip', 'install', ...flags]);
  writeFileSync(stamp, wanted);
  return wanted;
}

/** DuckDB's spatial extension is packaged only for an older DuckDB, so it has an environment of its own. */
export function spatialPeer(script, ...args) {
  installPeers('spatial', 'spatial-requirements.txt');
  return [pythonOf('spatial'), here(`peers/${script}`), ...args];
}

export function describeMachine() {
  const peers = installPeers().trim().split('\n').join(', ');
  return `${THREADS} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 1e9)} GB, Node ${process.version}; ${peers}`;
}

/** Reads a file through, so that no side pays for the disk. */
function warm(path) {
  const [file, buffer] = [openSync(path), Buffer.allocUnsafe(2 ** 24)];
  while (readSync(file, buffer) > 0);
  closeSync(file);
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * Runs the sides in turn, round after round, so that a slow minute falls on all alike. Gives each its
 * median wall time, start-up included, and its highest memory. A side marked `once` is too slow to repeat.
 */
export function race(sides, { rounds, input }) {
  const runs = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, { command, once }] of Object.entries(sides)) {
      if (once && round > 0) continue;
      warm(input);
      runs[name].push(JSON.parse(run(peer('measure.py', ...command))));
    }
  }
  const results = {};
  for (const [name, all] of Object.entries(runs)) {
    const times = all.map((one) => one.seconds);
    const [seconds, megabytes] = [median(times), Math.max(...all.map((one) => one.megabytes))];
    const spread = times.map((time) => time.toFixed(1)).join(' ');
    console.log(
      `  ${sides[name].label.padEnd(44)} ${seconds.toFixed(2).padStart(8)} s ${String(megabytes).padStart(6)} MB   (${spread})`,
    );
    results[name] = { seconds, megabytes, cpu: median(all.map((one) => one.cpu)) };
  }
  return results;
}

export const printRatio = (label, ratio) =>
  console.log(`  ${label.padEnd(62)} ${ratio.toFixed(2).padStart(7)}`);

/** Fails unless the CSV files have the same rows in the given columns, in any order. */
export function requireSameRows(paths, columns) {
  const digests = paths.map((path) => {
    const [header, ...lines] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
    const cells = columns.map((column) => header.split(',').indexOf(column));
    if (cells.includes(-1) || lines.length === 0) throw new Error(`${path} has no rows of ${columns}`);
    const hash = createHash('sha256');
    const rows = lines.map((line) => cells.map((cell) => line.split(',')[cell]).join());
    for (const row of rows.sort()) hash.update(`${row}\n`);
    return `${lines.length} rows, ${hash.digest('hex').slice(0, 12)}`;
  });
  if (new Set(digests).size > 1)
    throw new Error(`The answers differ:\n${paths.map((path, i) => `${path}: ${digests[i]}`).join('\n')}`);
  console.log(`  The ${paths.length} answers agree: ${digests[0]}`);
}

/** The same for files too large to hold, or whose numbers are spelled differently: `name:TYPE,...`. */
export const requireSameValues = (paths, columns) =>
  process.stdout.write(run(peer('same_rows.py', columns, ...paths)));

export const readSummary = (path) => JSON.parse(readFileSync(path, 'utf8'));
