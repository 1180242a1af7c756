import { viewOf } from '../../columns/bytes.js';
import type { CutStretch, Split } from '../../engine/engine.js';
import { openerOf } from '../../engine/splits.js';
import type { PageStream, ParquetPart } from '../parquet/read/part.js';
import type { Column, Leaf } from '../parquet/read/schema.js';

// Spark reads a table, and `spark/Batches.java` gives its rows as pages of Parquet. Here those become splits.

/** As `spark/tables.py` describes a column. */
export interface SparkColumn {
  readonly name: string;
  readonly type: keyof typeof STORED;
  readonly scale: number;
}

const STORED = {
  string: ['text', 'BYTE_ARRAY', 0],
  binary: ['binary', 'BYTE_ARRAY', 0],
  decimal: ['decimal', 'BYTE_ARRAY', 0],
  long: ['integer', 'INT64', 8],
  float: ['float', 'FLOAT', 4],
  double: ['float', 'DOUBLE', 8],
  date: ['date', 'INT32', 4],
  timestamp: ['instant', 'INT64', 8],
  timestamp_ntz: ['time', 'INT64', 8],
} satisfies Record<string, [Leaf['kind'], Leaf['type'], number]>;

const MICROSECONDS = 6;

export function columnOf({ name, type: sparkType, scale: given }: SparkColumn, number: number): Column {
  const [[kind, type, width], levels] = [STORED[sparkType], { definition: 1, repetition: 0 }];
  const scale = sparkType.startsWith('timestamp') ? MICROSECONDS : given;
  const leaf = { number, kind, type, width, scale, isUnsigned: false, ...levels };
  return { name, ...levels, isRepeated: false, children: [], leaves: [leaf] };
}

/** One part of a scan. */
export interface BatchStretch extends Pick<ParquetPart, 'name' | 'columns' | 'firstRow'> {
  readonly opener: string;
  /** What else the opener must know of each split. */
  readonly more: object;
}

export const BATCH_CUTTER = openerOf(import.meta.url);

export function splitOfBatch(
  { name, columns, opener, more, firstRow }: BatchStretch,
  batch: Uint8Array,
): Split & { part: ParquetPart } {
  const [view, streams] = [viewOf(batch), new Map<number, PageStream>()];
  let end = 4 + 4 * columns.size;
  [...columns.values()].forEach(({ leaves }, at) => {
    const start = end;
    end += view.getInt32(4 + 4 * at, true);
    streams.set(leaves[0].number, { start, end, skip: 0, codec: 'UNCOMPRESSED' });
  });
  const rows = view.getInt32(0, true);
  // With a byte for each cell, as Java counted when it cut the batch.
  const size = batch.length + rows * columns.size;
  const part = { ...more, name, columns, streams, firstRow, rows, size };
  return { content: batch, size, opener, part };
}

export const cutStretch: CutStretch<BatchStretch> = function* (stretch, _, batches) {
  let { firstRow } = stretch;
  for (const batch of batches) {
    const split = splitOfBatch({ ...stretch, firstRow }, batch);
    firstRow += split.part.rows;
    yield split;
  }
};
