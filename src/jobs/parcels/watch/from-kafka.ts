import { utf8 } from '../../../columns/bytes.js';
import type { AppendedFile } from '../../../io/appended-file.js';
import { KafkaReader, resumeAt } from '../../../services/kafka-reader.js';
import { KafkaWriter, rejectRecord } from '../../../services/kafka-writer.js';
import type { Cluster } from '../../../services/kafka.js';
import { atStart, type Outage } from '../../../services/outage.js';
import { sessionMilliseconds } from '../../../services/topic-options.js';
import type { LiveRun } from '../../../stream/live.js';
import type { ParcelsWatchOptions } from '../specs.js';
import { account, type BatchClipper, type Outcome } from './batch.js';
import { type Checkpoint, checkpointFor, readSaved, save } from './checkpoint.js';

/** Watches a topic. A batch's pieces go out first, then the checkpoint is saved, and then the offsets are committed. */
export class PatchTopic {
  /** By partition, the records that are yet to be read. */
  readonly lag: Record<string, number> = {};
  private readonly reader: KafkaReader;
  private readonly writer: KafkaWriter;
  private readonly files: AppendedFile[];
  private readonly checkpoint?: Checkpoint;
  /** The next record of each partition that this watcher has ever had. */
  private offsets: Record<string, number> = {};
  /** Missing when the group's own offsets have to be looked up. */
  private assigned?: number[];
  private topicId = '';
  private isSaved = true;
  /** Under `--until-end`, where each partition ended at the start. */
  private ends?: number[];

  constructor(
    private readonly run: LiveRun,
    private readonly clipper: BatchClipper,
    private readonly outage: Outage,
    cluster: Cluster,
    private readonly options: ParcelsWatchOptions & { topic: string; group: string },
  ) {
    // A batch that has begun is still committed after a signal.
    this.reader = new KafkaReader(
      cluster,
      options.topic,
      options.group,
      sessionMilliseconds(options),
      run.graceSignal,
    );
    this.writer = new KafkaWriter(cluster);
    this.files = run.rewindableFiles();
    if (this.files.length > 0) this.checkpoint = checkpointFor(this.files[0], options, run.warn);
  }

  async *pieces(): AsyncGenerator<Uint8Array> {
    const { run, outage } = this;
    try {
      await this.start().catch(atStart);
      for (let isDone = false; !isDone;) {
        try {
          isDone = yield* this.step();
          outage.end();
        } catch (error) {
          // The checkpoint is left for the next run.
          if (run.signal.aborted) return;
          this.assigned = undefined;
          await outage.wait(error);
        }
      }
      await this.checkpoint?.write(undefined);
    } finally {
      this.checkpoint?.close();
      await Promise.all([this.reader.close(), this.writer.close()]);
    }
  }

  private async start(): Promise<void> {
    const { untilEnd, resultsTopic, rejectsTopic, group } = this.options;
    const { id, ends } = await this.reader.describe();
    [this.topicId, this.ends] = [id, untilEnd ? ends : undefined];
    for (const topic of [resultsTopic, rejectsTopic])
      if (topic !== undefined) await this.writer.prepare(topic);
    const saved = await readSaved(this.checkpoint);
    if (saved?.group === group && saved.topicId === id) {
      this.offsets = saved.offsets;
      for (const file of this.files)
        await file.rewind(saved.lengths[file.identity] ?? Infinity, this.run.warn);
    }
    await save(this.checkpoint, this.files, { group, topicId: id, offsets: this.offsets });
  }

  /** Returns whether it was the last. */
  private async *step(): AsyncGenerator<Uint8Array, boolean> {
    const { run, reader, ends, options } = this;
    const partitions = await reader.assigned();
    if (String(partitions) !== String(this.assigned)) await this.take(partitions);
    const isOpen = (number: number): boolean => !ends || this.offsets[number] < (ends[number] ?? 0);
    const fetched = run.signal.aborted
      ? []
      : await reader.fetch(
          new Map(partitions.filter(isOpen).map((number) => [number, this.offsets[number]])),
        );
    const messages = fetched.flatMap(({ partition, records }) =>
      records
        .filter(({ offset }) => offset < (ends?.[partition] ?? Infinity))
        .map(({ offset, value }) => ({
          file: `${options.topic}/${partition}`,
          row: offset,
          text: new TextDecoder(options.encoding).decode(value),
        })),
    );
    if (messages.length > 0) yield* this.deliver(await this.clipper.clip(messages));
    for (const { partition, next, end } of fetched) {
      const offset = Math.min(next, ends?.[partition] ?? Infinity);
      this.isSaved &&= offset === this.offsets[partition];
      [this.offsets[partition], this.lag[partition]] = [offset, end - offset];
    }
    if (!this.isSaved) {
      await save(this.checkpoint, this.files, {
        group: options.group,
        topicId: this.topicId,
        offsets: this.offsets,
      });
      await reader.commit(new Map(partitions.map((number) => [number, this.offsets[number]])));
      this.isSaved = true;
    }
    return run.signal.aborted || (ends !== undefined && !partitions.some(isOpen));
  }

  /** Each partition goes on from the group's offset, or from this watcher's own if that is further. */
  private async take(partitions: number[]): Promise<void> {
    const committed = await this.reader.committed(partitions);
    const topic = await this.reader.describe();
    if (topic.id !== this.topicId) [this.topicId, this.offsets] = [topic.id, {}];
    for (const number of Object.keys(this.lag)) delete this.lag[number];
    for (const number of partitions) {
      const known = Math.max(committed[number] ?? -1, this.offsets[number] ?? -1);
      this.offsets[number] = resumeAt(topic, number, known < 0 ? undefined : known, this.run.warn);
    }
    [this.assigned, this.isSaved] = [partitions, false];
  }

  /** What can fail and be tried again comes first, so that nothing reaches a file twice. */
  private async *deliver(outcome: Outcome): AsyncGenerator<Uint8Array> {
    const { resultsTopic, rejectsTopic } = this.options;
    const lines = outcome.pieces.map(({ id, line }) =>
      line.replace('"Feature",', () => `"Feature","id":${JSON.stringify(id)},`),
    );
    if (resultsTopic !== undefined)
      await this.writer.send(
        resultsTopic,
        lines.map((line, at) => ({
          key: Buffer.from(outcome.pieces[at].id),
          value: Buffer.from(line.trimEnd()),
        })),
      );
    if (rejectsTopic !== undefined)
      await this.writer.send(
        rejectsTopic,
        outcome.messages.flatMap(({ file, rejected }) => rejected.map((one) => rejectRecord(file, one))),
      );
    if (resultsTopic === undefined || this.run.output)
      for (let at = 0; at < lines.length; at += 1000) yield utf8(lines.slice(at, at + 1000).join(''));
    account(this.run, outcome);
  }
}
