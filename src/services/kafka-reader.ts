import type { Consumer, fetchV17, RecordsBatch } from '@platformatic/kafka';
import { setTimeout } from 'node:timers/promises';
import { raceAbort } from '../engine/abort.js';
import type { Cluster } from './kafka.js';

export interface Incoming {
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

export interface Fetched {
  readonly partition: number;
  readonly records: Incoming[];
  /** The offset to fetch from next, and that of the partition's end. */
  readonly next: number;
  readonly end: number;
}

export interface TopicFacts {
  /** Changes when a topic is deleted and made again. */
  readonly id: string;
  /** By partition. */
  readonly starts: number[];
  readonly ends: number[];
}

const POLL_MILLISECONDS = 200;
/** Little enough for a batch's objects to die young. */
const PARTITION_BYTES = 2 ** 17;
const CONTROL_BATCH = 0x20;

function recordsOf(batches: readonly RecordsBatch[], from: number): Pick<Fetched, 'records' | 'next'> {
  const records: Incoming[] = [];
  let next = from;
  for (const batch of batches) {
    const first = Number(batch.firstOffset);
    for (const { offsetDelta, key, value } of batch.attributes & CONTROL_BATCH ? [] : batch.records)
      if (first + offsetDelta >= from) records.push({ offset: first + offsetDelta, key, value });
    next = Math.max(next, first + batch.lastOffsetDelta + 1);
  }
  return { records, next };
}

/**
 * A member of a consumer group. It commits only when told to. After any
 * failure it joins afresh, since the client's heartbeats may have stopped for good.
 */
export class KafkaReader {
  private consumer?: Consumer;
  private failure?: unknown;
  private partitionCount = 0;
  private fetches = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
    private readonly group: string,
    private readonly sessionTimeout: number,
    private readonly signal: AbortSignal,
  ) {}

  describe(): Promise<TopicFacts> {
    return this.attempt(async (consumer) => {
      const topics = [this.topic];
      const { id } = (await consumer.metadata({ topics, forceUpdate: true })).topics.get(this.topic)!;
      const offsetsAt = async (timestamp: bigint): Promise<number[]> =>
        (await consumer.listOffsets({ topics, timestamp })).get(this.topic)!.map(Number);
      return { id, starts: await offsetsAt(-2n), ends: await offsetsAt(-1n) };
    });
  }

  /** The partitions that are this member's now. */
  assigned(): Promise<number[]> {
    return this.attempt(async (consumer) => {
      const { partitionsCount } = (await consumer.metadata({ topics: [this.topic] })).topics.get(this.topic)!;
      // The group does not notice new partitions by itself.
      if (!consumer.assignments || partitionsCount !== this.partitionCount) await this.join(consumer);
      this.partitionCount = partitionsCount;
      return consumer.assignments?.find(({ topic }) => topic === this.topic)?.partitions ?? [];
    });
  }

  /** Waits a moment if there is nothing new. */
  fetch(offsets: ReadonlyMap<number, number>): Promise<Fetched[]> {
    return this.attempt(async (consumer) => {
      if (offsets.size === 0) return setTimeout(POLL_MILLISECONDS, []);
      const { id: topicId, partitions: all } = (await consumer.metadata({ topics: [this.topic] })).topics.get(
        this.topic,
      )!;
      const byLeader = new Map<number, fetchV17.FetchRequestPartition[]>();
      // Only the first partition of a request may exceed the size, so each gets its turn at the front.
      const [entries, turn] = [[...offsets], this.fetches++ % offsets.size];
      for (const [partition, offset] of [...entries.slice(turn), ...entries.slice(0, turn)]) {
        const wanted = {
          partition,
          fetchOffset: BigInt(offset),
          currentLeaderEpoch: -1,
          lastFetchedEpoch: -1,
          partitionMaxBytes: PARTITION_BYTES,
        };
        byLeader.set(all[partition].leader, [...(byLeader.get(all[partition].leader) ?? []), wanted]);
      }
      // A quiet broker must not hold up the others for long.
      const maxWaitTime = Math.ceil(POLL_MILLISECONDS / byLeader.size ** 2);
      const replies = await Promise.all(
        Array.from(byLeader, ([node, partitions]) =>
          consumer.fetch({
            node,
            topics: [{ topicId, partitions }],
            maxWaitTime,
            maxBytes: PARTITION_BYTES * partitions.length,
          }),
        ),
      );
      return replies
        .flatMap(({ responses }) => responses.flatMap(({ partitions }) => partitions))
        .map(({ partitionIndex: partition, records = [], highWatermark }) => ({
          partition,
          end: Number(highWatermark),
          ...recordsOf(records, offsets.get(partition)!),
        }));
    });
  }

  /** By partition, where the group has got to, or -1. */
  committed(partitions: number[]): Promise<number[]> {
    return this.attempt(async (consumer) => {
      if (partitions.length === 0) return [];
      const offsets = await consumer.listCommittedOffsets({ topics: [{ topic: this.topic, partitions }] });
      return offsets.get(this.topic)?.map(Number) ?? [];
    });
  }

  commit(offsets: ReadonlyMap<number, number>): Promise<void> {
    const each = Array.from(offsets, ([partition, offset]) => ({
      topic: this.topic,
      partition,
      offset: BigInt(offset),
      leaderEpoch: -1,
    }));
    return this.attempt(async (consumer) =>
      each.length > 0 ? consumer.commit({ offsets: each }) : undefined,
    );
  }

  async close(): Promise<void> {
    const { consumer } = this;
    [this.consumer, this.failure] = [undefined, undefined];
    if (!consumer) return;
    // Leaving takes a broker. Without one, the connections must still be closed.
    const left = new Promise((resolve) => consumer.leaveGroup(false, resolve));
    await Promise.race([left, setTimeout(3000, undefined, { ref: false })]);
    consumer.memberId = null;
    await consumer.close().catch(() => {});
  }

  private async join(consumer: Consumer): Promise<void> {
    // A cluster's first group has to wait for its coordinator to be made.
    for (
      let tries = 1;
      !(await consumer.findGroupCoordinator().then(
        () => true,
        () => tries === 20,
      ));
      tries++
    )
      await setTimeout(250);
    await consumer.joinGroup({});
  }

  private async attempt<Value>(action: (consumer: Consumer) => Promise<Value>): Promise<Value> {
    try {
      if (this.failure) throw this.cluster.explain(this.failure);
      return await raceAbort(action((this.consumer ??= this.connect())), this.signal);
    } catch (error) {
      if (!this.signal.aborted) await this.close();
      throw this.cluster.explain(error);
    }
  }

  private connect(): Consumer {
    const { sessionTimeout } = this;
    const consumer = new this.cluster.client.Consumer({
      ...this.cluster.settings,
      groupId: this.group,
      sessionTimeout,
      rebalanceTimeout: sessionTimeout,
      heartbeatInterval: Math.floor(Math.min(1000, sessionTimeout / 5)),
      requestTimeout: 2 * sessionTimeout + 30_000,
      isolationLevel: 0,
    });
    const fail = (error: unknown): void => void (this.consumer === consumer && (this.failure = error));
    consumer.on('error', fail).on('consumer:heartbeat:error', ({ error }) => fail(error));
    consumer.topics.track(this.topic);
    return consumer;
  }
}
