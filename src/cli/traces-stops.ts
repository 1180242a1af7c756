import type { Command } from 'commander';
import type { TracesStopsOptions } from '../jobs/traces/stops.js';
import { executeJob, type Flags } from './execute.js';
import { example, reportFlags } from './flags.js';
import { FIXES_ARGUMENT, ROLES, tracesFlags, trackFlags } from './traces-flags.js';

const HELP = `Find where each vehicle stayed.

${ROLES}
Columns: vehicle,start,end,lon,lat,points,duration_s (or x,y).
Memory: about 35 bytes a fix, spilled to disk past --memory.`;

export function addTracesStops(traces: Command): void {
  const command = traces
    .command('stops')
    .summary('find where vehicles stayed')
    .description(HELP)
    .argument(...FIXES_ARGUMENT)
    .optionsGroup('Stops:')
    .option('--radius <distance>', "how far a stop's fixes may lie from its first (default: 100m)")
    .option('--min-duration <duration>', '(default: 5m)');
  example(
    tracesFlags(trackFlags(command)),
    'citytrace traces stops fixes.csv --radius 50m --min-duration 10m -o stops.gpkg',
  );
  reportFlags(command).action((files: string[], flags: Flags<TracesStopsOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/traces/stops.js')).tracesStops(files, options),
    ),
  );
}
