import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { type CitytraceError, inputError } from '../../errors.js';
import type { InputFile } from '../../io/files.js';
import { isRemote } from '../../io/remote.js';

// Some tables are folders in which a log says which files count. The others hold rows that were deleted,
// replaced or never committed.

/** A file as the table has it, or undefined if it is no longer, or not yet, a part of the table. */
type Judge = (file: InputFile) => InputFile | undefined;

interface TableFormat {
  readonly name: string;
  /** The folder of the log, in the table's own. */
  readonly log: string;
  /** A file in it, where the folder's name is a common one. */
  readonly sign?: RegExp;
  /** Missing for a log that cannot be read. */
  readonly open?: (table: string, signal?: AbortSignal) => Judge | Promise<Judge>;
}

/** Other files that lie in a table's folder are none of its business. */
const TABLE_FILE = /\.(parquet|orc|avro|bin|puffin)$/i;

async function openDelta(table: string, signal?: AbortSignal): Promise<Judge> {
  const live = await (await import('./delta.js')).liveDeltaFiles(table, signal);
  return (file) => {
    const folderColumns = live.get(resolve(file.name));
    return folderColumns ? { ...file, folderColumns } : TABLE_FILE.test(file.name) ? undefined : file;
  };
}

/** A streaming query lists the files of each batch that it has finished, under the paths that they had then. */
function openStreamOutput(table: string): Judge {
  const log = join(table, '_spark_metadata');
  const batches = readdirSync(log).filter((name) => /^\d+(\.compact)?$/.test(name));
  const paths = batches.flatMap((name) => [
    ...readFileSync(join(log, name), 'utf8').matchAll(/"path":"(.*?)"/g),
  ]);
  const finished = new Set(paths.map(([, path]) => basename(unescape(path))));
  return (file) =>
    /^part-/.test(basename(file.name)) && !finished.has(basename(file.name)) ? undefined : file;
}

const FORMATS: readonly TableFormat[] = [
  { name: 'Delta', log: '_delta_log', open: openDelta },
  { name: 'Spark streaming', log: '_spark_metadata', open: openStreamOutput },
  { name: 'Hudi', log: '.hoodie' },
  { name: 'Iceberg', log: 'metadata', sign: /\.metadata\.json(\.gz)?$/ },
  { name: 'Paimon', log: 'manifest', sign: /^manifest-list-/ },
];

const refusal = (table: string, { name }: TableFormat, where = ''): CitytraceError =>
  inputError(
    `${table}: this is a table of ${name}, whose files may hold deleted or replaced rows, and its log cannot be read${where}. ` +
      'Export its rows as plain Parquet or CSV.',
  );

function isTableOf(folder: string, { log, sign }: TableFormat): boolean {
  if (!existsSync(join(folder, log))) return false;
  try {
    return readdirSync(join(folder, log)).some((name) => sign?.test(name) ?? true);
  } catch {
    // A file of that name, or another user's folder.
    return false;
  }
}

/** Leaves out the files that the log of a table around them does not count. */
export async function liveAmong(files: readonly InputFile[], signal?: AbortSignal): Promise<InputFile[]> {
  const judges = new Map<string, Judge>();
  let table: string | undefined;
  async function newJudge(folder: string): Promise<Judge> {
    const format = FORMATS.find((one) => isTableOf(folder, one));
    if (!format) return dirname(folder) === folder ? (file) => file : judgeOf(dirname(folder));
    table = `${folder}: this ${format.name} table`;
    if (format.open) return format.open(folder, signal);
    return (file) => {
      if (TABLE_FILE.test(file.name) || resolve(file.name).startsWith(join(folder, format.log)))
        throw refusal(folder, format);
      return file;
    };
  }
  const judgeOf = async (folder: string): Promise<Judge> =>
    judges.get(folder) ?? judges.set(folder, await newJudge(folder)).get(folder)!;
  const live: InputFile[] = [];
  for (const file of files) {
    const judged =
      file.size === undefined || isRemote(file.name)
        ? file
        : (await judgeOf(dirname(resolve(file.name))))(file);
    if (judged) live.push(judged);
  }
  if (live.length === 0 && table)
    throw inputError(`${table} has no live rows in these files. Check the path.`);
  return live;
}

/** For the files of a cluster, where only their list is at hand. */
export function requireNoLog(uris: readonly string[]): void {
  for (const format of FORMATS) {
    const log = `/${format.log}/`;
    const uri = uris.find((one) => one.includes(log) && (format.sign?.test(basename(one)) ?? true));
    if (uri) throw refusal(uri.slice(0, uri.indexOf(log)), format, format.open ? ' on a cluster' : '');
  }
}
