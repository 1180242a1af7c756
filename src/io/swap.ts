import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isOrphan, OWNER } from './orphans.js';
import { errorCode, inputError } from '../errors.js';

// Replacing a file that was read and added to, when others may be doing the same. A lock would outlive a process
// that is killed. So a run renames its draft to a claim, removes all other claims, and only then looks at the
// file. A rival has by then either replaced it, which shows, or lost its draft and cannot.
// Adding to the file in place takes more than one step, so such a run turns its claim into a hold, which no rival removes.

const [PAUSES, PAUSE_MILLISECONDS] = [100, 10];

/** Waits a little for a rival's hold to end. One from another machine may be that of a run which was killed. */
async function awaitHolds(target: string, prefix: string): Promise<void> {
  for (let left = PAUSES; ; left--) {
    const hold = readdirSync(dirname(target)).find((name) => name.startsWith(prefix) && !isOrphan(name));
    if (hold === undefined) return;
    if (left === 0)
      throw inputError(
        `${target}: another run is adding to it, so this one changed nothing. Run it again. If no other is running, first delete ${join(dirname(target), hold)}.`,
      );
    await setTimeout(PAUSE_MILLISECONDS);
  }
}

/**
 * Puts the draft in the target's place if `isUnchanged`, or has `add` add it to the target. False if the target has
 * changed, or if another run came first.
 */
export async function swapIn(
  draft: string,
  target: string,
  isUnchanged: () => boolean,
  add?: (draft: string) => Promise<void>,
): Promise<boolean> {
  const folder = dirname(target);
  const [prefix, holdPrefix] = ['next', 'hold'].map(
    (kind) => `.${kind}-${createHash('sha256').update(basename(target)).digest('hex').slice(0, 12)}.`,
  );
  const own = `${OWNER}${randomBytes(6).toString('hex')}.part`;
  const [claim, hold] = [join(folder, prefix + own), join(folder, holdPrefix + own)];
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
    await awaitHolds(target, holdPrefix);
    if (!isUnchanged()) return false;
    renameSync(claim, add ? hold : target);
    await add?.(hold);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  } finally {
    for (const path of [claim, hold]) rmSync(path, { force: true });
  }
}
