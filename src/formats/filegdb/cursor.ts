import { bufferOf } from '../../columns/bytes.js';

/** Reads a geodatabase's little-endian values one after another. Past `end` it throws a `RangeError`. */
export class Cursor {
  readonly bytes: Buffer;

  constructor(
    bytes: Uint8Array,
    public at = 0,
    public end = bytes.length,
  ) {
    this.bytes = bufferOf(bytes);
  }

  /** Passes so many bytes, and returns where they begin. */
  skip(length: number): number {
    if (!(length <= this.end - this.at)) throw new RangeError('A value runs past its row.');
    return (this.at += length) - length;
  }

  byte(): number {
    return this.bytes[this.skip(1)];
  }

  /** With no sign, of up to six bytes. */
  integer(length: number): number {
    return this.bytes.readUIntLE(this.skip(length), length);
  }

  double(): number {
    return this.bytes.readDoubleLE(this.skip(8));
  }

  text(length: number, encoding: 'utf8' | 'utf16le' | 'hex'): string {
    return this.bytes.toString(encoding, this.skip(length), this.at);
  }

  /** Seven bits a byte, the lowest first. The top bit says that more follow. */
  varying(): number {
    const first = this.byte();
    return first < 0x80 ? first : this.higherBits(first & 0x7f, 0x80);
  }

  /** The same, but the first byte gives up a bit for the sign. */
  signed(): number {
    const first = this.byte();
    const size = first < 0x80 ? first & 0x3f : this.higherBits(first & 0x3f, 0x40);
    return first & 0x40 ? -size : size;
  }

  private higherBits(low: number, worth: number): number {
    for (let value = low; ; worth *= 0x80) {
      const next = this.byte();
      value += (next & 0x7f) * worth;
      if (next < 0x80) return value;
    }
  }
}
