import type { Command } from 'commander';
import type { GenerateParcelsOptions } from '../jobs/parcels/generate/generate.js';
import { executeJob, type Flags } from './execute.js';
import { example, messageFlags, number, outputFlags } from './flags.js';

const HELP = `Make up parcels that cover a town with no gap and no overlap, and monitoring patches over them.

Columns: id,class,geometry. The patches have id,change,geometry.
Memory: none to speak of.`;

export function addGenerateParcels(generate: Command): void {
  const command = generate
    .command('parcels')
    .summary('land parcels and patches')
    .description(HELP)
    .optionsGroup('Parcels:')
    .option('--parcels <n>', '(default: 10000)', number)
    .option('--patches <n>', '(default: one for every 20 parcels)', number)
    .option('--patches-output <file>', 'where the patches go')
    .option(
      '--traced <share>',
      'the share of patches that follow the borders of parcels (default: 0)',
      number,
    )
    .option('--crs <system>', 'such as EPSG:4549 (default: EPSG:4326)')
    .option('--seed <n>', 'the same seed gives the same features (default: 1)', number);
  example(
    messageFlags(outputFlags(command, { features: true })),
    'citytrace generate parcels --parcels 100000 -o parcels.fgb --patches-output patches.geojson',
  );
  command.action((flags: Flags<GenerateParcelsOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/parcels/generate/generate.js')).generateParcels(options),
    ),
  );
}
