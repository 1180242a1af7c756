import type { Command } from 'commander';
import type { GenerateTracesOptions } from '../jobs/traces/generate/generate.js';
import { executeJob, type Flags } from './execute.js';
import { example, messageFlags, number, outputFlags } from './flags.js';

const HELP = `Make up a day of traffic in time order, with a fix every second and a few repeated rows.

Columns: vehicle,time,lon,lat,speed_mps.
Memory: about 100 bytes a vehicle.`;

export function addGenerateTraces(generate: Command): void {
  const command = generate
    .command('traces')
    .summary('vehicle traces with known trips')
    .description(HELP)
    .optionsGroup('City:')
    .option('--vehicles <n>', 'each makes about 500 fixes (default: 1000)', number)
    .option('--seed <n>', 'the same seed gives the same bytes (default: 1)', number)
    .option('--layout <name>', 'cologne: time, id, x, y and speed, with spaces and no header')
    .option('--truth <file>', 'write the trips: trip,vehicle,start,end,points,parked_s');
  example(
    messageFlags(outputFlags(command)),
    'citytrace generate traces --vehicles 5000 -o fixes.csv --truth truth.csv',
  );
  command.action((flags: Flags<GenerateTracesOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/traces/generate/generate.js')).generateTraces(options),
    ),
  );
}
