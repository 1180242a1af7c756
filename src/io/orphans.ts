import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '../errors.js';

// A process that is killed cannot remove its temporary files. So their names say whose they are, and a later run does it.

const NAMESPACE = '/proc/self/ns/pid';
/** Where a process id has its meaning. Containers may share a host name and a folder, and yet not see each other's processes. */
const MACHINE = createHash('sha256')
  .update(hostname() + (existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : ''))
  .digest('hex')
  .slice(0, 8);

/** Goes in the name of a temporary file or folder. */
export const OWNER = `citytrace-${MACHINE}-${process.pid}-`;
const OWNED = new RegExp(`(?:^|\\.)citytrace-${MACHINE}-(\\d+)-\\w+(?:\\.part)?$`);

const swept = new Set<string>();

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** Whether a temporary file's name shows that its run was killed. */
export function isOrphan(name: string): boolean {
  const pid = OWNED.exec(name)?.[1];
  return pid !== undefined && hasEnded(Number(pid));
}

/** Removes from a folder what this user's killed runs left in it. */
export function removeOrphans(folder: string): void {
  if (swept.has(folder)) return;
  swept.add(folder);
  try {
    for (const name of readdirSync(folder)) {
      if (!isOrphan(name)) continue;
      const path = join(folder, name);
      if (lstatSync(path).uid === (process.getuid?.() ?? 0)) rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // The folder may be closed to listing, or another run may be tidying it. Neither is a reason for this one to fail.
  }
}
