import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { type CitytraceError, inputError } from '../../errors.js';
import { type FolderColumns, valueOfPartition } from '../../io/partitions.js';

// A Delta table keeps the files of its old versions. Its log says which are the table today.

/** A checkpoint gives a `Map`. */
type LogMap = Record<string, string | null> | Map<string, string | null>;

interface FileAction {
  readonly path: string;
  readonly partitionValues?: LogMap | null;
  readonly deletionVector?: { readonly storageType?: string | null } | null;
}

interface Action {
  readonly add?: FileAction | null;
  readonly remove?: FileAction | null;
  readonly metaData?: { readonly configuration?: LogMap | null } | null;
  readonly protocol?: { readonly minReaderVersion: number; readonly readerFeatures?: string[] | null } | null;
  readonly sidecar?: { readonly path?: string | null } | null;
}

const NEWEST_READER = 3;
/** These change no row, or only where the log shows them in use. */
const KNOWN_FEATURES =
  /^(columnMapping|deletionVectors|timestampNtz|typeWidening|v2Checkpoint|vacuumProtocolCheck|variantType)(-preview)?$/;
const COMMIT = /^(\d{20})\.json$/;
const CHECKPOINT = /^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$/;

const entriesOf = (map?: LogMap | null): [string, string | null][] =>
  map instanceof Map ? [...map] : Object.entries(map ?? {});

const unreadable = (table: string, why: string): CitytraceError =>
  inputError(`${table}: this Delta table ${why}. Export its rows as plain Parquet or CSV.`);

/** The newest checkpoint that has all its parts. */
function lastCheckpoint(names: readonly string[]): { version: number; parts: string[] } {
  const checkpoints = new Map<string, string[]>();
  let last = { version: -1, parts: [] as string[] };
  for (const name of names) {
    const [, version, count = '1'] = CHECKPOINT.exec(name) ?? [];
    if (!version) continue;
    const parts = [...(checkpoints.get(version + count) ?? []), name];
    checkpoints.set(version + count, parts);
    if (parts.length === Number(count)) last = { version: Number(version), parts };
  }
  return last;
}

async function readCheckpoint(path: string): Promise<Action[]> {
  const { readRecords } = await import('./read/whole.js');
  return readRecords(path, ['add', 'metaData', 'protocol', 'sidecar']);
}

async function readCommit(table: string, path: string, signal?: AbortSignal): Promise<Action[]> {
  const lines = (await readFile(path, { encoding: 'utf8', signal })).split('\n');
  try {
    return lines.filter((line) => line.trim()).map((line) => ({ ...(JSON.parse(line) as Action) }));
  } catch {
    throw inputError(`${table}: the log of this Delta table is damaged, in ${path}. Copy the table again.`);
  }
}

/** The actions of each version, from the last checkpoint on. */
async function* versionsOf(table: string, signal?: AbortSignal): AsyncGenerator<Action[]> {
  const log = join(table, '_delta_log');
  const names = (await readdir(log)).sort();
  const { version, parts } = lastCheckpoint(names);
  const commits = names.filter((name) => COMMIT.test(name) && parseInt(name) > version);
  if (parts.length + commits.length === 0 || commits.some((name, at) => parseInt(name) !== version + 1 + at))
    throw unreadable(table, 'has a log that lacks some versions, or a checkpoint of an unknown kind');
  for (const part of parts) yield readCheckpoint(join(log, part));
  for (const commit of commits) yield readCommit(table, join(log, commit), signal);
}

function requireKnown(table: string, { metaData, protocol, sidecar }: Action): void {
  const feature = protocol?.readerFeatures?.find((name) => !KNOWN_FEATURES.test(name));
  if (feature || (protocol?.minReaderVersion ?? 1) > NEWEST_READER)
    throw unreadable(table, `needs ${feature ? `the feature ${feature}` : 'a newer reader'}`);
  if (sidecar?.path) throw unreadable(table, 'has a checkpoint with sidecar files');
  const mapping = new Map(entriesOf(metaData?.configuration)).get('delta.columnMapping.mode');
  if ((mapping ?? 'none') !== 'none') throw unreadable(table, 'renames its columns (column mapping)');
}

/** The files of the newest version, by their full paths. */
export async function liveDeltaFiles(
  table: string,
  signal?: AbortSignal,
): Promise<Map<string, FolderColumns>> {
  const live = new Map<string, FileAction>();
  let settings: Action = {};
  for await (const actions of versionsOf(table, signal)) {
    // A version may take a file out and put it in again, in either order.
    for (const { remove } of actions) if (remove?.path) live.delete(unescape(remove.path));
    for (const { add, metaData, protocol, sidecar } of actions) {
      if (add?.path) live.set(unescape(add.path), add);
      if (metaData) settings = { ...settings, metaData };
      if (protocol?.minReaderVersion) settings = { ...settings, protocol };
      if (sidecar?.path) settings = { ...settings, sidecar };
    }
  }
  requireKnown(table, settings);
  const files = new Map<string, FolderColumns>();
  for (const [path, { deletionVector, partitionValues }] of live) {
    if (deletionVector?.storageType) throw unreadable(table, 'marks deleted rows in deletion vectors');
    if (/^(\/|[a-z][a-z\d+.-]*:\/)/i.test(path)) throw unreadable(table, 'has files outside its folder');
    if (!existsSync(join(table, path)))
      throw inputError(`${table}: this Delta table lacks its file ${path}. Copy the table again.`);
    const columns = entriesOf(partitionValues).map(
      ([name, value]) => [name, valueOfPartition(value)] as const,
    );
    files.set(resolve(table, path), columns);
  }
  return files;
}
