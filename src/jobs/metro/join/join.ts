import { sum } from '../../../columns/sort.js';
import type { Dataset, Stage } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { blockLabel, indexBlocks } from '../../setjoin/blocks.js';
import { keepTop } from './answer.js';
import { PAIRS } from './pairs.js';
import type { Counting } from './rarity.js';
import { indexBytes } from './ride-index.js';
import { isPlainJoin, type Question } from './search.js';
import { findPairs, indexPrefixes, pickPrefixes } from './stages.js';

/** To see what chance gives, all the cards of a small input are moved, and one in 16 of a large one. */
const [ROWS_TO_MOVE, MOST_SPARED] = [5e5, 16];

/** Indexes the rarest of the rides that `makeRides` made, and probes each block of that index. Gives blocks of `Pairs`. */
export async function joinRides(
  run: Run,
  made: Stage<unknown>,
  counting: Counting,
  question: Question,
): Promise<Dataset[]> {
  const { engine, limits } = run;
  const rides = made.output('rides');
  const broadcast = { sample: made.output('sample') };
  const picked = await engine.group(
    'index',
    pickPrefixes,
    { question, counting },
    { inputs: { rides }, broadcast },
  );
  broadcast.sample.release();

  const prefixes = picked.output('prefixes');
  const weights = prefixes.sizes.map((bytes, at) => bytes && indexBytes(bytes) + rides.broadcastSizes[at]);
  const blocks = indexBlocks(weights, limits);
  const routing = {
    partitions: Math.min(rides.sizes.length, 16 * limits.threads),
    toRanking: question.top !== undefined,
  };
  const found: Dataset[] = [];
  const { counts, kept: rows } = run.ledger;
  const every = isPlainJoin(question) ? Math.min(MOST_SPARED, Math.ceil(rows / ROWS_TO_MOVE)) : undefined;
  Object.assign(counts, { candidates: 0 }, every !== undefined && { expected_by_chance: 0 });
  for (const [number, block] of blocks.entries()) {
    const built = await engine.group('index', indexPrefixes, null, {
      inputs: { prefixes: prefixes.only(block) },
      tasks: 1,
    });
    const broadcast = { index: built.output('index'), rides: rides.only(block) };
    const label = blockLabel('join', number, blocks.length);
    const probed = await engine.group(
      label,
      findPairs,
      { question, routing, every },
      { inputs: { rides }, broadcast },
    );
    built.release();
    counts.candidates += sum(probed.results.map(({ candidates }) => candidates));
    if (every !== undefined)
      counts.expected_by_chance += sum(probed.results.map(({ strangers }) => strangers));
    found.push(probed.output(PAIRS));
  }
  picked.release();
  rides.release();
  if (question.top === undefined) return found;
  const params = { top: question.top, partitions: routing.partitions };
  const kept = await engine.group('rank', keepTop, params, { inputs: { [PAIRS]: found } });
  for (const dataset of found) dataset.release();
  return [kept.output(PAIRS)];
}
