import { shellWord } from '../../io/shell.js';
import { writeTogether } from '../../run/outputs.js';
import { formatCount } from '../../wording.js';
import { tracesFlows } from '../traces/flows/flows.js';
import { generateTraces } from '../traces/generate/generate.js';
import { tracesMatch } from '../traces/match/match.js';
import { tracesStops } from '../traces/stops.js';
import { tracesTrips } from '../traces/trips.js';
import type { DemoJob } from './step.js';

const [VEHICLES, STREETS, GRID] = [300, 20, '2km'];

/** Streets that run east and avenues that run north, about 400 m apart. Every fourth is one-way. */
function streetMap(): string {
  const numbers = [...Array(STREETS).keys()];
  const corner = (east: number, north: number): number[] => [
    (114_000 + 4 * east) / 1000,
    (22_520 + 4 * north) / 1000,
  ];
  const features = ['Street', 'Avenue'].flatMap((kind, isAvenue) =>
    numbers.map((own) => ({
      type: 'Feature',
      properties: { road: `${kind} ${own + 1}`, oneway: own % 4 === 2 ? 'yes' : 'no' },
      geometry: {
        type: 'LineString',
        coordinates: numbers.map((other) => (isAvenue ? corner(own, other) : corner(other, own))),
      },
    })),
  );
  return JSON.stringify({ type: 'FeatureCollection', features });
}

export const tracesSteps: DemoJob = async (path, control, report) => {
  const [roads, fixes, drives, stops] = ['roads.geojson', 'fixes.csv', 'drives.geojson', 'stops.csv'].map(
    path,
  );
  const [flows, routes, speeds] = ['vehicle-flows.geojson', 'routes.csv', 'speeds.csv'].map(path);
  await writeTogether({ [roads]: streetMap() }, control.signal);
  const [made, cut, stayed, counted, matched] = [
    await generateTraces({ ...control, vehicles: VEHICLES, roads, output: fixes }),
    await tracesTrips(fixes, { ...control, perTrip: true, output: drives, ...report('traces-trips') }),
    await tracesStops(fixes, { ...control, output: stops, ...report('traces-stops') }),
    await tracesFlows(fixes, { ...control, grid: GRID, output: flows, ...report('traces-flows') }),
    await tracesMatch(fixes, { ...control, roads, speeds, output: routes, ...report('traces-match') }),
  ].map(({ summary }) => summary.counts);
  return [
    {
      command: `generate traces --vehicles ${VEHICLES} --roads ${shellWord(roads)}`,
      found: `Made up ${formatCount(made.fixes)} fixes, from ${formatCount(made.trips)} trips.`,
      files: [fixes, roads],
    },
    {
      command: `traces trips ${shellWord(fixes)} --per-trip`,
      found: `Cut them into ${formatCount(cut.trips)} trips, each a line for a map.`,
      files: [drives],
    },
    {
      command: `traces stops ${shellWord(fixes)}`,
      found: `Found ${formatCount(stayed.stops)} stops of five minutes or more.`,
      files: [stops],
    },
    {
      command: `traces flows ${shellWord(fixes)} --grid ${GRID}`,
      found: `Counted the trips between ${formatCount(counted.cells)} pairs of cells.`,
      files: [flows],
    },
    {
      command: `traces match ${shellWord(fixes)} --roads ${shellWord(roads)} --speeds ${shellWord(speeds)}`,
      found: `Put ${formatCount(Math.round(matched.matched_m / 1000))} km on the roads, with each road's speeds.`,
      files: [routes, speeds],
    },
  ];
};
