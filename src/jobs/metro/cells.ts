import { ByteBuffer, mix } from '../../columns/bytes.js';
import { clamp, sum } from '../../columns/sort.js';
import type { Task } from '../../engine/engine.js';
import type { Run } from '../../run/run.js';
import type { Loaded } from './read/load.js';

// How taps and trips travel from their cards' partitions to those in which they are added up.

export const cellPartitions = ({ limits }: Run, { records }: Loaded): number =>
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
