import { ByteBuffer, copyBytes, hashBytes, mix, viewOf } from '../columns/bytes.js';
import { IntList } from '../columns/int-list.js';
import { accumulate, clamp, powerOfTwoAtLeast } from '../columns/sort.js';
import { Dictionary, type Texts } from '../columns/texts.js';
import type { Limits, Task } from '../engine/engine.js';
import type { PieceReader } from './reader.js';
import type { RejectLog } from './rejects.js';

// Brings the rows of one key together. A reader sends each row to the partition of its key's hash as
// a record: the key's length and bytes, a payload of fixed size and, when rejects are listed, the
// row's line and text. Keys become integers only within a partition, where the table fits the cache.

export interface RecordShape {
  readonly payloadBytes: number;
  readonly listRejects: boolean;
}

/** Keys this long have their length in the four bytes that follow. */
const LONG_KEY = 255;
/** Grouping takes about this many times the bytes of the records. */
const WORKING_FACTOR = 5;

/** Enough partitions for each to fit the cache, or at least a task's memory. */
export function partitionCount(inputBytes: number, { threads, taskMemory }: Limits): number {
  const forSpeed = clamp(inputBytes / 12e6, inputBytes < 2 ** 16 ? threads : 8 * threads, 512);
  return powerOfTwoAtLeast(
    Math.max(forSpeed, Math.min((2 * inputBytes) / taskMemory, inputBytes / 2 ** 16, 4096)),
  );
}

export class KeyedWriter {
  /** Where the record last added has its payload. */
  view: DataView = new DataView(new ArrayBuffer(0));
  private readonly buffers: ByteBuffer[];

  constructor(
    partitions: number,
    private readonly shape: RecordShape,
  ) {
    this.buffers = Array.from({ length: partitions }, () => new ByteBuffer());
  }

  /** Starts a piece. Each block opens with the piece's number. */
  begin(piece: number): void {
    for (const buffer of this.buffers) {
      buffer.length = 0;
      buffer.pushInt32(piece);
    }
  }

  /** Adds the reader's row under the key in a cell, and returns the offset of its payload in `view`. */
  add(reader: PieceReader, keyCell: number): number {
    const { rows } = reader;
    const { payloadBytes, listRejects } = this.shape;
    const start = rows.starts[keyCell];
    const length = rows.ends[keyCell] - start;
    // High bits choose the partition, as the low ones are to find the key within it.
    const buffer =
      this.buffers[(hashBytes(rows.view, start, start + length) >>> 20) & (this.buffers.length - 1)];
    let at = buffer.extend((length < LONG_KEY ? 1 : 5) + length + payloadBytes);
    buffer.bytes[at++] = Math.min(length, LONG_KEY);
    if (length >= LONG_KEY) {
      buffer.view.setInt32(at, length, true);
      at += 4;
    }
    copyBytes(rows.view, start, length, buffer.view, at);
    if (listRejects) {
      buffer.pushInt32(rows.line);
      buffer.pushInt32(rows.rowEnd - rows.rowStart);
      buffer.append(reader.raw, rows.rowStart, rows.rowEnd);
    }
    this.view = buffer.view;
    return at + length;
  }

  emit(task: Task, output: string): void {
    this.buffers.forEach((buffer, partition) => {
      if (buffer.length > 4) task.emit(output, partition, [buffer.contents()]);
    });
  }
}

/** Records by key. Those of key `k` are numbers `starts[k] .. starts[k + 1]`, in input order. */
export class Groups {
  constructor(
    readonly keys: Texts,
    readonly starts: Int32Array,
    readonly view: DataView,
    /** Each record's payload in `view`. */
    readonly payloads: Int32Array,
    /** The piece that each record was read from. */
    readonly pieces: Int32Array,
    private readonly payloadBytes: number,
  ) {}

  reject(log: RejectLog, record: number, reason: string): void {
    if (!log.listing) return void log.count(reason);
    const { view } = this;
    const at = this.payloads[record] + this.payloadBytes;
    const end = at + 8 + view.getInt32(at + 4, true);
    log.add(reason, this.pieces[record], view.getInt32(at, true), view, at + 8, end);
  }
}

/** Groups a partition's records, in several passes over its keys if it is too large for one. */
export class Grouper {
  private readonly records = new ByteBuffer();
  private readonly keyOfRecord = new IntList();
  private readonly payloads = new IntList();
  /** Two numbers a block: its piece, and the count of records up to its end. */
  private readonly blocks = new IntList();

  constructor(private readonly shape: RecordShape) {}

  *groups(task: Task, input: string): Generator<Groups> {
    const room = clamp(task.memory / WORKING_FACTOR, 2 ** 14, 2 ** 29);
    const passes = Math.ceil(task.size(input) / room);
    for (let pass = 0; pass < passes; pass++) {
      const keys = new Dictionary();
      this.records.length = this.keyOfRecord.length = this.payloads.length = this.blocks.length = 0;
      for (const block of task.blocks(input)) this.load(block, keys, pass, passes);
      if (keys.count > 0) yield this.arrange(keys.texts());
    }
  }

  private load(block: Uint8Array, keys: Dictionary, pass: number, passes: number): void {
    const { records, keyOfRecord, payloads, blocks } = this;
    const { payloadBytes, listRejects } = this.shape;
    const view = viewOf(block);
    const base = records.length;
    if (passes === 1) records.appendAll(block);
    for (let at = 4; at < block.length;) {
      let length = block[at++];
      if (length === LONG_KEY) {
        length = view.getInt32(at, true);
        at += 4;
      }
      const payload = at + length;
      const end =
        payload + payloadBytes + (listRejects ? 8 + view.getInt32(payload + payloadBytes + 4, true) : 0);
      const hash = hashBytes(view, at, payload);
      if (passes === 1 || (mix(hash) >>> 1) % passes === pass) {
        keyOfRecord.push(keys.intern(view, at, payload, hash));
        payloads.push(passes === 1 ? base + payload : records.length);
        if (passes > 1) records.append(view, payload, end);
      }
      at = end;
    }
    blocks.push(view.getInt32(0, true));
    blocks.push(payloads.length);
  }

  private arrange(keys: Texts): Groups {
    const count = this.payloads.length;
    const [keyOfRecord, unsorted, blocks] = [
      this.keyOfRecord.values,
      this.payloads.values,
      this.blocks.contents(),
    ];
    const starts = new Int32Array(keys.count + 1);
    for (let record = 0; record < count; record++) starts[keyOfRecord[record] + 1]++;
    accumulate(starts);
    const next = starts.slice();
    const payloads = new Int32Array(count);
    const pieces = new Int32Array(count);
    for (let block = 0, record = 0; block < blocks.length; block += 2) {
      for (; record < blocks[block + 1]; record++) {
        const place = next[keyOfRecord[record]]++;
        payloads[place] = unsorted[record];
        pieces[place] = blocks[block];
      }
    }
    return new Groups(keys, starts, this.records.view, payloads, pieces, this.shape.payloadBytes);
  }
}
