import type { Command } from 'commander';
import type { ParcelsLoadOptions } from '../jobs/parcels/load.js';
import { executeJob, type Flags } from './execute.js';
import { example, messageFlags, number, resourceFlags } from './flags.js';
import { FORMATS, STORE, vectorFlags } from './parcels-flags.js';
import { TLS_CA } from './service-flags.js';

const HELP = `Build a store of parcels, or add to one. A load into a file is all or nothing; one into an index can be run again.

Files: ${FORMATS}.
Memory: about the size of the store, spilled to disk past --memory.`;

export function addParcelsLoad(parcels: Command): void {
  const command = parcels
    .command('load')
    .summary('put parcels in a store')
    .description(HELP)
    .argument('<files...>', 'files, folders or globs, or - for standard input')
    .optionsGroup('Store:')
    .requiredOption(...STORE)
    .option(...TLS_CA)
    .option('--id <column>', 'a feature replaces the stored one of its id; the store remembers the column')
    .option('--replace', 'replace it even if it lies elsewhere')
    .option(
      '--level <n>',
      'the depth of the codes (default: the deepest at which most features have one)',
      number,
    )
    .option(
      '--extent <minX,minY,maxX,maxY>',
      'the root cell (default: the world, or all of a projected system)',
    );
  vectorFlags(command, "the files' coordinate system, such as EPSG:4549, if they name none")
    .optionsGroup('Output:')
    .option('--summary <file>', 'write the counts, times and options as JSON')
    .option('--rejects <file>', 'list each rejected feature with its reason')
    .option('--raw-text', "take no ' off text that a spreadsheet would run");
  example(
    resourceFlags(messageFlags(command)),
    'citytrace parcels load parcels.shp --store city.parcels --id BSM',
  );
  command.action((files: string[], flags: Flags<ParcelsLoadOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/parcels/load.js')).parcelsLoad(files, options),
    ),
  );
}
