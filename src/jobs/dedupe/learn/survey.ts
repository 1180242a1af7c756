import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { copyOf } from '../../../columns/bytes.js';
import { Random } from '../../../columns/random.js';
import { sequence } from '../../../columns/sort.js';
import { kernel } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import type { Rule } from '../join/rule.js';
import type { Loaded } from '../read/load.js';
import { divideRecords, joinRecords, type Records, someRecords } from '../read/records.js';
import { isDrawn } from './candidates.js';
import { addTo, type Population } from './estimate.js';
import { LEVELS, SAME } from './levels.js';
import { Meeting } from './meet.js';
import { Profile, profileLayout } from './profile.js';

// What the calling thread looks at itself: a sample of the records, and those that the labels name.

interface PickParams {
  readonly rule: Rule;
  readonly firstRowOfPiece: readonly number[];
  /** Those with one of these ids, or else numbers in their source, are picked. Otherwise a share of all. */
  readonly wanted: ReadonlySet<string> | number;
}

export const pickProfiles = kernel<PickParams, Uint8Array[]>(
  import.meta.url,
  'pickProfiles',
  ({ rule, firstRowOfPiece, wanted }) =>
    (task) => {
      const firstRow = firstRowOfPiece[task.partition];
      return Array.from(unpackEach<Records>(task.blocks('profiles'))).flatMap((records) => {
        const { rows, ids } = records;
        const chosen = sequence(rows.length).filter((record) =>
          typeof wanted === 'number'
            ? isDrawn(firstRow + rows[record], wanted)
            : wanted.has(
                ids.count > 0 ? ids.string(record) : String(firstRow - firstRowOfPiece[0] + rows[record] + 1),
              ),
        );
        const parts = divideRecords(
          profileLayout(rule),
          records,
          firstRow,
          new Int32Array(chosen.length),
          1,
          chosen,
        );
        return Array.from(parts, ([, part]) => copyOf(Buffer.concat(pack<Records>(part))));
      });
    },
);

/** In the order of their rows, with their cells as they came. `wanted` is by source. */
export async function fetchProfiles(
  run: Run,
  rule: Rule,
  { scans, pieceRows }: Loaded,
  wanted: PickParams['wanted'][],
): Promise<Records> {
  const blocks: Uint8Array[] = [];
  for (const [source, scan] of scans.entries()) {
    const params = { rule, firstRowOfPiece: pieceRows[source], wanted: wanted[source] };
    const stage = await run.engine.group('learn', pickProfiles, params, {
      inputs: { profiles: scan.output('profiles') },
    });
    blocks.push(...stage.results.flat());
  }
  return joinRecords(blocks.map((block) => unpack<Records>(copyOf(block))));
}

/** So many equal cells make a copy, and not a coincidence. */
const CELLS_OF_COPY = 3;

/** Keeps two of each set of copies. A record that is repeated a thousand times does not make its values common. */
export function withoutCrowds(rule: Rule, columns: number, sample: Records): Records {
  const [profile, seen] = [new Profile(columns), new Map<number, number>()];
  const kept = sequence(sample.rows.length).filter((record) => {
    const { hashes } = profile.load(sample.texts, record);
    const whole = sample.texts.hash(record);
    seen.set(whole, (seen.get(whole) ?? 0) + 1);
    return seen.get(whole)! <= 2 || hashes.filter(Boolean).length < CELLS_OF_COPY;
  });
  return someRecords(profileLayout(rule), sample, kept);
}

const RANDOM_PAIRS = 40_000;

/** How random pairs of the sample agree. Equal values are counted over all its pairs, since they may be very rare. */
export function randomPairs(
  params: ConstructorParameters<typeof Meeting>[0],
  sample: Records,
): Pick<Population, 'tallies' | 'sampled'> {
  const [meeting, random, count] = [new Meeting(params), new Random(2), sample.rows.length];
  const tallies = params.traits.map(({ kind }) => new Float64Array(LEVELS[kind].length));
  const meet = (first: number, second: number): void => {
    meeting.setFirst(sample, first).meet(sample, second);
    addTo(tallies, meeting.levels, 1);
  };
  const all = (count * (count - 1)) / 2;
  if (all <= RANDOM_PAIRS) {
    for (let second = 1; second < count; second++)
      for (let first = 0; first < second; first++) meet(first, second);
    return { tallies, sampled: all };
  }
  for (let left = RANDOM_PAIRS; left > 0; left--) {
    const first = random.below(count);
    meet(first, (first + 1 + random.below(count - 1)) % count);
  }
  tallies.forEach(
    (own, column) => (own[SAME] = params.vocabularies[column].sameShare * own.reduce((a, b) => a + b)),
  );
  return { tallies, sampled: RANDOM_PAIRS };
}
