import { CitytraceError, errorCode, errorMessage } from '../errors.js';
import { removeLeftovers } from '../io/leftovers.js';
import type { OutputOptions, Progress, Summary } from '../run/options.js';
import { formatCount, plural } from '../wording.js';
import { ProgressBar } from './progress.js';

export type Flags<Options> = Options & { output?: string; quiet?: boolean; debug?: boolean };
type Control = Required<Pick<OutputOptions, 'signal' | 'onProgress'>>;

const EXIT_ON_SIGNAL = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
/** npm passes on a Ctrl-C that the terminal has sent already, so one press can arrive twice. */
const SAME_PRESS_MILLISECONDS = 1000;

/** A run that waits to open a named pipe cannot stop, nor even exit. Only the signal itself ends it. */
function endOnSecondPress(): void {
  let firstAt: number | undefined;
  process.on('SIGINT', () => {
    if (performance.now() - (firstAt ??= performance.now()) < SAME_PRESS_MILLISECONDS) return;
    removeLeftovers();
    process.removeAllListeners('SIGINT').kill(process.pid, 'SIGINT');
  });
}

function describe({ rows, kept, rejected, counts, seconds, peak_memory_mb: memory }: Summary): string[] {
  const list = (tally: Record<string, number>): string[] =>
    Object.entries(tally).map(([name, count]) => `${name} ${formatCount(count)}`);
  const reasons = kept < rows ? ` (${list(rejected).join(', ')})` : '';
  const account = `${plural(rows, 'row')}: ${formatCount(kept)} kept, ${formatCount(rows - kept)} rejected${reasons}`;
  return [
    ...(rows > 0 ? [account] : []),
    `${list(counts).join(', ')}; ${seconds.total.toFixed(1)} s, ${formatCount(memory)} MB`,
  ];
}

/** Fails if the text cannot all be written. */
export async function print(text: string): Promise<void> {
  await (await import('../formats/sink.js')).writeToStream(process.stdout, Buffer.from(text));
}

/** Runs a library call as a command: progress, signals, messages and the exit code. */
export async function execute(
  flags: Flags<object>,
  call: (control: Control) => Promise<void>,
): Promise<void> {
  const bar = new ProgressBar(process.stderr.isTTY && !flags.quiet, process.stdout.isTTY && !flags.output);
  const onProgress = (progress: Progress): void => {
    if (!progress.warning) return bar.show(progress);
    bar.clear();
    if (!flags.quiet) process.stderr.write(`${progress.warning}\n`);
  };
  const stop = new AbortController();
  for (const [signal, code] of Object.entries(EXIT_ON_SIGNAL)) {
    process.on(signal, () => {
      bar.clear();
      stop.abort();
      process.exitCode = code;
    });
  }
  endOnSecondPress();
  try {
    await call({ signal: stop.signal, onProgress }).finally(() => bar.clear());
    // A stream that has drained on a signal has done as it was asked, and so has a job whose files were already in place.
    process.exitCode = 0;
  } catch (error) {
    if (!stop.signal.aborted && errorCode(error) !== 'EPIPE') {
      const known = error instanceof CitytraceError;
      const hint = known ? '' : '\nThis was not expected. --debug shows where it happened.';
      process.stderr.write(`${flags.debug ? (error as Error).stack : errorMessage(error) + hint}\n`);
      process.exitCode = known && error.kind === 'usage' ? 2 : 1;
    }
    // A pipe that is still open for reading or writing must not keep a failed run waiting.
    process.stderr.write('', () => process.exit());
  }
}

/** For commands that write a table. */
export async function executeJob<Options extends OutputOptions>(
  flags: Flags<Options>,
  job: (options: Options) => Promise<{ summary: Summary }>,
): Promise<void> {
  const { quiet, debug, ...options } = flags;
  const output = !flags.output || flags.output === '-' ? process.stdout : flags.output;
  let summary: Summary | undefined;
  await execute({ quiet, debug, output: flags.output }, async (control) => {
    ({ summary } = await job({ ...options, ...control, output } as unknown as Options));
    if (summary.submission) await print(summary.submission);
  });
  if (summary && !summary.submission && !quiet)
    process.stderr.write([...describe(summary), ...summary.notes, ''].join('\n'));
}
