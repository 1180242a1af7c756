import type { Command } from 'commander';
import type { SetjoinOptions } from '../jobs/setjoin/setjoin.js';
import { executeJob, type Flags } from './execute.js';
import { example, inputFlags, number, runFlags } from './flags.js';

const HELP = `Find every pair of similar sets, exactly.

The file has one set a line, with white space between tokens; ids are then line
numbers from 1. Or it is a table with the roles id and token.
Columns: a,b,similarity.
Memory: about 25 bytes a token, spilled to disk past --memory.`;

export function addSetjoin(program: Command): void {
  const command = program
    .command('setjoin')
    .summary('find similar sets of any kind')
    .description(HELP)
    .argument('<file>', 'the sets, or - for standard input')
    .optionsGroup('Pairs:')
    .requiredOption('--threshold <t>', 'the least similarity; for overlap, the fewest shared tokens', number)
    .option('--measure <name>', 'jaccard, cosine, dice or overlap (default: jaccard)')
    .option('--with <other>', 'join with a second collection; a then comes from the first')
    .option('--with-encoding <name>', 'its encoding (default: that of --encoding)')
    .option('--suffix-filter', 'also apply the suffix filter of PPJoin+; the answer is the same');
  example(runFlags(inputFlags(command)), 'citytrace setjoin baskets.txt --threshold 0.8 -o pairs.csv');
  command.action((file: string, flags: Flags<SetjoinOptions>) =>
    executeJob(flags, async (options) => (await import('../jobs/setjoin/setjoin.js')).setjoin(file, options)),
  );
}
