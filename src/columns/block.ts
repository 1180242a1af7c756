import { textOf, utf8, viewOf } from './bytes.js';
import { Texts } from './texts.js';

// A block is named columns in one run of bytes: the length of a JSON header, the header, then each
// array at a multiple of 8. Reading one copies nothing, so threads can share it.

const ARRAYS = { Uint8Array, Uint16Array, Int32Array, Float64Array };
type ArrayKind = keyof typeof ARRAYS;
type TypedArray = Uint8Array | Uint16Array | Int32Array | Float64Array;
type Column = TypedArray | Texts | number;
export type Columns<T> = { [Name in keyof T]: Column };

/** A plain number, or the kind and length of each array that makes up a column. */
type Entry = number | [ArrayKind, number][];

const PADDING = new Uint8Array(8);
export const aligned = (length: number): number => Math.ceil(length / 8) * 8;

/** The parts that, laid end to end, are the block. They are views of the columns, not copies. */
export function pack<T extends Columns<T>>(columns: T): Uint8Array[] {
  const header: Record<string, Entry> = {};
  const arrays: TypedArray[] = [];
  for (const [name, column] of Object.entries<Column>(columns)) {
    if (typeof column === 'number') {
      header[name] = column;
      continue;
    }
    const own = column instanceof Texts ? [column.bytes, column.starts] : [column];
    header[name] = own.map((array) => [array[Symbol.toStringTag], array.length]);
    arrays.push(...own);
  }
  const json = utf8(JSON.stringify(header));
  const head = new Uint8Array(aligned(4 + json.length));
  viewOf(head).setInt32(0, json.length, true);
  head.set(json, 4);
  const parts: Uint8Array[] = [head];
  for (const { buffer, byteOffset, byteLength } of arrays) {
    parts.push(new Uint8Array(buffer, byteOffset, byteLength));
    if (byteLength % 8 !== 0) parts.push(PADDING.subarray(byteLength % 8));
  }
  return parts;
}

export function unpack<T extends Columns<T>>(block: Uint8Array): T {
  const jsonEnd = 4 + viewOf(block).getInt32(0, true);
  const header = JSON.parse(textOf(block, 4, jsonEnd)) as Record<string, Entry>;
  let at = block.byteOffset + aligned(jsonEnd);
  const take = ([kind, length]: [ArrayKind, number]): TypedArray => {
    const array = new ARRAYS[kind](block.buffer as ArrayBuffer, at, length);
    at += aligned(array.byteLength);
    return array;
  };
  const columns: Record<string, Column> = {};
  for (const [name, entry] of Object.entries(header)) {
    if (typeof entry === 'number') columns[name] = entry;
    else if (entry.length === 1) columns[name] = take(entry[0]);
    else columns[name] = new Texts(take(entry[0]) as Uint8Array, take(entry[1]) as Int32Array);
  }
  return columns as T;
}

export function* unpackEach<T extends Columns<T>>(blocks: Iterable<Uint8Array>): Generator<T> {
  for (const block of blocks) yield unpack<T>(block);
}
