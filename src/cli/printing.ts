// What the terminal is told of each command's result.
import type { DemoStep } from '../jobs/demo/step.js';
import type { Inspection } from '../jobs/inspect/inspection.js';
import type { Summary } from '../run/options.js';
import { formatCount, listSome, plural, printable } from '../wording.js';

/** The `answer` goes to standard output, and the `account` to standard error unless `--quiet` hides it. */
export interface Printed {
  readonly answer?: string;
  readonly account?: string[];
}

const SHOWN_COLUMNS = 20;

function describeFile({
  file,
  format,
  columns,
  holds,
  roles,
  missing,
  time,
  rows,
  notes,
  next,
}: Inspection): string {
  const matched = Object.entries(roles).map(([role, column]) => `${role}=${column}`);
  const cells = (row: string[]): string =>
    row
      .slice(0, SHOWN_COLUMNS)
      .map((cell) => printable(cell, 40))
      .join(' | ');
  const entries: [label: string, lines: (string | false | undefined)[]][] = [
    ['Format', [format]],
    ['Columns', [listSome(columns, 100)]],
    ['Holds', [holds]],
    ['Roles', [matched.join(', '), missing.length > 0 && `none for ${missing.join(', ')}`]],
    ['Time', [time && `${time.format}: ${time.written}${time.read ? ` is read as ${time.read}` : ''}`]],
    ['Rows', rows.map(cells)],
    ['Note', notes],
    ['Next', [next]],
  ];
  const lines = entries.flatMap(([label, all]) =>
    all
      .filter(Boolean)
      .map((line, at) => `  ${(at === 0 ? label : '').padEnd(9)}${printable(String(line), 4000)}`),
  );
  return [printable(file, 4000), ...lines, ''].join('\n');
}

function describeRun({ rows, kept, rejected, counts, seconds, peak_memory_mb: memory }: Summary): string[] {
  const list = (tally: Record<string, number>): string[] =>
    Object.entries(tally).map(([name, count]) => `${name} ${formatCount(count)}`);
  const reasons = kept < rows ? ` (${list(rejected).join(', ')})` : '';
  const account = `${plural(rows, 'row')}: ${formatCount(kept)} kept, ${formatCount(rows - kept)} rejected${reasons}`;
  return [
    ...(rows > 0 ? [account] : []),
    `${list(counts).join(', ')}; ${seconds.total.toFixed(1)} s, ${formatCount(memory)} MB`,
  ];
}

const ofTable = ({ summary }: { summary: Summary }): Printed =>
  summary.submission
    ? { answer: summary.submission }
    : { account: [...describeRun(summary), ...summary.notes] };

/** For the commands whose result is not a table and its summary. */
const OTHERS: Record<string, ((result: never) => Printed) | undefined> = {
  inspect: (files: Inspection[]) => ({ answer: files.map(describeFile).join('\n') }),
  demo: (steps: DemoStep[]) => ({
    answer: steps
      .map(({ command, found, files }) => `citytrace ${command}\n  ${found}\n  See ${files.join(', ')}\n`)
      .join(''),
  }),
  'plates topology': ({ files }: { files: string[] }) => ({
    account: [`Wrote ${files.join(' and ')}. docs/scale.md has the command that submits it.`],
  }),
};

export const printedOf = (command: string, result: unknown): Printed =>
  (OTHERS[command] ?? ofTable)(result as never);
