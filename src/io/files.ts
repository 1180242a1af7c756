import { resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { usageError } from '../errors.js';
import type { FolderColumns } from './partitions.js';
import { isRemote } from './remote.js';

export interface InputFile {
  readonly name: string;
  /** Missing for pipes, which can be read only once. */
  readonly size?: number;
  /** Tells whether two paths are one file. */
  readonly identity?: string;
  /** Found in a folder, and not named. */
  readonly inFolder?: boolean;
  readonly folderColumns?: FolderColumns;
  /** It lies in an archive or is compressed, so its name is no path to these bytes, and its size only a guide. */
  readonly isPacked?: boolean;
  /** Where its bytes lie all the same. */
  readonly copy?: string;
  readonly isGeodatabase?: boolean;
  /** The other members of its archive, or the files of a geodatabase. */
  readonly neighbours?: readonly InputFile[];
  /** The most that it may expand to, if it shares that with others. */
  readonly mostBytes?: number;
  /** It stands for a table that Spark reads: one of its catalogue, by the levels of its name, or some ORC files. */
  readonly table?: { readonly levels?: readonly string[]; readonly files?: readonly InputFile[] };
  read(): AsyncIterable<Uint8Array>;
}

/** Some shared and virtual drives number every file 0, which would make them all one. */
export const identityOf = ({ dev, ino }: { dev: bigint; ino: bigint }, path: string): string =>
  ino === 0n ? resolve(path) : `${dev}:${ino}`;

/** The path of a `file://` URI. Any other needs an engine that can reach it. */
export function localPath(name: string): string {
  if (isRemote(name))
    throw usageError(`${name}: only Spark can reach such a URI. Add --engine spark, or use a local file.`);
  // On Windows a host names a shared folder.
  if (sep === '\\' && /^file:\/\/(?!\/|localhost\/|[a-z]:)/i.test(name))
    return unescape(name.slice('file:'.length));
  return /^file:\/\//i.test(name)
    ? unescape(name.replace(/^file:\/\/(localhost)?(\/(?=[a-z]:))?/i, ''))
    : name;
}
