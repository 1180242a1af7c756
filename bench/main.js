import { parseArgs } from 'node:util';
import { describeMachine } from './harness.js';

const JOBS = [
  'metro',
  'metro-paper',
  'metro-growth',
  'metro-questions',
  'metro-accuracy',
  'metro-companions',
  'metro-network',
  'setjoin',
  'traces',
  'traces-flows',
  'traces-match',
  'dedupe',
  'dedupe-learn',
  'plates',
  'plates-accuracy',
  'parcels',
  'parcel-index',
  'stream',
  'spark',
  'scaling',
  'start-up',
];
const USAGE = `Usage: npm run bench -- ${JOBS.join('|')} [--size small|full] [--rounds N]`;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { size: { type: 'string', default: 'small' }, rounds: { type: 'string', default: '3' } },
});
const rounds = Number(values.rounds);
if (!JOBS.includes(positionals[0]) || !['small', 'full'].includes(values.size) || !(rounds >= 1)) {
  console.error(USAGE);
  process.exit(2);
}

const { benchmark } = await import(`./${positionals[0]}.js`);
console.log(describeMachine());
await benchmark({ size: values.size, rounds });
