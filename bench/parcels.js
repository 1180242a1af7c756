import { existsSync, rmSync } from 'node:fs';
import { cached, citytrace, peer, printRatio, race, run } from './harness.js';
import { raceAudits } from './parcels-audit.js';

/** Makes a town once, and gives its files. */
export function town({ parcels, patches, format, patchFormat = format, traced = 0, crs = 4326 }) {
  const name = `town-${parcels}-${patches}-${traced}-${crs}`;
  const files = {
    parcels: cached(`${name}.${format}`),
    patches: cached(`${name}-${format}-patches.${patchFormat}`),
  };
  const flags = ['--parcels', parcels, '--patches', patches, '--traced', traced, '--crs', crs];
  if (!Object.values(files).every(existsSync))
    run(citytrace('generate', 'parcels', ...flags, '-o', files.parcels, '--patches-output', files.patches));
  return files;
}

function compare(title, { files, source = [files.parcels], output, rounds }) {
  console.log(`\n${title}`);
  const [ours, theirs, byHand] = ['ours', 'theirs', 'shapely'].map((side) =>
    cached(`pieces-${side}.${output}`),
  );
  const sides = {
    ours: {
      label: 'citytrace parcels clip',
      command: citytrace('parcels', 'clip', ...source, files.patches, '-o', ours),
    },
    theirs: {
      label: 'geopandas.overlay',
      command: peer('parcels.py', 'overlay', files.parcels, files.patches, theirs),
    },
  };
  if (files.parcels.endsWith('.shp'))
    sides.shapely = {
      label: 'Shapely, by hand',
      command: peer('parcels.py', 'shapely', files.parcels, files.patches, byHand),
    };
  const times = race(sides, { rounds, input: files.parcels });
  process.stdout.write(run(peer('parcels.py', 'compare', ours, theirs)));
  printRatio('times as fast as GeoPandas', times.theirs.seconds / times.ours.seconds);
  if (!sides.shapely) return;
  process.stdout.write(run(peer('parcels.py', 'compare', ours, byHand)));
  printRatio('times as fast as Shapely', times.shapely.seconds / times.ours.seconds);
  printRatio('the same, in CPU seconds', times.shapely.cpu / times.ours.cpu);
}

export function benchmark({ size, rounds }) {
  const [parcels, patches, stored] = size === 'full' ? [100_000, 5000, 1_000_000] : [30_000, 1500, 200_000];
  raceAudits(town, { parcels, patches, rounds });
  const cases = [
    ['Shapefile to GeoPackage', { format: 'shp' }, 'gpkg'],
    ['GeoParquet to GeoParquet', { format: 'parquet' }, 'parquet'],
    ['Shapefile to GeoPackage, every patch on shared borders', { format: 'shp', traced: 1 }, 'gpkg'],
    ['Shapefile to GeoPackage, in a Gauss-Krüger zone', { format: 'shp', crs: 4549 }, 'gpkg'],
  ];
  for (const [title, shape, output] of size === 'full' ? cases : cases.slice(0, 1))
    compare(`${parcels} parcels by ${patches} patches: ${title}`, {
      files: town({ parcels, patches, ...shape }),
      output,
      rounds,
    });

  const [files, store] = [
    town({ parcels: stored, patches: 100, format: 'parquet', patchFormat: 'geojson' }),
    cached('town.parcels'),
  ];
  console.log(`\nLoading ${stored} parcels`);
  rmSync(store, { force: true });
  const loading = (label, input) => ({
    label,
    command: citytrace('parcels', 'load', input, '--store', store, '--id', 'id', '--replace'),
  });
  const { load } = race(
    { load: loading('citytrace parcels load', files.parcels) },
    { rounds: 1, input: files.parcels },
  );
  compare('100 patches against that store, and against its GeoParquet file', {
    files,
    source: ['--store', store],
    output: 'gpkg',
    rounds,
  });

  // Their ids are in the store already, so each is looked up and replaced.
  const more = town({ parcels: 100, patches: 1, format: 'parquet' }).parcels;
  const { addition } = race({ addition: loading('adding 100 parcels', more) }, { rounds, input: store });
  printRatio("of the full load's time", addition.seconds / load.seconds);
}
