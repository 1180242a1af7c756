import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isAbsolute, join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { addAbortSignal } from 'node:stream';
import { compareText } from '../columns/bytes.js';
import { isRemote, type RemoteFiles } from '../engine/engine.js';
import { errorCode, fileError, inputError, usageError } from '../errors.js';

export interface InputFile {
  readonly name: string;
  /** Missing for pipes, which can be read only once. */
  readonly size?: number;
  /** Tells whether two paths are one file. */
  readonly identity?: string;
  /** Found in a folder, and not named. */
  readonly inFolder?: boolean;
  read(): AsyncIterable<Uint8Array>;
}

export const identityOf = ({ dev, ino }: { dev: bigint; ino: bigint }): string => `${dev}:${ino}`;

/** Files that other programs leave beside data: hidden ones, Hadoop's markers and Office's locks. */
const NOT_DATA = [
  '**/_*',
  '**/_*/**',
  '**/~$*',
  '**/Thumbs.db',
  '**/desktop.ini',
  '**/README',
  '**/README.*',
];

async function describe(path: string, signal?: AbortSignal): Promise<InputFile[]> {
  const stats = await stat(path, { bigint: true });
  if (!stats.isDirectory()) {
    const size = stats.isFile() ? Number(stats.size) : undefined;
    const highWaterMark = Math.min(2 ** 18, (size ?? Infinity) + 1);
    const read = (): AsyncIterable<Uint8Array> => createReadStream(path, { highWaterMark, signal });
    return [{ name: path, size, identity: identityOf(stats), read }];
  }
  const { glob } = await import('tinyglobby');
  const names = await glob('**', { cwd: path, ignore: NOT_DATA, caseSensitiveMatch: false });
  if (names.length === 0) throw inputError(`${path}: this folder has no files. Check the path.`);
  const files = await describeAll(
    names.map((name) => join(path, name)),
    signal,
  );
  return files.map((file) => ({ ...file, inFolder: true }));
}

async function describeAll(paths: string[], signal?: AbortSignal): Promise<InputFile[]> {
  return (await Promise.all(paths.sort(compareText).map((path) => describe(path, signal)))).flat();
}

/** The path of a `file://` URI. Any other needs an engine that can reach it. */
export function localPath(name: string): string {
  if (isRemote(name))
    throw usageError(`${name}: only Spark can reach such a URI. Add --engine spark, or use a local file.`);
  return /^file:\/\//i.test(name)
    ? unescape(name.replace(/^file:\/\/(localhost)?(\/(?=[a-z]:))?/i, ''))
    : name;
}

async function expandRemote(pattern: string, remote: RemoteFiles): Promise<InputFile[]> {
  const found = (await remote.list(pattern)).sort((a, b) => compareText(a.uri, b.uri));
  if (found.length === 0) throw inputError(`${pattern}: no file matches. Check the path.`);
  return found.map(({ uri, size }) => ({
    name: uri,
    size,
    identity: uri,
    read: () => remote.read(uri, size),
  }));
}

async function expand(path: string, signal?: AbortSignal): Promise<InputFile[]> {
  if (path === '-') {
    return [
      {
        name: 'standard input',
        read: () => (signal ? addAbortSignal(signal, process.stdin) : process.stdin),
      },
    ];
  }
  try {
    return await describe(path, signal);
  } catch (error) {
    // A path that exists is never a glob, whatever brackets its name has.
    if (errorCode(error) !== 'ENOENT' || !/[*?[{]/.test(path)) throw fileError(path, error);
  }
  const { glob } = await import('tinyglobby');
  const matches = await glob(path.split(sep).join('/'), {
    absolute: isAbsolute(path),
    expandDirectories: false,
  });
  if (matches.length === 0) throw inputError(`${path}: no file matches. Check the path.`);
  return describeAll(matches, signal);
}

/** The files that paths, folders and globs name, each once. */
export async function findFiles(
  paths: readonly string[],
  signal?: AbortSignal,
  remote?: RemoteFiles,
): Promise<InputFile[]> {
  const files = new Map<string, InputFile>();
  for (const path of paths) {
    for (const file of await (remote && isRemote(path)
      ? expandRemote(path, remote)
      : expand(localPath(path), signal))) {
      if (!files.has(file.identity ?? file.name)) files.set(file.identity ?? file.name, file);
    }
  }
  return [...files.values()];
}
