import type { RowChunks } from '../../io/chunks.js';
import type { OutputColumn } from '../encode/encoder.js';

/** A table of a workbook. Its rows are our own CSV, with no header. */
export interface Sheet {
  readonly name: string;
  readonly columns: readonly OutputColumn[];
  readonly rows: RowChunks;
}
