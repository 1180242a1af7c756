import { textOf } from '../../columns/bytes.js';

/** A table of a FlatBuffer. What points outside the buffer is a `RangeError`, which the library would read as zeros. */
export class Table {
  private readonly at: number;
  private readonly fields: number;

  /** `pointer` is the place of the offset to it. */
  constructor(
    readonly view: DataView,
    pointer: number,
  ) {
    this.at = pointer + view.getUint32(pointer, true);
    this.fields = this.at - view.getInt32(this.at, true);
  }

  /** Where a field is, or 0 if it is left out. */
  place(field: number): number {
    const { view, fields } = this;
    const entry = 4 + 2 * field;
    const offset = entry < view.getUint16(fields, true) ? view.getUint16(fields + entry, true) : 0;
    return offset && this.at + offset;
  }

  byte(field: number): number {
    const at = this.place(field);
    return at && this.view.getUint8(at);
  }

  table(field: number): Table | undefined {
    const at = this.place(field);
    return at ? new Table(this.view, at) : undefined;
  }

  /** Where a vector's items begin, and how many there are. */
  vector(field: number, itemBytes: number): [start: number, count: number] {
    const { view } = this;
    const at = this.place(field);
    if (at === 0) return [0, 0];
    const start = at + view.getUint32(at, true) + 4;
    const count = view.getUint32(start - 4, true);
    if (start + count * itemBytes > view.byteLength) throw new RangeError('The vector is too long.');
    return [start, count];
  }

  tables(field: number): Table[] {
    const [start, count] = this.vector(field, 4);
    return Array.from({ length: count }, (_, item) => new Table(this.view, start + 4 * item));
  }

  /** Doubles, or else 32-bit whole numbers. */
  numbers(field: number, bytes: 4 | 8 = 8): number[] {
    const [{ view }, [start, count], numbers] = [this, this.vector(field, bytes), [] as number[]];
    for (let at = start; at < start + bytes * count; at += bytes)
      numbers.push(bytes === 8 ? view.getFloat64(at, true) : view.getUint32(at, true));
    return numbers;
  }

  bytes(field: number): Buffer {
    const [start, count] = this.vector(field, 1);
    return Buffer.from(this.view.buffer, this.view.byteOffset + start, count);
  }

  text(field: number): string {
    return textOf(this.bytes(field));
  }
}
