import { textOf, viewOf } from '../columns/bytes.js';

/** A cursor over rows. Cell `c` of the current row is `bytes[starts[c] .. ends[c]]`. */
export abstract class Rows {
  bytes: Uint8Array;
  view: DataView;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The cells that the current row has. */
  cellCount = 0;
  /** The current row's first line, counted from 0 in this piece. */
  line = 0;
  /** The lines consumed so far. */
  lines = 0;
  /** Where the current row lies in the piece. */
  rowStart = 0;
  rowEnd = 0;
  /** Why the current row cannot be read, if it cannot. */
  fault: string | undefined;
  /** The start of a record that the piece does not finish. */
  unfinished: Uint8Array | undefined;

  /** One cell past `width` is always empty; roles that the file lacks point at it. */
  constructor(bytes: Uint8Array, width: number) {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.starts = new Int32Array(width + 1);
    this.ends = new Int32Array(width + 1);
  }

  /** Moves to the next row. Empty lines are not rows. */
  abstract next(): boolean;

  isEmpty(cell: number): boolean {
    return this.starts[cell] === this.ends[cell];
  }

  string(cell: number): string {
    return textOf(this.bytes, this.starts[cell], this.ends[cell]);
  }

  /** Takes off ASCII, no-break and ideographic spaces. */
  protected trim(cell: number): void {
    const { bytes } = this;
    let [start, end] = [this.starts[cell], this.ends[cell]];
    for (let width; start < end && (width = spaceAt(bytes, start)) > 0;) start += width;
    while (start < end) {
      if (spaceAt(bytes, end - 1) === 1) end -= 1;
      else if (end - start >= 2 && spaceAt(bytes, end - 2) === 2) end -= 2;
      else if (end - start >= 3 && spaceAt(bytes, end - 3) === 3) end -= 3;
      else break;
    }
    this.starts[cell] = start;
    this.ends[cell] = end;
  }
}

/** The width in bytes of the white space that begins here, or 0. */
export function spaceAt(bytes: Uint8Array, at: number): number {
  const byte = bytes[at];
  if (byte <= 0x20) return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d) ? 1 : 0;
  if (byte === 0xc2) return bytes[at + 1] === 0xa0 ? 2 : 0;
  return byte === 0xe3 && bytes[at + 1] === 0x80 && bytes[at + 2] === 0x80 ? 3 : 0;
}
