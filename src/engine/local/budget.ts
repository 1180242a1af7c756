import { clamp } from '../../columns/sort.js';
import type { Limits } from '../engine.js';

const MB = 2 ** 20;
/** What Node holds before any data, and what each thread adds in heap and uncollected garbage. */
const PROCESS_OVERHEAD = 90 * MB;
const THREAD_OVERHEAD = 100 * MB;

export interface Budget extends Limits {
  /** Blocks past this many bytes go to disk. */
  readonly storeMemory: number;
  /** Where memory is short, threads collect their garbage sooner, at the cost of some time. */
  readonly youngHeapMegabytes?: number;
}

/** The least `--memory` that a run on this many threads can keep to. */
export const leastMemory = (threads: number): number => 1.25 * (PROCESS_OVERHEAD + threads * THREAD_OVERHEAD);

export const threadsThatFit = (memory: number, cores: number): number =>
  clamp(Math.floor((memory / 1.25 - PROCESS_OVERHEAD) / THREAD_OVERHEAD), 1, cores);

export function divideMemory(memory: number, threads: number): Budget {
  const data = Math.max(memory - PROCESS_OVERHEAD - threads * THREAD_OVERHEAD, memory / 5);
  return {
    threads,
    youngHeapMegabytes: data < 0.75 * threads * THREAD_OVERHEAD ? 12 : undefined,
    storeMemory: Math.floor(data * 0.6),
    broadcastMemory: Math.floor(data * 0.2),
    taskMemory: Math.max(Math.floor((data * 0.2) / threads), 16_384),
  };
}
