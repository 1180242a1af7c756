import { availableParallelism, totalmem } from 'node:os';
import { leastMemory, threadsThatFit } from '../engine/local/budget.js';
import { LocalEngine } from '../engine/local/local-engine.js';
import type { Engine, Progress } from '../engine/engine.js';
import type { TempFolder } from '../engine/temp.js';
import { parseSize, plural, positive, wholeNumber } from '../table/units.js';
import type { RunOptions } from './options.js';

const MAX_THREADS = 256;

/** A container's limit counts as the machine's memory. */
const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

export function startEngine(
  options: RunOptions,
  temp: TempFolder,
  notes: string[],
  onProgress: (progress: Progress) => void,
): Engine {
  const memory =
    options.memory === undefined
      ? machineMemory() / 2
      : positive('--memory', parseSize('--memory', options.memory));
  const threads =
    options.threads === undefined
      ? threadsThatFit(memory, availableParallelism())
      : wholeNumber('--threads', options.threads, 1, MAX_THREADS);
  if (memory < leastMemory(threads)) {
    notes.push(
      `Node needs about ${Math.ceil(leastMemory(threads) / 1e7) * 10}MB for ${plural(threads, 'thread')}, ` +
        'so this run could not promise to stay under --memory.',
    );
  }
  const alwaysUseThreads = options.threads !== undefined && threads > 1;
  return new LocalEngine({ threads, alwaysUseThreads, memory, temp, signal: options.signal, onProgress });
}
