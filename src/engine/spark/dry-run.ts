import type { RemoteFiles } from '../../io/remote.js';
import { shellWord } from '../../io/shell.js';
import { type Engine, type Limits, Submission, type MapSource } from '../engine.js';
import type { KernelName } from '../kernels.js';
import { ARCHIVE } from './protocol.js';
import { withoutSecrets } from './secrets.js';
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
    '',
    `# The driver ships this package as ${ARCHIVE}, a small jar,${settings.shipsNode ? ' Node,' : ''} and a file for each stage.`,
    `# The executors first read these inputs, and run ${kernel} on them:`,
    ...inputs.map((name) => `#   ${JSON.stringify(name)}`),
    '# Each later stage brings the blocks of a partition together, and runs its kernel on them.\n',
  ].join('\n');
}

/** Lets a job check its flags and its local files, and no more. */
export function dryRunEngine(settings: SparkSettings, limits: Limits): Engine {
  const submit = (inputs: readonly string[] = [], kernel?: string): never => {
    throw new Submission(describeSubmission(settings, inputs, kernel));
  };
  const remote: RemoteFiles = {
    list: (pattern) => submit([pattern]),
    shareAll: (paths) => submit(paths),
    call: (_, { levels = [] }: { levels?: string[] } = {}) => submit([`table:${levels.join('.')}`]),
    fetch: () => submit(),
    qualify: (uri) => Promise.resolve(uri),
    namesIn: () => Promise.resolve(undefined),
    newDraft: (uri) => Promise.resolve(uri),
    newStagingFolder: () => submit(),
    upload: () => submit(),
    download: () => submit(),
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
