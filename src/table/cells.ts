import { ByteBuffer, mix, viewOf } from '../columns/bytes.js';
import { IntList } from '../columns/lists.js';
import { quantile } from '../columns/median.js';
import type { Field, RecordLayout } from '../columns/record.js';
import { accumulate, clamp, countEach, sum } from '../columns/sort.js';
import { Dictionary, type Texts } from '../columns/texts.js';
import type { Dataset, Limits, Task } from '../engine/engine.js';

// How records travel from the partitions of their cards or vehicles to those in which they are added up, by cell.

export const cellPartitions = (limits: Limits, records: Dataset): number =>
  clamp(Math.ceil((4 * sum(records.sizes)) / Math.min(limits.taskMemory, 2 ** 26)), limits.threads, 1024);

export class CellSender {
  private readonly buffers: ByteBuffer[];

  constructor(partitions: number) {
    this.buffers = Array.from({ length: partitions }, () => new ByteBuffer());
  }

  /** Call it as a task begins. */
  clear(): void {
    for (const buffer of this.buffers) buffer.length = 0;
  }

  /** Where the records of a key go. */
  bufferFor(key: number): ByteBuffer {
    return this.buffers[(mix(key) >>> 1) % this.buffers.length];
  }

  emit(task: Task, output: string): void {
    this.buffers.forEach(
      (buffer, partition) => buffer.length > 0 && task.emit(output, partition, [buffer.contents()]),
    );
  }
}

/** One field of the records: those of cell `c` are `values[starts[c] .. ends[c]]`, without any that is NaN. */
export interface CellValues {
  readonly values: Float64Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** The cells of a partition. The fields of a record before the first of `measures` are its cell's key. */
export function gatherCells(
  task: Task,
  input: string,
  { bytes }: RecordLayout,
  measures: readonly Field[],
): { keys: Texts; counts: Int32Array; measured: CellValues[] } {
  const [cells, cellOfRecord, keyBytes] = [new Dictionary(), new IntList(), measures[0].offset];
  for (const block of task.blocks(input)) {
    for (let at = 0, view = viewOf(block); at < block.length; at += bytes)
      cellOfRecord.push(cells.intern(view, at, at + keyBytes));
  }
  const [counts, starts] = [countEach(cellOfRecord.contents(), cells.count), new Int32Array(cells.count + 1)];
  starts.set(counts, 1);
  accumulate(starts);
  const measured = measures.map((field) => {
    const [ends, values] = [starts.slice(), new Float64Array(cellOfRecord.length)];
    let record = 0;
    for (const block of task.blocks(input)) {
      for (let at = 0, view = viewOf(block); at < block.length; at += bytes, record++) {
        const value = field.get(view, at);
        if (!Number.isNaN(value)) values[ends[cellOfRecord.values[record]]++] = value;
      }
    }
    return { values, starts, ends };
  });
  return { keys: cells.texts(), counts, measured };
}

/** The value below which a share of a cell's lie. NaN if it has none. */
export const quantileOf = ({ values, starts, ends }: CellValues, cell: number, share: number): number =>
  quantile(values, starts[cell], ends[cell], share);
