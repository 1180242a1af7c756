import { shellWord } from '../../io/shell.js';
import { formatCount } from '../../wording.js';
import { generateTraces } from '../traces/generate/generate.js';
import { tracesStops } from '../traces/stops.js';
import { tracesTrips } from '../traces/trips.js';
import type { DemoJob } from './step.js';

const VEHICLES = 500;

export const tracesSteps: DemoJob = async (path, control, report) => {
  const [fixes, drives, stops] = ['fixes.csv', 'drives.geojson', 'stops.csv'].map(path);
  const made = (await generateTraces({ ...control, vehicles: VEHICLES, output: fixes })).summary.counts;
  const cut = (
    await tracesTrips(fixes, { ...control, perTrip: true, output: drives, ...report('traces-trips') })
  ).summary.counts;
  const stayed = (await tracesStops(fixes, { ...control, output: stops, ...report('traces-stops') })).summary
    .counts;
  return [
    {
      command: `generate traces --vehicles ${VEHICLES}`,
      found: `Made up ${formatCount(made.fixes)} fixes, from ${formatCount(made.trips)} trips.`,
      files: [fixes],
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
  ];
};
