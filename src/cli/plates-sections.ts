import type { Command } from 'commander';
import type { PlatesSectionsOptions } from '../jobs/plates/sections.js';
import { executeJob, type Flags } from './execute.js';
import { example, number, runFlags } from './flags.js';
import { READS_ARGUMENT, readsFlags, ruleFlags } from './plates-flags.js';

const HELP = `Learn from traffic the fastest honest time between cameras, for plates scan --sections.
With positions, in the reads or from --cameras, no time is learned that no car could drive.

Roles: plate, time and camera; optionally plate_type, and lon,lat or x,y.
Columns: from,to,min_seconds.
Memory: about 50 bytes a read, spilled to disk past --memory.`;

export function addPlatesSections(plates: Command): void {
  const command = plates
    .command('sections')
    .summary('learn driving times between cameras')
    .description(HELP)
    .argument(...READS_ARGUMENT);
  ruleFlags(command).option(
    '--min-plates <n>',
    'list a section only if so many plates agree (default: 8)',
    number,
  );
  example(runFlags(readsFlags(command)), 'citytrace plates sections reads.csv -o sections.csv');
  command.action((files: string[], flags: Flags<PlatesSectionsOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/plates/sections.js')).platesSections(files, options),
    ),
  );
}
