import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Chunks } from './chunks.js';
import { filesAround, isRemote } from './remote.js';

/** Fills `target` from a file, here or on a cluster, and returns how much there was. */
export function readAt(path: string, offset: number, target: Uint8Array): number {
  if (isRemote(path)) return filesAround(path).readAt(path, offset, target);
  const file = openSync(path, 'r');
  try {
    let filled = 0;
    for (let count = -1; filled < target.length && count !== 0; filled += count) {
      count = readSync(file, target, filled, Math.min(target.length - filled, 2 ** 30), offset + filled);
    }
    return filled;
  } finally {
    closeSync(file);
  }
}

/** Most readers of a stream want only its head, so the chunks start small. */
export async function* streamAt(path: string, size: number): Chunks {
  for (let offset = 0, length = 2 ** 18; offset < size; length = Math.min(2 * length, 2 ** 22)) {
    const chunk = new Uint8Array(Math.min(length, size - offset));
    const count = readAt(path, offset, chunk);
    yield chunk.subarray(0, count);
    offset = count < chunk.length ? size : offset + count;
    // Lets a signal be heard.
    await setImmediate();
  }
}
