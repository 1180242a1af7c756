import { closeSync, openSync, readSync } from 'node:fs';

/** Fills `target` from a file, and returns how much there was. */
export function readAt(path: string, offset: number, target: Uint8Array): number {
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
