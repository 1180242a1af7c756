import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { raceAbort } from '../../engine/abort.js';
import { CitytraceError, usageError } from '../../errors.js';
import { type LiveOptions, LiveRun } from '../../run/live.js';
import type { Summary } from '../../run/options.js';
import { withDefaults } from '../../run/run.js';
import { KafkaWriter, type Outgoing } from '../../services/kafka-writer.js';
import { Cluster, type KafkaOptions, topicNamed } from '../../services/kafka.js';
import { atStart, Outage } from '../../services/outage.js';
import { findFiles, type InputFile } from '../../table/files.js';
import { encodingNamed } from '../../table/source.js';
import type { PlatesInputOptions } from '../options.js';
import { checkOptions } from '../reads/open.js';
import { Cursor } from './cursor.js';
import { GrowingLog, streamedLog } from './log.js';
import { loadPositions, type Position, savePositions } from './positions.js';

export interface PlatesFeedOptions
  extends Omit<LiveOptions, 'output'>, Omit<PlatesInputOptions, 'cameras'>, KafkaOptions {
  /** Goes on as the files grow, and as new ones appear. */
  follow?: boolean;
  /** A file that notes how far each log has been sent. With `follow`, the default is `.citytrace-feed-TOPIC.json`. */
  state?: string;
}

const BATCH_READS = 10_000;
const POLL_MILLISECONDS = 200;
/** A file that has been rotated away may still be written to for a moment. */
const GRACE_MILLISECONDS = 5000;

/** The logs that some paths name, as those come and go. */
class Logs {
  private readonly cursors = new Map<string, { cursor?: Cursor; seenAt: number }>();

  constructor(
    private readonly run: LiveRun,
    private readonly paths: readonly string[],
    private readonly options: PlatesFeedOptions,
    private saved: Position[],
  ) {}

  get open(): Cursor[] {
    return [...this.cursors.values()].flatMap(({ cursor }) => cursor ?? []);
  }

  get positions(): Position[] {
    return this.open.flatMap(({ position }) => position ?? []);
  }

  async start(): Promise<void> {
    const files = await findFiles(this.paths, this.run.signal);
    await this.run.claimInputs(files);
    // A log that was rotated while nothing ran is still in its folder, under another name.
    const gone = this.saved.filter(({ identity }) => !files.some((file) => file.identity === identity));
    for (const file of await this.find([...new Set(gone.map(({ path }) => dirname(path)))]))
      if (gone.some(({ identity }) => identity === file.identity)) await this.add(file, true);
    for (const file of files) await this.add(file);
    this.saved = [];
  }

  /** Notices new, rotated and rewritten files. */
  async refresh(): Promise<void> {
    for (const file of await this.find(this.paths)) {
      const entry = this.cursors.get(file.identity!);
      const log = entry?.cursor?.log;
      if (entry && (!(log instanceof GrowingLog) || (await log.isAsBefore())))
        entry.seenAt = performance.now();
      else await Promise.all([log?.close(), this.add(file)]);
    }
    for (const [identity, { cursor, seenAt }] of this.cursors) {
      if (performance.now() - seenAt < GRACE_MILLISECONDS || cursor?.time !== undefined) continue;
      if (cursor?.log instanceof GrowingLog && !cursor.log.isFinished) cursor.log.isFinished = true;
      else if (this.cursors.delete(identity)) await cursor?.log.close();
    }
  }

  /** Between a rotation's two steps, a name may match nothing. */
  private async find(paths: readonly string[]): Promise<InputFile[]> {
    const none = (error: unknown): InputFile[] | Promise<never> =>
      error instanceof CitytraceError ? [] : Promise.reject(error as Error);
    return (await Promise.all(paths.map((path) => findFiles([path]).catch(none)))).flat();
  }

  private async add({ name, identity = name, size }: InputFile, onlyToResume = false): Promise<void> {
    const { run, options } = this;
    const encoding = encodingNamed(options.encoding);
    const log = new GrowingLog(name, identity, encoding, options.follow === true);
    let cursor: Cursor | undefined;
    if (size === undefined || encoding.startsWith('utf-16') || (await log.isCompressed())) {
      await log.close();
      if (options.state === undefined)
        cursor = new Cursor(
          run,
          name,
          streamedLog(this.paths.includes('-') && size === undefined ? '-' : name, encoding, run.signal),
          options,
        );
      else
        run.warn(
          `Passed over ${name}: a compressed or UTF-16 file cannot be resumed. Send it without --follow and --state.`,
        );
    } else {
      const saved = this.saved.find((position) => position.identity === identity);
      const resumes = saved && (await log.isAsBefore(Buffer.from(saved.start, 'base64'), saved.offset));
      if (!resumes && onlyToResume) return log.close();
      cursor = new Cursor(run, name, log, options, resumes ? saved : undefined);
    }
    this.cursors.set(identity, { cursor, seenAt: performance.now() });
  }
}

/** The next reads of the logs, merged by time. A log that is at its present end has no say. */
async function nextBatch(cursors: readonly Cursor[]): Promise<Outgoing[]> {
  for (const cursor of cursors) await cursor.fill();
  const ready = cursors.filter(({ time }) => time !== undefined).sort((a, b) => a.time! - b.time!);
  const batch: Outgoing[] = [];
  while (ready.length > 0 && batch.length < BATCH_READS) {
    const [first] = ready;
    batch.push(first.take());
    if (first.time === undefined) {
      // A pipe may be long in giving more, and what has been taken must not wait for it.
      if (!(first.log instanceof GrowingLog)) break;
      await first.fill();
    }
    if (first.time === undefined) ready.shift();
    for (let at = 0; first.time !== undefined && (ready[at + 1]?.time ?? Infinity) < first.time; at++)
      [ready[at], ready[at + 1]] = [ready[at + 1], first];
  }
  return batch;
}

async function feed(
  run: LiveRun,
  paths: readonly string[],
  options: PlatesFeedOptions & { topic: string },
): Promise<void> {
  const { follow, state, topic } = options;
  const { signal, ledger } = run;
  const [writer, outage] = [new KafkaWriter(await Cluster.of(options)), new Outage(run.warn, signal)];
  const logs = new Logs(run, paths, options, state === undefined ? [] : await loadPositions(state));
  ledger.counts.sent = 0;
  try {
    await logs.start();
    await writer.prepare(topic).catch(atStart);
    if (state !== undefined) await savePositions(state, logs.positions);
    for (let refreshedAt = performance.now(); !signal.aborted;) {
      const batch = await raceAbort(nextBatch(logs.open), signal).catch((error: unknown) =>
        signal.aborted ? [] : Promise.reject(error as Error),
      );
      if (batch.length > 0) {
        await outage.retry(() => writer.send(topic, batch));
        ledger.counts.sent += batch.length;
        if (state !== undefined) await savePositions(state, logs.positions);
      } else if (!follow) break;
      else await setTimeout(POLL_MILLISECONDS);
      if (!follow || performance.now() - refreshedAt < POLL_MILLISECONDS / 2) continue;
      await logs.refresh();
      refreshedAt = performance.now();
    }
    // Only a run that can be resumed has ended well when it is stopped.
    if (state === undefined) signal.throwIfAborted();
  } finally {
    await Promise.all([
      writer.close(),
      ...logs.open.map(({ log }) => log instanceof GrowingLog && log.close()),
    ]);
  }
}

/** Sends log files of reads to Kafka, merged by time and keyed by the folded plate. */
export async function platesFeed(
  files: string | readonly string[],
  given: PlatesFeedOptions,
): Promise<{ summary: Summary }> {
  const topic = topicNamed('--topic', given.topic ?? 'reads');
  const options = withDefaults(given, {
    topic,
    state: given.follow ? `.citytrace-feed-${topic}.json` : undefined,
  });
  const paths = [files].flat();
  checkOptions(options);
  if (options.state !== undefined && paths.includes('-'))
    throw usageError('--follow and --state need files. Standard input is sent as it comes without them.');
  const run = new LiveRun(options);
  return { summary: await run.complete(() => feed(run, paths, options)) };
}
