import { inLots, sum } from '../../../columns/sort.js';
import type { Dataset, Engine, Stage } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import { blockLabel, indexBlocks } from '../../setjoin/blocks.js';
import { keepTop } from './answer.js';
import { PAIRS } from './pairs.js';
import type { Counting } from './rarity.js';
import { indexBytes } from './ride-index.js';
import { isPlainJoin, type Question } from './search.js';
import { dealRides, joinShard, type ShardParams } from './shards.js';
import { findPairs, indexPrefixes, type PairsResult, pickPrefixes } from './stages.js';

/** To see what chance gives, all the cards of a small input are moved, and one in 16 of a large one. */
const [ROWS_TO_MOVE, MOST_SPARED] = [5e5, 16];
/** A card's copy in a shard costs about as much as probing so many blocks with it. */
const BLOCKS_A_COPY = 2.5;

type JoinParams = Omit<ShardParams, 'shards'>;

/** Every card probes each block of the index, so each pair meets once. */
async function joinInBlocks(
  engine: Engine,
  rides: Dataset,
  prefixes: Dataset,
  blocks: number[][],
  params: JoinParams,
): Promise<Stage<PairsResult>[]> {
  const probed: Stage<PairsResult>[] = [];
  for (const [number, block] of blocks.entries()) {
    const inputs = { prefixes: prefixes.only(block) };
    const built = await engine.group('index', indexPrefixes, null, { inputs, taskOf: () => 0 });
    const broadcast = { index: built.output('index'), rides: rides.only(block) };
    const label = blockLabel('join', number, blocks.length);
    probed.push(await engine.group(label, findPairs, params, { inputs: { rides }, broadcast }));
    built.release();
  }
  return probed;
}

async function joinInShards(
  engine: Engine,
  rides: Dataset,
  sample: Dataset,
  copies: number,
  given: JoinParams,
): Promise<Stage<PairsResult>> {
  const params = { ...given, shards: partitionCount(copies * sum(rides.sizes), engine.limits) };
  // Each task sends a block to every shard, so they should be as few as memory allows.
  const taskBytes = Math.min(engine.limits.taskMemory / 2, sum(rides.sizes) / (4 * engine.limits.threads));
  const tasks = inLots(rides.sizes, taskBytes);
  const dealing = await engine.group('deal', dealRides, params, {
    inputs: { rides },
    taskOf: (at) => tasks[at],
  });
  rides.release();
  const inputs = { dealt: dealing.output('dealt'), moved: dealing.output('moved') };
  const joined = await engine.group('join', joinShard, params, {
    inputs,
    broadcast: { sample },
    consumes: true,
  });
  dealing.release();
  return joined;
}

/** Joins the rides that `makeRides` made. Gives blocks of `Pairs`. */
export async function joinRides(
  run: Run,
  made: Stage<unknown>,
  counting: Counting,
  question: Question,
): Promise<Dataset[]> {
  const { engine, limits } = run;
  const [rides, sample] = [made.output('rides'), made.output('sample')];
  const routing = {
    partitions: Math.min(rides.sizes.length, 16 * limits.threads),
    toRanking: question.top !== undefined,
  };
  const { counts, kept: rows } = run.ledger;
  const every = isPlainJoin(question) ? Math.min(MOST_SPARED, Math.ceil(rows / ROWS_TO_MOVE)) : undefined;
  const params = { question, counting, routing, every };
  const picked = await engine.group('index', pickPrefixes, params, {
    inputs: { rides },
    broadcast: { sample },
  });
  const prefixes = picked.output('prefixes');
  const weights = prefixes.sizes.map((bytes, at) => bytes && indexBytes(bytes) + rides.broadcastSizes[at]);
  // Blocks are the cheaper while they are few. Their work grows with the square of the data, and that of shards does not.
  const copies = sum(picked.results) / picked.results.length;
  const needsShards = sum(weights) / limits.broadcastMemory > BLOCKS_A_COPY * Math.max(1, copies);
  if (needsShards) picked.release();
  const joined = needsShards
    ? [await joinInShards(engine, rides, sample, copies, params)]
    : await joinInBlocks(engine, rides, prefixes, indexBlocks(weights, limits), params);
  for (const held of [picked, rides, sample]) held.release();
  const results = joined.flatMap((stage) => stage.results);
  counts.candidates = sum(results.map(({ candidates }) => candidates));
  if (every !== undefined) counts.expected_by_chance = sum(results.map(({ strangers }) => strangers));
  const found = joined.map((stage) => stage.output(PAIRS));
  if (question.top === undefined) return found;
  const ranking = { top: question.top, partitions: routing.partitions };
  const kept = await engine.group('rank', keepTop, ranking, { inputs: { [PAIRS]: found } });
  for (const dataset of found) dataset.release();
  return [kept.output(PAIRS)];
}
