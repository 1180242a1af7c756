// What the terminal is told of each command's result.
import type { DemoStep } from '../jobs/demo/step.js';
import type { Inspection } from '../jobs/inspect/inspection.js';
import type { Say } from '../language/say.js';
import type { Summary } from '../run/options.js';
import { formatCount, listSome, plural, printable } from '../wording.js';
import { padded } from './chinese-help.js';

/** The `answer` goes to standard output, and the `account` to standard error unless `--quiet` hides it. */
export interface Printed {
  readonly answer?: string;
  readonly account?: string[];
}

const SHOWN_COLUMNS = 20;

function describeFile(
  { file, format, columns, holds, roles, missing, time, rows, notes, next }: Inspection,
  say: Say,
): string {
  const matched = Object.entries(roles).map(([role, column]) => `${role}=${column}`);
  const cells = (row: string[]): string =>
    row
      .slice(0, SHOWN_COLUMNS)
      .map((cell) => printable(cell, 40))
      .join(' | ');
  const entries: [label: string, lines: (string | false | undefined)[]][] = [
    [say('Format'), [say(format)]],
    [say('Columns'), [listSome(columns, 100)]],
    [say('Holds'), [holds && say(holds)]],
    [say('Roles'), [matched.join(', '), missing.length > 0 && say`none for ${missing.join(', ')}`]],
    [
      say('Time'),
      [time && `${say(time.format)}: ${time.written}${time.read ? say` is read as ${time.read}` : ''}`],
    ],
    [say('Rows'), rows.map(cells)],
    [say('Note'), notes.map((note) => say(note))],
    [say('Next'), [next && say(next)]],
  ];
  const lines = entries.flatMap(([label, all]) =>
    all
      .filter(Boolean)
      .map((line, at) => `  ${padded(at === 0 ? label : '', 9)}${printable(String(line), 4000)}`),
  );
  return [printable(file, 4000), ...lines, ''].join('\n');
}

function describeRun(
  { rows, kept, rejected, counts, seconds, peak_memory_mb: memory }: Summary,
  say: Say,
): string[] {
  const list = (tally: Record<string, number>): string[] =>
    Object.entries(tally).map(([name, count]) => `${name} ${formatCount(count)}`);
  const reasons = kept < rows ? ` (${list(rejected).join(', ')})` : '';
  const account = say`${plural(rows, 'row')}: ${formatCount(kept)} kept, ${formatCount(rows - kept)} rejected${reasons}`;
  return [
    ...(rows > 0 ? [account] : []),
    `${list(counts).join(', ')}; ${seconds.total.toFixed(1)} s, ${formatCount(memory)} MB`,
  ];
}

const ofTable = ({ summary }: { summary: Summary }, say: Say, relay: Say): Printed =>
  summary.submission
    ? { answer: summary.submission.replace(/^-- \S.*/gm, (comment) => say(comment)) }
    : { account: [...describeRun(summary, say), ...summary.notes.map((note) => relay(note))] };

/** For the commands whose result is not a table and its summary. */
const OTHERS: Record<string, ((result: never, say: Say, relay: Say) => Printed) | undefined> = {
  inspect: (files: Inspection[], say) => ({
    answer: files.map((file) => describeFile(file, say)).join('\n'),
  }),
  demo: (steps: DemoStep[], say) => ({
    answer: steps
      .map(
        ({ command, found, files }) =>
          `citytrace ${command}\n  ${say(found)}\n  ${say`See ${files.join(', ')}`}\n`,
      )
      .join(''),
  }),
  'plates topology': ({ files }: { files: string[] }, say) => ({
    account: [say`Wrote ${files[0]} and ${files[1]}. docs/services.md has the command that submits it.`],
  }),
};

/** `relay` is for what the library translates itself when it is given a language. */
export const printedOf = (command: string, result: unknown, say: Say, relay: Say): Printed =>
  (OTHERS[command] ?? ofTable)(result as never, say, relay);
