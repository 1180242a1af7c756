import type { Command } from 'commander';
import type { PlatesScanOptions } from '../jobs/plates/scan/scan.js';
import { executeJob, type Flags } from './execute.js';
import { example, runFlags, reportFlags } from './flags.js';
import {
  CONFLICT_COLUMNS,
  READS_ARGUMENT,
  readsFlags,
  ROLES,
  ruleFlags,
  sectionsFlag,
} from './plates-flags.js';

const HELP = `List each time that a plate was read at two places sooner than a car could drive between them,
with a verdict: clone, misread, camera or unclear. A case is a lead: check the photographs.

${ROLES}
Columns: ${CONFLICT_COLUMNS}.
Memory: about 60 bytes a read, spilled to disk past --memory.`;

export function addPlatesScan(plates: Command): void {
  const command = plates
    .command('scan')
    .summary('find cloned plates')
    .description(HELP)
    .argument(...READS_ARGUMENT);
  sectionsFlag(ruleFlags(command))
    .option('--cases <file>', 'write the suspected plates, strongest first')
    .option('--trail <plate>', "instead of the conflicts, give this plate's reads, divided between vehicles");
  example(
    runFlags(readsFlags(command)),
    'citytrace plates scan reads.csv --cameras cameras.csv --cases cases.csv -o conflicts.csv',
    'citytrace plates scan reads.csv --cameras cameras.csv --trail 冀A12345',
  );
  reportFlags(command).action((files: string[], flags: Flags<PlatesScanOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/plates/scan/scan.js')).platesScan(files, options),
    ),
  );
}
