import { readFile } from 'node:fs/promises';
import { shellWord } from '../../io/shell.js';
import { formatCount } from '../../wording.js';
import { metroCommutes } from '../metro/commutes.js';
import { metroCompanions } from '../metro/companions.js';
import { metroExplain } from '../metro/explain.js';
import { metroFlows } from '../metro/flows/flows.js';
import { generateMetro } from '../metro/generate/generate.js';
import { metroJourneys } from '../metro/journeys/journeys.js';
import { metroLoads } from '../metro/loads/loads.js';
import { byChance } from '../metro/read/findings.js';
import { metroSimilar } from '../metro/similar.js';
import { metroStations } from '../metro/stations.js';
import { metroTrips } from '../metro/trips.js';
import type { DemoJob } from './step.js';

const CITY = { cards: 8000, days: 14 };

export const metroSteps: DemoJob = async (path, control, report) => {
  const names = ['taps', 'truth', 'trips', 'pairs', 'groups', 'flows', 'commutes'];
  const [taps, truth, trips, pairs, groups, flows, commutes] = names.map((name) => path(`${name}.csv`));
  const [network, stations, loads, transfers, journeys] = [
    'lines',
    'stations',
    'loads',
    'transfers',
    'journeys',
  ].map((name) => path(`${name}.csv`));
  const made = (await generateMetro({ ...control, ...CITY, output: taps, truth, network })).summary.counts;
  const paired = (await metroTrips(taps, { ...control, output: trips, ...report('metro-trips') })).summary;
  const companions = path('companions.csv');
  const found = (
    await metroCompanions(taps, { ...control, output: companions, ...report('metro-companions') })
  ).summary.counts;
  const similar = (
    await metroSimilar(taps, { ...control, output: pairs, groups, ...report('metro-similar') })
  ).summary.counts;
  const [a, b] = (await readFile(companions, 'utf8')).split('\n')[1].split(',');
  await metroExplain(a, b, taps, { ...control, output: path('evidence.csv'), ...report('metro-explain') });
  const matrix = (await metroFlows(taps, { ...control, output: flows, ...report('metro-flows') })).summary
    .counts;
  const counted = (await metroStations(taps, { ...control, output: stations, ...report('metro-stations') }))
    .summary.counts;
  const routed = (
    await metroLoads(taps, {
      ...control,
      network,
      every: '1h',
      output: loads,
      transfers,
      ...report('metro-loads'),
    })
  ).summary.counts;
  const joined = (await metroJourneys(taps, { ...control, output: journeys, ...report('metro-journeys') }))
    .summary.counts;
  const habits = (await metroCommutes(taps, { ...control, output: commutes, ...report('metro-commutes') }))
    .summary.counts;
  return [
    {
      command: `generate metro --cards ${CITY.cards} --days ${CITY.days}`,
      found: `Made up ${formatCount(made.taps)} taps, with ${made.groups} groups of companions hidden in them.`,
      files: [taps, truth, network],
    },
    {
      command: `metro trips ${shellWord(taps)}`,
      found: `Paired ${formatCount(paired.counts.trips)} trips, and set aside ${formatCount(paired.rows - paired.kept)} dirty rows.`,
      files: [trips],
    },
    {
      command: `metro companions ${shellWord(taps)}`,
      found: `Found who travels together: ${byChance(found.pairs, found.expected_by_chance)}.`,
      files: [companions, path('evidence.csv')],
    },
    {
      command: `metro similar ${shellWord(taps)}`,
      found: `Found ${formatCount(similar.pairs)} pairs of cards that make nearly all their trips together, in ${similar.groups} groups.`,
      files: [pairs, groups],
    },
    {
      command: `metro flows ${shellWord(taps)}`,
      found: `Counted the trips on ${formatCount(matrix.cells)} routes.`,
      files: [flows],
    },
    {
      command: `metro stations ${shellWord(taps)}`,
      found: `Counted ${formatCount(counted.entries)} entries and ${formatCount(counted.exits)} exits, by quarter of an hour.`,
      files: [stations],
    },
    {
      command: `metro loads ${shellWord(taps)} --network ${shellWord(network)} --every 1h`,
      found: `Put ${formatCount(routed.trips)} trips on the sections of the lines.`,
      files: [loads, transfers],
    },
    {
      command: `metro journeys ${shellWord(taps)}`,
      found: `Joined ${formatCount(joined.rides)} rides by bus and metro into ${formatCount(joined.journeys)} journeys.`,
      files: [journeys],
    },
    {
      command: `metro commutes ${shellWord(taps)}`,
      found: `Placed the home and work of ${formatCount(habits.commuters)} commuters.`,
      files: [commutes],
    },
  ];
};
