import { readFileSync } from 'node:fs';
import { copyInto } from './bytes.js';
import { Texts } from './texts.js';
import { inputError } from '../errors.js';

// The WebAssembly routines, whose source is in `assembly/`, and its memory. Each thread has one
// workspace. Whoever calls `reset` owns it until returning to the event loop.

type Routine = (...values: (number | boolean)[]) => number;
type RoutineName =
  | 'allocate'
  | 'release'
  | 'reset'
  | 'shrinkLast'
  | 'newDictionary'
  | 'dictionarySize'
  | 'textBytes'
  | 'internCells'
  | 'internAll'
  | 'addIdWord'
  | 'screenIds'
  | 'splitWords'
  | 'sortDistinct'
  | 'copyTexts'
  | 'hashArea'
  | 'startHash'
  | 'hashStripes'
  | 'endHash'
  | 'startScan'
  | 'scanRows'
  | 'linesScanned'
  | 'unfinishedAt'
  | 'splitTimes'
  | 'parseNumbers'
  | 'encodeRows'
  | 'encodedEnd'
  | 'encodeBinaryRows'
  | 'splitRows'
  | 'codeValues'
  | 'findRange'
  | 'plainSize'
  | 'writePlain'
  | 'packFlags'
  | 'writeLevels'
  | 'writeCodes'
  | 'compressSnappy'
  | 'recordsOfRows'
  | 'cellsOfRecords'
  | 'featuresMade'
  | 'unsnappy'
  | 'unlz4'
  | 'unpackRuns'
  | 'unpackDeltas'
  | 'isOneRun'
  | 'countLevel'
  | 'spreadCodes'
  | 'findTexts'
  | 'trimTexts'
  | 'choose'
  | 'pickTexts'
  | 'areBetween'
  | 'pickPresence'
  | 'pickNumbers'
  | 'pickInstants'
  | 'pickFloats'
  | 'pickDigits'
  | 'internCoded'
  | 'numberLines'
  | 'bytesOfCells'
  | 'mayHaveEmptyCell'
  | 'joinCells'
  | 'gatherDoubles'
  | 'gatherTexts'
  | 'newPartitions'
  | 'appendRecords'
  | 'keepPass'
  | 'readRecords'
  | 'placeRecords'
  | 'endOfLine'
  | 'scanObject'
  | 'forgetKeys'
  | 'findNewKey'
  | 'addPlateLetter'
  | 'foldPlates'
  | 'startMeetings'
  | 'followCard'
  | 'newCuts'
  | 'setCut'
  | 'descendCuts'
  | 'buildTree'
  | 'joinTree'
  | 'searchTree';

/** Node's types leave WebAssembly out. */
declare const WebAssembly: {
  Memory: new (limits: object) => { buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Record<RoutineName, Routine> };
};

// Declared shared because such memory stays where it is when it grows, so views of it stay good.
const memory = new WebAssembly.Memory({ initial: 16, maximum: 32_767, shared: true });
const module = new WebAssembly.Module(readFileSync(new URL('../../dist/workspace.wasm', import.meta.url)));

function outOfMemory(): never {
  throw inputError(
    'The rows of a single id take more than 2 GB. Check with --map that the right column is taken for the id.',
  );
}

/** What `assembly/encoder.ts` leaves to JavaScript. */
export interface EncoderCallbacks {
  spellNumber(value: number, at: number): number;
  spellText(start: number, end: number, at: number): number;
  learnDay(time: number, address: number): void;
}

/** All that the routines call in JavaScript. `assembly/r-tree.ts` and `assembly/addr.ts` describe the last three. */
interface Callbacks extends EncoderCallbacks {
  spellTime(time: number, at: number): number;
  divide(start: number, end: number, ends: number): number;
  onPair(own: number, other: number): void;
  canSkip(node: number, other: number): boolean;
}

let callbacks: Callbacks;

/** Gives those that the next routine will call. */
export const useCallbacks = (next: Partial<Callbacks>): void => void (callbacks = next as Callbacks);

const relay: Callbacks = {
  spellNumber: (value, at) => callbacks.spellNumber(value, at),
  spellText: (start, end, at) => callbacks.spellText(start, end, at),
  learnDay: (time, address) => callbacks.learnDay(time, address),
  spellTime: (time, at) => callbacks.spellTime(time, at),
  divide: (start, end, ends) => callbacks.divide(start, end, ends),
  onPair: (own, other) => callbacks.onPair(own, other),
  canSkip: (node, other) => callbacks.canSkip(node, other),
};

const imports = {
  env: { memory },
  memory: { outOfMemory },
  encoder: relay,
  features: relay,
  'r-tree': relay,
  addr: relay,
};

export const wasm = new WebAssembly.Instance(module, imports).exports;

/** An array's `byteOffset` is its address. */
export const bytesAt = (address: number, length: number): Uint8Array =>
  new Uint8Array(memory.buffer, address, length);
export const intsAt = (address: number, length: number): Int32Array =>
  new Int32Array(memory.buffer, address, length);

/** A column of the one text between two addresses. */
export const textAt = (start: number, end: number): Texts =>
  new Texts(bytesAt(start, end - start), Int32Array.of(0, end - start));

export const newBytes = (length: number): Uint8Array => bytesAt(wasm.allocate(length), length);
export const newInts = (length: number): Int32Array => intsAt(wasm.allocate(4 * length), length);

export function newDoubles(length: number): Float64Array {
  const address = wasm.allocate(8 * length);
  return new Float64Array(memory.buffer, address, length);
}

/** Takes back what `work` allocates, and leaves the rest of the workspace to its owner. */
export function withScratch<Result>(work: () => Result): Result {
  const start = wasm.allocate(0);
  const result = work();
  wasm.release(start);
  return result;
}

/** What the routines' loops may write past the end of anything, as in `assembly/memory.ts`. */
const SLACK = 80;

/** The address of an empty cell. Routines load the bytes on both sides of a cell, so it cannot be 0. */
export const NOWHERE = SLACK;

/** Room in the workspace that is used again and again. */
export class Scratch {
  private start = 0;
  private size = 0;
  private used = 0;

  /** Takes back all that it has given. */
  clear(): void {
    this.used = 0;
  }

  bytes(length: number): Uint8Array {
    return bytesAt(this.take(length), length);
  }

  ints(length: number): Int32Array {
    return intsAt(this.take(4 * length), length);
  }

  private take(length: number): number {
    const needed = 16 * Math.ceil((length + SLACK) / 16);
    if (this.used + needed > this.size) {
      this.size = Math.ceil(1.25 * (this.size + needed));
      [this.start, this.used] = [wasm.allocate(this.size), 0];
    }
    return this.start + (this.used += needed) - needed;
  }
}

/** Everything allocated so far, so that an address is an index. */
export const allBytes = (): Uint8Array => new Uint8Array(memory.buffer);

/** The parts, end to end, in the workspace. */
export function copyIn(...parts: Uint8Array[]): Uint8Array {
  const copy = newBytes(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => copyInto(copy, at, part), 0);
  return copy;
}

export function intsIn(values: ArrayLike<number>): Int32Array {
  const copy = newInts(values.length);
  copy.set(values);
  return copy;
}

/** Numbers the distinct texts of cells from 0, in order of first appearance. */
export class CellDictionary {
  readonly address = wasm.newDictionary();
  private reported = { count: 0, bytes: 0 };

  get count(): number {
    return wasm.dictionarySize(this.address);
  }

  /** Writes the number of each of the first `count` texts to `codes`. All three lists are in the workspace. */
  internAll(starts: Int32Array, ends: Int32Array, count: number, codes: Int32Array): void {
    wasm.internAll(this.address, starts.byteOffset, ends.byteOffset, count, codes.byteOffset);
  }

  /** The number of each text, in the workspace. */
  numbersOf(texts: Texts): Int32Array {
    const { byteOffset } = copyIn(texts.bytes);
    const [starts, codes] = [newInts(texts.count + 1), newInts(texts.count)];
    for (let i = 0; i < starts.length; i++) starts[i] = byteOffset + texts.starts[i];
    this.internAll(starts, starts.subarray(1), codes.length, codes);
    return codes;
  }

  /** The texts that have appeared since the last call. */
  newTexts(): Texts {
    const before = this.reported;
    this.reported = { count: this.count, bytes: wasm.textBytes(this.address) };
    const [bytes, starts] = [
      newBytes(this.reported.bytes - before.bytes),
      newInts(this.count - before.count + 1),
    ];
    wasm.copyTexts(this.address, before.count, bytes.byteOffset, starts.byteOffset);
    return new Texts(bytes, starts);
  }

  /** Extends `values` to have one for each text. */
  explain<Value>(values: Value[], valueOf: (text: string) => Value): void {
    if (values.length < this.count) for (const text of this.newTexts().strings()) values.push(valueOf(text));
  }
}
