import { type CitytraceError, inputError } from '../../../errors.js';

export const damaged = (name: string, cause?: unknown): CitytraceError =>
  inputError(`${name}: the file is truncated or damaged. Check that it is whole Parquet.`, cause);

export interface PageHeader {
  readonly kind: 'data' | 'dictionary' | 'other';
  /** Where the page's bytes begin and end, and how many they are unpacked. */
  readonly start: number;
  readonly end: number;
  readonly size: number;
  readonly checksum?: number;
  /** Values and nulls. */
  readonly count: number;
  readonly encoding: number;
  /** In a page of version 2, the levels come first and are never compressed. */
  readonly levelBytes?: [repetition: number, definition: number];
  readonly isCompressed: boolean;
}

/** A struct of Thrift's compact protocol, by the numbers of its fields. Texts are left out. */
type Struct = (number | Struct)[];

const [TRUE, FALSE, BYTE, I64, BINARY, STRUCT] = [1, 2, 3, 6, 8, 12];
const [DATA, DICTIONARY, DATA_V2] = [0, 2, 3];
const DEEPEST = 4;

/** Undefined if the bytes hold no whole header. */
export function pageHeaderAt(bytes: Uint8Array, at: number): PageHeader | undefined {
  function varint(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      value += (bytes[at] & 0x7f) * unit;
      if (!(bytes[at++] >= 0x80)) return value;
    }
  }
  const signed = (value: number): number => (value % 2 === 0 ? value / 2 : -(value + 1) / 2);
  function struct(depth: number): Struct {
    const fields: Struct = [];
    for (let field = 0, byte; (byte = bytes[at++]);) {
      const type = byte & 15;
      field = byte >> 4 ? field + (byte >> 4) : signed(varint());
      if (type === TRUE || type === FALSE) fields[field] = Number(type === TRUE);
      else if (type > BYTE && type <= I64) fields[field] = signed(varint());
      else if (type === STRUCT && depth < DEEPEST) fields[field] = struct(depth + 1);
      else at = type === BINARY ? varint() + at : Infinity;
    }
    return fields;
  }
  const fields = struct(0);
  const [, type, size, stored, checksum] = fields as number[];
  const own = (fields[type === DATA ? 5 : type === DICTIONARY ? 7 : 8] ?? [0, 0]) as number[];
  if (!(at <= bytes.length && stored >= 0 && size >= 0 && own[1] >= 0)) return undefined;
  const isSecond = type === DATA_V2;
  return {
    kind: type === DATA || isSecond ? 'data' : type === DICTIONARY ? 'dictionary' : 'other',
    start: at,
    end: at + stored,
    size,
    checksum,
    count: own[1],
    encoding: own[isSecond ? 4 : 2],
    levelBytes: isSecond ? [own[6], own[5]] : undefined,
    isCompressed: !isSecond || own[7] !== 0,
  };
}
