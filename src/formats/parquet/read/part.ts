import type { Column } from './schema.js';

/** Where the pages of one leaf are in a split's bytes, and how many of their rows come before the split's. */
export interface PageStream {
  readonly start: number;
  readonly end: number;
  readonly skip: number;
  readonly codec: string;
}

/** What the reader of a split must know beside its bytes. */
export interface ParquetPart {
  readonly name: string;
  /** The selected columns, by their numbers in the file. */
  readonly columns: ReadonlyMap<number, Column>;
  /** By the number of the leaf. */
  readonly streams: ReadonlyMap<number, PageStream>;
  /** The rows of the selected groups that come before it. */
  readonly firstRow: number;
  readonly rows: number;
}
