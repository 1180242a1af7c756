import { type Command, Option } from 'commander';
import type { TracesConvertOptions } from '../jobs/traces/convert.js';
import { executeJob, type Flags } from './execute.js';
import { example, words } from './flags.js';
import { FIXES_ARGUMENT, ROLES, tracesFlags } from './traces-flags.js';

const HELP = `Write fixes as one clean table, in input order.

${ROLES}
Columns: vehicle,time,lon,lat,speed (or x,y), with speed in m/s.
Memory: constant, since rows are written as they are read.`;

export function addTracesConvert(traces: Command): void {
  const command = traces
    .command('convert')
    .summary('write fixes as one clean table')
    .description(HELP)
    .argument(...FIXES_ARGUMENT)
    .optionsGroup('Columns:')
    .option('--keep <columns>', 'carry other columns along, by name or by number', words);
  example(tracesFlags(command), 'citytrace traces convert koln.tr --layout cologne --moving -o fixes.csv');
  command
    .addOption(new Option('--max-speed <speed>').hideHelp())
    .on('option:max-speed', () =>
      command.error('--max-speed needs each vehicle in order. Use traces trips --min-points 1 --max-speed.'),
    );
  command.action((files: string[], flags: Flags<TracesConvertOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/traces/convert.js')).tracesConvert(files, options),
    ),
  );
}
