import { sum } from '../../../columns/sort.js';
import type { Dataset, Stage } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { blockLabel, indexBlocks } from '../../setjoin/blocks.js';
import { keepTop } from './answer.js';
import { PAIRS } from './pairs.js';
import type { Counting } from './rarity.js';
import { indexBytes } from './ride-index.js';
import type { Question } from './search.js';
import { findPairs, indexPrefixes, pickPrefixes } from './stages.js';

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
  run.ledger.counts.candidates = 0;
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
      { question, routing },
      { inputs: { rides }, broadcast },
    );
    built.release();
    run.ledger.counts.candidates += sum(probed.results);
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
