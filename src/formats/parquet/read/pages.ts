import { crc32 } from 'node:zlib';
import { viewOf } from '../../../columns/bytes.js';
import { copyIn, Scratch, wasm } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import { type Inflate, loadCodec } from './codecs.js';
import { damaged, type PageHeader, pageHeaderAt } from './page-header.js';
import type { ParquetPart } from './part.js';
import type { Leaf } from './schema.js';
import { decodeValues, isCoded, isKnown, type Values } from './values.js';

export interface Page {
  readonly values: Values;
  /** Each slot's value, or -1 for a null. Without them, each slot has its own. */
  readonly codes?: Int32Array;
  /** Each slot's levels. Missing where all are at the highest definition, or nothing repeats. */
  readonly definitions?: Int32Array;
  readonly repetitions?: Int32Array;
}

const [LARGEST_PAGE, MOST_SLOTS] = [2 ** 30, 2 ** 27];

/** The pages of one leaf in a split. A page is decoded only if it is asked for, and is good until the next is. */
export class Pages {
  /** The slots of the current page, counted from the split's first. In a flat column, a slot is a row. */
  first: number;
  end: number;
  private header?: PageHeader;
  private decoded?: Page;
  private dictionary?: PageHeader | Values;
  private readonly scratch = new Scratch();
  private readonly dictionaryScratch = new Scratch();

  constructor(
    readonly name: string,
    readonly leaf: Leaf,
    private readonly bytes: Uint8Array,
    private readonly inflate: Inflate | undefined,
    skip: number,
  ) {
    this.first = this.end = -skip;
  }

  /** Moves on to the page of this slot. False if there is none. */
  seek(slot: number): boolean {
    while (this.end <= slot) {
      const at = this.header?.end ?? 0;
      if (at === this.bytes.length) return false;
      const header = (this.header = pageHeaderAt(this.bytes, at));
      if (!header || header.end > this.bytes.length) throw damaged(this.name);
      if (header.kind === 'dictionary') this.dictionary = header;
      if (header.kind === 'data')
        [this.first, this.end, this.decoded] = [this.end, this.end + header.count, undefined];
    }
    return true;
  }

  require(slot: number): void {
    if (!this.seek(slot)) throw damaged(this.name);
  }

  get page(): Page {
    return (this.decoded ??= this.decode(this.header!));
  }

  /** The page's bytes, after any levels that are stored apart. */
  private body(header: PageHeader, scratch: Scratch): Uint8Array {
    const { start, end, size, count, checksum, encoding, levelBytes = [0, 0] } = header;
    if (size > LARGEST_PAGE || count > MOST_SLOTS)
      throw inputError(
        `${this.name}: a page of this Parquet file is too large to read. Export it with smaller pages.`,
      );
    if (!isKnown(encoding))
      throw inputError(
        `${this.name}: this Parquet file has an encoding that is not known here (${encoding}). Export it with the usual ones.`,
      );
    if (checksum !== undefined && checksum !== (crc32(this.bytes.subarray(start, end)) | 0))
      throw damaged(this.name);
    const levels = levelBytes[0] + levelBytes[1];
    if (!(Math.min(...levelBytes) >= 0 && levels <= Math.min(size, end - start))) throw damaged(this.name);
    const stored = this.bytes.subarray(start + levels, end);
    scratch.clear();
    if (!this.inflate || !header.isCompressed || size === levels) return stored;
    const body = scratch.bytes(size - levels);
    try {
      if (this.inflate(stored, body)) return body;
    } catch (error) {
      throw damaged(this.name, error);
    }
    throw damaged(this.name);
  }

  private valuesOf(header: PageHeader, body: Uint8Array, count: number, scratch: Scratch): Values {
    const values = decodeValues(this.leaf, header.encoding, body, count, scratch);
    if (!values) throw damaged(this.name);
    return values;
  }

  private runs(
    { byteOffset, length }: Uint8Array,
    width: number,
    out: Int32Array,
    largest: number,
  ): Int32Array {
    const found = wasm.unpackRuns(byteOffset, byteOffset + length, width, out.byteOffset, out.length);
    if (found < 0 || (found > largest && out.length > 0)) throw damaged(this.name);
    return out;
  }

  private decode(header: PageHeader): Page {
    const [{ leaf, scratch }, { count, levelBytes }] = [this, header];
    let body = this.body(header, scratch);
    let apart = header.start;
    const [repetitions, definitions] = [leaf.repetition, leaf.definition].map((highest, which) => {
      if (highest === 0) return void (apart += levelBytes?.[which] ?? 0);
      if (!levelBytes && body.length < 4) throw damaged(this.name);
      const stored = levelBytes
        ? this.bytes.subarray(apart, (apart += levelBytes[which]))
        : body.subarray(4, 4 + viewOf(body).getUint32(0, true));
      if (!levelBytes) body = body.subarray(4 + stored.length);
      if (which === 1 && wasm.isOneRun(stored.byteOffset, highest, count)) return undefined;
      return this.runs(stored, 32 - Math.clz32(highest), scratch.ints(count), highest);
    });
    const present = definitions ? wasm.countLevel(definitions.byteOffset, count, leaf.definition) : count;
    const hasCodes = isCoded(header.encoding) && present > 0;
    const values = hasCodes ? this.dictionaryValues() : this.valuesOf(header, body, present, scratch);
    const codes = hasCodes || present < count ? scratch.ints(count) : undefined;
    if (hasCodes) this.runs(body.subarray(1), body[0], codes!.subarray(0, present), values.count - 1);
    if (present < count)
      wasm.spreadCodes(definitions!.byteOffset, count, leaf.definition, codes!.byteOffset, present, hasCodes);
    return { values, codes, definitions, repetitions };
  }

  private dictionaryValues(): Values {
    const { dictionary: known, dictionaryScratch: scratch } = this;
    if (!known) throw damaged(this.name);
    return (this.dictionary =
      'kind' in known ? this.valuesOf(known, this.body(known, scratch), known.count, scratch) : known);
  }
}

/** Gives the pages of each leaf. */
export type PagesOf = (leaf: Leaf) => Pages;

/** Loads what a split needs. The function that it gives takes over the workspace, and puts the split's bytes in it. */
export async function pageLoader({ name, streams }: ParquetPart): Promise<(bytes: Uint8Array) => PagesOf> {
  const codecs = new Map<string, Inflate | undefined>();
  for (const { codec } of streams.values())
    if (!codecs.has(codec)) codecs.set(codec, await loadCodec(name, codec));
  return (bytes) => {
    wasm.reset();
    const copy = copyIn(bytes);
    return (leaf) => {
      const { start, end, skip, codec } = streams.get(leaf.number)!;
      return new Pages(name, leaf, copy.subarray(start, end), codecs.get(codec), skip);
    };
  };
}
