import { setTimeout } from 'node:timers/promises';
import type { LiveRun } from '../../../stream/live.js';
import { atStart } from '../../../services/outage.js';
import { type LiveInput, liveLines } from '../../../stream/lines.js';
import { QuotedLines } from '../../../formats/delimited/quoted-lines.js';
import { isContainerName } from '../../../formats/registry.js';
import { workbookLines } from '../read/workbook.js';
import type { Parsed } from './parser.js';
import { RedisState } from './state.js';
import { Partition, type Watcher } from './watcher.js';

/** How often a quiet stream is looked at, and how often the state is saved. */
const TICK_MILLISECONDS = 100;
const SAVE_MILLISECONDS = 1000;

/** The items as they come, and undefined between them while it is quiet. It ends on the signal. */
async function* withTicks<Item>(
  items: AsyncIterator<Item>,
  signal: AbortSignal,
): AsyncGenerator<Item | undefined> {
  while (!signal.aborted) {
    const stopTicking = new AbortController();
    let settled: IteratorResult<Item> | undefined;
    let wake = (): void => {};
    const next = items.next();
    // One handler, however long the quiet: each race would leave one more on the promise.
    next
      .then(
        (result) => (settled = result),
        () => (settled = { done: true, value: undefined }),
      )
      .finally(() => wake())
      .catch(() => {});
    while (!signal.aborted && !settled) {
      await Promise.race([
        new Promise<void>((resolve) => (wake = resolve)),
        setTimeout(TICK_MILLISECONDS, 0, { signal: stopTicking.signal }),
      ]);
      if (!settled) yield undefined;
    }
    stopTicking.abort();
    if (!settled || (settled.done && signal.aborted) || (await next).done) return;
    yield settled.value as Item;
  }
}

/** Watches a stream that cannot be read again. With Redis, its state outlives the run. */
export async function* watchLines(
  run: LiveRun,
  watcher: Watcher,
  input: LiveInput,
): AsyncGenerator<Uint8Array> {
  const { signal, outage } = run;
  const { parser, out, settings } = watcher;
  const state = settings.redis === undefined ? undefined : new RedisState(settings, '-');
  try {
    await state?.redis.warnIfForgetful(run.warn).catch(atStart);
    const partition = (await state?.claim(watcher, 0).catch(atStart)) ?? new Partition(0);
    watcher.partitions.set(0, partition);
    let [lines, savedAt] = [0, performance.now()];
    const take = ({ reads, rejects, rows, lines: more }: Parsed): void => {
      watcher.add(partition, reads, (line) => lines + line + 1);
      run.account(
        watcher.name,
        rows,
        rejects.map((reject) => ({ ...reject, line: lines + reject.line + 1 })),
      );
      lines += more;
    };

    const chunks =
      typeof input === 'string' && isContainerName(input)
        ? liveLines(workbookLines(run, input, settings))
        : liveLines(input, settings.encoding, signal);
    const quoted = new QuotedLines();
    for await (const chunk of withTicks(chunks, signal)) {
      if (chunk || quoted.hasWaitedEnough) take(parser.parse(quoted.take(chunk)));
      else partition.noteQuiet();
      run.account(watcher.name, 0, partition.rejects.splice(0));
      if (out.length > 0) yield out.contents();
      out.length = 0;
      if (!state || (chunk && performance.now() - savedAt < SAVE_MILLISECONDS)) continue;
      const started = performance.now();
      await outage.retry(() => state.save(watcher));
      // Time spent waiting for Redis is not quiet.
      partition.activeAt += (savedAt = performance.now()) - started;
    }
    take(parser.parse(quoted.take(), true));
    // After a signal, Redis keeps the waiting reads for the next run, where earlier ones may yet come.
    if (!state || !signal.aborted) partition.detector?.flush();
    run.account(watcher.name, 0, partition.rejects.splice(0));
    yield out.contents();
    if (state) await outage.retry(() => state.save(watcher));
    if (!signal.aborted) parser.requireSomePlates();
  } finally {
    state?.redis.close();
  }
}
