import type { Split, SplitSource, Stretch, TextSource } from '../engine/engine.js';

/** What is to be read of a typed table. */
export interface CellSelection {
  /** The columns, in their order. */
  readonly cells: readonly number[];
  /** Those of them that play a role. */
  readonly roleCells: readonly number[];
  /** About how many bytes the rows of a split should have as text. */
  readonly size: number;
  /** How many rows come before the data, as a title does. */
  readonly skip: number;
  /** Only the rows that have one of these texts in this column. Asked only of a table with `ownRows`. */
  readonly only?: { readonly cell: number; readonly texts: readonly string[] };
}

/** A table whose cells are not lines of text. The `opener` of each split gives a `RowReader`. */
export interface TypedTable {
  splits(selection: CellSelection): Iterable<Split> | AsyncIterable<Split>;
  /** As those of a `SplitSource`. */
  readonly remoteSplits?: (selection: CellSelection) => Iterable<Stretch>;
  readonly scan?: (selection: CellSelection) => ReturnType<NonNullable<SplitSource<unknown>['scan']>>;
  /** How many rows it has, if we wrote it ourselves. */
  readonly ownRows?: number;
}

/** The content of any other table. */
export type Lines = TextSource<unknown>['content'];

export const isTypedTable = (content: object): content is TypedTable => 'splits' in content;

/** How the first rows of any typed table are spelled. */
export const TYPED_TEXT = {
  newline: 0x0a,
  syntax: 'delimited',
  encoding: 'utf-8',
  readableAgain: true,
  byRecord: true,
  hasCells: true,
} as const;
