import { ByteBuffer, copyInto, textOf, utf8 } from '../../columns/bytes.js';
import { FAULTS, Rows } from '../../columns/rows.js';
import { copyIn, intsIn, newBytes, wasm } from '../../columns/workspace.js';
import type { Dialect } from '../delimited/scanner.js';
import { isNestedTooDeep, JSON_STRING } from './json-size.js';

/** Each line is a row with no cells, empty lines too. The text comes from `loadText`. */
export class LineRows extends Rows {
  private position = 0;

  constructor(
    private readonly text: Uint8Array,
    private readonly newline: number,
    used: readonly number[] = [],
  ) {
    super(text.length, used);
  }

  next(): boolean {
    const { text } = this;
    const base = text.byteOffset;
    for (this.count = 0; this.count < this.capacity && this.position < text.length; this.lineCount++) {
      const row = this.count;
      const end = wasm.endOfLine(base + this.position, this.newline) - base;
      this.lines[row] = this.lineCount;
      this.rowStarts[row] = base + this.position;
      this.rowEnds[row] = base + (end > this.position && text[end - 1] === 0x0d ? end - 1 : end);
      this.flags[row] = 0;
      this.position = end + 1;
      if (this.fill?.(row) ?? true) this.count++;
    }
    return this.count > 0;
  }

  /** Gives a row its cells. False if the line is not a row after all. */
  protected fill?(row: number): boolean;
}

const STRING_OR_NUMBER = new RegExp(String.raw`${JSON_STRING}|-?\d[\d.eE+-]*`, 'g');

/** A JSON object with its numbers as they were written, or undefined if the text is not one. */
export function parseRecord(json: string): Record<string, unknown> | undefined {
  if (isNestedTooDeep(json)) return undefined;
  try {
    // A double would round a long id, so long numbers are put in quotes first.
    const exact = /\d{16}/.test(json)
      ? json.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${token}"`))
      : json;
    const value: unknown = JSON.parse(exact);
    return value && typeof value === 'object' && !Array.isArray(value) ? (value as never) : undefined;
  } catch {
    return undefined;
  }
}

export function cellText(value: unknown): string {
  if (typeof value === 'string') return value;
  // It was written with an exponent, which shows that it has been rounded.
  if (typeof value === 'number' && Math.abs(value) >= 2 ** 53) return value.toExponential();
  return value === undefined || value === null ? '' : JSON.stringify(value);
}

/** JSON Lines. The cells are the values of the given keys. */
export class JsonRows extends LineRows {
  private readonly values = new ByteBuffer();
  private valuesInWorkspace = newBytes(0);
  /** The rows whose cells are in `values`. The others' lie in their own lines. */
  private readonly parsedRows: number[] = [];
  /** Addresses in the workspace. */
  private readonly keys: number;
  private readonly firstCell = this.columns[0]?.starts.byteOffset ?? 0;

  constructor(
    text: Uint8Array,
    private readonly plan: { readonly header: readonly string[]; readonly dialect: Dialect },
  ) {
    super(text, plan.dialect.newline, plan.dialect.used);
    const keys = this.used.map((cell) => copyIn(utf8(plan.header[cell])));
    this.keys = intsIn(keys.flatMap(({ byteOffset, length }) => [byteOffset, length])).byteOffset;
  }

  override next(): boolean {
    this.values.length = this.parsedRows.length = 0;
    if (!super.next()) return false;
    if (this.values.length > this.valuesInWorkspace.length)
      this.valuesInWorkspace = newBytes(2 * this.values.length);
    copyInto(this.valuesInWorkspace, 0, this.values.contents());
    for (const offsets of this.columns.flatMap(({ starts, ends }) => [starts, ends])) {
      for (const row of this.parsedRows) offsets[row] += this.valuesInWorkspace.byteOffset;
    }
    this.seeAll();
    return true;
  }

  protected override fill(row: number): boolean {
    const { keys, columns, capacity } = this;
    const cells = this.firstCell + 4 * row;
    if (wasm.scanObject(this.rowStarts[row], this.rowEnds[row], keys, columns.length, cells, 4 * capacity))
      return true;
    const json = textOf(this.bytes, this.rowStarts[row], this.rowEnds[row]);
    if (json.trim() === '') return false;
    this.parsedRows.push(row);
    const record = parseRecord(json);
    if (!record) this.flags[row] = FAULTS.bad_json;
    this.columns.forEach(({ starts, ends }, i) => {
      const key = this.plan.header[this.used[i]];
      starts[row] = this.values.length;
      if (record && Object.hasOwn(record, key)) this.values.appendText(cellText(record[key]).trim());
      ends[row] = this.values.length;
    });
    return true;
  }
}
