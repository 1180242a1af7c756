import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { fileError } from '../errors.js';
import type { Chunks } from './chunks.js';
import type { InputFile } from './files.js';
import { isRemote } from './remote.js';
import { namingErrors } from './streams.js';
import type { TempFolder } from './temp.js';

interface Scratch {
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
}

/** Writes chunks to a temporary file. */
export async function spool(
  { temp, signal }: Scratch,
  chunks: Chunks,
): Promise<{ path: string; size: number }> {
  const path = temp.newFile('.tmp');
  await writeFile(path, chunks, { signal }).catch((error) =>
    Promise.reject(fileError(`The temporary folder ${temp.path}`, error)),
  );
  return { path, size: statSync(path).size };
}

/** A path at which the file can be read at any offset. */
export async function seekable(context: Scratch, file: InputFile): Promise<string> {
  if (file.copy !== undefined) return file.copy;
  if (file.size !== undefined && !file.isPacked && !isRemote(file.name)) return file.name;
  return (await spool(context, namingErrors(file.name, file.read()))).path;
}
