import type { Command } from 'commander';
import type { MetroSimilarOptions } from '../jobs/metro/similar.js';
import { executeJob, type Flags } from './execute.js';
import { example, number, repeated, reportFlags } from './flags.js';
import { metroFlags, pairFlags, TAPS_ARGUMENT } from './metro-flags.js';

const HELP = `Find every pair of cards that make the same trips. Similarity is
shared / (a_trips + b_trips - shared). It is a lead, not proof.

Roles: card, time, station, type; or card, origin, destination, entered, exited.
Columns: a,b,similarity,shared,a_trips,b_trips.
Memory: about 35 bytes a tap, spilled to disk past --memory.`;

export function addMetroSimilar(metro: Command): void {
  const command = metro
    .command('similar')
    .summary('find passengers who travel together')
    .description(HELP)
    .argument(...TAPS_ARGUMENT);
  pairFlags(command)
    .option('--card <id>', 'only pairs with this card; repeat it, or give @FILE with one id a line', repeated)
    .option('--card-encoding <name>', "that file's encoding (default: that of the taps)")
    .option('--top <k>', "each card's k most similar cards", number)
    .option('--groups <file>', 'write the connected components of the pairs: group,card,size');
  example(
    metroFlags(command),
    'citytrace metro similar trips.parquet --card 602141128 --top 5',
    'citytrace metro similar taps.csv -o pairs.csv',
    'citytrace metro similar "2018-09-*.csv.gz" --min-shared 10 --tolerance 30s',
  );
  reportFlags(command).action((taps: string[], flags: Flags<MetroSimilarOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/metro/similar.js')).metroSimilar(taps, options),
    ),
  );
}
