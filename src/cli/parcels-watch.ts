import type { Command } from 'commander';
import type { ParcelsWatchOptions } from '../jobs/parcels/watch/options.js';
import { executeJob, type Flags } from './execute.js';
import { accountFlags, example } from './flags.js';
import { areaFlags, DATUM_SHIFT, STORE } from './parcels-flags.js';
import { kafkaFlags, watchFlags } from './service-flags.js';

const HELP = `Follow a stream of GeoJSON patches, one a line or a record, and write each piece that they cut from
the store as a line of GeoJSON.

Properties: the parcel's, the patch's with patch_ in front, area_m2 and parcel_share.
Memory: one batch of patches, and its pieces.`;

export function addParcelsWatch(parcels: Command): void {
  const command = parcels
    .command('watch')
    .summary('clip a store by a live stream of patches')
    .description(HELP)
    .argument('[patches]', 'a file, or - for standard input', '-')
    .optionsGroup('Answer:')
    .requiredOption(...STORE);
  areaFlags(command)
    .option('--crs <system>', "the store's coordinate system, if it has none")
    .option('--patch-crs <system>', "the patches' coordinate system (default: their crs member, or WGS 84)")
    .option(...DATUM_SHIFT)
    .option('--encoding <name>', 'such as gbk (default: utf-8)');
  watchFlags(kafkaFlags(command, 'patches'))
    .option('--group <name>', 'watchers of one group share the partitions (default: citytrace)')
    .option(
      '--redis <url>',
      'keep the checkpoint of -o here, and not beside it; a password comes from CITYTRACE_REDIS_PASSWORD',
    )
    .option('--redis-prefix <text>', 'what its key begins with (default: citytrace)');
  accountFlags(command)
    .option('-o, --output <file>', 'append to this .geojsonl file (default: standard output)')
    .option('--results-topic <name>', 'send pieces to this topic, in place of standard output')
    .option('--rejects-topic <name>', 'send rejected records to this topic');
  example(
    command,
    'citytrace parcels watch --store city.parcels < patches.geojsonl',
    'citytrace parcels watch --store http://localhost:9200/parcels --kafka localhost:9092 -o pieces.geojsonl',
  );
  command.action((input: string, flags: Flags<ParcelsWatchOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/parcels/watch/watch.js')).parcelsWatch(input, options),
    ),
  );
}
