import { bufferOf, utf8, viewOf } from './bytes.js';
import { allBytes, type CellDictionary, copyIn, newInts, wasm } from './workspace.js';

/** One column of a batch: the cell of row `r` is `bytes[starts[r] .. ends[r]]`. */
export interface Cells {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** A column that its file has as numbers or times. Its cells hold no text, and are empty for the nulls. */
export interface TypedCells extends Cells {
  /** A `time` is on a wall clock. Both kinds of time count microseconds. */
  readonly kind: 'number' | 'time' | 'instant';
  /** Gives each row its value, or NaN if only its text can tell. `values` is in the workspace. */
  read(values: Float64Array): void;
  text(row: number): string;
}

export const isTyped = (cells: Cells): cells is TypedCells => 'kind' in cells;

export const isEmpty = ({ starts, ends }: Cells, row: number): boolean => starts[row] === ends[row];

/** What is wrong with a row, by the bit in its flags. `assembly/batch.ts` has 1, 2 and 4. */
export const FAULTS = {
  bad_encoding: 32,
  bad_quoting: 1,
  bad_field_count: 2,
  repeated_header: 4,
  bad_json: 16,
  no_geometry: 512,
  not_point: 1024,
  bad_geometry: 2048,
  placeholder_id: 64,
  masked_id: 128,
  rounded_id: 256,
} as const;

export const faultOf = (flags: number): string | undefined =>
  Object.entries(FAULTS).find(([, bit]) => flags & bit)?.[0];

/** The row's cells are sound all the same. */
export const isGeometryFault = (fault?: string): boolean => /geometry$|^not_point$/.test(fault ?? '');

/** Not a power of two: columns a multiple of 4 KiB apart would evict each other from the cache. */
const BATCH_ROWS = 1040;
const BATCH_CELLS = 2 ** 16;
const ROW_COLUMNS = 5;

/** Rows in batches of columns, which lie in the workspace and are filled again by each `next`. */
export abstract class Rows {
  count = 0;
  readonly capacity: number;
  /** Each row's first line, counted from 0 in this piece. */
  readonly lines: Int32Array;
  readonly rowStarts: Int32Array;
  readonly rowEnds: Int32Array;
  readonly cellCounts: Int32Array;
  readonly flags: Int32Array;
  /** The workspace. */
  bytes: Uint8Array;
  view: DataView;
  /** The lines consumed so far. */
  lineCount = 0;
  /** The start of a record that the piece does not finish. */
  unfinished: Uint8Array | undefined;
  protected readonly table: Int32Array;
  protected readonly used: number[];
  protected readonly columns: Cells[];
  private buffer?: Buffer;
  private readonly constants = new Map<number | undefined, Cells & { text: Uint8Array }>();

  /** `size` is about the bytes of all the rows as text. Only the cells in `used` can be read. */
  constructor(
    readonly size: number,
    used: readonly number[],
  ) {
    this.used = [...new Set(used)];
    const capacity = (this.capacity = Math.min(BATCH_ROWS, Math.ceil(BATCH_CELLS / (used.length + 1))));
    this.table = newInts(capacity * (ROW_COLUMNS + 2 * this.used.length));
    const column = (number: number): Int32Array =>
      this.table.subarray(number * capacity, (number + 1) * capacity);
    [this.lines, this.rowStarts, this.rowEnds, this.cellCounts, this.flags] = [0, 1, 2, 3, 4].map(column);
    this.columns = this.used.map((_, i) => ({
      starts: column(ROW_COLUMNS + 2 * i),
      ends: column(ROW_COLUMNS + 2 * i + 1),
    }));
    this.bytes = allBytes();
    this.view = viewOf(this.bytes);
  }

  /** Widens `bytes` to what has been allocated since. */
  seeAll(): void {
    this.bytes = allBytes();
    this.view = viewOf(this.bytes);
  }

  /** Gives all rows the same cell in a column that the text does not have. */
  addConstant(column: number, value: string): void {
    const [starts, ends] = [newInts(this.capacity), newInts(this.capacity)];
    this.constants.set(column, { starts, ends, text: copyIn(utf8(value)) });
    this.seeAll();
  }

  /** For each batch, since a reader may trim or empty a cell. */
  fillConstants(): void {
    for (const { starts, ends, text } of this.constants.values()) {
      starts.fill(text.byteOffset);
      ends.fill(text.byteOffset + text.length);
    }
  }

  /** Fills the batch. False if there are no more rows. */
  abstract next(): boolean;

  /** A column that the file lacks has empty cells. */
  cells(column: number | undefined): Cells {
    const constant = this.constants.get(column);
    if (constant) return constant;
    // Where all the cells are used, a search for each would take quadratic time.
    if (column !== undefined)
      return this.columns[this.used[column] === column ? column : this.used.indexOf(column)];
    return { starts: this.rowStarts, ends: this.rowStarts };
  }

  /** For a format that has types. Unlike `cells`, it does not make that spell the column. */
  typed?(column: number | undefined): TypedCells | undefined;

  /** A row as it was written, for a message. */
  line(row: number): string {
    return this.string({ starts: this.rowStarts, ends: this.rowEnds }, row);
  }

  string(cells: Cells, row: number): string {
    if (isTyped(cells)) return cells.text(row);
    const { starts, ends } = cells;
    if (this.buffer?.length !== this.bytes.length) this.buffer = bufferOf(this.bytes);
    return starts[row] === ends[row] ? '' : this.buffer.toString('utf8', starts[row], ends[row]);
  }

  /** Writes the number of each cell's text to `codes`, for the rows that are set in `wanted`. */
  intern({ starts, ends }: Cells, dictionary: CellDictionary, wanted: Uint8Array, codes: Int32Array): void {
    wasm.internCells(
      dictionary.address,
      starts.byteOffset,
      ends.byteOffset,
      wanted.byteOffset,
      this.count,
      codes.byteOffset,
    );
  }

  /** Takes out of the batch the rows with a fault, after showing each to `onFault`. */
  dropFaults(onFault: (row: number, fault: string) => void): void {
    const { flags, count } = this;
    let faults = 0;
    for (let row = 0; row < count; row++) faults |= flags[row];
    if (faults === 0) return;
    this.keepOnly((row) => {
      const fault = flags[row] === 0 ? undefined : faultOf(flags[row]);
      if (fault !== undefined) onFault(row, fault);
      return fault === undefined;
    });
  }

  protected keepOnly(isKept: (row: number) => boolean): void {
    const { table, capacity, count } = this;
    let kept = 0;
    for (let row = 0; row < count; row++) {
      if (isKept(row) && kept++ < row)
        for (let at = 0; at < table.length; at += capacity) table[at + kept - 1] = table[at + row];
    }
    this.count = kept;
  }
}

/**
 * Takes over the workspace, and reads the bytes of a split. With `keepsLines`, each row is also written out
 * between its `rowStarts` and `rowEnds`.
 */
export type RowReader = (bytes: Uint8Array, keepsLines: boolean) => Rows;

/** Numbers whose cells can be copied to the output, except where the end is 0. */
export interface SpelledNumbers extends Cells {
  readonly numbers: Float64Array;
}

/** A column of text as small numbers. */
export interface Coded {
  readonly cells: Cells;
  readonly dictionary: CellDictionary;
  readonly codes: Int32Array;
  /** Fills `codes` for the rows of the batch that are still kept. */
  read(): void;
}
