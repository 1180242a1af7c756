import type { RemoteFiles } from '../../io/remote.js';
import { shellWord } from '../../io/shell.js';
import { type Engine, type Limits, Submission, type MapSource } from '../engine.js';
import type { KernelName } from '../kernels.js';
import { ARCHIVE } from './protocol.js';
import { withoutSecrets } from './secrets.js';
import { blocksInOrder, linesOfBlocks, linesOfText, runStage } from './sql.js';
import { type SparkSettings, submitArguments } from './submit.js';

/** What a run would submit. How many stages follow the first depends on the data. */
function describeSubmission(
  settings: SparkSettings,
  inputs: readonly string[],
  kernel = 'the reader',
): string {
  const words = submitArguments({ ...settings, conf: withoutSecrets(settings.conf) }, 'TEMP').map(shellWord);
  return [
    `spark-submit ${words.join(' ').replaceAll(' --conf', ' \\\n  --conf')}`,
    `-- The driver ships this package to the executors as ${ARCHIVE}, and a file for each stage.\n`.concat(
      '-- First these files, whose names go to Spark as values:\n',
      inputs.map((name) => `--   ${JSON.stringify(name)}\n`).join(''),
      `-- are read as lines, and piped to ${kernel}:`,
    ),
    `${runStage('stage_0', linesOfText('text_0_0', 2 ** 27, 0x0a, false))};`,
    '-- Each later stage brings the blocks of a partition together, like this:',
    `${runStage('stage_1', linesOfBlocks([['records', { table: 'stage_0', output: 'records' }]]))};`,
    '-- The rows of the last come back in order:',
    `${blocksInOrder([{ table: 'stage_1', output: 'rows' }])};\n`,
  ].join('\n\n');
}

/** Lets a job check its flags and its local files, and no more. */
export function dryRunEngine(settings: SparkSettings, limits: Limits): Engine {
  const submit = (inputs: readonly string[] = [], kernel?: string): never => {
    throw new Submission(describeSubmission(settings, inputs, kernel));
  };
  const remote: RemoteFiles = {
    list: (pattern) => submit([pattern]),
    read: (uri) => submit([uri]),
    qualify: (uri) => Promise.resolve(uri),
    newDraft: (uri) => Promise.resolve(uri),
    upload: () => submit(),
    rename: () => submit(),
  };
  return {
    limits,
    remote,
    map: (_: string, kernel: KernelName, __: unknown, sources: readonly MapSource<unknown>[]) =>
      submit(
        sources.map((source) => source.name),
        `the kernel ${kernel.name}`,
      ),
    group: () => submit(),
    ordered: () => submit(),
    close: () => Promise.resolve(),
  };
}
