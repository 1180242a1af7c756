import type { Command } from 'commander';
import type { GeneratePointsOptions } from '../jobs/dedupe/generate/generate.js';
import { executeJob, type Flags } from './execute.js';
import { example, messageFlags, number, outputFlags } from './flags.js';

const HELP = `Make up points, some of them altered copies of others, which dedupe --within 1 finds.

Columns: x1,x2,…
Memory: none to speak of.`;

export function addGeneratePoints(generate: Command): void {
  const command = generate
    .command('points')
    .summary('points with planted duplicates')
    .description(HELP)
    .optionsGroup('Points:')
    .option('--records <n>', '(default: 10000)', number)
    .option('--dimensions <n>', '(default: 2)', number)
    .option('--shape <name>', 'clustered or uniform (default: clustered)')
    .option('--duplicates <share>', 'the share of records that are copies (default: 0.05)', number)
    .option('--seed <n>', 'the same seed gives the same bytes (default: 1)', number)
    .option('--truth <file>', 'write the row of each original and its copy: a,b');
  example(
    messageFlags(outputFlags(command)),
    'citytrace generate points --records 100000 --dimensions 8 -o points.csv',
  );
  command.action((flags: Flags<GeneratePointsOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/dedupe/generate/generate.js')).generatePoints(options),
    ),
  );
}
