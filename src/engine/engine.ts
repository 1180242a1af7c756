import { type CitytraceError, inputError } from '../errors.js';
import type { RemoteFiles } from '../io/remote.js';

// The stage interface. A job is written against these types, and never asks which engine runs it.
// Only two things pass between a job and its kernels: blocks of bytes, and small cloneable values.

/** Blocks in numbered partitions, held by the engine. */
export interface Dataset {
  /** The bytes in each partition. */
  readonly sizes: readonly number[];
  /** The bytes of each partition that broadcasting it would have to copy. */
  readonly broadcastSizes: readonly number[];
  /** The same dataset with all other partitions empty. */
  only(partitions: readonly number[]): Dataset;
  /** Frees the blocks. */
  release(): void;
}

/** Only the partitions in which the other dataset has something. */
export const alongside = (dataset: Dataset, other: Dataset): Dataset =>
  dataset.only(other.sizes.flatMap((bytes, partition) => (bytes > 0 ? partition : [])));

export interface Task {
  /** The number of this task's partition, or of its piece of text. */
  readonly partition: number;
  /** The bytes that the kernel may allocate. */
  readonly memory: number;
  /** This partition of a named input, in the order of the tasks that emitted it. May be read again. */
  blocks(input: string): Iterable<Uint8Array>;
  /** The bytes of those blocks. */
  size(input: string): number;
  /** Sends a block to a partition. Its parts must not change until the task ends, or calls `commit`. */
  emit(output: string, partition: number, block: Uint8Array[]): void;
  /** Sends a block to this task's own partition, with a key for `Engine.ordered`. */
  emitOrdered(output: string, key: Uint8Array, block: Uint8Array[]): void;
  /** Stores the blocks sent so far, so that their memory can be used again. */
  commit(): void;
}

/** All the blocks of a named broadcast dataset, by partition. */
export type Broadcast = (name: string) => Uint8Array[];

/** Work that any thread or process can load by its name. */
export interface Kernel<Params, Result, Input = undefined> {
  readonly module: string;
  readonly name: string;
  /** Runs once a stage in each thread, and returns the function that runs each task. */
  readonly prepare: (
    params: Params,
    broadcast: Broadcast,
  ) => (task: Task, input: Input) => Result | Promise<Result>;
}

/** `module` is the caller's `import.meta.url`, and `name` the name under which it exports the kernel. */
export function kernel<Params, Result = void, Input = undefined>(
  module: string,
  name: string,
  prepare: Kernel<Params, Result, Input>['prepare'],
): Kernel<Params, Result, Input> {
  return { module, name, prepare };
}

export const MAX_LINE_BYTES = 16 * 2 ** 20;

export const lineTooLong = (name: string): CitytraceError =>
  inputError(
    `${name}: a line is longer than ${MAX_LINE_BYTES / 2 ** 20} MiB. Check that this is a text table.`,
  );

/** Lines of text to be cut into pieces. */
export interface TextSource<Plan> {
  readonly name: string;
  /** A plain file that can be read at any offset, or else a stream. */
  readonly content: { path: string; size: number } | (() => AsyncIterable<Uint8Array>);
  /** The `.gz` file, if the stream is nothing but its expansion. */
  readonly gzipFile?: { path: string; size: number };
  readonly estimatedSize: number;
  /** How many times the bytes of a piece its task may need, if that is unusually many. */
  readonly growth?: number;
  readonly newline: number;
  /** In place of `MAX_LINE_BYTES`, where the source has its own limit. */
  readonly longestLine?: number;
  /** The first piece holds at least this many bytes. */
  readonly preamble: number;
  /** Handed to the kernel with each piece. */
  readonly plan: Plan;
}

/** Ranges of a file, to be read end to end. One may name a companion of it, such as a Shapefile's table. */
export interface FileRanges {
  readonly path: string;
  readonly ranges: readonly (readonly [start: number, end: number, path?: string])[];
}

/** A part of an input that can be read by itself, such as some row groups of Parquet. */
export interface Split {
  readonly content: FileRanges | Uint8Array;
  /** What else its reader must know. Small and cloneable. */
  readonly part?: unknown;
  /** A module, from `openerOf`. Where the task runs, its `openPart` turns `part` into what the kernel gets. */
  readonly opener?: string;
  /** Its share of the source's `estimatedSize`, if that is not the length of its content. */
  readonly size?: number;
  /** Of text that a cutter gives: whether the file ends with it. */
  readonly isFinal?: boolean;
}

/** A part of an input that the task which gets it cuts into splits. */
export interface Stretch {
  /** A module, from `openerOf`, whose `cutStretch` does that. */
  readonly cutter: string;
  readonly path: string;
  /** What else the cutter must know. Small and cloneable. */
  readonly part: unknown;
  /** Its share of the source's `estimatedSize`. */
  readonly size: number;
  /** How many splits it should give at most. */
  readonly pieces: number;
}

/** `path` is where the task reaches the file, and `batches` are the rows that the engine reads for it, if any. */
export type CutStretch<Part> = (
  part: Part,
  path: string,
  batches: Iterable<Uint8Array>,
) => Iterable<Split> | AsyncIterable<Split>;

/** An input that its format cuts, since only that knows where. */
export interface SplitSource<Plan> extends Pick<
  TextSource<Plan>,
  'name' | 'estimatedSize' | 'growth' | 'plan'
> {
  /** Splits of about `size` each, in order. Bytes that it gives must not change afterwards. */
  readonly splits: (size: number) => Iterable<Split> | AsyncIterable<Split>;
  /** The same input, made without reading it here. An engine whose tasks run on other machines takes these. */
  readonly remoteSplits?: (size: number) => Iterable<Split | Stretch> | AsyncIterable<Split | Stretch>;
  /** Of a table that Spark reads: its scan there, and the stretch for each part of that, in the order of the rows. */
  readonly scan?: (size: number) => Promise<{ name: string; stretches: ReadonlyMap<number, Stretch> }>;
}

export type MapSource<Plan> = TextSource<Plan> | SplitSource<Plan>;

/** Whole lines of a text, or one split. It may also be empty, with no `part`. */
export interface Piece<Plan> {
  readonly plan: Plan;
  readonly source: number;
  /** Good until the task ends. */
  readonly bytes: Uint8Array;
  readonly part?: unknown;
  readonly first: boolean;
  /** What the piece before left unfinished. It belongs in front of `bytes`. */
  readonly carry?: Uint8Array;
  /** Nothing follows, so nothing may be left unfinished. */
  readonly final: boolean;
}

export interface PieceResult {
  /**
   * The start of a record that runs past the piece. Pieces run in parallel on the guess that there
   * is none; when there is, the engine discards the next piece's work and runs it again with this.
   */
  readonly unfinished?: Uint8Array;
}

export interface Stage<Result> {
  /** Each task's result, in order. A job reduces them to its small tables. */
  readonly results: Result[];
  output(name: string): Dataset;
  /** Frees all the outputs. */
  release(): void;
}

export interface GroupOptions<Result> {
  /** Several datasets under one name are read one after another. */
  readonly inputs: Record<string, Dataset | readonly Dataset[]>;
  readonly broadcast?: Record<string, Dataset>;
  /** The inputs will not be read again, so the engine may reuse their room as tasks finish. Not with `taskOf`. */
  readonly consumes?: boolean;
  /** Folds the partitions into fewer tasks. By default each that is not empty is a task. */
  readonly taskOf?: (partition: number) => number;
  /** Sees each result in order, and may throw. */
  readonly check?: (result: Result) => void;
}

export interface MapOptions<Result> {
  readonly broadcast?: Record<string, Dataset>;
  /** Sees each result in order, and may throw. */
  readonly check?: (result: Result) => void;
  /**
   * Takes the blocks of one output in the order of the pieces, as they are made, if the engine can. Otherwise they stay
   * in that output. Each piece must emit them to its own partition. A block is good until `take` has finished.
   */
  readonly drain?: { readonly output: string; take(block: Uint8Array): Promise<void> };
}

export interface Limits {
  readonly threads: number;
  /** The bytes that one task may allocate. */
  readonly taskMemory: number;
  /** The bytes that one stage may broadcast. */
  readonly broadcastMemory: number;
}

export interface Progress {
  readonly stage: string;
  /** From 0 to 1; missing when the size of the input is not known. */
  readonly fraction?: number;
  /** Something that the user should hear of at once, such as why the run is waiting. */
  readonly warning?: string;
}

export interface Engine {
  readonly limits: Limits;
  readonly remote?: RemoteFiles;
  /** Tells of a stage to come, so that threads which it will need can share the stages before it. */
  expect?(bytes: number): void;
  /** Runs a kernel on each piece of the sources. */
  map<Params, Result extends PieceResult, Plan>(
    label: string,
    kernel: Kernel<Params, Result, Piece<Plan>>,
    params: Params,
    sources: readonly MapSource<Plan>[],
    options?: MapOptions<Result>,
  ): Promise<Stage<Result>>;
  /** Runs a kernel on each partition of the inputs. */
  group<Params, Result>(
    label: string,
    kernel: Kernel<Params, Result>,
    params: Params,
    options: GroupOptions<Result>,
  ): Promise<Stage<Result>>;
  /** The blocks of the datasets in the order of their keys. Blocks without keys come by partition. */
  ordered(datasets: readonly Dataset[]): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  close(): Promise<void>;
}

/** Ends a dry run at the point where a real one would need Spark. */
export class Submission extends Error {}
