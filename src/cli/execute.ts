import type { Spec } from '../command/spec.js';
import { CitytraceError, errorCode, errorMessage } from '../errors.js';
import { removeLeftovers } from '../io/leftovers.js';
import { inEnglish, type Say } from '../language/say.js';
import type { Job } from '../library/checked.js';
import type { Progress } from '../run/options.js';
import { lostCommas } from './powershell.js';
import { printedOf } from './printing.js';
import { ProgressBar } from './progress.js';

export type Flags = Record<string, unknown> & { output?: string; quiet?: boolean; debug?: boolean };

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

/** Runs a library call as a command: progress, signals, messages and the exit code. */
export async function execute(
  say: Say,
  spec: Spec,
  job: Job,
  values: unknown[],
  flags: Flags,
): Promise<void> {
  const { quiet, debug, ...options } = flags;
  const isPiped = spec.options.output?.kind.holds(process.stdout) && (!flags.output || flags.output === '-');
  const bar = new ProgressBar(process.stderr.isTTY && !quiet, process.stdout.isTTY && isPiped, say);
  // Under --lang, the library has translated its own words.
  const relay = flags.lang === undefined ? say : inEnglish;
  const onProgress = (progress: Progress): void => {
    if (!progress.warning) return bar.show(progress);
    bar.clear();
    if (!quiet) process.stderr.write(`${relay(progress.warning)}\n`);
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
    const given = {
      ...options,
      signal: stop.signal,
      ...(spec.options.onProgress && { onProgress }),
      ...(isPiped && { output: process.stdout }),
    };
    const result = await job(...([...values, given] as never[])).finally(() => bar.clear());
    const { answer, account } = printedOf(spec.name, result, say, relay);
    if (answer) await (await import('../formats/sink.js')).writeToStream(process.stdout, Buffer.from(answer));
    if (account && !quiet) process.stderr.write([...account, ''].join('\n'));
    const doubt = process.platform === 'win32' && lostCommas(say, spec);
    if (doubt && !quiet) process.stderr.write(`${doubt}\n`);
    // Only the start of standard input may have been read, and the rest must not keep the command waiting.
    if (spec.name === 'inspect') process.stdin.destroy();
    // A stream that has drained on a signal has done as it was asked, and so has a job whose files were already in place.
    process.exitCode = 0;
  } catch (error) {
    if (!stop.signal.aborted && errorCode(error) !== 'EPIPE') {
      const known = error instanceof CitytraceError;
      const hint = known
        ? lostCommas(say, spec)
        : say('This was not expected. --debug shows where it happened.');
      const lines = debug ? [(error as Error).stack] : [relay(errorMessage(error)), ...(hint ? [hint] : [])];
      process.stderr.write(`${lines.join('\n')}\n`);
      process.exitCode = known && error.kind === 'usage' ? 2 : 1;
    }
    // A pipe that is still open for reading or writing must not keep a failed run waiting.
    process.stderr.write('', () => process.exit());
  }
}
