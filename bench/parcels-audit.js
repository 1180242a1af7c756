import { existsSync } from 'node:fs';
import { cached, citytrace, peer, printRatio, race, run, spatialPeer } from './harness.js';

const CRS = 4549;

/** Protected farmland is every paddy of the town. The red lines are other patches, which overlap each other. */
function controlsOf(town, parcels) {
  const [farmland, lines, store] = ['farmland.parquet', 'lines.parquet', 'parcels'].map((name) =>
    cached(`controls-${parcels}-${name}`),
  );
  if (![farmland, lines].every(existsSync)) {
    run(citytrace('parcels', 'load', town.parcels, '--store', store));
    run(citytrace('parcels', 'query', '--store', store, '--where', 'class=水田', '-o', farmland));
    const flags = ['--parcels', parcels, '--patches', parcels / 50, '--crs', CRS, '--seed', 2];
    run(citytrace('generate', 'parcels', ...flags, '-o', cached('unused.fgb'), '--patches-output', lines));
  }
  return [`farmland=${farmland}`, `lines=${lines}`];
}

export function raceAudits(townOf, { parcels, patches, rounds }) {
  console.log(`\n${parcels} parcels, ${patches} patches and two controls: the audit`);
  const town = townOf({ parcels, patches, format: 'parquet', crs: CRS });
  const controls = controlsOf(town, parcels);
  const output = (side) => cached(`audit-${side}.csv`);
  const ours = (side, ...flags) =>
    citytrace(
      ...['parcels', 'audit', town.patches, '--parcels', town.parcels, '-o', output(side), ...flags],
      ...controls.flatMap((control) => ['--control', control]),
    );
  const peers = { shapely: 'Shapely, by hand', duckdb: "DuckDB's spatial extension", sedona: 'SedonaDB' };
  const sides = Object.entries(peers).map(([side, label]) => [
    side,
    {
      label,
      command: (side === 'shapely' ? peer : spatialPeer)(
        'audit.py',
        side,
        town.parcels,
        town.patches,
        output(side),
        ...controls,
      ),
    },
  ]);
  const times = race(
    {
      ours: { label: 'citytrace parcels audit --area planar', command: ours('ours', '--area', 'planar') },
      ellipsoid: { label: 'citytrace parcels audit', command: ours('ellipsoid') },
      ...Object.fromEntries(sides),
    },
    { rounds, input: town.parcels },
  );
  process.stdout.write(run(peer('audit.py', 'compare', ...['ours', ...Object.keys(peers)].map(output))));
  const best = Math.min(...Object.keys(peers).map((side) => times[side].seconds));
  printRatio('times as fast as the best peer', best / times.ours.seconds);
}
