import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileError } from '../errors.js';
import type { RowChunks } from './chunks.js';
import { filesAround, isRemote } from './remote.js';

/** Writes into a folder here or on a cluster. Spark may run a task twice at once, so the file gets its name only when whole. */
export async function writeFromTask(folder: string, name: string, chunks: RowChunks): Promise<void> {
  const attempt = `attempt-${randomBytes(8).toString('hex')}`;
  const local = isRemote(folder) ? resolve(attempt) : join(folder, attempt);
  try {
    await writeFile(local, chunks);
    if (isRemote(folder)) filesAround(folder).put(local, `${folder}/${attempt}`, `${folder}/${name}`);
    else renameSync(local, join(folder, name));
  } catch (error) {
    throw fileError(folder, error);
  }
}
