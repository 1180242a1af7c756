import { rmSync } from 'node:fs';

const leftovers = new Set<string>();

export function removeLeftovers(): void {
  for (const path of leftovers) removeTemporary(path);
}

/** Marks a path to be removed when the process exits, should its run not get to it. */
export function markTemporary(path: string): void {
  if (leftovers.size === 0) process.on('exit', removeLeftovers);
  leftovers.add(path);
}

export function removeTemporary(path: string): void {
  rmSync(path, { recursive: true, force: true });
  leftovers.delete(path);
  if (leftovers.size === 0) process.off('exit', removeLeftovers);
}
