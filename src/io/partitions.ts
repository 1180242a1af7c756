import { unescape } from 'node:querystring';
import { foldName } from '../columns/spelling.js';

// Hive, Spark and their kin keep a column that a table is split by in the names of its folders, as
// `date=2024-03-01/`, and leave it out of the files.

/** Columns that have one value throughout a file. */
export type FolderColumns = readonly (readonly [name: string, value: string])[];

const PARTITION = /^([\p{L}_][\p{L}\p{N}_ .%-]*)=(.*)$/u;
const NO_VALUE = '__HIVE_DEFAULT_PARTITION__';

export const valueOfPartition = (value: string | null): string =>
  value === null || value === NO_VALUE ? '' : value.trim();

/** From the folders that were searched for the file, and those right above them that are partitions too. */
export function folderColumnsOf(folders: readonly string[], searched = 0): FolderColumns {
  let first = Math.max(0, folders.length - searched);
  while (first > 0 && PARTITION.test(folders[first - 1])) first--;
  const columns = folders.slice(first).flatMap((folder) => {
    const [, name, value] = PARTITION.exec(folder) ?? [];
    return name ? [[unescape(name), valueOfPartition(unescape(value))] as const] : [];
  });
  return [...new Map(columns)];
}

/** A column that the file has itself outranks a folder's. */
export function lacking(header: readonly string[], folderColumns: FolderColumns = []): FolderColumns {
  return folderColumns.filter(([name]) => !header.some((own) => foldName(own) === foldName(name)));
}
