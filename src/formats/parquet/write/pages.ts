import { type ByteBuffer, viewOf } from '../../../columns/bytes.js';
import { bytesAt, intsAt, newBytes, wasm, withScratch } from '../../../columns/workspace.js';
import { type Struct, writeStruct } from './thrift.js';
import { type ColumnType, ENCODINGS, KINDS, STORAGE } from './types.js';

/** One column of a row group, in the workspace. */
export interface DenseColumn {
  readonly type: ColumnType;
  /** For each row, 1 if it has a value and else 0. */
  readonly present: Uint8Array;
  /** The address of the values, as `assembly/write/columns.ts` holds them. */
  readonly values: number;
  readonly count: number;
}

/** What the footer says of one column of a row group. */
export interface ChunkFacts {
  readonly bytes: number;
  readonly dictionaryBytes: number;
  readonly uncompressedBytes: number;
  readonly nulls: number;
  /** The bytes of the least and the greatest value. */
  readonly range?: number[][];
}

const PAGE_TYPES = { data: 0, dictionary: 2 };
/** A dictionary pays if it has no more than one entry for so many values. */
const VALUES_AN_ENTRY = 5;
/** A longer bound would only swell the footer. */
const LONGEST_BOUND = 256;

function rangeOf(type: ColumnType, values: number, count: number): number[][] | undefined {
  if (count === 0 || type === 'binary') return undefined;
  const [{ kind }, range] = [STORAGE[type], wasm.allocate(16)];
  wasm.findRange(kind, values, count, range);
  const bounds = [range, range + 8].map((at) => {
    if (kind !== KINDS.bytes) return bytesAt(at, type === 'boolean' ? 1 : type === 'date' ? 4 : 8);
    const [start, length] = intsAt(at, 2);
    return bytesAt(start, length);
  });
  // The standard wants a bound of zero to take in both zeros.
  if (type === 'double')
    bounds.map(viewOf).forEach((view, isMax) => {
      if (view.getFloat64(0, true) === 0) view.setFloat64(0, isMax ? 0 : -0, true);
    });
  return bounds.some(({ length }) => length > LONGEST_BOUND) ? undefined : bounds.map((bytes) => [...bytes]);
}

function writeBooleans(values: number, count: number, to: number): number {
  const [flags, words] = [newBytes(count), intsAt(values, 2 * count)];
  for (let i = 0; i < count; i++) flags[i] = words[2 * i];
  return wasm.packFlags(flags.byteOffset, count, to);
}

/** Appends a column's pages: its dictionary, if that pays, and one page of data. */
export const writeChunk = (out: ByteBuffer, { type, present, values, count }: DenseColumn): ChunkFacts =>
  withScratch(() => {
    const [{ kind }, rows, start] = [STORAGE[type], present.length, out.length];
    let saved = 0;
    const writePage = (header: Struct, room: number, fill: (to: number) => number): void => {
      const page = wasm.allocate(room);
      const size = fill(page) - page;
      const packed = wasm.allocate(Math.ceil(32 + (size * 7) / 6));
      const packedSize = wasm.compressSnappy(page, page + size, packed) - packed;
      writeStruct(out, { ...header, 2: size, 3: packedSize });
      out.appendAll(bytesAt(packed, packedSize));
      saved += size - packedSize;
    };

    const most = type === 'boolean' || type === 'binary' ? 0 : Math.floor(count / VALUES_AN_ENTRY);
    const [codes, distinct] = [wasm.allocate(4 * count), wasm.allocate(8 * most)];
    const entries = most > 0 ? wasm.codeValues(kind, values, count, most, codes, distinct) : 0;
    if (entries > 0) {
      writePage(
        { 1: PAGE_TYPES.dictionary, 7: { 1: entries, 2: ENCODINGS.plain } },
        wasm.plainSize(kind, distinct, entries),
        (to) => wasm.writePlain(kind, distinct, entries, to),
      );
    }
    const dictionaryBytes = out.length - start;

    const encoding = entries > 0 ? ENCODINGS.dictionary : ENCODINGS.plain;
    writePage(
      { 1: PAGE_TYPES.data, 5: { 1: rows, 2: encoding, 3: ENCODINGS.runs, 4: ENCODINGS.runs } },
      64 + (rows >> 3) + (entries > 0 ? 4 * count : wasm.plainSize(kind, values, count)),
      (page) => {
        const to = wasm.writeLevels(present.byteOffset, rows, count === rows, page);
        if (entries > 0) return wasm.writeCodes(codes, count, entries, to);
        return type === 'boolean'
          ? writeBooleans(values, count, to)
          : wasm.writePlain(kind, values, count, to);
      },
    );
    const bytes = out.length - start;
    const range = entries > 0 ? rangeOf(type, distinct, entries) : rangeOf(type, values, count);
    return { bytes, dictionaryBytes, uncompressedBytes: bytes + saved, nulls: rows - count, range };
  });
