import { sum } from '../../columns/sort.js';
import type { Limits } from '../../engine/engine.js';

/** With almost no memory, this keeps the number of blocks, and so of passes, within reason. */
const LEAST_BLOCK_BYTES = 2 ** 23;

/**
 * Divides partitions, given the bytes of index that each makes, into as few blocks as can be
 * broadcast. Every set probes every block, so each pair meets once.
 */
export function indexBlocks(bytes: readonly number[], { broadcastMemory }: Limits): number[][] {
  const room = Math.max(broadcastMemory, Math.min(sum(bytes) / 3, LEAST_BLOCK_BYTES));
  const blocks: number[][] = [];
  let filled = Infinity;
  bytes.forEach((size, partition) => {
    if (size === 0) return;
    if (filled + size > room) [blocks[blocks.length], filled] = [[], 0];
    blocks.at(-1)!.push(partition);
    filled += size;
  });
  return blocks;
}

export const blockLabel = (label: string, block: number, blocks: number): string =>
  blocks > 1 ? `${label} ${block + 1}/${blocks}` : label;
