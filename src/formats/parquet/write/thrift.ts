import { type ByteBuffer, utf8 } from '../../../columns/bytes.js';

// Thrift's compact protocol, in which Parquet writes its page headers and its footer.

/** By the number of the field. A number has 32 bits, and a bigint 64. None is negative. */
export interface Struct {
  readonly [field: number]: Value | undefined;
}
type Value = boolean | number | bigint | string | Uint8Array | Struct | Value[];

const TYPES = { true: 1, false: 2, number: 5, bigint: 6, bytes: 8, list: 9, struct: 12 };

function typeOf(value: Value): number {
  if (typeof value === 'boolean') return TYPES[`${value}`];
  if (typeof value === 'number') return TYPES.number;
  if (typeof value === 'bigint') return TYPES.bigint;
  if (typeof value === 'string' || value instanceof Uint8Array) return TYPES.bytes;
  return Array.isArray(value) ? TYPES.list : TYPES.struct;
}

function writeVarint(out: ByteBuffer, value: number): void {
  for (; value >= 0x80; value = Math.floor(value / 0x80)) out.push((value % 0x80) + 0x80);
  out.push(value);
}

function writeValue(out: ByteBuffer, value: Value): void {
  if (typeof value === 'number' || typeof value === 'bigint') writeVarint(out, 2 * Number(value));
  else if (typeof value === 'string') writeValue(out, utf8(value));
  else if (value instanceof Uint8Array) {
    writeVarint(out, value.length);
    out.appendAll(value);
  } else if (Array.isArray(value)) {
    out.push((Math.min(value.length, 15) << 4) | typeOf(value.at(0) ?? {}));
    if (value.length >= 15) writeVarint(out, value.length);
    for (const item of value) writeValue(out, item);
  } else if (typeof value !== 'boolean') writeStruct(out, value);
}

/** A field is named by its step from the one before, which in Parquet is never over 15. */
export function writeStruct(out: ByteBuffer, struct: Struct): void {
  let previous = 0;
  for (const field of Object.keys(struct).map(Number)) {
    const value = struct[field];
    if (value === undefined) continue;
    out.push(((field - previous) << 4) | typeOf(value));
    writeValue(out, value);
    previous = field;
  }
  out.push(0);
}
