import type { Command } from 'commander';
import type { MetroCommutesOptions } from '../jobs/metro/commutes.js';
import { executeJob, type Flags } from './execute.js';
import { example, number, reportFlags } from './flags.js';
import { metroFlags, TAPS_ARGUMENT } from './metro-flags.js';

const HELP = `Find each commuter's home and work stations, from repeated trips there and back.

Columns: card,home,work,commute_days,days,leaves_home,leaves_work.
Memory: about 25 bytes a tap, spilled to disk past --memory.`;

export function addMetroCommutes(metro: Command): void {
  const command = metro
    .command('commutes')
    .summary('find where cards live and work')
    .description(HELP)
    .argument(...TAPS_ARGUMENT)
    .optionsGroup('Commuters:')
    .option('--min-days <n>', 'the fewest days with a trip to work and back (default: 3)', number);
  example(metroFlags(command), 'citytrace metro commutes taps.csv --pseudonymize -o commutes.csv');
  reportFlags(command).action((taps: string[], flags: Flags<MetroCommutesOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/metro/commutes.js')).metroCommutes(taps, options),
    ),
  );
}
