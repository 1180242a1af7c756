import type { LANGUAGE, REPORT, RUN, TABLE_OUTPUT } from '../command/shared.js';
import type { OptionsOf } from '../command/spec.js';
import type { Progress } from '../engine/engine.js';

export type { Progress };

export type OutputOptions = OptionsOf<typeof TABLE_OUTPUT>;
export type RunOptions = OptionsOf<typeof RUN>;
export type ReportOptions = OptionsOf<typeof REPORT & typeof LANGUAGE>;

/** The lists of names that a summary may hold. Each job's specs add their own. */
export interface SummaryLists {}

export interface Summary extends SummaryLists {
  /** Rows read: those kept plus those rejected. */
  rows: number;
  kept: number;
  /** The count for each reason. */
  rejected: Record<string, number>;
  /** The job's own counts. */
  counts: Record<string, number>;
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
