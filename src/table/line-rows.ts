import { bufferOf, ByteBuffer, textOf } from '../columns/bytes.js';
import { Rows } from './rows.js';

/** Each line is a row of one cell, empty lines too. */
export class LineRows extends Rows {
  private position = 0;
  protected readonly text: Buffer;

  constructor(
    text: Uint8Array,
    private readonly newline: number,
    width = 1,
  ) {
    super(text, width);
    this.text = bufferOf(text);
  }

  next(): boolean {
    const { text, position } = this;
    if (position >= text.length) return false;
    const found = text.indexOf(this.newline, position);
    const end = found < 0 ? text.length : found;
    this.starts[0] = this.rowStart = position;
    this.ends[0] = this.rowEnd = end > position && text[end - 1] === 0x0d ? end - 1 : end;
    this.position = end + 1;
    this.line = this.lines++;
    return true;
  }
}

/** A JSON object with its numbers as they were written, or undefined if the text is not one. */
export function parseRecord(json: string): Record<string, unknown> | undefined {
  // A double would round a long id, so long numbers are put in quotes first.
  const exact = /\d{16}/.test(json)
    ? json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) => (token[0] === '"' ? token : `"${token}"`))
    : json;
  try {
    const value: unknown = JSON.parse(exact);
    return value && typeof value === 'object' && !Array.isArray(value) ? (value as never) : undefined;
  } catch {
    return undefined;
  }
}

export function cellText(value: unknown): string {
  if (typeof value === 'string') return value;
  return value === undefined || value === null ? '' : JSON.stringify(value);
}

/** JSON Lines. The cells are the values of the given keys. */
export class JsonRows extends LineRows {
  private readonly cells = new ByteBuffer();

  constructor(
    text: Uint8Array,
    newline: number,
    private readonly keys: readonly string[],
    private readonly used: readonly number[],
  ) {
    super(text, newline, keys.length);
  }

  override next(): boolean {
    let json = '';
    while (json.trim() === '') {
      if (!super.next()) return false;
      json = textOf(this.text, this.rowStart, this.rowEnd);
    }
    const record = parseRecord(json);
    const { cells, keys, used } = this;
    this.fault = record ? undefined : 'bad_json';
    cells.length = 0;
    for (const cell of used) {
      this.starts[cell] = cells.length;
      if (record && Object.hasOwn(record, keys[cell])) cells.appendText(cellText(record[keys[cell]]));
      this.ends[cell] = cells.length;
    }
    [this.bytes, this.view] = [cells.bytes, cells.view];
    for (const cell of used) this.trim(cell);
    return true;
  }
}
