import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { Random } from '../dist/columns/random.js';
import { cached, citytrace, peer, printRatio, race, readSummary, requireSameRows } from './harness.js';

const SETS = { small: 200_000, full: 1_000_000 };
const THRESHOLD = 0.8;

/**
 * Sets of 5 to about 60 tokens, which follow Zipf's law over as many words as there are sets. One in twenty
 * is an earlier set, slightly altered.
 */
export function setsFile(count) {
  const path = cached(`zipf-sets-${count}.txt`);
  if (existsSync(path)) return path;
  const random = new Random(1);
  const token = () => Math.floor(count ** random.next());
  const sets = [];
  for (let i = 0; i < count; i++) {
    const copied = i > 0 && random.chance(0.05);
    const set = new Set(copied ? sets[random.below(i)].filter(() => random.chance(0.93)) : []);
    const size = copied ? set.size + random.below(2) : 5 + Math.floor(55 * random.next() ** 3);
    while (set.size < Math.max(size, 1)) set.add(token());
    sets.push([...set]);
  }
  writeFileSync(`${path}.part`, sets.map((set) => `${set.join(' ')}\n`).join(''));
  renameSync(`${path}.part`, path);
  return path;
}

export function benchmark({ size, rounds }) {
  const input = setsFile(SETS[size]);
  const ours = (name, ...flags) => ({
    label: ['setjoin', ...flags].join(' '),
    command: citytrace(
      'setjoin',
      input,
      '--threshold',
      THRESHOLD,
      ...flags,
      '-o',
      cached(`${name}.csv`),
      '--summary',
      cached(`${name}.json`),
    ),
  });

  console.log(`setjoin: ${SETS[size]} sets with skewed tokens, Jaccard ${THRESHOLD}, file in to pairs out`);
  const { plain, suffix, python } = race(
    {
      plain: ours('plain'),
      suffix: ours('suffix', '--suffix-filter'),
      python: {
        label: 'SetSimilaritySearch',
        command: peer('setjoin.py', input, cached('python.csv'), THRESHOLD),
        once: true,
      },
    },
    { rounds, input },
  );
  requireSameRows(
    ['plain', 'suffix', 'python'].map((name) => cached(`${name}.csv`)),
    ['a', 'b'],
  );
  const [without, withFilter] = ['plain', 'suffix'].map((name) => readSummary(cached(`${name}.json`)));
  console.log(
    `  candidates: ${without.counts.candidates} without the suffix filter, ${withFilter.counts.candidates} with it`,
  );
  printRatio('times as fast as SetSimilaritySearch', python.seconds / plain.seconds);
  printRatio('with the suffix filter: times the time', suffix.seconds / plain.seconds);
  printRatio(
    'with the suffix filter: times the time of the join stage',
    withFilter.seconds.join / without.seconds.join,
  );
}
