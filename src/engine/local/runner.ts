import { sum } from '../../columns/sort.js';
import { type Failure, toFailure } from '../../errors.js';
import type { Piece, Split, Task } from '../engine.js';
import { type KernelName, loadKernel, type RunTask } from '../kernels.js';
import { openedPart, PieceBuffer } from '../splits.js';
import {
  type Addresses,
  type Emitted,
  readBlocks,
  type Segment,
  type Store,
  writeSegments,
} from './store.js';

export interface StageSetup {
  readonly kernel: KernelName;
  readonly params: unknown;
  readonly broadcast: Record<string, Addresses>;
  readonly broadcastArea?: SharedArrayBuffer;
  readonly taskMemory: number;
  readonly store: Store;
}

export type PieceRequest = Omit<Piece<unknown>, 'bytes'> & Split;

export interface TaskRequest {
  readonly partition: number;
  readonly inputs?: Record<string, Addresses>;
  readonly piece?: PieceRequest;
}

export interface TaskReply {
  readonly result?: unknown;
  readonly failure?: Failure;
  readonly segments: [output: string, segment: Segment][];
}

/** Runs one stage's tasks in the thread that made it. */
export class Runner {
  private runTask?: RunTask;
  private readonly pieceBuffer = new PieceBuffer();

  constructor(readonly setup: StageSetup) {}

  async run({ partition, inputs, piece }: TaskRequest): Promise<TaskReply> {
    const { kernel, params, broadcast, broadcastArea, taskMemory, store } = this.setup;
    const segments: TaskReply['segments'] = [];
    const pending = new Map<string, Emitted[]>();
    let pendingBytes = 0;
    const flush = (): void => {
      for (const [output, blocks] of pending)
        for (const segment of writeSegments(store, blocks)) segments.push([output, segment]);
      pending.clear();
      pendingBytes = 0;
    };
    const emit = (output: string, block: Emitted): void => {
      if (!pending.has(output)) pending.set(output, []);
      pending.get(output)!.push(block);
      for (const part of block.parts) pendingBytes += part.length;
      if (pendingBytes > Math.min(taskMemory / 2, 2 ** 25)) flush();
    };
    const task: Task = {
      partition,
      memory: taskMemory,
      blocks: (input) => readBlocks(store, inputs?.[input] ?? []),
      size: (input) => sum((inputs?.[input] ?? []).filter((_, at) => at % 3 === 2)),
      emit: (output, to, parts) => emit(output, { partition: to, parts }),
      emitOrdered: (output, key, parts) => emit(output, { partition, key, parts }),
      commit: flush,
    };
    try {
      this.runTask ??= await loadKernel(kernel, params, (name) => [
        ...readBlocks(store, broadcast[name] ?? [], broadcastArea),
      ]);
      const result: unknown = await this.runTask(
        task,
        piece && { ...piece, part: await openedPart(piece), bytes: this.pieceBuffer.read(piece.content) },
      );
      flush();
      return { result, segments };
    } catch (error) {
      return { failure: toFailure(error), segments };
    }
  }
}
