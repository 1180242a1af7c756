import { existsSync, readFileSync } from 'node:fs';
import { nsksa } from '../dist/jobs/dedupe/tree/nsksa.js';
import { newPoints } from '../dist/jobs/dedupe/tree/points.js';
import { RTree } from '../dist/jobs/dedupe/tree/r-tree.js';
import { ddr, sortedNeighbourhood } from './dedupe-baselines.js';
import { cached, citytrace, peer, printRatio, race, requireSameRows, run } from './harness.js';

/** By dimensions. */
const RECORDS = { small: { 2: 1_000_000, 8: 200_000 }, full: { 2: 5_000_000, 8: 1_000_000 } };
const RECORDS_FOR_METHODS = { small: 20_000, full: 100_000 };
const WITHIN = 1;

export function pointsFile(records, dimensions, shape) {
  const path = cached(`points-${records}-${dimensions}-${shape}.csv`);
  if (!existsSync(path))
    run(
      citytrace(
        'generate',
        'points',
        '--records',
        records,
        '--dimensions',
        dimensions,
        '--shape',
        shape,
        '-o',
        path,
      ),
    );
  return path;
}

function contest(records, dimensions, shape, { rounds }) {
  console.log(`dedupe: ${records} ${shape} records in ${dimensions} dimensions`);
  const input = pointsFile(records, dimensions, shape);
  const on = Array.from({ length: dimensions }, (_, axis) => `x${axis + 1}`).join();
  const output = (name) => cached(`dedupe-${name}.csv`);
  const ours = (index) =>
    citytrace('dedupe', input, '--on', on, '--within', WITHIN, '--index', index, '-o', output(index));
  const sides = {
    str: { label: 'citytrace', command: ours('str') },
    nsksa: { label: 'citytrace --index nsksa', command: ours('nsksa'), once: true },
    scipy: { label: 'pandas with cKDTree', command: peer('dedupe.py', input, output('scipy'), WITHIN) },
  };
  const times = race(sides, { rounds, input });
  requireSameRows(Object.keys(sides).map(output), ['a', 'b']);
  printRatio('times as fast as pandas with cKDTree', times.scipy.seconds / times.str.seconds);
}

const withAddr = (divider) => (points, reach) => {
  const tree = new RTree(points, reach, divider?.(points));
  return () => {
    let pairs = 0;
    const comparisons = tree.join({ onPair: () => pairs++ });
    return { pairs, comparisons };
  };
};

const METHODS = {
  'NSKSA with ADDR': withAddr(nsksa),
  'sort-tile with ADDR': withAddr(),
  DDR: ddr,
  'sorted neighbourhood': sortedNeighbourhood,
};

/** The paper's comparison, in one process on one thread. Recall is against cKDTree. */
function compareMethods(count, dimensions) {
  console.log(`The paper's comparison: ${count} clustered records in ${dimensions} dimensions`);
  const input = pointsFile(count, dimensions, 'clustered');
  const rowsOf = (path) => readFileSync(path, 'utf8').trim().split('\n').slice(1);
  const points = newPoints(count, dimensions);
  points.values.set(rowsOf(input).flatMap((row) => row.split(',').map(Number)));
  run(peer('dedupe.py', input, cached('dedupe-scipy.csv'), WITHIN));
  const allPairs = rowsOf(cached('dedupe-scipy.csv')).length;
  for (const [name, build] of Object.entries(METHODS)) {
    const started = performance.now();
    const search = build(points, WITHIN * (1 + 1e-9));
    const built = (performance.now() - started).toFixed(0);
    const { pairs, comparisons } = search();
    const recall = ((100 * pairs) / allPairs).toFixed(1);
    console.log(
      `  ${name.padEnd(22)} built in ${built.padStart(6)} ms ${String(comparisons).padStart(9)} comparisons, recall ${recall}%`,
    );
  }
}

export function benchmark(settings) {
  for (const dimensions of [2, 8]) {
    for (const shape of ['clustered', 'uniform'])
      contest(RECORDS[settings.size][dimensions], dimensions, shape, settings);
  }
  for (const dimensions of [2, 8]) compareMethods(RECORDS_FOR_METHODS[settings.size], dimensions);
}
