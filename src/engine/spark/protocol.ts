import { crc32 } from 'node:zlib';
import { viewOf } from '../../columns/bytes.js';
import { tuple } from '../../columns/record.js';
import type { Failure } from '../../errors.js';
import type { Split, Stretch } from '../engine.js';
import type { KernelName } from '../kernels.js';

// What passes between the engine and the Node processes of the executors.

/** The archive of this package that goes to the executors. */
export const ARCHIVE = 'citytrace.zip';

/**
 * Spark carries a block as records. Each is these big-endian numbers, the block's key, and its next bytes. `Records.java`
 * reads them, and fills in `input`.
 */
const HEAD = tuple('input', 'partition', 'task', 'number', 'output', 'blockLength', 'keyLength');
export const HEAD_BYTES = 4 * HEAD.width;
export type Head = Record<Exclude<keyof typeof HEAD, 'width'>, number>;
const FIELDS = Object.keys(HEAD).filter((name) => name !== 'width') as (keyof Head)[];

/** No record holds more of a block, so Java needs little memory. */
export const RECORD_BYTES = 2 ** 18;

export const outputNumber = (name: string): number => crc32(name) | 0;

export function encodeHead(head: Head): Uint8Array {
  const bytes = Buffer.allocUnsafe(HEAD_BYTES);
  for (const name of FIELDS) bytes.writeInt32BE(head[name], 4 * HEAD[name]);
  return bytes;
}

export interface Block extends Head {
  readonly bytes: Uint8Array;
}

/** Puts blocks together again from their records, which follow each other. */
export class BlockJoiner {
  private readonly head = new Uint8Array(HEAD_BYTES);
  private readonly view = viewOf(this.head);
  private block?: Block;
  private filled = 0;

  /** `fill` gives the bytes of the record in turn. Returns the whole block, once its last record has come. */
  add(length: number, fill: (target: Uint8Array) => unknown): Block | undefined {
    fill(this.head);
    const block = (this.block ??= this.begin());
    if (block.keyLength > 0) fill(new Uint8Array(block.keyLength));
    fill(block.bytes.subarray(this.filled, (this.filled += length - HEAD_BYTES - block.keyLength)));
    if (this.filled < block.blockLength) return undefined;
    [this.block, this.filled] = [undefined, 0];
    return block;
  }

  private begin(): Block {
    const head = {} as Head;
    for (const name of FIELDS) head[name] = this.view.getInt32(4 * HEAD[name]);
    // A buffer of its own, so that its columns are aligned.
    return { ...head, bytes: new Uint8Array(Buffer.allocUnsafeSlow(head.blockLength).buffer) };
  }
}

/** Part of a source. It gives at most `pieces` pieces, which are numbered from `firstPiece`. */
export interface Errand {
  readonly source: number;
  readonly plan: unknown;
  readonly content: Split | Stretch;
  readonly isFirst: boolean;
  readonly isLast: boolean;
  firstPiece: number;
  pieces: number;
}

export interface MapSetup {
  /** For each of Spark's tasks, its errands, serialised so that no other task need parse them. */
  readonly errands: Uint8Array[];
  /** By piece: what an earlier round has shown to come before it. */
  readonly carries: Map<number, Uint8Array>;
}

export interface GroupSetup {
  /** The name of each input, by its number in a record. */
  readonly inputs: string[];
  readonly taskOfPartition: Int32Array;
  /** The records come task by task, so each can run as soon as its last has come. */
  readonly isInOrder: boolean;
}

/** Blocks end to end, each at a multiple of 8. */
export interface BlockFile {
  readonly path: string;
  readonly lengths: number[];
}

/** The file that is shipped for each stage. */
export interface StageFile {
  /** The module is relative to the package. */
  readonly kernel: KernelName;
  readonly params: unknown;
  readonly taskMemory: number;
  readonly broadcast: Record<string, BlockFile[]>;
  readonly work: MapSetup | GroupSetup;
}

export interface Outcome {
  readonly task: number;
  /** Serialised. */
  readonly result?: Uint8Array;
  readonly failure?: Failure;
}

/** What one of Spark's tasks has done. */
export interface Report {
  readonly stage: string;
  readonly part: number;
  readonly outcomes: Outcome[];
  /** For each output, the bytes sent to each partition. */
  readonly sizes: Map<string, Map<number, number>>;
  /** The outputs of which a task sent a block to another partition than its own. */
  readonly scattered: Set<string>;
  /** For each errand, how many pieces it has. Those beyond its numbers were not run. */
  readonly pieces: number[];
  /** Of the rows that Spark read for it. */
  checksum: number;
}
