// The stream of an Excel 97 workbook (BIFF8) is a series of records: a type, a length, and up to 8 KiB of data.

export const RECORD = {
  formula: 0x06,
  end: 0x0a,
  countsFrom1904: 0x22,
  password: 0x2f,
  continuation: 0x3c,
  sheet: 0x85,
  shortNumbers: 0xbd,
  richText: 0xd6,
  cellFormat: 0xe0,
  merges: 0xe5,
  strings: 0xfc,
  sharedText: 0xfd,
  number: 0x203,
  text: 0x204,
  booleanOrError: 0x205,
  formulaText: 0x207,
  shortNumber: 0x27e,
  numberFormat: 0x41e,
  start: 0x809,
} as const;

const [WIDE, HAS_READINGS, HAS_RUNS] = [1, 4, 8];

/** A record, with the data of those that continue it. A read past its end throws a RangeError. */
export class BiffRecord {
  private part = 0;
  private at = 0;

  constructor(
    readonly type: number,
    private readonly parts: readonly Buffer[],
  ) {}

  /** The fields of a fixed size, which never lie in a continuation. */
  get data(): Buffer {
    return this.parts[0];
  }

  get isRead(): boolean {
    return this.part === this.parts.length - 1 && this.at === this.parts[this.part].length;
  }

  skip(length: number): this {
    for (this.at += length; this.at > this.parts[this.part].length;) this.nextPart();
    return this;
  }

  /** A text whose length in characters has so many bytes. */
  text(lengthBytes: 1 | 2 = 2): string {
    let left = this.number(lengthBytes);
    // Some writers give an empty text no flags.
    let flags = left === 0 && this.isRead ? 0 : this.number(1);
    const extra = (flags & HAS_RUNS ? 4 * this.number(2) : 0) + (flags & HAS_READINGS ? this.number(4) : 0);
    let text = '';
    while (left > 0) {
      // Each continuation says anew whether the characters have one byte or two.
      if (this.at === this.parts[this.part].length) flags = this.number(1);
      const [bytes, width] = [this.parts[this.part], flags & WIDE ? 2 : 1];
      const count = Math.min(left, (bytes.length - this.at) / width);
      if (!Number.isInteger(count)) throw new RangeError('half a character');
      text += bytes.toString(width === 2 ? 'utf16le' : 'latin1', this.at, (this.at += count * width));
      left -= count;
    }
    this.skip(extra);
    return text;
  }

  private number(length: number): number {
    let value = 0;
    for (let byte = 0; byte < length; byte++) {
      while (this.at === this.parts[this.part].length) this.nextPart();
      value += this.parts[this.part][this.at++] * 256 ** byte;
    }
    return value;
  }

  private nextPart(): void {
    this.at -= this.parts[this.part].length;
    if (++this.part === this.parts.length) throw new RangeError('a record ends too soon');
  }
}

/** The records of the workbook's own part or of a sheet, without those of the charts in it. */
export function* recordsFrom(stream: Buffer, at: number): Generator<BiffRecord> {
  if (stream.readUInt16LE(at) !== RECORD.start) throw new RangeError('no start');
  for (let depth = 0; ;) {
    const [type, parts] = [stream.readUInt16LE(at), [] as Buffer[]];
    if (type === RECORD.end && --depth === 0) return;
    do parts.push(stream.subarray(at + 4, (at += 4 + stream.readUInt16LE(at + 2))));
    while (stream.readUInt16LE(at) === RECORD.continuation);
    if (type === RECORD.start) depth++;
    if (depth === 1) yield new BiffRecord(type, parts);
  }
}
