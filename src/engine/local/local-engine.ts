import { aligned } from '../../columns/block.js';
import { sum } from '../../columns/sort.js';
import { fromFailure } from '../../errors.js';
import { raceAbort } from '../../io/abort.js';
import { readAt } from '../../io/read-at.js';
import type { TempFolder } from '../../io/temp.js';
import type {
  Dataset,
  Engine,
  GroupOptions,
  Kernel,
  MapOptions,
  Piece,
  PieceResult,
  Progress,
  Stage,
  MapSource,
} from '../engine.js';
import type { KernelName } from '../kernels.js';
import { cutPieces, pieceSize } from '../pieces.js';
import { lengthOf } from '../splits.js';
import { createArena, retireArena } from './arena.js';
import { type Budget, divideMemory } from './budget.js';
import { addressesOf, discard, LocalDataset } from './dataset.js';
import { PieceShelf, SMALL_PIECE_BYTES } from './piece-shelf.js';
import { Pool } from './pool.js';
import type { PieceRequest, StageSetup, TaskReply } from './runner.js';
import { type Addresses, IN_ARENA, IN_BROADCAST, readBlocks, spillPath, type Store } from './store.js';

export interface LocalOptions {
  readonly threads: number;
  /** Starts the threads even for work too small to gain from them. */
  readonly alwaysUseThreads: boolean;
  readonly memory: number;
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

/** Below these, starting threads costs more than it saves. */
const THREADS_FROM_BYTES = 6 * 2 ** 20;
const THREADS_FROM_MILLISECONDS = 250;
/** A stream's time is partly waiting, which threads do not shorten. */
const THREADS_FROM_STREAM_MILLISECONDS = 1000;
const JOIN_FACTOR = 40;

/** Collects what the tasks of a stage return and emit, in task order. */
class LocalStage<Result> implements Stage<Result> {
  readonly results: Result[] = [];
  private readonly outputs = new Map<string, LocalDataset>();

  constructor(private readonly store: Store) {}

  output(name: string): LocalDataset {
    if (!this.outputs.has(name)) this.outputs.set(name, new LocalDataset(this.store));
    return this.outputs.get(name)!;
  }

  release(): void {
    for (const dataset of this.outputs.values()) dataset.release();
  }

  accept({ result, failure, segments }: TaskReply): Result {
    if (failure) throw fromFailure(failure);
    for (const [name, segment] of segments) this.output(name).add(segment);
    this.results.push(result as Result);
    return result as Result;
  }
}

/** Worker threads over shared memory, which spills to disk when it is full. */
export class LocalEngine implements Engine {
  readonly limits: Budget;
  private readonly store: Store;
  private readonly pool: Pool;
  private readonly started = performance.now();
  private broadcastArea?: SharedArrayBuffer;

  constructor(private readonly options: LocalOptions) {
    this.limits = divideMemory(options.memory, options.threads);
    this.store = {
      arena: createArena(this.limits.storeMemory),
      folder: options.temp.path,
      spills: new Int32Array(new SharedArrayBuffer(4)),
    };
    options.temp.onRemove(() => retireArena(this.store.arena));
    this.pool = new Pool(this.limits);
    if (options.alwaysUseThreads) this.pool.useThreads();
  }

  expect(bytes: number): void {
    this.considerThreads(bytes, Infinity);
  }

  async map<Params, Result extends PieceResult, Plan>(
    label: string,
    kernel: Kernel<Params, Result, Piece<Plan>>,
    params: Params,
    sources: readonly MapSource<Plan>[],
    { check, drain, broadcast = {} }: MapOptions<Result> = {},
  ): Promise<Stage<Result>> {
    const total = sum(sources.map((source) => source.estimatedSize));
    const sizeIsKnown = sources.every((source) => 'splits' in source || typeof source.content !== 'function');
    const setup = this.setup(kernel, params, broadcast as Record<string, LocalDataset>);
    const stage = new LocalStage<Result>(this.store);
    const running: { piece: PieceRequest; number: number; reply: Promise<TaskReply> }[] = [];
    const shelf = new PieceShelf();
    let [pieces, bytesStarted, bytesDone] = [0, 0, 0];
    let carry: Uint8Array | undefined;

    const start = (piece: PieceRequest): void => {
      bytesStarted += sizeOf(piece);
      if (sizeIsKnown) this.considerThreads(total);
      else this.considerThreads(bytesStarted, THREADS_FROM_STREAM_MILLISECONDS);
      const number = pieces++;
      running.push({ piece, number, reply: this.pool.run(setup, { partition: number, piece }) });
    };
    const finishOldest = async (): Promise<void> => {
      const { piece, number, reply } = running.shift()!;
      let answer = await this.wait(reply);
      if (carry) {
        for (const [, segment] of answer.segments) discard(this.store, segment);
        answer = await this.wait(this.pool.run(setup, { partition: number, piece: { ...piece, carry } }));
      }
      shelf.takeBack(piece.content);
      const blocks = answer.segments.filter(([output]) => output === drain?.output);
      const result = stage.accept({
        ...answer,
        segments: answer.segments.filter(([output]) => output !== drain?.output),
      });
      carry = result.unfinished;
      check?.(result);
      if (drain) {
        for (const [, segment] of blocks) {
          for (const block of readBlocks(this.store, addressesOf(segment))) await drain.take(block);
          discard(this.store, segment);
        }
      }
      bytesDone += sizeOf(piece);
      this.options.onProgress({
        stage: label,
        fraction: sizeIsKnown ? Math.min(1, bytesDone / total) : undefined,
      });
    };

    this.options.onProgress({ stage: label, fraction: 0 });
    for (const [source, text] of sources.entries()) {
      // A piece waits for the one after it, since only that tells whether it is the last.
      let held: PieceRequest | undefined;
      for await (const split of cutPieces(text, pieceSize(total, this.limits, text.growth), shelf.keep)) {
        if (held) start(held);
        held = { plan: text.plan, source, ...split, first: !held, final: false };
        // Pieces of a stream hold memory while they wait, and so do finished ones that are to be drained.
        const isLarge = split.content instanceof Uint8Array && split.content.length > SMALL_PIECE_BYTES;
        const ahead = this.limits.threads * (isLarge ? 1 : drain ? 2 : 4);
        while (running.length > ahead) await finishOldest();
      }
      if (held) start({ ...held, final: true });
    }
    while (running.length > 0) await finishOldest();
    return stage;
  }

  async group<Params, Result>(
    label: string,
    kernel: Kernel<Params, Result>,
    params: Params,
    { inputs, broadcast = {}, taskOf, consumes, check }: GroupOptions<Result>,
  ): Promise<Stage<Result>> {
    this.options.onProgress({ stage: label, fraction: 0 });
    const inputsByTask: Record<string, Addresses[]>[] = [];
    for (const [name, datasets] of Object.entries(inputs)) {
      for (const dataset of [datasets].flat() as LocalDataset[]) {
        dataset.addresses.forEach((addresses, partition) => {
          if (addresses.length === 0) return;
          ((inputsByTask[taskOf?.(partition) ?? partition] ??= {})[name] ??= []).push(addresses);
        });
      }
    }
    // A join can be long even on little data, and the calling thread must stay free to hear a signal.
    this.considerThreads(
      JOIN_FACTOR *
        sum(
          Object.values(inputs)
            .flat()
            .flatMap(({ sizes }) => sizes),
        ),
    );
    const setup = this.setup(kernel, params, broadcast as Record<string, LocalDataset>);
    // Tasks that run alone share out the memory of the idle threads.
    const taskMemory =
      setup.taskMemory * Math.max(1, taskOf ? this.limits.threads / Object.keys(inputsByTask).length : 1);
    const sized = { ...setup, taskMemory };
    const replies = inputsByTask.flatMap((named, partition) => {
      const flat = Object.entries(named).map(([name, lists]) => [name, lists.flat()] as const);
      return [{ partition, reply: this.pool.run(sized, { partition, inputs: Object.fromEntries(flat) }) }];
    });
    const stage = new LocalStage<Result>(this.store);
    const consumed = consumes ? (Object.values(inputs).flat() as LocalDataset[]) : [];
    for (const { partition, reply } of replies) {
      const result = stage.accept(await this.wait(reply));
      for (const dataset of consumed) dataset.releaseThrough(partition);
      check?.(result);
      this.considerThreads(0);
      this.options.onProgress({ stage: label, fraction: stage.results.length / replies.length });
    }
    return stage;
  }

  ordered(datasets: readonly Dataset[]): Iterable<Uint8Array> {
    const blocks = (datasets as LocalDataset[]).flatMap(({ addresses, keys }) =>
      addresses.flatMap((own, partition) =>
        Array.from({ length: own.length / 3 }, (_, i) => ({
          key: keys.at(partition)?.[i],
          address: own.slice(3 * i, 3 * i + 3),
        })),
      ),
    );
    blocks.sort((a, b) => (a.key && b.key ? Buffer.compare(a.key, b.key) : 0));
    return readBlocks(
      this.store,
      blocks.flatMap((block) => block.address),
    );
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private considerThreads(bytes: number, milliseconds = THREADS_FROM_MILLISECONDS): void {
    const elapsed = performance.now() - this.started;
    if (bytes > THREADS_FROM_BYTES || elapsed > milliseconds) this.pool.useThreads();
  }

  private wait(reply: Promise<TaskReply>): Promise<TaskReply> {
    return raceAbort(reply, this.options.signal);
  }

  private setup(kernel: KernelName, params: unknown, datasets: Record<string, LocalDataset>): StageSetup {
    const broadcast = Object.fromEntries(
      Object.entries(datasets).map(([name, dataset]) => [name, dataset.addresses.flat()]),
    );
    this.loadSpilled(Object.values(broadcast));
    return {
      kernel: { module: kernel.module, name: kernel.name },
      params,
      broadcast,
      broadcastArea: this.broadcastArea,
      taskMemory: this.limits.taskMemory,
      store: this.store,
    };
  }

  /** Reads the blocks that are on disk once, for all threads, and points their addresses at the copy. */
  private loadSpilled(lists: Addresses[]): void {
    const spilled = lists.flatMap((list) =>
      list.flatMap((place, at) => (at % 3 === 0 && place !== IN_ARENA ? [{ list, at }] : [])),
    );
    const needed = sum(spilled.map(({ list, at }) => aligned(list[at + 2])));
    if (needed > (this.broadcastArea?.byteLength ?? 0)) {
      this.broadcastArea = new SharedArrayBuffer(Math.max(2 * needed, this.limits.broadcastMemory));
    }
    let offset = 0;
    for (const { list, at } of spilled) {
      const [place, from, length] = list.slice(at, at + 3);
      readAt(spillPath(this.store, place), from, new Uint8Array(this.broadcastArea!, offset, length));
      list[at] = IN_BROADCAST;
      list[at + 1] = offset;
      offset += aligned(length);
    }
  }
}

const sizeOf = ({ size, content }: PieceRequest): number => size ?? lengthOf(content);
