import { closeSync, openSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { errorCode } from '../errors.js';

// Windows cannot replace a file that Excel has open. Virus scanners and indexers hold new files too, for a moment.

const [TRIES, PAUSE_MILLISECONDS] = [20, 100];

/** Throws if another program keeps the file to itself. Any other fault need not hinder a rename. */
export function requireNotInUse(path: string): void {
  try {
    closeSync(openSync(path, 'r+'));
  } catch (error) {
    if (errorCode(error) === 'EBUSY') throw error;
  }
}

/** Tries again for two seconds while a file is in use. */
export async function whenFree(act: () => void): Promise<void> {
  for (let left = TRIES; ; left--) {
    try {
      return act();
    } catch (error) {
      if (left === 0 || !['EBUSY', 'EPERM', 'EACCES'].includes(errorCode(error)!)) throw error;
    }
    await setTimeout(PAUSE_MILLISECONDS);
  }
}
