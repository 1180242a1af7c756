import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { cached, citytrace, run } from './harness.js';

const VEHICLES = { small: 30_000, full: 100_000 };

/** The real camera positions, if the real files are at hand. */
const cameraFlags = process.env.CITYTRACE_DATA
  ? ['--cameras', join(process.env.CITYTRACE_DATA, 'plates/cameras.csv')]
  : [];

const platesIn = (path, wanted = () => true) =>
  new Set(
    parse(readFileSync(path), { columns: true })
      .filter(wanted)
      .map(({ plate }) => plate),
  );

function report(label, accused, clones, caught) {
  const share = (plates, among) =>
    ([...plates].filter((plate) => among.has(plate)).length / plates.size).toFixed(3);
  console.log(
    `  ${label.padEnd(34)} ${String(accused.size).padStart(6)} plates, precision ${share(accused, clones)}, recall ${share(caught, accused)}`,
  );
}

export function benchmark({ size, rounds }) {
  const [reads, truth, conflicts, cases] = ['reads', 'truth', 'conflicts', 'cases'].map((name) =>
    cached(`plates-${name}.csv`),
  );
  const generate = (...flags) =>
    run(
      citytrace(
        'generate',
        'plates',
        '--vehicles',
        VEHICLES[size],
        ...cameraFlags,
        '--truth',
        truth,
        '-o',
        reads,
        ...flags,
      ),
    );
  const scan = (...flags) =>
    run(citytrace('plates', 'scan', reads, ...cameraFlags, '--cases', cases, '-o', conflicts, ...flags));
  console.log(
    `A simulated week of ${VEHICLES[size]} vehicles, on ${cameraFlags.length > 0 ? 'real' : 'made-up'} camera positions`,
  );

  for (let seed = 1; seed <= rounds; seed++) {
    generate('--seed', seed);
    scan();
    const [clones, caught, anyConflict] = [
      platesIn(truth),
      platesIn(truth, (row) => row.conflicts > 0),
      platesIn(conflicts),
    ];
    console.log(`Seed ${seed}: ${caught.size} of ${clones.size} clones cause a conflict`);
    report('the plain rule', anyConflict, clones, caught);
    report('--cases', platesIn(cases), clones, caught);
    run(['sh', '-c', 'cut -d, -f1-5,8- "$1" > "$1.cut" && mv "$1.cut" "$1"', 'sh', reads]);
    scan();
    report('--cases, with no make or colour', platesIn(cases), clones, caught);
  }
  rmSync(reads);
}
