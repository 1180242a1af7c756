import { viewOf } from '../columns/bytes.js';
import { type Field, record, type RecordLayout } from '../columns/record.js';
import { clamp, powerOfTwoAtLeast } from '../columns/sort.js';
import type { Texts } from '../columns/texts.js';
import type { Limits, Task } from '../engine/engine.js';
import type { PieceReader } from './reader.js';
import type { RejectLog } from './rejects.js';
import type { Cells } from '../columns/rows.js';
import {
  bytesAt,
  CellDictionary,
  copyIn,
  intsAt,
  intsIn,
  newDoubles,
  newInts,
  wasm,
} from '../columns/workspace.js';

// Brings the rows of one key together. A reader sends each row to the partition of its key's hash, as
// a record (see `assembly/records.ts`). Keys become integers only within a partition, where their
// table fits the cache and no thread has to hold them all.

export interface RecordShape {
  readonly payload: RecordLayout;
  /** How many texts follow the payload. */
  readonly texts?: number;
  readonly listRejects: boolean;
}

/** To be listed as a reject, a row takes along its line after the payload, and its untouched text as the first. */
const LISTED = record({ line: 'int32', textLength: 'int32' });

/** The bytes and the texts that follow a key. */
const storedShape = ({ payload, texts = 0, listRejects }: RecordShape): [number, number] =>
  listRejects ? [payload.bytes + LISTED.line.bytes, texts + 1] : [payload.bytes, texts];

/** Grouping takes about this many times the bytes of the records. */
const WORKING_FACTOR = 5;

/** Enough partitions for each to fit the cache, or at least a task's memory. */
export function partitionCount(inputBytes: number, { threads, taskMemory }: Limits): number {
  const forSpeed = clamp(inputBytes / 12e6, inputBytes < 2 ** 16 ? threads : 8 * threads, 512);
  return powerOfTwoAtLeast(
    Math.max(forSpeed, Math.min((2 * inputBytes) / taskMemory, inputBytes / 2 ** 16, 4096)),
  );
}

type Column = Uint8Array | Int32Array | Float64Array;

/** What goes into a record. All the columns are those of the batch, in the workspace. */
interface RecordSource<Payload> {
  readonly key: Cells;
  readonly payload: Payload;
  /** By field. One that is narrower than its column keeps the low bytes. */
  readonly columns: Record<Exclude<keyof Payload, keyof RecordLayout>, Column>;
  readonly texts?: readonly Cells[];
}

/** Sends the kept rows of a reader's batches to the partitions of their keys. */
export class KeyedWriter<Payload extends RecordLayout> {
  private readonly key: Cells;
  private readonly buffers: number;
  private readonly fields: Int32Array;
  private readonly texts: Int32Array;

  constructor(
    private readonly task: Task,
    private readonly reader: Pick<PieceReader, 'rows' | 'kept' | 'rawShift' | 'listsRejects'>,
    private readonly partitions: number,
    { key, payload, columns, texts = [] }: RecordSource<Payload>,
  ) {
    const { rows, rawShift, listsRejects } = reader;
    const share = (listsRejects ? 2 : 0.8) * (rows.size / partitions);
    this.key = key;
    this.buffers = wasm.newPartitions(partitions, Math.ceil(share), task.partition);
    const sources = payload.fields.map(
      ([name, field]) => [columns[name as keyof typeof columns], field] as const,
    );
    if (listsRejects) sources.push([rows.lines, LISTED.line]);
    const raw = listsRejects ? [rows.rowStarts.byteOffset, rows.rowEnds.byteOffset, rawShift] : [];
    this.fields = intsIn(
      sources.flatMap(([column, { bytes }]) =>
        bytes > 0 ? [column.byteOffset, column.BYTES_PER_ELEMENT, bytes] : [],
      ),
    );
    this.texts = intsIn([
      ...raw,
      ...texts.flatMap(({ starts, ends }) => [starts.byteOffset, ends.byteOffset, 0]),
    ]);
  }

  addBatch(): void {
    const { key, fields, texts, reader } = this;
    wasm.appendRecords(
      this.buffers,
      this.partitions,
      key.starts.byteOffset,
      key.ends.byteOffset,
      reader.kept.byteOffset,
      reader.rows.count,
      fields.byteOffset,
      fields.length / 3,
      texts.byteOffset,
      texts.length / 3,
    );
  }

  emit(output: string): void {
    const buffers = intsAt(this.buffers, 3 * this.partitions);
    for (let partition = 0; partition < this.partitions; partition++) {
      const length = buffers[3 * partition + 1] - buffers[3 * partition];
      if (length > 4) this.task.emit(output, partition, [bytesAt(buffers[3 * partition], length)]);
    }
  }
}

/** The records of one piece. */
export interface Batch {
  readonly piece: number;
  readonly view: DataView;
  /** Each record's payload in `view`, and its number among the grouped records. */
  readonly payloads: Int32Array;
  readonly places: Int32Array;
}

/**
 * Records by key: those of key `k` have the numbers `starts[k] .. starts[k + 1]`, in input order.
 * A job copies the payloads of each batch to those places in its own columns.
 */
export class Groups {
  /** By record: its batch, and its payload there. Made only if a row has to be listed. */
  private origins?: { batches: Int32Array; payloads: Int32Array };

  constructor(
    readonly keys: Texts,
    readonly starts: Int32Array,
    readonly batches: readonly Batch[],
    private readonly shape: RecordShape,
  ) {}

  get count(): number {
    return this.starts[this.keys.count];
  }

  /** A float64 field of every record, in the workspace. */
  doubles({ offset, bytes }: Field): Float64Array {
    const column = newDoubles(this.count);
    if (bytes === 0) return column.fill(NaN);
    for (const { view, payloads, places } of this.batches) {
      const lists = [payloads.byteOffset, places.byteOffset, places.length];
      wasm.gatherDoubles(view.byteOffset + offset, ...lists, column.byteOffset);
    }
    return column;
  }

  /** One of each record's texts, where it lies in the workspace. */
  cells(text: number): Cells {
    const [starts, ends] = [newInts(this.count), newInts(this.count)];
    const [fixedBytes] = storedShape(this.shape);
    const number = text + Number(this.shape.listRejects);
    for (const { view, payloads, places } of this.batches) {
      const lists = [payloads.byteOffset, places.byteOffset, places.length];
      wasm.gatherTexts(view.byteOffset + fixedBytes, ...lists, number, starts.byteOffset, ends.byteOffset);
    }
    return { starts, ends };
  }

  /** `shownAs` is listed in place of the row's text. */
  reject(log: RejectLog, record: number, reason: string, shownAs?: string): void {
    if (!log.listing) return void log.count(reason);
    const { batches, payloads } = (this.origins ??= this.findOrigins());
    const { piece, view } = this.batches[batches[record]];
    const at = payloads[record] + this.shape.payload.bytes;
    const [line, text] = [LISTED.line.get(view, at), at + LISTED.bytes];
    if (shownAs !== undefined) log.addAs(reason, piece, line, shownAs);
    else log.add(reason, piece, line, view, text, text + LISTED.textLength.get(view, at));
  }

  private findOrigins(): { batches: Int32Array; payloads: Int32Array } {
    const origins = { batches: new Int32Array(this.count), payloads: new Int32Array(this.count) };
    this.batches.forEach(({ payloads, places }, batch) => {
      for (let i = 0; i < places.length; i++) {
        origins.batches[places[i]] = batch;
        origins.payloads[places[i]] = payloads[i];
      }
    });
    return origins;
  }
}

/**
 * Groups a partition's records, in several passes over its keys if it is too large for one. Each
 * pass lies in the workspace, until the next.
 */
export function* groupRecords(task: Task, input: string, shape: RecordShape): Generator<Groups> {
  const [fixedBytes, texts] = storedShape(shape);
  const passes = Math.ceil(task.size(input) / clamp(task.memory / WORKING_FACTOR, 2 ** 14, 2 ** 27));
  for (let pass = 0; pass < passes; pass++) {
    wasm.reset();
    const blocks = Array.from(task.blocks(input), (stored) => {
      const block = copyIn(stored);
      if (passes === 1) return block;
      const length = wasm.keepPass(block.byteOffset, block.length, fixedBytes, texts, pass, passes);
      wasm.shrinkLast(block.byteOffset, length);
      return block.subarray(0, length);
    });
    const most = Math.ceil(blocks.reduce((bytes, block) => bytes + block.length, 0) / (fixedBytes + 1));
    const [places, payloads, keys] = [newInts(most), newInts(most), new CellDictionary()];
    let count = 0;
    const batches = blocks.map((block) => {
      const [view, from] = [viewOf(block), count];
      const lists = [places.byteOffset + 4 * from, payloads.byteOffset + 4 * from];
      count += wasm.readRecords(block.byteOffset, block.length, fixedBytes, texts, keys.address, ...lists);
      return {
        piece: view.getInt32(0, true),
        view,
        payloads: payloads.subarray(from, count),
        places: places.subarray(from, count),
      };
    });
    const starts = intsAt(wasm.placeRecords(places.byteOffset, count, keys.count), keys.count + 1);
    yield new Groups(keys.newTexts(), starts, batches, shape);
  }
}
