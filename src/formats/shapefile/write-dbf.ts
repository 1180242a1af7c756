import { formatCount, listSome, printable } from '../../wording.js';
import { claimName, type Field, type Value } from '../features/layer.js';

const [NAME_BYTES, TEXT_BYTES, FIELD_BYTES, MOST_FIELDS, MOST_ROW_BYTES] = [10, 254, 32, 2046, 65_535];
/** Other programs read a wider whole number as a double, and round it. */
const [MOST_DECIMALS, MOST_DIGITS] = [15, 18];
/** The longest spelling of a double. */
const NUMBER_BYTES = 25;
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

/** Whether it can be written with no exponent, and no digit lost. */
const isPlain = (value: number, decimals: number): boolean =>
  decimals <= MOST_DECIMALS && Math.abs(value) < 1e21;

/** Whether a column of this type gives the value back. */
function holds(type: Field['type'], value: Value): boolean {
  if (type === 'integer') return /^-?\d+$/.test(String(value)) && String(value).length <= MOST_DIGITS;
  if (type === 'date') return /^\d{4}-\d\d-\d\d$/.test(String(value));
  return type !== 'decimal' || typeof value === 'number';
}

/** A table in UTF-8. Its columns are as wide as their values, so all rows must be measured before any is encoded. */
export class DbfWriter {
  private count = 0;
  /** For decimals, of the part before the point. */
  private readonly widths: number[];
  private readonly decimals: number[];
  /** What a column of decimals needs for those that have an exponent. */
  private readonly leastWidths: number[];
  private readonly names: string[];
  /** A column becomes text if its own type cannot hold a value. */
  private readonly fields: Field[];

  /** `refusal` makes the error for what a Shapefile cannot do. */
  constructor(
    fields: readonly Field[],
    private readonly refusal: (cause: string) => Error,
  ) {
    if (fields.length > MOST_FIELDS)
      throw refusal(`holds ${formatCount(MOST_FIELDS)} attributes, and there are more`);
    // A table must have a column.
    this.fields = fields.length > 0 ? [...fields] : [{ name: 'FID', type: 'integer' }];
    this.widths = this.fields.map(() => 1);
    this.leastWidths = this.fields.map(() => 0);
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
      const { name, type } = this.fields[at];
      if (value === null || type === 'boolean') return;
      if (!holds(type, value)) {
        if (type === 'decimal') [this.decimals[at], this.widths[at]] = [0, NUMBER_BYTES];
        this.fields[at] = { name, type: 'text' };
      }
      if (this.fields[at].type === 'decimal') return this.measureDecimal(at, value as number);
      const width = Buffer.byteLength(String(value));
      if (width > TEXT_BYTES)
        throw this.refusal(
          `holds texts of ${TEXT_BYTES} bytes, and the ${printable(name)} of feature ${formatCount(this.count)} has ${formatCount(width)}`,
        );
      this.widths[at] = Math.max(this.widths[at], width);
    });
  }

  notes(file: string): string[] {
    const renamed = this.fields.flatMap(({ name }, at) =>
      name === this.names[at] ? [] : [`${name} → ${this.names[at]}`],
    );
    return renamed.length > 0
      ? [`A Shapefile's field names hold 10 bytes, so ${file} shortens ${listSome(renamed, 40)}.`]
      : [];
  }

  /** Of the rows that have been measured. */
  get fileBytes(): number {
    const { rowBytes } = this;
    if (rowBytes > MOST_ROW_BYTES)
      throw this.refusal('holds 64 KB of attributes a feature, and these are more');
    return FIELD_BYTES * (this.fields.length + 1) + this.count * rowBytes + 2;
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

  private get rowBytes(): number {
    return this.fields.reduce((total, _, at) => total + this.widthOf(at), 1);
  }

  private measureDecimal(at: number, value: number): void {
    const decimals = decimalsOf(value);
    if (isPlain(value, decimals)) {
      this.decimals[at] = Math.max(this.decimals[at], decimals);
      this.widths[at] = Math.max(this.widths[at], value.toFixed(0).length);
    } else this.leastWidths[at] = NUMBER_BYTES;
  }

  private widthOf(at: number): number {
    if (this.fields[at].type === 'date') return 8;
    return Math.max(this.leastWidths[at], this.widths[at] + (this.decimals[at] && 1 + this.decimals[at]));
  }

  private cell(at: number, value: Value, width: number): string {
    const { type } = this.fields[at];
    if (type === 'boolean') return value ? 'T' : 'F';
    if (type === 'date') return String(value).replaceAll('-', '');
    if (type === 'decimal') {
      const number = value as number;
      const needsExponent = this.leastWidths[at] > 0 && !isPlain(number, decimalsOf(number));
      return (needsExponent ? number.toExponential() : number.toFixed(this.decimals[at])).padStart(width);
    }
    return type === 'integer' ? String(value).padStart(width) : String(value);
  }
}
