import { textOf, viewOf } from '../../columns/bytes.js';
import { isText, NO_TEXT, type OutputColumn } from './encoder.js';

// The `binary` syntax, in which numbers never become text. A row is the byte `ROW_MARK` and then its cells, all
// little-endian. A text is its length in 32 bits, or `NO_TEXT`, and then its UTF-8. Any other cell is a double, NaN
// if it is empty: a time in microseconds, a date in days from 1970, `seconds` in seconds. Chunks hold whole rows.

/** Steps through the rows of a chunk. */
export class BinaryRows {
  /** Of the current row, by column: the number, or the length of the text. */
  readonly values: Float64Array;
  /** Where in `bytes` each text of the current row begins. */
  readonly starts: Int32Array;
  readonly view: DataView;
  private readonly areTexts: boolean[];
  private at = 0;

  constructor(
    readonly bytes: Uint8Array,
    columns: readonly OutputColumn[],
  ) {
    this.view = viewOf(bytes);
    this.areTexts = columns.map(isText);
    this.values = new Float64Array(columns.length);
    this.starts = new Int32Array(columns.length);
  }

  next(): boolean {
    const { view, values, starts, areTexts } = this;
    if (this.at === this.bytes.length) return false;
    let at = this.at + 1;
    for (let column = 0; column < areTexts.length; column++) {
      if (areTexts[column]) {
        const length = (values[column] = view.getInt32(at, true));
        starts[column] = at + 4;
        at += 4 + Math.max(length, 0);
      } else {
        values[column] = view.getFloat64(at, true);
        at += 8;
      }
    }
    this.at = at;
    return true;
  }

  cell(column: number): string | number | null {
    const [value, start] = [this.values[column], this.starts[column]];
    if (!this.areTexts[column]) return Number.isNaN(value) ? null : value;
    return value === NO_TEXT ? null : textOf(this.bytes, start, start + value);
  }
}
