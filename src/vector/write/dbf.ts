import { plural, listSome } from '../../table/units.js';
import { claimName, type Field, type Value } from '../layer.js';

const [NAME_BYTES, TEXT_BYTES, FIELD_BYTES, MOST_DECIMALS] = [10, 254, 32, 15];
const LETTERS: Record<Field['type'], string> = {
  text: 'C',
  list: 'C',
  integer: 'N',
  decimal: 'N',
  boolean: 'L',
  date: 'D',
};

/** As many whole characters as fit. */
function cut(text: string, bytes: number): string {
  const buffer = Buffer.alloc(bytes);
  return buffer.toString('utf8', 0, buffer.write(text));
}

/** The decimals in the shortest spelling of a number. */
function decimalsOf(value: number): number {
  const [, fraction = '', exponent] = /(?:\.(\d+))?e(.+)/.exec(value.toExponential())!;
  return Math.max(0, fraction.length - Number(exponent));
}

/** A table in UTF-8. Its columns are as wide as their values, so all rows must be measured before any is encoded. */
export class DbfWriter {
  private count = 0;
  private cutTexts = 0;
  /** For numbers, of the part before the point. */
  private readonly widths: number[];
  private readonly decimals: number[];
  private readonly names: string[];
  private readonly fields: readonly Field[];

  constructor(fields: readonly Field[]) {
    // A table must have a column.
    this.fields = fields.length > 0 ? fields : [{ name: 'FID', type: 'integer' }];
    this.widths = this.fields.map(({ type }) => (type === 'date' ? 8 : 1));
    this.decimals = this.fields.map(({ type }) => Number(type === 'decimal'));
    const taken = new Set<string>();
    const fits = (name: string): boolean => Buffer.byteLength(name) <= NAME_BYTES;
    // Names that fit are claimed first, so that a shortened one never takes theirs.
    const whole = this.fields.map(({ name }) =>
      fits(name) && !taken.has(name.toLowerCase()) ? claimName(taken, name) : undefined,
    );
    this.names = this.fields.map(
      ({ name }, at) =>
        whole[at] ??
        claimName(taken, name, (given, suffix) => cut(given, NAME_BYTES - suffix.length) + suffix),
    );
  }

  measure(values: readonly Value[]): void {
    this.count++;
    values.forEach((value, at) => {
      const { type } = this.fields[at];
      if (value === null || type === 'boolean' || type === 'date') return;
      if (type === 'decimal')
        this.decimals[at] = Math.min(MOST_DECIMALS, Math.max(this.decimals[at], decimalsOf(Number(value))));
      const width = type === 'decimal' ? Number(value).toFixed(0).length : Buffer.byteLength(String(value));
      if (width > TEXT_BYTES) this.cutTexts++;
      this.widths[at] = Math.min(TEXT_BYTES, Math.max(this.widths[at], width));
    });
  }

  notes(file: string): string[] {
    const renamed = this.fields.flatMap(({ name }, at) =>
      name === this.names[at] ? [] : [`${name} to ${this.names[at]}`],
    );
    return [
      ...(renamed.length > 0
        ? [`A Shapefile's field names hold 10 bytes, so ${file} shortens ${listSome(renamed, 40)}.`]
        : []),
      ...(this.cutTexts > 0
        ? [
            `A Shapefile's texts hold 254 bytes, so ${file} cuts ${plural(this.cutTexts, 'value')} short. A .gpkg file keeps them whole.`,
          ]
        : []),
    ];
  }

  get rowBytes(): number {
    return this.fields.reduce((total, _, at) => total + this.widthOf(at), 1);
  }

  header(): Buffer {
    const bytes = Buffer.alloc(FIELD_BYTES * (this.fields.length + 1) + 1);
    // dBase III, and a fixed date, so that the same rows give the same bytes.
    bytes.set([3, 100, 1, 1]);
    bytes.writeUInt16LE(this.rowBytes, bytes.writeUInt16LE(bytes.length, bytes.writeUInt32LE(this.count, 4)));
    this.fields.forEach(({ type }, at) => {
      const start = FIELD_BYTES * (at + 1);
      bytes.write(this.names[at], start);
      bytes.write(LETTERS[type], start + 11);
      bytes.set([this.widthOf(at), this.decimals[at]], start + 16);
    });
    bytes[bytes.length - 1] = 0x0d;
    return bytes;
  }

  row(values: readonly Value[]): Buffer {
    const bytes = Buffer.allocUnsafe(this.rowBytes).fill(' ');
    let start = 1;
    values.forEach((value, at) => {
      const width = this.widthOf(at);
      if (value !== null) bytes.write(this.cell(at, value, width), start, width);
      start += width;
    });
    return bytes;
  }

  private widthOf(at: number): number {
    return this.widths[at] + (this.decimals[at] && 1 + this.decimals[at]);
  }

  private cell(at: number, value: Value, width: number): string {
    const { type } = this.fields[at];
    if (type === 'boolean') return value ? 'T' : 'F';
    if (type === 'date') return String(value).replaceAll('-', '');
    if (type === 'decimal') return Number(value).toFixed(this.decimals[at]).padStart(width);
    return type === 'integer' ? String(value).padStart(width) : String(value);
  }
}
