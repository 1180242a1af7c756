import { inputError, usageError } from '../../../errors.js';
import type { Field, Layer } from '../../../formats/features/layer.js';
import type { VectorSource } from '../../../formats/features/source.js';
import type { Crs } from '../../../geo/crs-plain.js';
import { systemOf } from '../../../geo/crs.js';
import type { Box, TypeName } from '../../../geo/geometry.js';
import type { RowChunks } from '../../../io/chunks.js';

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

export type Place = { readonly boxes: readonly Box[] } | { readonly code: string };

/** An entry is a record with this label. The key is a code, or a document's id. A feature with no geometry has no codes and no box. */
export type EntryLabel = [key: string, codes: string, ...box: Box | []];

export const codesIn = ([, codes]: EntryLabel): string[] => (codes === '' ? [] : codes.split(' '));
export const boxIn = ([, , ...box]: EntryLabel): Box | null => (box.length === 0 ? null : box);

export interface ParcelStore {
  readonly name: string;
  readonly facts: StoreFacts;
  /**
   * The features at a place, or all of them, each once and as entries.
   * It may give some more than were asked for.
   */
  search(place?: Place): Pick<VectorSource, 'estimatedSize' | 'splits' | 'remoteSplits'>;
  close(): Promise<void> | void;
}

/** Of a whole store, under their names in the summary. */
export type StoreCounts = Record<'features' | 'with_one_code', number>;

/** By which the features of a load may replace stored ones: their ids, or in a store with no ids their boxes. */
export interface LoadedKeys {
  readonly ids: string[];
  readonly boxes: (Box | null)[];
}

/** The features of a store that a load writes again, unless it replaces them. */
export interface Held {
  readonly estimatedSize: number;
  /** They depend on what is loaded. */
  readonly needsKeys: boolean;
  features(keys: LoadedKeys): Pick<VectorSource, 'estimatedSize' | 'splits'>;
}

/** Where a load goes. */
export interface Destination {
  /** The one that it writes. */
  readonly format: number;
  /** Of the store as it is. */
  readonly facts?: StoreFacts;
  /** For a load of so many bytes. One that changes the codes or brings in ids rearranges the whole store. */
  readonly hold?: (bytes: number, isRearranged: boolean) => Held;
  /** It takes one entry for each feature, under an id, and not one for each code. */
  readonly isIndex?: boolean;
  /** `files` are the names of those being loaded, without their folders. */
  write(facts: StoreFacts, entries: () => RowChunks, files: readonly string[]): Promise<void>;
}

export function requireKnownFormat(name: string, format: number, newest: number): void {
  if (!(format >= 1 && format <= newest))
    throw inputError(
      `${name}: this store has format ${format}, and this citytrace reads up to format ${newest}. Upgrade citytrace.`,
    );
}

/** `--crs` can give a store the system that it lacks, but not another. */
export function requireNoOwnCrs({ name, facts }: ParcelStore, given: Crs | undefined): void {
  if (given && systemOf(facts.crs))
    throw usageError(
      `--crs does not apply to ${name}, which has its own system. For the patches, use --patch-crs.`,
    );
}

export function layerOf({ fields, crs, types }: StoreFacts): Layer {
  const widest = types.find((type) => type.startsWith('Multi')) ?? types.at(0);
  return { fields, crs, geometry: types.every((type) => widest!.endsWith(type)) ? widest : undefined };
}

export const sourceOf = (store: ParcelStore, place?: Place): VectorSource => ({
  name: store.name,
  ...layerOf(store.facts),
  ...store.search(place),
  isStored: true,
});
