import type { Command } from 'commander';
import type { MetroSimilarOptions } from '../metro/similar.js';
import { executeJob, type Flags } from './execute.js';
import { example, number } from './flags.js';
import { matchFlags, metroFlags, TAPS_ARGUMENT } from './metro-flags.js';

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
    .argument(...TAPS_ARGUMENT)
    .optionsGroup('Pairs:')
    .option('--threshold <t>', 'the least similarity (default: 0.85; none with --min-shared)', number)
    .option('--min-shared <n>', 'the fewest shared trips', number)
    .option('--min-trips <n>', 'compare only cards with this many trips (default: 4)', number);
  example(
    metroFlags(matchFlags(command)),
    'citytrace metro similar taps.csv -o pairs.csv',
    'citytrace metro similar "2018-09-*.csv.gz" --min-shared 10 --tolerance 30s',
  );
  command.action((taps: string[], flags: Flags<MetroSimilarOptions>) =>
    executeJob(flags, async (options) => (await import('../metro/similar.js')).metroSimilar(taps, options)),
  );
}
