import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { compareText } from '../columns/bytes.js';
import { errorCode, fileError, inputError } from '../errors.js';
import { identityOf, type InputFile, localPath } from '../io/files.js';
import { folderColumnsOf } from '../io/partitions.js';
import { streamAt } from '../io/read-at.js';
import { isRemote, type RemoteFiles } from '../io/remote.js';
import { liveAmong, requireNoLog } from './parquet/logged-tables.js';
import { isTableName, tableInput, withOrcJoined } from './spark-table/inputs.js';

/** Files that other programs leave beside data: hidden ones, Hadoop's markers and Office's locks. */
export const NOT_DATA =
  /(^|\/)(\.|_(?![^/]*=)|~\$|(Thumbs\.db|desktop\.ini|README(\.[^/]*)?)$)|(\.crc|\._COPYING_|_\$folder\$)$/i;

/** What a shell's `*` finds beside the files that Spark has written. */
const BOOKKEEPING =
  /^_(SUCCESS|temporary|(common_|spark_)?metadata|delta_log|change_data|(started|committed)_\w+)$|\.crc$/;

const HIVE_TRANSACTION = /^(base_\d{7}|(delete_)?delta_\d{7}_\d{7})(_\w+)?$/;

const WILDCARD = /[*?[{]/;

export function asksForHidden(glob: string): boolean {
  const pattern = glob.replaceAll(sep, '/');
  return WILDCARD.test(pattern) && NOT_DATA.test(pattern.slice(fixedPart(pattern).length));
}

export const foldersOf = (path: string): string[] => path.replaceAll(sep, '/').split('/').slice(0, -1);

/** The data among the files that a folder or a glob gave, in order. Only what a name did not spell out is judged. */
function dataAmong(
  files: InputFile[],
  pattern: string,
  levelsBelow: (file: InputFile) => string[],
): InputFile[] {
  const keepsAll = asksForHidden(pattern);
  const data = files.filter((file) => keepsAll || !NOT_DATA.test(levelsBelow(file).join('/')));
  if (data.length === 0)
    throw inputError(
      `${pattern}: ${WILDCARD.test(pattern) ? 'no file matches' : 'this folder has no files'}. Check the path.`,
    );
  if (
    data.some((file) =>
      levelsBelow(file)
        .slice(0, -1)
        .some((level) => HIVE_TRANSACTION.test(level)),
    )
  )
    throw inputError(
      `${pattern}: this is a transactional table of Hive, whose files may repeat rows or hold deleted ones. Copy it in Hive to an external table.`,
    );
  return data
    .map((file) => {
      const { length } = levelsBelow(file);
      return {
        ...file,
        inFolder: length > 0,
        folderColumns: folderColumnsOf(foldersOf(file.name), Math.max(0, length - 1)),
      };
    })
    .sort((a, b) => compareText(a.name, b.name));
}

/** The part of a glob before the level with its first wildcard. */
const fixedPart = (pattern: string): string =>
  pattern.slice(0, pattern.lastIndexOf('/', pattern.search(WILDCARD)) + 1);

const below =
  (folder: string) =>
  (file: InputFile): string[] =>
    relative(folder, file.name).split(sep);

async function describe(path: string, signal?: AbortSignal): Promise<InputFile[]> {
  const stats = await stat(path, { bigint: true });
  if (!stats.isDirectory()) {
    const size = stats.isFile() ? Number(stats.size) : undefined;
    const highWaterMark = Math.min(2 ** 18, (size ?? Infinity) + 1);
    const read = (): AsyncIterable<Uint8Array> => {
      // A stream that is aborted at birth still opens its file, and never closes it.
      signal?.throwIfAborted();
      return createReadStream(path, { highWaterMark, signal });
    };
    return [
      {
        name: path,
        size,
        identity: identityOf(stats, path),
        folderColumns: folderColumnsOf(foldersOf(path)),
        read,
      },
    ];
  }
  const { glob } = await import('tinyglobby');
  const names = await glob('**', { cwd: path, ignore: ['**/_{temporary,delta_log}/**'] });
  return dataAmong(
    await describeAll(
      names.map((name) => join(path, name)),
      signal,
    ),
    path,
    below(path),
  );
}

async function describeAll(paths: string[], signal?: AbortSignal): Promise<InputFile[]> {
  return (await Promise.all(paths.map((path) => describe(path, signal)))).flat();
}

async function expandRemote(pattern: string, remote: RemoteFiles): Promise<InputFile[]> {
  const { found, isGlob } = await remote.list(pattern);
  const files = found.map(({ uri, size }) => ({
    name: uri,
    size,
    identity: uri,
    read: () => streamAt(uri, size),
  }));
  if (files.length === 0) throw inputError(`${pattern}: no file matches. Check the path.`);
  requireNoLog(found.map(({ uri }) => uri));
  const root = await remote.qualify(isGlob ? fixedPart(pattern) : pattern);
  return dataAmong(files, pattern, ({ name }) => name.slice(root.length).split('/').filter(Boolean));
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
    if (errorCode(error) !== 'ENOENT' || !WILDCARD.test(path)) throw fileError(path, error);
  }
  const { glob } = await import('tinyglobby');
  // Nor is a folder that exists. Round brackets are part of a name, as in "taps (2)".
  let folder = dirname(path);
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  const rest = relative(folder, path).split(sep).join('/');
  const pattern = /[!+@]\(/.test(rest) ? rest : rest.replace(/[()]/g, '\\$&');
  // As on a cluster, a folder that matches stands for its files.
  const matches = await glob([pattern, `${pattern}/**/*`], { cwd: folder, expandDirectories: false });
  const paths = matches.map((name) => join(folder, name));
  return dataAmong(await describeAll(paths, signal), path, below(folder));
}

/** The files that paths, folders and globs name, each once. */
export async function findFiles(
  paths: readonly string[],
  signal?: AbortSignal,
  remote?: RemoteFiles,
): Promise<InputFile[]> {
  const [found, seen] = [[] as InputFile[], new Set<string>()];
  const data = paths.filter((path) => !BOOKKEEPING.test(basename(path)));
  for (const path of data.length > 0 ? data : paths) {
    const given = isTableName(path)
      ? [tableInput(path, remote)]
      : await (remote && isRemote(path) ? expandRemote(path, remote) : expand(localPath(path), signal));
    const unseen = given.filter(
      ({ identity, name }) => !seen.has(identity ?? name) && seen.add(identity ?? name),
    );
    for (const file of remote ? withOrcJoined(path, unseen) : unseen) found.push(file);
  }
  // One file that is asked for by its name is read as it is.
  const isNamed = paths.length === 1 && found.length === 1 && !found[0].inFolder;
  return isNamed ? found : liveAmong(found, signal);
}
