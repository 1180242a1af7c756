import { setTimeout } from 'node:timers/promises';
import type { LiveRun } from '../../../stream/live.js';
import type { Fetched } from '../../../services/kafka-batches.js';
import { KafkaReader, otherTopic, resumeAt } from '../../../services/kafka-reader.js';
import { KafkaWriter, type Outgoing, rejectRecord } from '../../../services/kafka-writer.js';
import type { Cluster } from '../../../services/kafka.js';
import { atStart, type Outage, Unavailable } from '../../../services/outage.js';
import type { AppendedFile } from '../../../io/appended-file.js';
import type { ListedReject } from '../../../table/rejects.js';
import type { Conflict } from '../conflict-rows.js';
import { sessionMilliseconds } from '../../../services/topic-options.js';
import { linesOfRecords, takeRecords } from './records.js';
import { Fenced, RedisState } from './state.js';
import type { Partition, Watcher } from './watcher.js';

const SAVE_MILLISECONDS = 1000;
const SAMPLED_RECORDS = 50;

/**
 * Watches a topic. Conflicts go out first, and then the state, the offsets and the files' lengths are saved
 * in one step. After any failure all is thrown away back to that step, and done again.
 */
export class TopicWatch {
  /** By partition, the records that are yet to be read. */
  readonly lag: Record<string, number> = {};
  private readonly reader: KafkaReader;
  private readonly writer: KafkaWriter;
  private readonly state: RedisState;
  private readonly files: AppendedFile[];
  private rejected: Outgoing[] = [];
  /** Under `--until-end`, where each partition ended at the start. */
  private ends?: number[];
  private partitionCount = 1;
  private mustRewind = true;
  private hasDoubted = false;
  private isCompacted = false;
  private savedAt = 0;

  constructor(
    private readonly run: LiveRun,
    private readonly watcher: Watcher,
    private readonly outage: Outage,
    cluster: Cluster,
  ) {
    const { settings } = watcher;
    this.reader = new KafkaReader(
      cluster,
      settings.topic,
      settings.group,
      sessionMilliseconds(settings),
      run.signal,
    );
    this.writer = new KafkaWriter(cluster);
    this.state = new RedisState(settings, settings.topic);
    this.files = run.rewindableFiles();
  }

  async *conflicts(): AsyncGenerator<Uint8Array> {
    const { run, state, outage } = this;
    try {
      await this.start().catch(atStart);
      for (let isDone = false; !isDone;) {
        try {
          isDone = yield* this.step();
          outage.end();
        } catch (error) {
          if (error instanceof Fenced || error instanceof Unavailable) this.discard();
          if (!(error instanceof Fenced)) await outage.wait(error);
          // The files are left for the next run to rewind.
          if (run.signal.aborted) return;
        }
      }
      await state.release(this.files);
    } finally {
      state.redis.close();
      await Promise.all([this.reader.close(), this.writer.close()]);
    }
  }

  private async start(): Promise<void> {
    const { untilEnd, alertsTopic, rejectsTopic } = this.watcher.settings;
    await this.state.redis.warnIfForgetful(this.run.warn);
    const { ends } = await this.reader.describe();
    if (untilEnd) this.ends = ends;
    for (const topic of [alertsTopic, rejectsTopic])
      if (topic !== undefined) await this.writer.prepare(topic);
  }

  private discard(): void {
    this.watcher.partitions.clear();
    this.watcher.out.length = 0;
    [this.rejected, this.mustRewind] = [[], true];
  }

  /** Returns whether it was the last. */
  private async *step(): AsyncGenerator<Uint8Array, boolean> {
    const { watcher, run, ends } = this;
    if (this.mustRewind) await this.state.rewind(this.files, this.savedAt === 0 ? run.warn : undefined);
    this.mustRewind = false;
    // A signal ends the waiting, but what has been read is still saved.
    const fetched = await this.fetch().catch((error: unknown) => {
      if (run.signal.aborted && error instanceof Unavailable) return [];
      throw error;
    });
    if (await this.settle(fetched)) for (const batch of fetched) this.take(batch);
    const partitions = [...watcher.partitions.values()];
    const isAtEnd =
      ends !== undefined &&
      !run.signal.aborted &&
      partitions.every(({ number, offset }) => offset >= (ends[number] ?? 0));
    for (const { detector } of isAtEnd ? partitions : []) detector?.flush();
    for (const { number, rejects } of partitions) this.account(number, 0, rejects.splice(0));
    yield* this.deliver();
    const isLast = isAtEnd || run.signal.aborted;
    const isIdle = fetched.every(({ records }) => records.length === 0);
    if (isLast || isIdle || performance.now() - this.savedAt >= SAVE_MILLISECONDS) await this.save();
    return isLast;
  }

  private async fetch(): Promise<Fetched[]> {
    const { partitions } = this.watcher;
    const assigned = await this.reader.assigned();
    if (assigned.length !== partitions.size || assigned.some((number) => !partitions.has(number)))
      await this.handOver(assigned);
    const wanted = [...partitions.values()].filter(
      ({ number, offset }) => !this.ends || offset < this.ends[number],
    );
    return this.reader.fetch(new Map(wanted.map(({ number, offset }) => [number, offset])));
  }

  private async handOver(assigned: readonly number[]): Promise<void> {
    const { watcher, run } = this;
    await this.save();
    for (const number of watcher.partitions.keys()) {
      if (assigned.includes(number)) continue;
      watcher.partitions.delete(number);
      delete this.lag[number];
    }
    const claimed: Partition[] = [];
    for (const number of assigned.filter((one) => !watcher.partitions.has(one)))
      claimed.push(await this.state.claim(watcher, number));
    // Only now, since a partition's last owner goes on saving until it is claimed.
    const topic = await this.reader.describe();
    const count = (this.partitionCount = topic.ends.length);
    for (const partition of claimed) {
      const { number, topicId, offset } = partition;
      if ((topicId ?? topic.id) !== topic.id) throw otherTopic(topic.name);
      partition.offset = resumeAt(topic, number, topicId ? offset : undefined, run.warn);
      partition.topicId = topic.id;
    }
    const partitions = [...watcher.partitions.values()];
    if (partitions.some(({ among = count }) => among !== count))
      run.warn(
        `The topic has grown to ${count} partitions, which moves plates between them. Conflicts across that moment may be missed; plates scan finds them.`,
      );
    for (const partition of partitions) partition.among = count;
  }

  /** Whether the records can be read. No offset moves until the layout is known, so a wrong flag loses nothing. */
  private async settle(fetched: readonly Fetched[]): Promise<boolean> {
    const { parser, settings } = this.watcher;
    if (parser.setting || fetched.every(({ records }) => records.length === 0)) return true;
    const settleFrom = (batches: readonly Fetched[], areAll: boolean): boolean =>
      parser.settleFrom(
        linesOfRecords(
          batches.flatMap(({ records }) => records),
          settings.encoding,
        ),
        areAll,
      );
    // The next records may all be garbage, so those at the topic's two ends have a say.
    const { starts, ends } = await this.reader.describe();
    for (const offsets of [
      starts,
      ends.map((end, number) => Math.max(starts[number], end - SAMPLED_RECORDS)),
    ]) {
      for (const batch of await this.reader.fetch(new Map(offsets.entries())))
        if (
          batch.records.length > 0 &&
          settleFrom([{ ...batch, records: batch.records.slice(0, SAMPLED_RECORDS) }], false)
        )
          return true;
    }
    // Under --until-end, only records that hold no row neither settle it nor fail.
    if (settleFrom(fetched, this.ends !== undefined) || this.ends) return true;
    if (parser.doubt && !this.hasDoubted)
      this.run.warn(`${parser.doubt}\nWaiting for a record that can be read.`);
    this.hasDoubted ||= parser.doubt !== undefined;
    await setTimeout(SAVE_MILLISECONDS);
    return false;
  }

  private take({ partition: number, records, next, end, compacted }: Fetched): void {
    const { watcher, run } = this;
    const partition = watcher.partitions.get(number)!;
    if (compacted > 0 && !this.isCompacted)
      run.warn(
        "Kafka has compacted the topic, which keeps only each plate's last read, so conflicts are missed. Set its cleanup.policy to delete.",
      );
    this.isCompacted ||= compacted > 0;
    const limit = this.ends?.[number] ?? Infinity;
    if (records.length > 0) {
      const { rows, rejects } = takeRecords(
        watcher,
        partition,
        records.filter(({ offset }) => offset < limit),
        this.partitionCount > 1,
      );
      this.account(number, rows, rejects);
    } else if (next >= end) partition.noteQuiet();
    partition.offset = Math.min(next, limit);
    this.lag[number] = end - partition.offset;
  }

  private account(partition: number, rows: number, rejects: readonly ListedReject[]): void {
    const { topic, rejectsTopic } = this.watcher.settings;
    const file = `${topic}/${partition}`;
    this.run.account(file, rows, rejects);
    for (const one of rejectsTopic ? rejects : []) this.rejected.push(rejectRecord(file, one));
  }

  private async *deliver(): AsyncGenerator<Uint8Array> {
    const { out, settings } = this.watcher;
    if (out.length > 0) {
      if (settings.alertsTopic !== undefined) {
        const lines = Buffer.from(out.contents()).toString().trimEnd().split('\n');
        const alertOf = (line: string): Outgoing => ({
          key: Buffer.from((JSON.parse(line) as Conflict).plate),
          value: Buffer.from(line),
        });
        await this.writer.send(settings.alertsTopic, lines.map(alertOf));
      }
      if (settings.alertsTopic === undefined || this.run.output) yield out.contents();
      out.length = 0;
    }
    if (this.rejected.length > 0) await this.writer.send(settings.rejectsTopic!, this.rejected.splice(0));
  }

  private async save(): Promise<void> {
    await this.state.save(this.watcher, this.state.fileCommands(this.files));
    this.savedAt = performance.now();
  }
}
