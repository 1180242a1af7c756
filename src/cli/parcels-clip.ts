import type { Command } from 'commander';
import type { ParcelsClipOptions } from '../jobs/parcels/clip/clip.js';
import { executeJob, type Flags } from './execute.js';
import { example, runFlags, reportFlags } from './flags.js';
import { areaFlags, FORMATS, STORE, UNFINISHED, vectorFlags } from './parcels-flags.js';
import { TLS_CA } from './service-flags.js';

const HELP = `Give one feature for each parcel and patch that share an area.

Files: ${FORMATS}.
Columns: the parcel's, the patch's with patch_ in front, area_m2, parcel_share and geometry.
Memory: the patches, and nothing for each parcel.`;

export function addParcelsClip(parcels: Command): void {
  const command = parcels
    .command('clip')
    .summary('cut parcels by monitoring patches')
    .description(HELP)
    .usage('[options] PARCELS PATCHES, or --store STORE PATCHES')
    .argument('[parcels]', 'a file, a folder or a glob')
    .argument('[patches]', 'the same')
    .optionsGroup('Answer:')
    .option(...STORE)
    .option(...TLS_CA)
    .option(...UNFINISHED)
    .option('--erase', 'give what remains of each parcel')
    .option(
      '--totals <column>',
      'give the table COLUMN,pieces,area_m2, with ground under several patches counted once',
    );
  vectorFlags(areaFlags(command), "the parcels' coordinate system, such as EPSG:4549, if they name none")
    .option('--patch-crs <system>', 'the same for the patches')
    .option('--patch-layer <name>', "the patches' layer")
    .option('--patch-encoding <name>', "the patches' encoding, if it is not that of --encoding");
  example(
    runFlags(command, { features: true }),
    'citytrace parcels clip parcels.shp patches.geojson -o pieces.gpkg',
    'citytrace parcels clip --store city.parcels patches.geojson --totals class',
  );
  reportFlags(command).action(
    (first: string | undefined, second: string | undefined, flags: Flags<ParcelsClipOptions>) =>
      executeJob(flags, async (options) => {
        const [given, patches] =
          second === undefined && flags.store !== undefined ? [undefined, first] : [first, second];
        return (await import('../jobs/parcels/clip/clip.js')).parcelsClip(given, patches!, options);
      }),
  );
}
