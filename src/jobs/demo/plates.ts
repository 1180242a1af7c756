import { shellWord } from '../../io/shell.js';
import { formatCount, plural } from '../../wording.js';
import { generatePlates } from '../plates/generate/generate.js';
import { platesScan } from '../plates/scan/scan.js';
import { platesTimes } from '../plates/traffic/times.js';
import { platesTrips } from '../plates/traffic/trips.js';
import type { DemoJob } from './step.js';

const CITY = { vehicles: 3000, clones: 0.004 };

export const platesSteps: DemoJob = async (path, control, report) => {
  const [reads, conflicts, cases, trips, times] = [
    'reads.csv',
    'conflicts.csv',
    'cases.csv',
    'plate-trips.csv',
    'travel-times.csv',
  ].map(path);
  const made = (await generatePlates({ ...control, ...CITY, output: reads })).summary.counts;
  const found = (await platesScan(reads, { ...control, cases, output: conflicts, ...report('plates-scan') }))
    .summary.counts;
  const cut = (await platesTrips(reads, { ...control, output: trips, ...report('plates-trips') })).summary
    .counts;
  const timed = (await platesTimes(reads, { ...control, output: times, ...report('plates-times') })).summary
    .counts;
  return [
    {
      command: `generate plates --vehicles ${CITY.vehicles} --clones ${CITY.clones}`,
      found: `Made up ${formatCount(made.reads)} plate reads, with ${plural(made.clones, 'clone')} among the cars.`,
      files: [reads],
    },
    {
      command: `plates scan ${shellWord(reads)} --cases ${shellWord(cases)}`,
      found: `Found ${plural(found.conflicts, 'conflict')}, most from misreads and wrong clocks, and ${plural(found.cases, 'case')}.`,
      files: [cases, conflicts],
    },
    {
      command: `plates trips ${shellWord(reads)}`,
      found: `Cut the reads into ${plural(cut.trips, 'trip')}.`,
      files: [trips],
    },
    {
      command: `plates times ${shellWord(reads)}`,
      found: `Timed ${plural(timed.sections, 'section')} between cameras, hour by hour.`,
      files: [times],
    },
  ];
};
