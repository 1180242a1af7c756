import { availableParallelism, totalmem } from 'node:os';
import { RESOURCES, SPARK_MEMORY } from '../command/shared.js';
import { valuesOf } from '../command/spec.js';
import { parseSize } from '../command/units.js';
import type { Engine, Progress } from '../engine/engine.js';
import { leastMemory, threadsThatFit } from '../engine/local/budget.js';
import { LocalEngine } from '../engine/local/local-engine.js';
import type { SparkSettings } from '../engine/spark/submit.js';
import { usageError } from '../errors.js';
import type { TempFolder } from '../io/temp.js';
import { plural } from '../wording.js';
import type { RunOptions } from './options.js';

/** A container's limit counts as the machine's memory. */
const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

function usesSpark(options: RunOptions): boolean {
  if (valuesOf(RESOURCES, options).engine === 'spark') return true;
  const { master, sparkConf, shipNode, dryRun } = options;
  const stray = Object.entries({
    '--master': master,
    '--spark-conf': sparkConf,
    '--ship-node': shipNode,
    '--dry-run': dryRun,
  }).find(([, value]) => value);
  if (stray) throw usageError(`${stray[0]} applies only to Spark. Add --engine spark.`);
  return false;
}

function sparkSettings(options: RunOptions): SparkSettings {
  const { master, threads, memory, sparkConf = {}, shipNode } = valuesOf(RESOURCES, options);
  if (threads !== undefined && options.master !== undefined)
    throw usageError('--threads does not apply with --master. Use --spark-conf spark.cores.max=N.');
  return {
    master: threads === undefined ? master : `local[${threads}]`,
    conf: sparkConf,
    memory: memory ?? parseSize('--memory', SPARK_MEMORY),
    shipsNode: shipNode === true,
  };
}

export async function startEngine(
  options: RunOptions,
  temp: TempFolder,
  notes: string[],
  onProgress: (progress: Progress) => void,
  ownMemory = 0,
): Promise<Engine> {
  const given = valuesOf(RESOURCES, options);
  if (usesSpark(options)) {
    const { SparkEngine, sparkLimits } = await import('../engine/spark/spark-engine.js');
    const { dryRunEngine } = await import('../engine/spark/dry-run.js');
    const settings = sparkSettings(options);
    if (options.dryRun) return dryRunEngine(settings, sparkLimits(settings.memory));
    return new SparkEngine({ ...settings, temp, signal: options.signal, onProgress });
  }
  const memory = given.memory ?? machineMemory() / 2;
  const threads = given.threads ?? threadsThatFit(memory - ownMemory, availableParallelism());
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
