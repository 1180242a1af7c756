import type { Command } from 'commander';
import type { TracesTripsOptions } from '../jobs/traces/trips.js';
import { executeJob, type Flags } from './execute.js';
import { example, number, words, reportFlags } from './flags.js';
import { FIXES_ARGUMENT, ROLES, tracesFlags, trackFlags } from './traces-flags.js';

const HELP = `Put each vehicle's fixes in order, and cut them into trips.

${ROLES}
Columns: trip,vehicle,time,lon,lat,speed (or x,y). With --per-trip:
trip,vehicle,start,end,points,length_m,duration_s, and a line in geographic files.
Memory: about 90 bytes a fix, spilled to disk past --memory.`;

export function addTracesTrips(traces: Command): void {
  const command = traces
    .command('trips')
    .summary('cut traces into trips')
    .description(HELP)
    .argument(...FIXES_ARGUMENT);
  trackFlags(command.optionsGroup('Trips:'))
    .option('--split-on <column>', "also cut where this column changes, such as a taxi's occupancy")
    .option('--min-points <n>', 'drop trips of fewer fixes (default: 2)', number)
    .option('--per-trip', 'write one row for each trip')
    .option('--keep <columns>', "carry other columns along; with --per-trip, the first fix's", words);
  example(
    tracesFlags(command),
    'citytrace traces trips cabspottingdata --split-on occupied --per-trip -o trips.geojson',
    "citytrace traces trips koln.tr --layout cologne --moving --vehicles '^\\d+$' --gap 30s --min-points 60",
  );
  reportFlags(command).action((files: string[], flags: Flags<TracesTripsOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/traces/trips.js')).tracesTrips(files, options),
    ),
  );
}
