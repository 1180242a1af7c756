import { basename } from 'node:path';
import { CitytraceError } from '../../errors.js';
import { shellWord } from '../../io/shell.js';

/** How a file, or one sheet of it, will be read. Its texts are for people, and their wording may change. */
export interface Inspection {
  file: string;
  format: string;
  columns: string[];
  /** What the table was taken to hold, if any job knows it. */
  holds?: string;
  /** The column of each role that was found. */
  roles: Record<string, string>;
  /** The roles that are needed and have no column. */
  missing: string[];
  /** The first time as it is written and as it is read, and how it was understood. */
  time?: { written: string; read?: string; format: string };
  /** The first rows. */
  rows: string[][];
  notes: string[];
  /** The command to try. Words in capitals stand for what only the user knows. */
  next: string;
}

export const SHOWN_ROWS = 5;

/** What would stop a run is only a note here. */
export function attempt<Value>(notes: string[], step: () => Value): Value | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof CitytraceError && error.kind === 'input')) throw error;
    notes.push(error.message);
    return undefined;
  }
}

/** `template` has `FILE` for the file. The flags that were given are passed on. */
export function commandFor(
  template: string,
  file: string,
  flags: Record<string, string | undefined>,
): string {
  const given = Object.entries(flags).flatMap(([flag, value]) =>
    value ? [`--${flag}`, shellWord(value)] : [],
  );
  const path = file === 'standard input' ? '-' : shellWord(file.replace(/^-/, './-'));
  // No output may take the name of the input.
  const words = template
    .split(' ')
    .map((word) => (word === 'FILE' ? path : word === basename(file).toLowerCase() ? `new-${word}` : word));
  return ['citytrace', ...words, ...given].join(' ');
}
