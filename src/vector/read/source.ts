import { createReadStream, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { isRemote, type TextSource } from '../../engine/engine.js';
import { type CitytraceError, fileError, inputError } from '../../errors.js';
import type { InputFile } from '../../table/files.js';
import type { OpenContext } from '../../table/open.js';
import type { ParquetContext } from '../../table/parquet.js';
import type { ReadOptions } from '../../table/spec.js';
import { type Chunks, namingErrors } from '../../table/streams.js';
import type { Layer } from '../layer.js';

export interface VectorOptions extends ReadOptions {
  /** Which layer of a GeoPackage, or which Shapefile of a zip. */
  layer?: string;
  /** The flag that gave it, for messages. */
  layerFlag?: string;
  /** The attribute that features are known by. */
  id?: string;
}

/** A layer, and its features as records. */
export interface VectorSource
  extends Layer, Pick<TextSource<unknown>, 'name' | 'content' | 'estimatedSize' | 'parquetFile'> {
  /** From a store: the geometry is sound, and the label holds its codes. */
  readonly isStored?: boolean;
}

export type Reader = (
  context: OpenContext,
  file: InputFile,
  options: VectorOptions,
) => Promise<VectorSource[]>;

export const damaged = (name: string, format: string): CitytraceError =>
  inputError(`${name}: the ${format} is truncated or damaged. Copy or export it again.`);

export const chunksOf = ({ content }: Pick<VectorSource, 'content'>): Chunks =>
  typeof content === 'function' ? content() : createReadStream(content.path, { highWaterMark: 2 ** 20 });

/** Writes chunks to a temporary file. */
export async function spool(
  { temp, signal }: ParquetContext,
  chunks: Chunks,
): Promise<{ path: string; size: number }> {
  const path = temp.newFile('.tmp');
  await writeFile(path, chunks, { signal }).catch((error) =>
    Promise.reject(fileError(`The temporary folder ${temp.path}`, error)),
  );
  return { path, size: statSync(path).size };
}

/** A path at which the file can be read at any offset. */
export async function seekable(context: OpenContext, file: InputFile): Promise<string> {
  if (file.size !== undefined && !isRemote(file.name)) return file.name;
  return (await spool(context, namingErrors(file.name, file.read()))).path;
}

/** The one layer there is, or the one that was asked for. */
export function chooseLayer(
  file: string,
  names: readonly string[],
  { layer, layerFlag = '--layer' }: VectorOptions,
): string {
  const chosen =
    layer === undefined
      ? names.length === 1
        ? names[0]
        : undefined
      : (names.find((name) => name === layer) ??
        names.find((name) => name.toLowerCase() === layer.toLowerCase()));
  if (chosen !== undefined) return chosen;
  if (names.length === 0)
    throw inputError(`${file}: it holds no layer of features. Check the export that made it.`);
  const cause = layer === undefined ? 'it has several layers' : `it has no layer "${layer}"`;
  throw inputError(`${file}: ${cause}. Choose one with ${layerFlag}: ${names.join(', ')}`);
}
