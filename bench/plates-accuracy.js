import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { parse } from 'csv-parse/sync';
import { trueTimes } from '../test/plates/true-times.js';
import { cached, citytrace, run } from './harness.js';

const VEHICLES = { small: 30_000, full: 100_000 };

/** The real camera positions, if the real files are at hand. */
const DATA = process.env.CITYTRACE_DATA;
const cameraFlags = DATA ? ['--cameras', join(DATA, 'plates/cameras.csv')] : [];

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
    `  ${label.padEnd(34)} ${String(accused.size).padStart(6)} plates, precision ${share(accused, clones)}, recall ${share(clones, accused)} of all and ${share(caught, accused)} of those that conflict`,
  );
}

const [reads, truth, conflicts, cases] = ['reads', 'truth', 'conflicts', 'cases'].map((name) =>
  cached(`plates-${name}.csv`),
);

/** Its truth does not say which cars conflict, so any conflict of a clone counts that no wrong camera explains. */
async function onOtherSimulator(folder) {
  console.log('A week from another simulator');
  const [input, clones] = [join(folder, 'reads.parquet'), platesIn(join(folder, 'clones.csv'))];
  const scan = (path) =>
    run(
      citytrace(
        'plates',
        'scan',
        path,
        '--cameras',
        join(folder, 'cameras.csv'),
        '--cases',
        cases,
        '-o',
        conflicts,
      ),
    );
  scan(input);
  const caught = platesIn(conflicts, ({ plate, verdict }) => clones.has(plate) && verdict !== 'camera');
  console.log(`  ${caught.size} of ${clones.size} clones have a conflict`);
  report('the plain rule', platesIn(conflicts), clones, caught);
  report('--cases', platesIn(cases), clones, caught);
  const database = await (await DuckDBInstance.create()).connect();
  await database.run('COPY (SELECT read, plate, time, camera FROM read_parquet($1)) TO $2 (HEADER)', [
    input,
    reads,
  ]);
  scan(reads);
  report('--cases, with no make or colour', platesIn(cases), clones, caught);
}

function travelTimes(vehicles) {
  console.log(`plates times against the truth: ${vehicles} vehicles for two days, by the hour`);
  run(citytrace('generate', 'plates', '--vehicles', vehicles, '--days', 2, '-o', reads));
  run(citytrace('plates', 'times', reads, '-o', conflicts));
  const [rows, truthOf] = [
    parse(readFileSync(conflicts), { columns: true }),
    trueTimes({ vehicles, days: 2, seed: 1 }, 1),
  ];
  for (const least of [1, 10, 30, 100]) {
    const errors = rows
      .filter((row) => row.vehicles >= least)
      .map((row) => row.median_s / truthOf(row) - 1)
      .filter(Number.isFinite);
    const percent = (of) =>
      ((100 * errors.reduce((all, error) => all + of(error), 0)) / errors.length).toFixed(1);
    console.log(
      `  ${errors.length} rows of ${least} vehicles or more: ${percent(Math.abs)}% off, with a bias of ${percent(Number)}%, and ${percent((error) => Math.abs(error) <= 0.05)}% within 5%`,
    );
  }
}

export async function benchmark({ size, rounds }) {
  if (DATA) await onOtherSimulator(join(DATA, 'plates/week'));
  travelTimes(VEHICLES[size]);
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
