import { inputError } from '../errors.js';
import { raceAbort } from '../io/abort.js';
import type { Fetched } from '../services/kafka-batches.js';
import { KafkaReader, type TopicFacts } from '../services/kafka-reader.js';
import { KafkaWriter, type Outgoing } from '../services/kafka-writer.js';
import { Cluster } from '../services/kafka.js';
import { atStart, Fenced } from '../services/outage.js';
import { sessionMilliseconds, type TopicOptions } from '../services/topic-options.js';
import type { ListedReject } from '../table/rejects.js';
import { plural } from '../wording.js';
import type { LiveRun } from './live.js';

// The loop of every job that watches a topic: fetch, let the job take the records, send out its results, and only then
// save the checkpoint. After any failure it goes on from the checkpoint, so nothing is lost and no file holds a row twice.

/** By partition, the next record to read. */
export type Offsets = ReadonlyMap<number, number>;

/** Where the offsets are kept, in one step with the lengths of the files and any state of the job's. */
export interface Checkpoint {
  /** How long a busy watcher goes without saving, in milliseconds. */
  readonly interval: number;
  open(topic: TopicFacts): Promise<void>;
  /** Undoes what has not been saved. It comes first, and after each failure. */
  rollBack?(): Promise<void>;
  /** Makes these partitions, and no others, this watcher's. */
  claim(partitions: readonly number[]): Promise<void>;
  /** Where each was left, if it has ever been read. */
  resume(topic: TopicFacts): Offsets;
  save(offsets: Offsets): Promise<void>;
  /** After a clean end, the files may be anyone's to add to. */
  release(): Promise<unknown>;
  close(): void;
}

/** What a job made of some records. */
export interface Results {
  /** The same rows in two forms, of which only what is needed is made. */
  lines(): Iterable<Uint8Array>;
  records(): Outgoing[];
  readonly accounts: readonly { file: string; rows: number; rejected: readonly ListedReject[] }[];
  /** Called once they are out. */
  done(): void;
}

export interface TopicJob {
  readonly checkpoint: Checkpoint;
  /** Without results the same records come again. `areLast` is true when `--until-end` is reached. */
  take(fetched: readonly Fetched[], areLast: boolean): Promise<Results | undefined>;
}

export interface TopicSettings extends TopicOptions {
  topic: string;
  group: string;
  resultsTopic?: string;
}

export const otherTopic = (topic: string): Error =>
  inputError(
    `topic ${topic}: it is not the topic that this group has read so far, or has lost its end. Use a new --group.`,
  );

function resumeAt(
  { name, starts, ends }: TopicFacts,
  partition: number,
  saved: number,
  warn: (text: string) => void,
): number {
  const start = starts[partition];
  // Waiting for the topic to grow so far would pass over all that comes meanwhile.
  if (saved > ends[partition]) throw otherTopic(name);
  if (saved < start)
    warn(
      `Kafka deleted ${plural(start - saved, 'record')} of partition ${partition} before they were read. Raise the topic's retention.`,
    );
  return Math.max(saved, start);
}

const rejectRecord = (file: string, { line: row, reason, text }: ListedReject): Outgoing => ({
  value: JSON.stringify({ file, row, reason, text: text.slice(0, 2 ** 14) }),
});

class TopicLoop {
  /** Of this watcher's partitions. Missing until they are claimed, and after a failure. */
  private offsets?: Map<number, number>;
  /** Under `--until-end`, where each partition ended at the start. */
  private ends?: number[];
  private savedAt = 0;

  constructor(
    private readonly run: LiveRun,
    private readonly settings: TopicSettings,
    private readonly job: TopicJob,
    private readonly reader: KafkaReader,
    private readonly writer: KafkaWriter,
  ) {}

  async *lines(): AsyncGenerator<Uint8Array> {
    const { signal, graceSignal, outage } = this.run;
    await this.start().catch(atStart);
    for (let isDone = false; !isDone;) {
      try {
        isDone = yield* this.step();
        outage.end();
      } catch (error) {
        this.offsets = undefined;
        if (!(error instanceof Fenced || graceSignal.aborted)) await outage.wait(error);
        // The files are left for the next run to rewind.
        if (signal.aborted) return;
      }
    }
    // Without offsets nothing has been saved, and the checkpoint may be all that tells what the files hold.
    if (this.offsets) await this.job.checkpoint.release();
  }

  private async start(): Promise<void> {
    const { untilEnd, resultsTopic, rejectsTopic } = this.settings;
    const topic = await this.reader.describe();
    if (untilEnd) this.ends = topic.ends;
    await this.job.checkpoint.open(topic);
    for (const name of [resultsTopic, rejectsTopic]) if (name !== undefined) await this.writer.prepare(name);
  }

  /** Returns whether it was the last. */
  private async *step(): AsyncGenerator<Uint8Array, boolean> {
    const { run, job, reader } = this;
    if (!this.offsets) await job.checkpoint.rollBack?.();
    const assigned = await this.unlessStopped(reader.assigned());
    if (assigned && String(assigned) !== (this.offsets && String([...this.offsets.keys()])))
      await this.handOver(assigned);
    if (!this.offsets) return true;

    const offsets = new Map(this.offsets);
    const limitOf = (partition: number): number => (this.ends ? (this.ends[partition] ?? 0) : Infinity);
    const unread = (): Offsets =>
      new Map([...offsets].filter(([number, offset]) => offset < limitOf(number)));
    const fetched = ((await this.unlessStopped(reader.fetch(unread()))) ?? []).map((batch) => {
      const limit = limitOf(batch.partition);
      if (batch.next <= limit) return batch;
      return { ...batch, next: limit, records: batch.records.filter(({ offset }) => offset < limit) };
    });
    for (const { partition, next } of fetched) offsets.set(partition, next);
    const isAtEnd = this.ends !== undefined && !run.signal.aborted && unread().size === 0;
    const results = await job.take(fetched, isAtEnd);
    if (results) {
      yield* this.deliver(results);
      this.offsets = offsets;
      for (const { partition, next, end } of fetched) run.lag[partition] = end - next;
    }
    const isLast = isAtEnd || run.signal.aborted;
    const isIdle = fetched.every(({ records }) => records.length === 0);
    if (isLast || isIdle || performance.now() - this.savedAt >= job.checkpoint.interval) await this.save();
    return isLast;
  }

  /** A signal ends the waiting, but what has been read is still saved. */
  private unlessStopped<Value>(promise: Promise<Value>): Promise<Value | undefined> {
    const { signal } = this.run;
    return raceAbort(promise, signal).catch((error: Error) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
  }

  private async handOver(assigned: readonly number[]): Promise<void> {
    const { run, job } = this;
    await this.save();
    await job.checkpoint.claim(assigned);
    // Only now, since a partition's last owner goes on saving until it is claimed.
    const topic = await this.reader.describe();
    const saved = job.checkpoint.resume(topic);
    this.offsets = new Map(
      assigned.map((number) => [
        number,
        resumeAt(topic, number, saved.get(number) ?? topic.starts[number], run.warn),
      ]),
    );
    for (const number of Object.keys(run.lag)) if (!this.offsets.has(Number(number))) delete run.lag[number];
  }

  /** What can fail and be tried again comes first, so that nothing reaches a file twice. */
  private async *deliver(results: Results): AsyncGenerator<Uint8Array> {
    const { resultsTopic, rejectsTopic } = this.settings;
    if (resultsTopic !== undefined) await this.writer.send(resultsTopic, results.records());
    if (rejectsTopic !== undefined)
      await this.writer.send(
        rejectsTopic,
        results.accounts.flatMap(({ file, rejected }) => rejected.map((one) => rejectRecord(file, one))),
      );
    if (resultsTopic === undefined || this.run.output) yield* results.lines();
    for (const { file, rows, rejected } of results.accounts) this.run.account(file, rows, rejected);
    results.done();
  }

  private async save(): Promise<void> {
    if (this.offsets) await this.job.checkpoint.save(this.offsets);
    this.savedAt = performance.now();
  }
}

/** The job's JSON Lines, until the signal or the topic's end. */
export async function* watchTopic(
  run: LiveRun,
  settings: TopicSettings,
  jobFor: (reader: KafkaReader) => TopicJob,
): AsyncGenerator<Uint8Array> {
  const cluster = await Cluster.of(settings);
  // A batch that has begun is still saved after a signal.
  const reader = new KafkaReader(
    cluster,
    settings.topic,
    settings.group,
    sessionMilliseconds(settings),
    run.graceSignal,
  );
  const [job, writer] = [jobFor(reader), new KafkaWriter(cluster)];
  try {
    yield* new TopicLoop(run, settings, job, reader, writer).lines();
  } finally {
    job.checkpoint.close();
    await Promise.all([reader.close(), writer.close()]);
  }
}
