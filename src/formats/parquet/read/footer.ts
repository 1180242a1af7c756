import { statSync } from 'node:fs';
import { parquetMetadata, parquetSchema, type RowGroup } from 'hyparquet';
import { inputError } from '../../../errors.js';
import type { InputFile } from '../../../io/files.js';
import { readAt } from '../../../io/read-at.js';
import { isRemote } from '../../../io/remote.js';
import { seekable } from '../../../io/spool.js';
import type { OpenContext } from '../../context.js';
import { damaged } from './page-header.js';
import { type Column, columnsOf } from './schema.js';

export interface ParquetFile {
  /** For messages. */
  readonly name: string;
  readonly path: string;
  readonly size: number;
  readonly columns: readonly Column[];
  readonly groups: readonly RowGroup[];
  readonly metadata: ReadonlyMap<string, string | undefined>;
}

const TRAILER_BYTES = 8;

/** A file of a cluster is read where it lies. */
export const openParquet = async (context: OpenContext, file: InputFile): Promise<ParquetFile> =>
  isRemote(file.name) && !file.isPacked
    ? readFooter(file.name, file.name, file.size)
    : readFooter(file.name, await seekable(context, file));

export function readFooter(name: string, path: string, size = statSync(path).size): ParquetFile {
  const tail = (length: number): Buffer<ArrayBuffer> => {
    if (length > size) throw damaged(name);
    const bytes = Buffer.alloc(length);
    readAt(path, size - length, bytes);
    return bytes;
  };
  const trailer = tail(TRAILER_BYTES);
  if (trailer.toString('latin1', 4) === 'PARE')
    throw inputError(`${name}: this Parquet file is encrypted. Export it without encryption.`);
  if (trailer.toString('latin1', 4) !== 'PAR1') throw damaged(name);
  try {
    const footer = parquetMetadata(tail(trailer.readUInt32LE() + TRAILER_BYTES).buffer, {
      geoparquet: false,
    });
    return {
      name,
      path,
      size,
      columns: columnsOf(parquetSchema(footer), footer.created_by),
      groups: footer.row_groups.filter((group) => group.num_rows > 0),
      metadata: new Map(footer.key_value_metadata?.map(({ key, value }) => [key, value])),
    };
  } catch (error) {
    throw damaged(name, error);
  }
}
