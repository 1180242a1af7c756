import type { Engine, Limits } from '../engine/engine.js';
import type { InputFile } from '../io/files.js';
import type { OutputFile } from '../io/output-file.js';
import type { RemoteFiles } from '../io/remote.js';
import type { TempFolder } from '../io/temp.js';

export interface WorkContext {
  readonly limits: Limits;
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
}

export interface OpenContext extends WorkContext {
  readonly notes: string[];
  /** Takes each value of `--sheet` that a workbook has been asked for. */
  readonly usedSheets?: Set<string>;
  /** Sees the files before any is read. */
  readonly claimInputs: (files: readonly InputFile[]) => Promise<void>;
  readonly remote?: RemoteFiles;
  readonly engine?: Engine;
}

export interface ReadOptions {
  /** Which column plays which role, by name or by number from 1: `{ card: 'card_no', time: 3 }`. */
  map?: Record<string, string | number>;
  /** The encoding of text input. The default is UTF-8. */
  encoding?: string;
  /** Which sheets of a workbook to read, by name or by number from 1. A side file's is `stations:NAME`. */
  sheet?: string | number | readonly (string | number)[];
  /** Neither puts a `'` before text that a spreadsheet would run, nor takes one off. */
  rawText?: boolean;
}

export interface SinkContext extends WorkContext {
  /** CSV and TSV begin with a byte-order mark. */
  readonly bom?: boolean;
  readonly engine: Engine;
  readonly remote?: RemoteFiles;
  readonly notes: string[];
  /** Another file that appears with the rest at the end of the run. */
  outputFile(flag: string, path: string): OutputFile;
}
