import { createReadStream } from 'node:fs';
import type { TextSource } from '../../engine/engine.js';
import { type CitytraceError, inputError } from '../../errors.js';
import type { Chunks } from '../../io/chunks.js';
import type { InputFile } from '../../io/files.js';
import type { OpenContext, ReadOptions } from '../context.js';
import type { Layer, Value } from './layer.js';

export interface VectorOptions extends ReadOptions {
  /** Which layer of a GeoPackage, or which Shapefile of a zip. */
  layer?: string;
  /** The flag that gave it, for messages. */
  layerFlag?: string;
  /** The prefix that its sheet has in `sheet`. */
  sheetPrefix?: string;
  /** Without `encoding`, that of a file which neither states its own nor is JSON. */
  assumedEncoding?: string;
  /** The attribute that features are known by. */
  id?: string;
  /** Z and M are wanted. Otherwise a reader may save the time. */
  keepsZm?: boolean;
}

/** A layer, and its features as records. */
export interface VectorSource
  extends Layer, Pick<TextSource<unknown>, 'name' | 'content' | 'estimatedSize' | 'parquetFile'> {
  /** From a store: the geometry is sound, and the label holds its codes. */
  readonly isStored?: boolean;
  /** The values of the last fields, which come from the names of folders and are in no record. */
  readonly folderValues?: readonly Value[];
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
