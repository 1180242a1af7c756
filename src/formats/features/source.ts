import type { SplitSource } from '../../engine/engine.js';
import { bytesOf, openedPart } from '../../engine/splits.js';
import { type CitytraceError, inputError } from '../../errors.js';
import type { ReadOptions } from '../context.js';
import { featuresIn } from './decoder.js';
import type { Layer, SourceFeature, Value } from './layer.js';

export interface VectorOptions extends ReadOptions {
  /** Which layer of a GeoPackage or a geodatabase, or which Shapefile of a zip. */
  layer?: string;
  /** Without that, the one to take if there are several. */
  likelyLayer?: string;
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

/** A layer, and its features in splits. */
export interface VectorSource extends Layer, Omit<SplitSource<unknown>, 'plan'> {
  /** From a store: the geometry is sound, and the label holds its codes. */
  readonly isStored?: boolean;
  /** Its lines meet only where they share a vertex, however near they come elsewhere. */
  readonly isNetwork?: boolean;
  /** The values of the last fields, which come from the names of folders and are in no record. */
  readonly folderValues?: readonly Value[];
}

export const damaged = (name: string, format: string): CitytraceError =>
  inputError(`${name}: the ${format} is truncated or damaged. Copy or export it again.`);

/** Reads a source in the calling thread, in splits of about `size`. */
export async function* featuresOf(
  { splits }: Pick<VectorSource, 'splits'>,
  size = 2 ** 18,
): AsyncGenerator<() => Iterable<SourceFeature>> {
  for await (const split of splits(size)) {
    const piece = { bytes: bytesOf(split.content), part: await openedPart(split) };
    yield () => featuresIn(piece);
  }
}

/** The one layer there is, or the one that was asked for. */
export function chooseLayer(
  file: string,
  names: readonly string[],
  { layer, likelyLayer, layerFlag = '--layer' }: VectorOptions,
): string {
  const wanted = layer ?? (names.length === 1 ? names[0] : likelyLayer);
  const chosen =
    names.find((name) => name === wanted) ??
    names.find((name) => name.toLowerCase() === wanted?.toLowerCase());
  if (chosen !== undefined) return chosen;
  if (names.length === 0)
    throw inputError(`${file}: it holds no layer of features. Check the export that made it.`);
  const cause = layer === undefined ? 'it has several layers' : `it has no layer "${layer}"`;
  throw inputError(`${file}: ${cause}. Choose one with ${layerFlag}: ${names.join(', ')}`);
}
