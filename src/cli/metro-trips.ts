import type { Command } from 'commander';
import type { MetroOptions } from '../jobs/metro/read/rules.js';
import { executeJob, type Flags } from './execute.js';
import { example, reportFlags } from './flags.js';
import { metroFlags, TAPS_ARGUMENT } from './metro-flags.js';

const HELP = `Pair each card's entries and exits into trips.

Roles: card, time, station, type.
Columns: card,day,origin,destination,entered,exited,inferred.
Memory: about 60 bytes a tap, spilled to disk past --memory.`;

export function addMetroTrips(metro: Command): void {
  const command = metro
    .command('trips')
    .summary('pair taps into trips')
    .description(HELP)
    .argument(...TAPS_ARGUMENT);
  example(metroFlags(command), 'citytrace metro trips taps.csv -o trips.csv --rejects rejects.csv');
  reportFlags(command).action((taps: string[], flags: Flags<MetroOptions>) =>
    executeJob(flags, async (options) => (await import('../jobs/metro/trips.js')).metroTrips(taps, options)),
  );
}
