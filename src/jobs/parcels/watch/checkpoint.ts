import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { valuesOf } from '../../../command/spec.js';
import { errorCode, fileError, inputError } from '../../../errors.js';
import type { AppendedFile } from '../../../io/appended-file.js';
import { localPath } from '../../../io/files.js';
import { Redis } from '../../../services/redis.js';
import { PARCELS_WATCH, type ParcelsWatchOptions } from '../specs.js';

// Kafka keeps the offsets, but cannot save them in one step with a file's length. So a watcher that writes files
// first notes both here: beside its file, or in Redis.

const FORMAT = 1;
const EXPIRY_SECONDS = String(30 * 86_400);

export interface Saved {
  readonly format: number;
  readonly group: string;
  readonly topicId: string;
  /** By partition, the next record to read. */
  readonly offsets: Record<string, number>;
  /** By a file's identity, its length. */
  readonly lengths: Record<string, number>;
}

export interface Checkpoint {
  read(): Promise<string | null>;
  /** Undefined removes it. */
  write(text: string | undefined): Promise<unknown>;
  close(): void;
}

function besideFile({ name }: AppendedFile): Checkpoint {
  const path = `${localPath(name)}.checkpoint`;
  const named = (error: unknown): Promise<never> => Promise.reject(fileError(path, error));
  return {
    read: () =>
      readFile(path, 'utf8').catch((error) => (errorCode(error) === 'ENOENT' ? null : named(error))),
    write: (text) =>
      (text === undefined
        ? rm(path, { force: true })
        : writeFile(`${path}.part`, text, { flush: true }).then(() => rename(`${path}.part`, path))
      ).catch(named),
    close: () => {},
  };
}

function inRedis(
  { name }: AppendedFile,
  options: ParcelsWatchOptions,
  warn: (text: string) => void,
): Checkpoint {
  const redis = new Redis(options.redis!, options);
  const key = `${valuesOf(PARCELS_WATCH.options, options).redisPrefix}:v${FORMAT}:parcels:file:${encodeURIComponent(`${hostname()}:${resolve(name)}`)}`;
  return {
    read: () => redis.warnIfForgetful(warn).then(() => redis.send('GET', key)),
    write: (text) =>
      text === undefined ? redis.send('DEL', key) : redis.send('SET', key, text, 'EX', EXPIRY_SECONDS),
    close: () => redis.close(),
  };
}

export const checkpointFor = (
  file: AppendedFile,
  options: ParcelsWatchOptions,
  warn: (text: string) => void,
): Checkpoint => (options.redis === undefined ? besideFile(file) : inRedis(file, options, warn));

export async function readSaved(checkpoint: Checkpoint | undefined): Promise<Saved | undefined> {
  const text = (await checkpoint?.read()) ?? 'null';
  let saved: Saved | undefined;
  try {
    saved = (JSON.parse(text) as Saved | null) ?? undefined;
  } catch (error) {
    throw inputError(
      "The checkpoint of the output is damaged. Remove it to go on from Kafka's offsets, which may repeat the last pieces.",
      error,
    );
  }
  if (saved && saved.format !== FORMAT)
    throw inputError(`The checkpoint of the output has format ${saved.format}. Upgrade citytrace.`);
  return saved;
}

/** Returns once the files' bytes, and then the checkpoint, are on disk. */
export async function save(
  checkpoint: Checkpoint | undefined,
  files: readonly AppendedFile[],
  progress: Pick<Saved, 'group' | 'topicId' | 'offsets'>,
): Promise<void> {
  for (const file of files) file.sync();
  const lengths = Object.fromEntries(files.map(({ identity, length }) => [identity, length]));
  await checkpoint?.write(JSON.stringify({ format: FORMAT, ...progress, lengths } satisfies Saved));
}
