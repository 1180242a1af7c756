import { ByteBuffer, textOf, utf8, viewOf } from '../../columns/bytes.js';
import { inChunks } from '../../columns/chunks.js';
import { Texts } from '../../columns/texts.js';
import { isoDate, isoOffset } from '../../columns/time/calendar.js';
import { Clock } from '../../columns/time/clock.js';
import { DAY, SECOND } from '../../columns/time/units.js';
import type { Crs } from '../../geo/crs-plain.js';
import { APOSTROPHE, needsGuard } from '../delimited/formula.js';

export interface OutputColumn {
  readonly name: string;
  /** `seconds` is a time that is written as a number, and a `line` is positions, in a binary row. */
  readonly type: 'text' | 'integer' | 'decimal' | 'date' | 'time' | 'seconds' | 'line';
  /** Whether a line is in metres. */
  readonly planar?: boolean;
  /** The system that was asked for, of a line or a coordinate. */
  readonly crs?: Crs;
  /** Text that is copied from the input, and so may be numbers or dates. */
  readonly isCarried?: boolean;
  /** How many a sheet shows. */
  readonly decimals?: number;
}

export interface RowFormat {
  /** `binary-rows.ts` describes the last. */
  readonly syntax: 'csv' | 'tsv' | 'jsonl' | 'spaces' | 'binary';
  readonly columns: readonly OutputColumn[];
  /** Puts a `'` before text that a spreadsheet would run. */
  readonly guard: boolean;
  /** The zone that times are written in. Without one they have no offset. */
  readonly zone?: string;
  /** The rows become features: of their `line` column, or else of their position. */
  readonly geographic?: boolean;
  /** The binary rows go to Parquet, so a task that has many may turn them into row groups itself. */
  readonly takesRowGroups?: boolean;
}

export const ROW_MARK = 1;
export const NO_TEXT = -1;

export const isText = ({ type }: OutputColumn): boolean => type === 'text' || type === 'line';

const [QUOTE, BACKSLASH, LF, CR, ZERO, POINT, COLON, LETTER_T] = utf8('"\\\n\r0.:T');
const POWERS_OF_TEN = Array.from({ length: 10 }, (_, places) => 10 ** places);
const DELIMITERS = { csv: ',', tsv: '\t', jsonl: ',', spaces: ' ', binary: '' };

export function headerLine(format: RowFormat): string {
  if (format.syntax !== 'csv' && format.syntax !== 'tsv') return '';
  const [out, names] = [new ByteBuffer(), Texts.from(format.columns.map((column) => column.name))];
  const row = new RowEncoder(out, format);
  for (let column = 0; column < names.count; column++) row.text(names, column);
  row.end();
  return textOf(out.contents());
}

/** What goes before each cell of a row, and then what ends it. */
export function leadsOf({ syntax, columns }: RowFormat): string[] {
  if (syntax !== 'jsonl') return [...columns.map((_, i) => (i ? DELIMITERS[syntax] : '')), '\n'];
  return [...columns.map(({ name }, i) => `${i ? ',' : '{'}${JSON.stringify(name)}:`), '}\n'];
}

/** Writes rows as bytes, a cell at a time in the order of the columns. NaN, or no index, is an empty cell. */
export class RowEncoder {
  /** How many cells have been given a `'`. */
  guarded = 0;
  private column = 0;
  private readonly json: boolean;
  private readonly binary: boolean;
  /** The columns whose cells are doubles. Whatever goes to another is spelled out. */
  private readonly areDoubles: boolean[];
  /** Where the open text of a binary row begins, or 0. */
  private textStart = 0;
  readonly delimiter: number;
  private readonly jsonKeys: DataView[];
  private readonly clock: Clock;
  private readonly dates = new Map<number, DataView>();
  private readonly scratch = new ByteBuffer();
  private readonly ends = new Int32Array(2);
  private scratchTexts?: Texts;

  constructor(
    private readonly out: ByteBuffer,
    private readonly format: RowFormat,
  ) {
    this.json = format.syntax === 'jsonl';
    this.binary = format.syntax === 'binary';
    this.areDoubles = format.columns.map((column) => this.binary && !isText(column));
    this.delimiter = DELIMITERS[format.syntax].charCodeAt(0) || 0;
    this.jsonKeys = leadsOf(format).map((lead) => viewOf(utf8(lead)));
    this.clock = new Clock(format.zone);
  }

  text(texts: Texts, index: number | undefined): this {
    if (index === undefined) return this.empty();
    return this.binary ? this.digits(texts, index) : this.begin().bareText(texts, index);
  }

  /** The empty string is an empty cell. */
  string(text: string): this {
    if (text === '') return this.empty();
    const { scratch, ends } = this;
    scratch.length = 0;
    scratch.appendText(text);
    ends[1] = scratch.length;
    if (this.scratchTexts?.bytes !== scratch.bytes) this.scratchTexts = new Texts(scratch.bytes, ends);
    return this.text(this.scratchTexts, 0);
  }

  /** Positions as x, y, x, y…, in a binary row. With none, it is no geometry. */
  line(path: readonly number[]): this {
    const { out } = this.begin();
    const at = out.extend(8 * path.length);
    for (let i = 0; i < path.length; i++) out.view.setFloat64(at + 8 * i, path[i] + 0, true);
    return this;
  }

  /** A text with nothing before it. */
  bareText(texts: Texts, index: number): this {
    const { out, json, delimiter } = this;
    const { bytes, view } = texts;
    const start = texts.starts[index];
    const end = texts.starts[index + 1];
    let special = false;
    for (let at = start; at < end && !special; at++) {
      const byte = bytes[at];
      special =
        byte === QUOTE ||
        (json ? byte < 0x20 || byte === BACKSLASH : byte === delimiter || byte === LF || byte === CR);
    }
    if (special && json) {
      out.appendText(JSON.stringify(texts.string(index)));
      return this;
    }
    if (special || json) out.push(QUOTE);
    if (this.format.guard && needsGuard(bytes, start, end)) {
      out.push(APOSTROPHE);
      this.guarded++;
    }
    if (special) out.appendText(texts.string(index).replaceAll('"', '""'));
    else out.append(view, start, end);
    if (special || json) out.push(QUOTE);
    return this;
  }

  /** A whole number that is already text. */
  digits(texts: Texts, index: number): this {
    if (this.takesDouble()) return this.verbatim(texts.string(index));
    this.begin().out.append(texts.view, texts.starts[index], texts.starts[index + 1]);
    return this;
  }

  integer(value: number): this {
    if (Number.isNaN(value)) return this.empty();
    if (this.takesDouble()) return this.double(value);
    this.begin().whole(value);
    return this;
  }

  /** Rounded to so many places, at most 9, with no zeros at the end. */
  decimal(value: number, places: number): this {
    if (Number.isNaN(value)) return this.empty();
    const scale = POWERS_OF_TEN[places];
    const scaled = Math.round(Math.abs(value) * scale);
    const whole = Math.floor(scaled / scale);
    if (this.takesDouble())
      return this.double(Math.sign(value) * (scaled < 2 ** 53 ? scaled / scale : whole));
    this.begin().whole(whole, value < 0 && scaled > 0);
    this.fraction(scaled < 2 ** 53 ? (scaled - whole * scale) | 0 : 0, places);
    return this;
  }

  /** JSON that is already written. */
  verbatim(text: string): this {
    if (this.takesDouble()) return this.double(text === '' ? NaN : Number(text));
    this.begin().out.appendText(text);
    return this;
  }

  /** A day counted from 1970. */
  date(day: number): this {
    if (this.takesDouble()) return this.double(day);
    this.begin().quoteJson().day(day);
    return this.quoteJson();
  }

  time(time: number): this {
    if (Number.isNaN(time)) return this.empty();
    if (this.format.columns[this.column].type === 'seconds') return this.decimal(time / SECOND, 6);
    if (this.takesDouble()) return this.double(time);
    const { out } = this.begin().quoteJson();
    const offset = this.clock.offsetAt(time);
    const day = Math.floor((time + offset) / DAY);
    const sinceMidnight = time + offset - day * DAY;
    const seconds = Math.floor(sinceMidnight / SECOND);
    this.day(day);
    this.padded(LETTER_T, (seconds / 3600) | 0, 2);
    this.padded(COLON, ((seconds / 60) | 0) % 60, 2);
    this.padded(COLON, seconds % 60, 2);
    const micros = sinceMidnight - seconds * SECOND;
    if (micros > 0) this.padded(POINT, micros % 1000 ? micros : micros / 1000, micros % 1000 ? 6 : 3);
    if (this.format.zone !== undefined) out.appendText(isoOffset(offset));
    return this.quoteJson();
  }

  empty(): this {
    if (this.takesDouble()) return this.double(NaN);
    if (this.begin().json) this.out.appendText('null');
    else if (this.binary) this.closeText(NO_TEXT);
    return this;
  }

  end(): void {
    if (this.json) this.out.push(0x7d);
    if (this.binary) this.closeText();
    else this.out.push(LF);
    this.column = 0;
  }

  private takesDouble(): boolean {
    return this.binary && this.areDoubles[this.column];
  }

  private double(value: number): this {
    const at = this.beginBinary(8);
    // As in text, there is only one zero.
    this.out.view.setFloat64(at, value + 0, true);
    return this;
  }

  /** Returns where the cell's first bytes go. */
  private beginBinary(size: number): number {
    this.closeText();
    if (this.column++ === 0) this.out.push(ROW_MARK);
    return this.out.extend(size);
  }

  private closeText(length = this.out.length - this.textStart): void {
    if (this.textStart > 0) this.out.view.setInt32(this.textStart - 4, length, true);
    this.textStart = 0;
  }

  private begin(): this {
    if (this.binary) {
      this.textStart = this.beginBinary(4) + 4;
      return this;
    }
    const key = this.jsonKeys[this.column];
    if (this.json) this.out.append(key, 0, key.byteLength);
    else if (this.column > 0) this.out.push(this.delimiter);
    this.column++;
    return this;
  }

  private quoteJson(): this {
    if (this.json) this.out.push(QUOTE);
    return this;
  }

  private day(day: number): void {
    let text = this.dates.get(day);
    if (!text) this.dates.set(day, (text = viewOf(utf8(isoDate(day)))));
    this.out.append(text, 0, text.byteLength);
  }

  /** Digits with nothing before them. */
  whole(value: number, negative = value < 0): void {
    if (negative) this.out.push(0x2d);
    const size = Math.abs(value);
    if (size >= 2 ** 31) return this.out.appendText(String(size));
    let width = 1;
    for (let limit = 10; size >= limit; limit *= 10) width++;
    this.fill(this.out.extend(width), size, width);
  }

  private fraction(value: number, width: number): void {
    if (value === 0) return;
    for (; value % 10 === 0; width--) value = (value / 10) | 0;
    this.padded(POINT, value, width);
  }

  private padded(lead: number, value: number, width: number): void {
    const at = this.out.extend(1 + width);
    this.out.bytes[at] = lead;
    this.fill(at + 1, value, width);
  }

  private fill(at: number, value: number, width: number): void {
    const { bytes } = this.out;
    for (let rest = value | 0, i = at + width - 1; i >= at; i--, rest = (rest / 10) | 0)
      bytes[i] = ZERO + (rest % 10);
  }
}

export const rowChunks = (
  count: number,
  format: RowFormat,
  write: (item: number, row: RowEncoder) => void,
): Generator<Uint8Array> => inChunks(count, (out) => new RowEncoder(out, format), write);
