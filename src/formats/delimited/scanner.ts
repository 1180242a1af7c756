import { utf8 } from '../../columns/bytes.js';
import { APOSTROPHE, needsGuard } from './formula.js';
import { Rows } from '../../columns/rows.js';
import { copyIn, intsIn, wasm } from '../../columns/workspace.js';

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

/** The flag of a row in which some cell begins with `'`. */
const APOSTROPHE_FIRST = 8;

/** Takes over the workspace, and puts text in it with a line end after it, which scanning relies on. */
export function loadText(parts: Uint8Array[], newline: number): Uint8Array {
  wasm.reset();
  return copyIn(...parts, Uint8Array.of(newline)).subarray(0, -1);
}

/** Delimited text. The splitting is in `assembly/scanner.ts`. */
export class Scanner extends Rows {
  private readonly usedCells = intsIn(this.used);

  /** `text` comes from `loadText`. If it is `final`, a quote that it leaves open is a stray one. */
  constructor(
    readonly text: Uint8Array,
    private readonly dialect: Dialect,
    final: boolean,
  ) {
    super(text.length, dialect.used);
    const { delimiter, newline, width, byRecord = false } = dialect;
    const header = copyIn(utf8(dialect.header ?? ''));
    wasm.startScan(
      text.byteOffset,
      text.length,
      final,
      delimiter,
      newline,
      width,
      header.byteOffset,
      header.length,
      byRecord,
    );
  }

  next(): boolean {
    const { text, flags } = this;
    const count = (this.count = wasm.scanRows(
      this.table.byteOffset,
      this.capacity,
      this.usedCells.byteOffset,
      this.used.length,
    ));
    this.lineCount = wasm.linesScanned();
    if (wasm.unfinishedAt() !== 0) this.unfinished = text.slice(wasm.unfinishedAt() - text.byteOffset);
    for (let row = 0; row < count; row++)
      if (flags[row] & APOSTROPHE_FIRST && !this.dialect.rawText) this.unguard(row);
    return count > 0;
  }

  private unguard(row: number): void {
    for (const { starts, ends } of this.columns) {
      if (this.bytes[starts[row]] === APOSTROPHE && needsGuard(this.bytes, starts[row], ends[row]))
        starts[row]++;
    }
  }
}
