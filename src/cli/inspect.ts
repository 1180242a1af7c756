import type { Command } from 'commander';
import type { Inspection, InspectOptions } from '../jobs/inspect/inspect.js';
import { listSome, printable } from '../wording.js';
import { execute, type Flags, print } from './execute.js';
import { decimalFlag, example, inputFlags, messageFlags, spellingFlags } from './flags.js';

const HELP = `Show how a file will be read: its columns, the roles matched, the time format, the first rows,
and the command to try next. Only the start of the file is read.`;

const SHOWN_COLUMNS = 20;

function describe({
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

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .summary('how a file will be read, and what to try on it')
    .description(HELP)
    .argument('<files...>', 'files, folders or globs, or - for standard input');
  spellingFlags(decimalFlag(inputFlags(command)))
    .option('--layout <name>', 'a known public layout, such as cologne')
    .option('--layer <name>', 'which layer of a GeoPackage, or which Shapefile of a zip');
  example(
    messageFlags(command),
    'citytrace inspect export.xlsx',
    'citytrace inspect taps.csv --encoding gbk',
  );
  command.action(async (files: string[], flags: Flags<InspectOptions>) => {
    await execute(flags, async ({ signal }) => {
      const inspections = await (
        await import('../jobs/inspect/inspect.js')
      ).inspect(files, { ...flags, signal });
      await print(inspections.map(describe).join('\n'));
    });
    // Standard input may still be open.
    process.stdin.destroy();
  });
}
