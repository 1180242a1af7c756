import type { Progress } from '../engine/engine.js';

export type { Progress };

/** What every command that writes a table takes. */
export interface OutputOptions {
  /** A file, written in the format of its extension, or a stream, which gets CSV. Without it, read `rows`. */
  output?: string | NodeJS.WritableStream;
  /** A file for the summary, as JSON. */
  summary?: string;
  /** Neither puts a `'` before text that a spreadsheet would run, nor takes one off. */
  rawText?: boolean;
  /** The folder for temporary files. */
  temp?: string;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** What every command that reads and writes tables takes. */
export interface RunOptions extends OutputOptions {
  /** A file that lists each rejected row. */
  rejects?: string;
  /** The default is all cores. */
  threads?: number;
  /** What the whole process may use, such as `4GB`. The default is half the machine's. */
  memory?: string;
  /** The default is `local`. On Spark, `memory` is that of each Node process, by default `2GB`. */
  engine?: 'local' | 'spark';
  /** Spark's master. The default is `local[*]`. */
  master?: string;
  sparkConf?: Record<string, string>;
  /** Runs nothing, and puts what would be submitted to Spark in the summary's `submission`. */
  dryRun?: boolean;
}

export interface Summary {
  /** Rows read: those kept plus those rejected. */
  rows: number;
  kept: number;
  /** The count for each reason. */
  rejected: Record<string, number>;
  /** The job's own counts. */
  counts: Record<string, number>;
  /** Station names that the stations file does not have. */
  unknown_stations?: string[];
  /** Cards that were asked for, and that no tap has. */
  unknown_cards?: string[];
  /** Cameras that reads name, and that no side file lists. */
  unknown_cameras?: string[];
  /** Cameras whose clock or position is wrong, the worst first. */
  faulty_cameras?: string[];
  /** Under `dryRun`, what would be submitted to Spark. */
  submission?: string;
  /** What the reader of the answer should know, such as why it is empty. */
  notes: string[];
  /** By stage, and `total`. */
  seconds: Record<string, number>;
  peak_memory_mb: number;
  options: Record<string, unknown>;
  version: string;
}

export interface Result<Row> {
  summary: Summary;
  /** The answer, unless it went to `output`. It can be read once; until then it holds temporary files. */
  rows: AsyncIterable<Row>;
}

export interface ReportOptions {
  /** A file for one page of HTML that opens offline. */
  report?: string;
  /** The report's language. The default is `en`. */
  lang?: 'en' | 'zh';
}
