import { sum } from '../../columns/sort.js';
import { columnsOf, settle, valuesOf } from '../../command/spec.js';
import type { Dataset, Stage } from '../../engine/engine.js';
import { inputError, usageError } from '../../errors.js';
import type { Result } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import { checkMap } from '../../table/heading/roles.js';
import { partitionCount } from '../../table/keyed.js';
import { openTable } from '../../table/open.js';
import { withOwnEncoding } from '../../table/own-encoding.js';
import type { Source } from '../../table/plan.js';
import { requireSomeIds } from '../../table/scan.js';
import type { Input } from '../../table/spec.js';
import { parsePeriod } from '../../table/time/settle.js';
import { plural } from '../../wording.js';
import { blockLabel, indexBlocks } from './blocks.js';
import { parseThreshold } from './measure.js';
import { gatherSets, readSetLines, readTokenRows, SETS } from './read/read-sets.js';
import { countTokens, firstRanks, rankTokens, type Side } from './read/vocabulary.js';
import { mergeAlike, reorderSets } from './ppjoin/reorder.js';
import { SETJOIN, type SetjoinOptions } from './specs.js';
import { indexSets, type JoinParams, probeSets } from './ppjoin/stages.js';

/** Sets that have no ids are numbered from 1. */
export interface SetPair {
  a: string | number;
  b: string | number;
  similarity: number;
}

interface Collection {
  readonly side: Side;
  readonly numbered: boolean;
  readonly collected: Stage<unknown>;
  readonly firstRowOfPiece: number[];
}

/** A short token that is new to a task takes this many times its bytes in the dictionary. */
const TOKEN_GROWTH = 24;
const WITH = { ...SETS, prefix: 'with' };

/** Every pair of sets that is at least so similar. A set is a line, an array, or the rows of one `id`. */
export async function setjoin(input: Input, given: SetjoinOptions): Promise<Result<SetPair>> {
  const options = settle(SETJOIN, given);
  const { measure } = valuesOf(SETJOIN.options, options);
  const criterion = { measure, threshold: parseThreshold(measure, options.threshold), minShared: 1 };
  const params = { criterion, selfJoin: options.with === undefined, suffixFilter: options.suffixFilter };
  checkMap([SETS, WITH], options.map);
  if (input === '-' && options.with === '-')
    throw usageError('Standard input can be only one of the collections.');

  return runJob(options, async (run) => {
    const opened: [Side, Source[]][] = [['left', await openTable(run, input, SETS, options)]];
    if (options.with !== undefined) {
      // The second collection takes the first's columns, unless it has its own.
      const inherited = Object.entries(options.map ?? {}).map(
        ([role, column]) => [`with.${role}`, column] as const,
      );
      const map = { ...Object.fromEntries(inherited), ...options.map };
      const encoding = options.withEncoding ?? options.encoding;
      const opening = openTable(run, options.with, WITH, { ...options, map, encoding });
      opened.push(['right', await withOwnEncoding('--with-encoding', opening)]);
    }
    const bytes = sum(opened.flatMap(([, sources]) => sources.map((source) => source.estimatedSize)));
    const partitions = partitionCount(4 * bytes, run.limits);
    const collections: Collection[] = [];
    for (const [side, sources] of opened) collections.push(await collect(run, side, sources, partitions));
    const ranked = await rank(run, collections, params, partitions);

    const numbered = { left: collections[0].numbered, right: collections.at(-1)!.numbered };
    const isWhole = [numbered.left, numbered.right, measure === 'overlap'];
    const format = run.format(
      columnsOf(SETJOIN).map((column, at) => (isWhole[at] ? { ...column, type: 'integer' } : column)),
    );
    const [probing, indexed] = [ranked[0], ranked.at(-1)!];
    const blocks = indexBlocks(indexed.indexBytes, run.limits);
    const probes = [];
    for (const [number, block] of blocks.entries()) {
      const inputs = { sets: indexed.sets.only(block) };
      const built = await run.engine.group('index', indexSets, params, { inputs, taskOf: () => 0 });
      probes.push(
        await run.engine.group(
          blockLabel('join', number, blocks.length),
          probeSets,
          { ...params, format, numbered },
          { inputs: { sets: probing.sets }, broadcast: { index: built.output('index') } },
        ),
      );
      built.release();
    }
    const { counts } = run.ledger;
    const results = probes.flatMap((stage) => stage.results);
    counts.candidates = sum(results.map((result) => result.candidates));
    counts.pairs = sum(results.map((result) => result.pairs));
    if (counts.pairs === 0) {
      run.notes.push(
        blocks.length === 0
          ? `No pairs: too few tokens recur in the ${plural(counts.sets, 'set')}.${numbered.left ? ' Tokens on a line are separated by white space.' : ''}`
          : `No pairs: none among the ${plural(counts.sets, 'set')} reaches ${options.threshold}. Try a lower --threshold.`,
      );
    }
    return { format, rows: run.sorted(probes) };
  });
}

async function collect(run: Run, side: Side, sources: Source[], partitions: number): Promise<Collection> {
  const numbered = sources.every((source) => source.plan.shape === 'lines');
  const lines = sources.find((source) => source.plan.shape === 'lines');
  if (lines && sources.length > 1) {
    throw inputError(
      `${lines.name}: line numbers are ids within one file only. Join the files, or use an id,token table.`,
    );
  }
  const params = { period: parsePeriod({}), listRejects: run.listRejects, partitions };
  const scan = await run.scan(
    numbered ? readSetLines : readTokenRows,
    params,
    sources.map((source) => ({ ...source, growth: TOKEN_GROWTH })),
  );
  requireSomeIds(scan.results);
  let collected: Stage<{ sets: number }> = scan;
  if (!numbered) {
    collected = await run.engine.group(
      'sets',
      gatherSets,
      { partitions },
      { inputs: { rows: scan.output('rows') } },
    );
    scan.output('rows').release();
  }
  run.ledger.counts.sets =
    (run.ledger.counts.sets ?? 0) + sum(collected.results.map((result) => result.sets));
  return { side, numbered, collected, firstRowOfPiece: scan.pieces.firstRowOfPiece };
}

/** Each collection as distinct sets of token ranks, with the bytes of index that each partition makes. */
async function rank(
  { engine }: Run,
  collections: readonly Collection[],
  params: JoinParams,
  partitions: number,
): Promise<{ sets: Dataset; indexBytes: number[] }[]> {
  const sides = collections.map(({ side }) => side);
  const inputs = Object.fromEntries(
    collections.map(({ side, collected }) => [side, collected.output('tokens')]),
  );
  const counted = await engine.group('count', countTokens, { sides }, { inputs });
  for (const tokens of Object.values(inputs)) tokens.release();
  const ranks = await engine.group(
    'count',
    rankTokens,
    { sides, first: firstRanks(counted.results) },
    { inputs: Object.fromEntries([...sides, 'vocabulary'].map((name) => [name, counted.output(name)])) },
  );
  counted.release();

  const ranked = [];
  for (const { side, collected, firstRowOfPiece } of collections) {
    const inputs = { sets: collected.output('sets'), ranks: ranks.output(side) };
    const reordered = await engine.group(
      'reorder',
      reorderSets,
      { ...params, partitions, firstRowOfPiece },
      { inputs },
    );
    for (const used of Object.values(inputs)) used.release();
    const merged = await engine.group('reorder', mergeAlike, params, {
      inputs: { sets: reordered.output('sets') },
    });
    reordered.release();
    const indexBytes = new Array<number>(partitions).fill(0);
    for (const result of merged.results) indexBytes[result.partition] = result.indexBytes;
    ranked.push({ sets: merged.output('sets'), indexBytes });
  }
  return ranked;
}
