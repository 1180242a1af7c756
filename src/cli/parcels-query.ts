import type { Command } from 'commander';
import type { ParcelsQueryOptions } from '../jobs/parcels/query.js';
import { executeJob, type Flags } from './execute.js';
import { example, repeated, runFlags } from './flags.js';
import { STORE, UNFINISHED, vectorFlags } from './parcels-flags.js';
import { TLS_CA } from './service-flags.js';

const HELP = `Find the features of a store that meet all the conditions, by their true geometry.

Columns: the attributes, codes and geometry.
Memory: the features of --intersects.`;

export function addParcelsQuery(parcels: Command): void {
  const command = parcels
    .command('query')
    .summary('find parcels by place or attribute')
    .description(HELP)
    .optionsGroup('Conditions:')
    .requiredOption(...STORE)
    .option(...TLS_CA)
    .option(...UNFINISHED)
    .option('--bbox <minX,minY,maxX,maxY>', 'meets this box')
    .option('--point <x,y>', 'holds this point, or has it on its border')
    .option('--intersects <file>', 'meets a feature of this file', repeated)
    .option('--code <prefix>', 'is filed under this cell, a cell inside it, or a cell around it')
    .option(
      '--where <column=value>',
      'has this value; repeatable, and values of one column are alternatives',
      repeated,
    )
    .optionsGroup('Output:')
    .option('--drop-z', 'leave Z values out')
    .option('--drop-m', 'leave M values out, which GeoJSON and GeoParquet cannot hold');
  example(
    runFlags(
      vectorFlags(
        command,
        "the system of --bbox, --point and --intersects (default: the store's, or the file's own)",
      ),
      { features: true },
    ),
    'citytrace parcels query --store city.parcels --bbox 118.79,32.04,118.81,32.06 --where class=水田 -o fields.gpkg',
  );
  command.action((flags: Flags<ParcelsQueryOptions>) =>
    executeJob(flags, async (options) => (await import('../jobs/parcels/query.js')).parcelsQuery(options)),
  );
}
