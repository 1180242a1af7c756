import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '../errors.js';
import { metroCommutes } from '../metro/commutes.js';
import { metroFlows } from '../metro/flows.js';
import { generateMetro } from '../metro/generate/generate.js';
import { metroSimilar } from '../metro/similar.js';
import { metroTrips } from '../metro/trips.js';
import type { OutputOptions } from '../run/options.js';
import { formatCount } from '../table/units.js';

export interface DemoOptions extends Pick<OutputOptions, 'signal' | 'onProgress'> {
  /** The folder to write in. The default is `citytrace-demo`. */
  output?: string;
}

export interface DemoStep {
  /** The command that does the same. */
  command: string;
  found: string;
  files: string[];
}

const CITY = { cards: 20_000, days: 14 };

/** Makes a small city and runs the jobs on it. */
export async function demo({ output: folder = 'citytrace-demo', ...common }: DemoOptions = {}): Promise<
  DemoStep[]
> {
  await mkdir(folder, { recursive: true }).catch((error) => Promise.reject(fileError(folder, error)));
  const [taps, truth, trips, pairs, groups, flows, commutes] = [
    'taps',
    'truth',
    'trips',
    'pairs',
    'groups',
    'flows',
    'commutes',
  ].map((name) => join(folder, `${name}.csv`));

  const made = (await generateMetro({ ...common, ...CITY, output: taps, truth })).summary.counts;
  const paired = (await metroTrips(taps, { ...common, output: trips })).summary;
  const similar = (await metroSimilar(taps, { ...common, output: pairs, groups })).summary.counts;
  const matrix = (await metroFlows(taps, { ...common, output: flows })).summary.counts;
  const habits = (await metroCommutes(taps, { ...common, output: commutes })).summary.counts;
  return [
    {
      command: `generate metro --cards ${CITY.cards} --days ${CITY.days}`,
      found: `Made up ${formatCount(made.taps)} taps, with ${made.groups} groups of companions hidden in them.`,
      files: [taps, truth],
    },
    {
      command: `metro trips ${taps}`,
      found: `Paired ${formatCount(paired.counts.trips)} trips, and set aside ${formatCount(paired.rows - paired.kept)} dirty rows.`,
      files: [trips],
    },
    {
      command: `metro similar ${taps}`,
      found: `Found ${formatCount(similar.pairs)} pairs of cards that make nearly all their trips together, in ${similar.groups} groups.`,
      files: [pairs, groups],
    },
    {
      command: `metro flows ${taps}`,
      found: `Counted the trips on ${formatCount(matrix.cells)} routes.`,
      files: [flows],
    },
    {
      command: `metro commutes ${taps}`,
      found: `Placed the home and work of ${formatCount(habits.commuters)} commuters.`,
      files: [commutes],
    },
  ];
}
