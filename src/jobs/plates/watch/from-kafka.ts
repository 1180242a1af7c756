import { setTimeout } from 'node:timers/promises';
import { textOf } from '../../../columns/bytes.js';
import type { Fetched } from '../../../services/kafka-batches.js';
import type { KafkaReader } from '../../../services/kafka-reader.js';
import type { LiveRun } from '../../../stream/live.js';
import { type Checkpoint, otherTopic, type Results, type TopicJob } from '../../../stream/topic.js';
import type { Conflict } from '../conflict-rows.js';
import { linesOfRecords, takeRecords } from './records.js';
import { RedisState } from './state.js';
import type { Watcher } from './watcher.js';

const SAVE_MILLISECONDS = 1000;
const SAMPLED_RECORDS = 50;

/** The state, the offsets and the files' lengths are saved in one transaction of Redis. */
function stateInRedis(run: LiveRun, watcher: Watcher): Checkpoint {
  const { settings, partitions, out } = watcher;
  const [state, files] = [new RedisState(settings, settings.topic), run.rewindableFiles()];
  let hasRewound = false;
  return {
    interval: SAVE_MILLISECONDS,
    open: () => state.redis.warnIfForgetful(run.warn),
    async rollBack() {
      partitions.clear();
      out.length = 0;
      await state.rewind(files, hasRewound ? undefined : run.warn);
      hasRewound = true;
    },
    async claim(assigned) {
      for (const number of partitions.keys()) if (!assigned.includes(number)) partitions.delete(number);
      for (const number of assigned) if (!partitions.has(number)) await state.claim(watcher, number);
    },
    resume({ name, id, ends: { length: count } }) {
      const all = [...partitions.values()];
      if (all.some(({ topicId = id }) => topicId !== id)) throw otherTopic(name);
      if (all.some(({ among = count }) => among !== count))
        run.warn(
          `The topic has grown to ${count} partitions, which moves plates between them. Conflicts across that moment may be missed; plates scan finds them.`,
        );
      const saved = new Map(
        all.filter(({ topicId }) => topicId).map(({ number, offset }) => [number, offset]),
      );
      for (const partition of all) [partition.topicId, partition.among] = [id, count];
      return saved;
    },
    save(offsets) {
      for (const [number, offset] of offsets) partitions.get(number)!.offset = offset;
      return state.save(watcher, state.fileCommands(files));
    },
    release: () => state.release(files),
    close: () => state.redis.close(),
  };
}

/** Finds the conflicts among a topic's reads. */
export class ReadsTopic implements TopicJob {
  readonly checkpoint: Checkpoint;
  private hasDoubted = false;
  private isCompacted = false;

  constructor(
    private readonly run: LiveRun,
    private readonly watcher: Watcher,
    private readonly reader: KafkaReader,
  ) {
    this.checkpoint = stateInRedis(run, watcher);
  }

  async take(fetched: readonly Fetched[], areLast: boolean): Promise<Results | undefined> {
    if (!(await this.settle(fetched))) return undefined;
    const { watcher } = this;
    const { partitions, out, settings } = watcher;
    if (!this.isCompacted && (this.isCompacted = fetched.some(({ compacted }) => compacted > 0)))
      this.run.warn(
        "Kafka has compacted the topic, which keeps only each plate's last read, so conflicts are missed. Set its cleanup.policy to delete.",
      );
    const accounts = [];
    for (const { partition: number, records, next, end } of fetched) {
      const partition = partitions.get(number)!;
      if (records.length > 0) {
        const { rows, rejects } = takeRecords(watcher, partition, records, partition.among! > 1);
        accounts.push({ file: `${settings.topic}/${number}`, rows, rejected: rejects });
      } else if (next >= end) partition.noteQuiet();
    }
    for (const { number, detector, rejects } of partitions.values()) {
      if (areLast) detector?.flush();
      accounts.push({ file: `${settings.topic}/${number}`, rows: 0, rejected: rejects.splice(0) });
    }
    return {
      accounts,
      lines: () => (out.length > 0 ? [out.contents()] : []),
      records: () =>
        textOf(out.contents())
          .split('\n')
          .slice(0, -1)
          .map((value) => ({ key: (JSON.parse(value) as Conflict).plate, value })),
      done: () => (out.length = 0),
    };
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
    if (settleFrom(fetched, settings.untilEnd === true) || settings.untilEnd) return true;
    if (parser.doubt && !this.hasDoubted)
      this.run.warn(`${parser.doubt}\nWaiting for a record that can be read.`);
    this.hasDoubted ||= parser.doubt !== undefined;
    await setTimeout(SAVE_MILLISECONDS);
    return false;
  }
}
