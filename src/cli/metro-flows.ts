import type { Command } from 'commander';
import type { MetroFlowsOptions } from '../jobs/metro/flows.js';
import { executeJob, type Flags } from './execute.js';
import { example, number, reportFlags } from './flags.js';
import { metroFlags, TAPS_ARGUMENT } from './metro-flags.js';

const HELP = `Count the trips between each two stations: the origin-destination matrix.

Columns: origin,destination,trips,median_minutes.
Memory: about 30 bytes a tap, spilled to disk past --memory.`;

export function addMetroFlows(metro: Command): void {
  const command = metro
    .command('flows')
    .summary('count trips between stations')
    .description(HELP)
    .argument(...TAPS_ARGUMENT)
    .optionsGroup('Cells:')
    .option('--by <period>', 'hour, day or weekday (1 is Monday): adds a leading column')
    .option('--min-count <n>', 'leave out cells with fewer trips, for publication', number);
  example(metroFlags(command), 'citytrace metro flows taps.csv --by hour --min-count 10 -o flows.csv');
  reportFlags(command).action((taps: string[], flags: Flags<MetroFlowsOptions>) =>
    executeJob(flags, async (options) => (await import('../jobs/metro/flows.js')).metroFlows(taps, options)),
  );
}
