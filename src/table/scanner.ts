import { sameBytes, utf8, viewOf } from '../columns/bytes.js';
import { APOSTROPHE, needsGuard } from './formula.js';
import { Rows, spaceAt } from './rows.js';

export interface Dialect {
  /** A space stands for any run of spaces. */
  readonly delimiter: number;
  readonly newline: number;
  readonly width: number;
  /** The cells that will be read. Only these are trimmed and unquoted. */
  readonly used: readonly number[];
  /** The header line, to be recognised where files have been joined end to end. */
  readonly header?: string;
  /** Leaves the `'` that guards a formula. */
  readonly rawText?: boolean;
  /** Numbers rows by record, for text that was made from a file without lines. */
  readonly byRecord?: boolean;
}

/** A quote that is still open after this many bytes is a stray one. */
export const MAX_QUOTED_BYTES = 2 ** 20;

const [QUOTE, SPACE, CR] = utf8('" \r');
const [NOT_QUOTED, STRAY_QUOTE, UNFINISHED] = [-1, -2, -3];

/** Bytes with which white space, a quote or a formula guard can begin or end. */
const UNUSUAL_EDGE = new Uint8Array(256).fill(1, 0, SPACE + 1);
for (const byte of [QUOTE, APOSTROPHE, 0xc2, 0xe3, 0xa0, 0x80]) UNUSUAL_EDGE[byte] = 1;

/** The bytes with a line end last and room after it, so that loops need no bounds checks. */
function withSentinel(bytes: Uint8Array, newline: number): Uint8Array {
  const { buffer, byteOffset, length } = bytes;
  if (bytes[length - 1] === newline && byteOffset + length + 4 <= buffer.byteLength) {
    return new Uint8Array(buffer, byteOffset, length + 4);
  }
  const copy = new Uint8Array(length + 5);
  copy.set(bytes);
  copy[length] = newline;
  return copy;
}

/** Splits delimited text into cells without making a string. It unquotes in place. */
export class Scanner extends Rows {
  private position = 0;
  private readonly end: number;
  private readonly used: Int32Array;
  private readonly needed: number;
  private readonly header: DataView;
  private readonly quoted: Uint8Array;
  private anyQuoted = false;
  private innerLines = 0;

  constructor(
    text: Uint8Array,
    private readonly dialect: Dialect,
    private readonly final: boolean,
  ) {
    super(withSentinel(text, dialect.newline), dialect.width);
    this.end = text.length;
    this.used = Int32Array.from(new Set(dialect.used));
    this.needed = Math.max(-1, ...dialect.used) + 1;
    this.header = viewOf(utf8(dialect.header ?? ''));
    this.quoted = new Uint8Array(dialect.width + 1);
  }

  next(): boolean {
    while (this.position < this.end) {
      if (!this.split()) return false;
      const { bytes, starts, ends, used, rowStart, rowEnd, header } = this;
      if (this.cellCount < this.needed) {
        this.fault ??= 'bad_field_count';
        starts.fill(0, this.cellCount);
        ends.fill(0, this.cellCount);
      }
      if (rowEnd - rowStart === header.byteLength && rowEnd > rowStart) {
        if (sameBytes(this.view, rowStart, header, 0, rowEnd - rowStart)) this.fault = 'repeated_header';
      }
      let filled = false;
      for (let i = 0; i < used.length; i++) {
        const cell = used[i];
        if (
          this.anyQuoted ||
          (UNUSUAL_EDGE[bytes[starts[cell]]] | UNUSUAL_EDGE[bytes[ends[cell] - 1]]) !== 0
        ) {
          this.clean(cell);
        }
        if (starts[cell] < ends[cell]) filled = true;
      }
      if (filled || !this.isBlank(rowStart, rowEnd)) return true;
    }
    return false;
  }

  /** Finds the cells of the record at `position`. False if it runs past the piece. */
  private split(): boolean {
    const { bytes, view, starts, ends } = this;
    const { delimiter, newline, width } = this.dialect;
    const delimiters = Math.imul(delimiter, 0x01010101);
    const newlines = Math.imul(newline, 0x01010101);
    let at = (this.rowStart = this.position);
    let cell = 0;
    this.fault = undefined;
    if (this.anyQuoted) this.quoted.fill(0);
    this.anyQuoted = false;
    this.innerLines = 0;
    for (; ; at++) {
      let start = at;
      if (bytes[at] === QUOTE || bytes[at] === SPACE) {
        while (bytes[at] === SPACE) at++;
        start = at;
        const after = bytes[at] === QUOTE ? this.skipQuoted(at) : NOT_QUOTED;
        if (after === UNFINISHED) {
          this.unfinished = bytes.slice(this.rowStart, this.end);
          this.position = this.end;
          return false;
        }
        if (after === STRAY_QUOTE) this.fault = 'bad_quoting';
        if (after >= 0) {
          at = after;
          this.quoted[Math.min(cell, width)] = 1;
          this.anyQuoted = true;
        }
      }
      // Four bytes at a time: a byte of `a` or `b` is zero where the text has a delimiter or a line end.
      for (; ; at += 4) {
        const word = view.getInt32(at, true);
        const a = word ^ delimiters;
        const b = word ^ newlines;
        const found = ((((a - 0x01010101) | 0) & ~a) | (((b - 0x01010101) | 0) & ~b)) & 0x80808080;
        if (found !== 0) {
          at += (31 - Math.clz32(found & -found)) >> 3;
          break;
        }
      }
      if (cell < width) {
        starts[cell] = start;
        ends[cell] = at;
      } else if (!this.isBlank(start, at)) this.fault ??= 'bad_field_count';
      cell++;
      if (bytes[at] === newline) break;
    }
    this.cellCount = cell;
    this.position = at + 1;
    this.rowEnd = at > this.rowStart && bytes[at - 1] === CR ? at - 1 : at;
    if (cell <= width && ends[cell - 1] > starts[cell - 1]) ends[cell - 1] = this.rowEnd;
    this.line = this.lines;
    this.lines += this.dialect.byRecord ? 1 : 1 + this.innerLines;
    return true;
  }

  /** The position after the quote that closes the cell, or why there is none. */
  private skipQuoted(open: number): number {
    const { bytes, end } = this;
    const { delimiter, newline } = this.dialect;
    const limit = Math.min(end, open + MAX_QUOTED_BYTES);
    let lines = 0;
    for (let at = open + 1; at < limit; at++) {
      if (bytes[at] === newline) lines++;
      if (bytes[at] !== QUOTE) continue;
      if (bytes[++at] === QUOTE) continue;
      let next = at;
      while (bytes[next] !== delimiter && bytes[next] !== newline && spaceAt(bytes, next) === 1) next++;
      // Text that merely begins with a quoted word, like "The Pit" Bar, is taken as it stands.
      if (bytes[next] !== delimiter && bytes[next] !== newline) return lines > 0 ? STRAY_QUOTE : NOT_QUOTED;
      this.innerLines += lines;
      return at;
    }
    return limit < open + MAX_QUOTED_BYTES && !this.final ? UNFINISHED : STRAY_QUOTE;
  }

  private clean(cell: number): void {
    const { bytes, starts, ends } = this;
    this.trim(cell);
    if (this.quoted[cell] === 1) {
      let to = ++starts[cell];
      for (let from = to; from < ends[cell] - 1; from += bytes[from] === QUOTE ? 2 : 1)
        bytes[to++] = bytes[from];
      ends[cell] = to;
      this.trim(cell);
    }
    const guarded = bytes[starts[cell]] === APOSTROPHE && starts[cell] < ends[cell] && !this.dialect.rawText;
    if (guarded && needsGuard(bytes, starts[cell], ends[cell])) starts[cell]++;
  }

  private isBlank(start: number, end: number): boolean {
    for (let at = start; at < end; at++) {
      const byte = this.bytes[at];
      if (byte > SPACE && byte !== QUOTE && byte !== this.dialect.delimiter) return false;
    }
    return true;
  }
}
