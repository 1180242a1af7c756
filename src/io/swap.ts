import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { OWNER } from './orphans.js';
import { errorCode } from '../errors.js';

// Replacing a file that was read and added to, when others may be doing the same. A lock would outlive a process
// that is killed. So a run renames its draft to a claim, removes all other claims, and only then looks at the
// file. A rival has by then either replaced it, which shows, or lost its draft and cannot.

const [PAUSES, PAUSE_MILLISECONDS] = [100, 10];

/** Puts the draft in the target's place if `isUnchanged`. False if that is not so, or if another run came first. */
export async function swapIn(draft: string, target: string, isUnchanged: () => boolean): Promise<boolean> {
  const folder = dirname(target);
  const prefix = `.next-${createHash('sha256').update(basename(target)).digest('hex').slice(0, 12)}.`;
  const claim = join(folder, `${prefix}${OWNER}${randomBytes(6).toString('hex')}.part`);
  renameSync(draft, claim);
  try {
    const claims = readdirSync(folder).filter((name) => name.startsWith(prefix));
    for (const rival of claims.map((name) => join(folder, name)).filter((path) => path !== claim)) {
      // The first by name has the right of way, so that two do not remove each other.
      for (let left = PAUSES; left > 0 && rival < claim && existsSync(rival); left--)
        await setTimeout(PAUSE_MILLISECONDS);
      if (existsSync(claim)) rmSync(rival, { force: true });
      else return false;
    }
    if (!isUnchanged()) return false;
    renameSync(claim, target);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  } finally {
    rmSync(claim, { force: true });
  }
}
