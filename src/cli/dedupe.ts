import type { Command } from 'commander';
import type { DedupeOptions } from '../jobs/dedupe/options.js';
import { executeJob, type Flags } from './execute.js';
import { decimalFlag, example, inputFlags, number, repeated, runFlags, words, reportFlags } from './flags.js';

const HELP = `Find records that are nearly the same: close in numbers or on the map, or alike as text.

Columns: a,b,distance. With --emit clusters, the input's and cluster; with --emit unique, the input's.
Memory: about 16 bytes a number, spilled to disk past --memory. Clusters also need 12 bytes a row.`;

export function addDedupe(program: Command): void {
  const command = program
    .command('dedupe')
    .summary('near-duplicate records')
    .description(HELP)
    .argument('<files...>', 'files, folders or globs, or - for standard input')
    .optionsGroup('Duplicates:')
    .option('--on <columns>', 'columns of numbers, each perhaps with a scale: price:100,weight:0.5', words)
    .option(
      '--within <distance>',
      'the greatest distance; with a unit (25m), between longitudes and latitudes',
    )
    .option('--same <columns>', 'columns that must also be equal', words)
    .option('--like <column=similarity>', 'a column that must also be so similar as text: name=0.8', words)
    .option('--subspace <k>', 'cut --on into groups of so many columns', number)
    .option('--votes <h>', 'how many of those groups must be within the distance', number)
    .option('--with <other>', 'a second source: report only pairs across the two', repeated)
    .option('--with-encoding <name>', 'its encoding (default: that of --encoding)')
    .option('--index <name>', 'str or nsksa: the same answer (default: str, the faster)')
    .optionsGroup('Answer:')
    .option('--emit <what>', 'pairs, clusters or unique (default: pairs)')
    .option('--id <column>', 'what names a record in pairs (default: its number from 1)')
    .option('--max-pairs <n>', 'refuse an answer of more pairs (default: 50000000)', number);
  example(
    runFlags(decimalFlag(inputFlags(command))),
    'citytrace dedupe places.csv --within 200m --like name=0.5 --id id -o pairs.csv',
    'citytrace dedupe parts.csv --on price:100,weight:0.5 --within 1 --emit unique -o clean.csv',
  );
  reportFlags(command).action((files: string[], flags: Flags<DedupeOptions>) =>
    executeJob(flags, async (options) => (await import('../jobs/dedupe/dedupe.js')).dedupe(files, options)),
  );
}
