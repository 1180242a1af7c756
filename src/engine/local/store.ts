import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { aligned } from '../../columns/block.js';
import { copyInto } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { fileError } from '../../errors.js';
import { readAt } from '../../io/read-at.js';
import { allocate, type SharedArena } from './arena.js';

/** Where a block lies, when not in the spill file of that number. */
export const IN_ARENA = -1;
export const IN_BROADCAST = -2;

/** Three numbers a block: its place, its offset and its length. */
export type Addresses = number[];

/** What all threads share. */
export interface Store {
  readonly arena: SharedArena;
  readonly folder: string;
  /** The number of spill files so far. */
  readonly spills: Int32Array;
}

export interface Emitted {
  readonly partition: number;
  readonly key?: Uint8Array;
  readonly parts: Uint8Array[];
}

/** Blocks that one task stored together, and that are freed together. */
export interface Segment {
  readonly place: number;
  readonly offset: number;
  readonly size: number;
  readonly partitions: Int32Array;
  readonly lengths: Float64Array;
  readonly keys?: Uint8Array[];
}

export const spillPath = (store: Store, place: number): string => join(store.folder, `spill-${place}`);

/** Ordered blocks are stored in lots of this size, which fit the gaps that consumed inputs leave. */
const LOT_BYTES = 2 ** 20;

const lengthOf = ({ parts }: Emitted): number => sum(parts.map((part) => part.length));

/** Stores blocks in the arena, and those for which it has no room in one file. */
export function writeSegments(store: Store, blocks: Emitted[]): Segment[] {
  const segments: Segment[] = [];
  for (let from = 0, to = 0; from < blocks.length; from = to) {
    for (let size = 0; to < blocks.length && (size < LOT_BYTES || !blocks[to].key);)
      size += lengthOf(blocks[to++]);
    const { parts, ...contents } = layOut(blocks.slice(from, to));
    const offset = allocate(store.arena, contents.size);
    if (offset < 0) {
      const { parts, ...rest } = layOut(blocks.slice(from));
      return [...segments, { ...rest, place: spill(store, parts), offset: 0 }];
    }
    const target = new Uint8Array(store.arena.memory, offset, contents.size);
    parts.reduce((at, part) => copyInto(target, at, part), 0);
    segments.push({ ...contents, place: IN_ARENA, offset });
  }
  return segments;
}

function layOut(blocks: Emitted[]): Omit<Segment, 'place' | 'offset'> & { parts: Uint8Array[] } {
  const lengths = Float64Array.from(blocks, lengthOf);
  return {
    parts: blocks.flatMap((block, i) =>
      lengths[i] % 8 === 0 ? block.parts : [...block.parts, new Uint8Array(8 - (lengths[i] % 8))],
    ),
    size: sum(lengths.map(aligned)),
    lengths,
    partitions: Int32Array.from(blocks, (block) => block.partition),
    keys: blocks[0].key && blocks.map((block) => block.key!),
  };
}

let lot: Uint8Array | undefined;

function spill(store: Store, parts: Uint8Array[]): number {
  const place = Atomics.add(store.spills, 0, 1);
  let file: number | undefined;
  try {
    file = openSync(spillPath(store, place), 'w', 0o600);
    // The system takes each part of a write by itself, so small ones are gathered.
    const gathered = (lot ??= new Uint8Array(LOT_BYTES));
    let filled = 0;
    for (const part of parts) {
      const isSmall = part.length < LOT_BYTES / 16;
      if (!isSmall || filled + part.length > LOT_BYTES) {
        writeFileSync(file, gathered.subarray(0, filled));
        filled = 0;
      }
      if (isSmall) filled = copyInto(gathered, filled, part);
      else writeFileSync(file, part);
    }
    writeFileSync(file, gathered.subarray(0, filled));
  } catch (error) {
    throw fileError(`The temporary folder ${store.folder}`, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return place;
}

export function* readBlocks(
  store: Store,
  addresses: Addresses,
  broadcastArea?: SharedArrayBuffer,
): Generator<Uint8Array> {
  for (let i = 0; i < addresses.length; i += 3) {
    const [place, offset, length] = [addresses[i], addresses[i + 1], addresses[i + 2]];
    if (place < 0) {
      yield new Uint8Array(place === IN_ARENA ? store.arena.memory : broadcastArea!, offset, length);
    } else {
      const block = new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
      readAt(spillPath(store, place), offset, block);
      yield block;
    }
  }
}
