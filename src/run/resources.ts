import { availableParallelism, totalmem } from 'node:os';
import { parseSize, positive, wholeNumber } from '../command/units.js';
import type { Engine, Progress } from '../engine/engine.js';
import { leastMemory, threadsThatFit } from '../engine/local/budget.js';
import { LocalEngine } from '../engine/local/local-engine.js';
import type { SparkSettings } from '../engine/spark/submit.js';
import { oneOf, usageError } from '../errors.js';
import type { TempFolder } from '../io/temp.js';
import { plural } from '../wording.js';
import type { RunOptions } from './options.js';

const MAX_THREADS = 256;

/** A container's limit counts as the machine's memory. */
const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

function usesSpark({ engine = 'local', master, sparkConf, dryRun }: RunOptions): boolean {
  if (oneOf('--engine', engine, ['local', 'spark']) === 'spark') return true;
  const stray = Object.entries({ '--master': master, '--spark-conf': sparkConf, '--dry-run': dryRun }).find(
    ([, value]) => value,
  );
  if (stray) throw usageError(`${stray[0]} applies only to Spark. Add --engine spark.`);
  return false;
}

function sparkSettings({ master, threads, sparkConf = {} }: RunOptions): SparkSettings {
  if (threads === undefined) return { master: master ?? 'local[*]', conf: sparkConf };
  if (master !== undefined)
    throw usageError('--threads does not apply with --master. Use --spark-conf spark.cores.max=N.');
  return { master: `local[${wholeNumber('--threads', threads, 1, MAX_THREADS)}]`, conf: sparkConf };
}

export async function startEngine(
  options: RunOptions,
  temp: TempFolder,
  notes: string[],
  onProgress: (progress: Progress) => void,
  ownMemory = 0,
): Promise<Engine> {
  if (usesSpark(options)) {
    const { SparkEngine, sparkLimits } = await import('../engine/spark/spark-engine.js');
    const { dryRunEngine } = await import('../engine/spark/dry-run.js');
    const memory = positive('--memory', parseSize('--memory', options.memory ?? '2GB'));
    if (options.dryRun) return dryRunEngine(sparkSettings(options), sparkLimits(memory));
    return new SparkEngine({ ...sparkSettings(options), memory, temp, signal: options.signal, onProgress });
  }
  const memory =
    options.memory === undefined
      ? machineMemory() / 2
      : positive('--memory', parseSize('--memory', options.memory));
  const threads =
    options.threads === undefined
      ? threadsThatFit(memory - ownMemory, availableParallelism())
      : wholeNumber('--threads', options.threads, 1, MAX_THREADS);
  const least = leastMemory(threads) + ownMemory;
  if (memory < least) {
    notes.push(
      `Node needs about ${Math.ceil(least / 1e7) * 10}MB for ${plural(threads, 'thread')}, ` +
        'so this run could not promise to stay under --memory.',
    );
  }
  const alwaysUseThreads = options.threads !== undefined && threads > 1;
  return new LocalEngine({
    threads,
    alwaysUseThreads,
    memory: Math.max(memory - ownMemory, memory / 2),
    temp,
    signal: options.signal,
    onProgress,
  });
}
