import { ARCHIVE } from './protocol.js';
import { blocksInOrder, linesOfBlocks, linesOfText, runStage } from './sql.js';
import { type SparkSettings, submitArguments, withoutSecrets } from './submit.js';

const quoted = (word: string): string =>
  /^[\w./:=@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** What a run would submit. How many stages follow the first depends on the data. */
export function describeSubmission(settings: SparkSettings): string {
  const words = submitArguments({ ...settings, conf: withoutSecrets(settings.conf) }, 'TEMP').map(quoted);
  return [
    `spark-submit ${words.join(' ').replaceAll(' --conf', ' \\\n  --conf')}`,
    `-- The driver ships this package to the executors as ${ARCHIVE}, and a file for each stage.\n-- First the lines of the input go to the reader:`,
    `${runStage('stage_0', linesOfText('text_0_10', 2 ** 27, 0x0a, false))};`,
    '-- Each later stage brings the blocks of a partition together, like this:',
    `${runStage('stage_1', linesOfBlocks([['records', { table: 'stage_0', output: 'records' }]]))};`,
    '-- The rows of the last come back in order:',
    `${blocksInOrder([{ table: 'stage_1', output: 'rows' }])};\n`,
  ].join('\n\n');
}
