import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { pointsFile } from './dedupe.js';
import { cached, citytrace, printRatio, race } from './harness.js';
import { tapsFile } from './metro.js';
import { town } from './parcels.js';
import { camerasFile, readsFile } from './plates.js';
import { setsFile } from './setjoin.js';
import { fixesFile } from './traces.js';

const MEMORY_MB = 2000;

/** Each job: its size in its own `full` benchmark, the smaller of two sizes ten times apart, and its arguments. */
const JOBS = {
  'metro similar': [500_000, 50_000, (cards) => [tapsFile(cards)]],
  setjoin: [1_000_000, 300_000, (sets) => [setsFile(sets), '--threshold', 0.8]],
  'traces trips': [40_000, 4000, (vehicles) => [fixesFile(vehicles), '--layout', 'cologne']],
  dedupe: [
    5_000_000,
    2_000_000,
    (records) => [pointsFile(records, 2, 'uniform'), '--on', 'x1,x2', '--within', 1],
  ],
  'plates scan': [480_000, 48_000, (vehicles) => [readsFile(vehicles), '--cameras', camerasFile()]],
  'parcels clip': [
    100_000,
    50_000,
    (parcels) => Object.values(town({ parcels, patches: parcels / 20, format: 'shp' })),
  ],
};

async function digestOf(path) {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

export async function benchmark({ size, rounds }) {
  const share = size === 'full' ? 1 : 0.1;
  for (const [job, [usual, tenth, argumentsFor]] of Object.entries(JOBS)) {
    const output = (name) => cached(`scaling-${name}.csv`);
    const side = (name, count, threads) => ({
      label: `${share * count} with --threads ${threads}`,
      command: citytrace(
        ...[...job.split(' '), ...argumentsFor(share * count)],
        ...['--threads', threads, '--memory', `${MEMORY_MB}MB`, '-o', output(name)],
      ),
    });
    console.log(`${job}, under --memory ${MEMORY_MB}MB`);
    const times = race(
      {
        one: side('one', usual, 1),
        two: side('two', usual, 2),
        small: side('small', tenth, 2),
        ...(usual !== 10 * tenth && { large: side('large', 10 * tenth, 2) }),
      },
      { rounds, input: argumentsFor(share * 10 * tenth)[0] },
    );
    if (
      statSync(output('two')).size < 1000 ||
      (await digestOf(output('one'))) !== (await digestOf(output('two')))
    )
      throw new Error(`${job}: one thread and two give different files, or next to nothing.`);
    const { one, two, small, large = two } = times;
    printRatio('two threads: times as fast as one', one.seconds / two.seconds);
    printRatio('ten times the input: times the time', large.seconds / small.seconds);
    const peak = Math.max(...Object.values(times).map(({ megabytes }) => megabytes));
    printRatio('peak memory as a share of --memory', peak / MEMORY_MB);
  }
}
