import type { Command } from 'commander';
import type { GenerateMetroOptions } from '../jobs/metro/generate/generate.js';
import { executeJob, type Flags } from './execute.js';
import { example, messageFlags, number, outputFlags } from './flags.js';

const HELP = `Make up a tap log in time order: commuters, occasional riders, companions and dirt.

Columns: id,time,station,type.
Memory: about 150 bytes a card, however many days.`;

export function addGenerateMetro(generate: Command): void {
  const command = generate
    .command('metro')
    .summary('a tap log with companions planted in it')
    .description(HELP)
    .optionsGroup('City:')
    .option('--cards <n>', '(default: 10000)', number)
    .option('--days <n>', 'from Saturday 2018-09-01 (default: 14)', number)
    .option('--seed <n>', 'the same seed gives the same bytes (default: 1)', number)
    .option('--missing <share>', 'the share of taps that go unrecorded (default: 0.002)', number)
    .option('--truth <file>', 'write who each card is: card,kind,home,work,group,shares');
  example(
    messageFlags(outputFlags(command)),
    'citytrace generate metro --cards 50000 --days 30 -o taps.csv --truth truth.csv',
  );
  command.action((flags: Flags<GenerateMetroOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/metro/generate/generate.js')).generateMetro(options),
    ),
  );
}
