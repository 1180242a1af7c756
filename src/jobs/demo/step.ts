import type { OutputOptions, ReportOptions } from '../../run/options.js';

export type Control = Pick<OutputOptions, 'signal' | 'onProgress'>;

export interface DemoStep {
  /** The command that does the same. */
  command: string;
  found: string;
  files: string[];
}

/** One job's part of the demo. `path` places a file in the demo's folder, and `report` gives the options for a report there. */
export type DemoJob = (
  path: (name: string) => string,
  control: Control,
  report: (name: string) => ReportOptions,
) => Promise<DemoStep[]>;
