import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs.js';
import type { Box, TypeName } from '../../geo/geometry.js';
import type { Chunks } from '../../table/streams.js';
import type { Field, Layer } from '../../vector/layer.js';
import type { VectorSource } from '../../vector/read/source.js';
import type { CellSearch } from '../quadtree.js';

export const STORE_FORMAT = 1;

/** What a store knows of itself. */
export interface StoreFacts {
  readonly format: number;
  readonly extent: Box;
  readonly level: number;
  readonly crs?: Crs;
  readonly fields: readonly Field[];
  /** The field by which a load replaces features. */
  readonly id?: string;
  readonly types: readonly TypeName[];
}

export interface ParcelStore {
  readonly name: string;
  readonly facts: StoreFacts;
  /**
   * The features in these cells, or all of them, each once and as records whose label is their codes.
   * It may give some more than were asked for.
   */
  search(cells?: CellSearch): Pick<VectorSource, 'estimatedSize'> & { content: () => Chunks };
  close(): void | Promise<void>;
}

export function requireKnownFormat(name: string, format: number): void {
  if (format !== STORE_FORMAT)
    throw inputError(
      `${name}: this store has format ${format}, and this citytrace reads format ${STORE_FORMAT}. Upgrade citytrace.`,
    );
}

export function layerOf({ fields, crs, types }: StoreFacts): Layer {
  const widest = types.find((type) => type.startsWith('Multi')) ?? types.at(0);
  return { fields, crs, geometry: types.every((type) => widest!.endsWith(type)) ? widest : undefined };
}

export const sourceOf = (store: ParcelStore, cells?: CellSearch): VectorSource => ({
  name: store.name,
  ...layerOf(store.facts),
  ...store.search(cells),
  isStored: true,
});
