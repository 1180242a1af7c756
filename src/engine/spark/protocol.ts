import { deserialize, serialize } from 'node:v8';
import type { Failure } from '../../errors.js';
import type { Split } from '../engine.js';
import type { KernelName } from '../kernels.js';

// What passes between the engine and `task.ts`. TRANSFORM does not escape tabs or line breaks, so
// nothing that Spark carries for us holds one: blocks and results are base64, and keys are hex.

/** The archive of this package that goes to the executors. */
export const ARCHIVE = 'citytrace.zip';

/** The output under which a task reports. */
export const REPORTS = '-';

/** Longer blocks go as several rows. A multiple of 3, so that the parts decode one by one. */
export const ROW_BYTES = 3 * 2 ** 18;

/** One range of one file, as Spark splits it. It is cut into at most `pieces`, numbered from `firstPiece`. */
export interface FilePart {
  readonly source: number;
  readonly firstPiece: number;
  readonly pieces: number;
  readonly startsFile: boolean;
}

export interface MapSetup {
  /** By the number that Spark puts before each line. */
  readonly splits: Map<number, FilePart>;
  readonly sources: {
    name: string;
    newline: number;
    longestLine?: number;
    plan: unknown;
    holdsSplits: boolean;
    /** Of lines that Spark made of Parquet. */
    opener?: string;
  }[];
  readonly pieceBytes: number;
  /** By piece: what an earlier round has shown to come before it, and that nothing comes after. */
  readonly carries: Map<number, Uint8Array>;
  readonly finals: Set<number>;
}

/** The file that is shipped for each stage. */
export interface StageFile {
  /** The module is relative to the package. */
  readonly kernel: KernelName;
  readonly params: unknown;
  readonly taskMemory: number;
  readonly broadcast: Record<string, { file: string; lengths: number[] }>;
  readonly map?: MapSetup;
}

export interface TaskReport {
  readonly task: number;
  readonly result?: unknown;
  readonly failure?: Failure;
  /** For each output, the bytes sent to each partition. */
  readonly sizes: Map<string, Map<number, number>>;
}

export const encodeReport = (report: TaskReport): string => serialize(report).toString('base64');
export const decodeReport = (text: string): TaskReport =>
  deserialize(Buffer.from(text, 'base64')) as TaskReport;

/** A source that its format has cut travels as a text with one of these a line. */
export interface SplitLine extends Pick<Split, 'part' | 'opener'> {
  readonly bytes: Uint8Array;
}

export const encodeSplit = (split: SplitLine): string => serialize(split).toString('base64');
export const decodeSplit = (line: string): SplitLine => deserialize(Buffer.from(line, 'base64')) as SplitLine;

/** Puts blocks together again from their rows. Each begins with `+` if more follow, or else `.`. */
export class BlockJoiner {
  private parts: Buffer[] = [];

  /** The whole block, once its last row has come. */
  add(data: string): Uint8Array | undefined {
    this.parts.push(Buffer.from(data.slice(1), 'base64'));
    if (data[0] === '+') return undefined;
    // A buffer of its own, so that its columns are aligned.
    const block = new Uint8Array(this.parts.reduce((length, part) => length + part.length, 0));
    this.parts.reduce((at, part) => at + part.copy(block, at), 0);
    this.parts = [];
    return block;
  }
}
