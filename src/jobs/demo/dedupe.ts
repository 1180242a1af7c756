import { shellWord } from '../../io/shell.js';
import { formatCount } from '../../wording.js';
import { dedupe } from '../dedupe/dedupe.js';
import { generatePoints } from '../dedupe/generate/generate.js';
import type { DemoJob } from './step.js';

const SIZE = { records: 20_000, dimensions: 4 };
const ON = 'x1,x2,x3,x4';

export const dedupeSteps: DemoJob = async (path, control, report) => {
  const [points, unique] = ['points.csv', 'unique.csv'].map(path);
  const made = (await generatePoints({ ...control, ...SIZE, output: points })).summary.counts;
  const found = (
    await dedupe(points, {
      ...control,
      on: ON,
      within: 1,
      emit: 'unique',
      output: unique,
      ...report('dedupe'),
    })
  ).summary.counts;
  return [
    {
      command: `generate points --records ${SIZE.records} --dimensions ${SIZE.dimensions}`,
      found: `Made up ${formatCount(made.records)} records, ${formatCount(made.duplicates)} of them altered copies.`,
      files: [points],
    },
    {
      command: `dedupe ${shellWord(points)} --on ${ON} --within 1 --emit unique`,
      found: `Left out ${formatCount(found.duplicates)}: the copies, and a few that are close by chance.`,
      files: [unique],
    },
  ];
};
