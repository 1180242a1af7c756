import { setTimeout } from 'node:timers/promises';
import type { Consumer, fetchV13, GroupPartitionsAssigner } from '@platformatic/kafka';
import { inputError } from '../errors.js';
import { raceAbort } from '../io/abort.js';
import { plural } from '../wording.js';
import { type Fetched, unpack } from './kafka-batches.js';
import type { Cluster } from './kafka.js';

export interface TopicFacts {
  readonly name: string;
  /** Changes when a topic is deleted and made again. */
  readonly id: string;
  /** By partition. */
  readonly starts: number[];
  readonly ends: number[];
}

const POLL_MILLISECONDS = 200;
/** Little enough for a batch's objects to die young. */
const PARTITION_BYTES = 2 ** 17;
const [READ_UNCOMMITTED, READ_COMMITTED] = [0, 1];

export const otherTopic = (topic: string): Error =>
  inputError(
    `topic ${topic}: it is not the topic that this group has read so far, or has lost its end. Use a new --group.`,
  );

/** Where a partition goes on. `saved` is missing for one that the group has never read. */
export function resumeAt(
  { name, starts, ends }: TopicFacts,
  partition: number,
  saved: number | undefined,
  warn: (text: string) => void,
): number {
  const start = starts[partition];
  if (saved === undefined) return start;
  // Waiting for the topic to grow so far would pass over all that comes meanwhile.
  if (saved > ends[partition]) throw otherTopic(name);
  if (saved < start)
    warn(
      `Kafka deleted ${plural(start - saved, 'record')} of partition ${partition} before they were read. Raise the topic's retention.`,
    );
  return Math.max(saved, start);
}

/** Deals each topic among its own readers. The client would deal the leader's topic to all, and no other. */
const assignByTopic: GroupPartitionsAssigner = (_, members, __, metadata) =>
  Array.from(members.values(), ({ memberId, topics = [] }) => {
    const shares = topics.map((topic) => {
      const readers = [...members.keys()].filter((id) => members.get(id)!.topics?.includes(topic));
      const all = [...metadata.topics.get(topic)!.partitions.keys()];
      return { topic, partitions: all.filter((number) => readers[number % readers.length] === memberId) };
    });
    return { memberId, assignments: new Map(shares.map((share) => [share.topic, share])) };
  });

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
      const { key, version } = this.cluster.client.fetchV13.api;
      if (
        !(await consumer.listApis()).some(({ apiKey, maxVersion }) => apiKey === key && maxVersion >= version)
      )
        throw inputError(`${this.cluster.name} is too old to be read. It must be Kafka 3.1 or later.`);
      const { id } = (await consumer.metadata({ topics, forceUpdate: true })).topics.get(this.topic)!;
      const offsetsAt = async (timestamp: bigint): Promise<number[]> =>
        (await consumer.listOffsets({ topics, timestamp })).get(this.topic)!.map(Number);
      return { name: this.topic, id, starts: await offsetsAt(-2n), ends: await offsetsAt(-1n) };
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
      const { topics, brokers } = await consumer.metadata({ topics: [this.topic] });
      const { id: topicId, partitions: all } = topics.get(this.topic)!;
      const byLeader = new Map<number, fetchV13.FetchRequestPartition[]>();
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
        Array.from(byLeader, async ([node, partitions]) => {
          if (!brokers.has(node)) throw new Error('a partition has no leader');
          const connection = await consumer.connections.get(brokers.get(node)!);
          const [bytes, wanted] = [PARTITION_BYTES * partitions.length, [{ topicId, partitions }]];
          // The consumer's own fetch lets some aborted records through, and throws on some markers.
          const { api } = this.cluster.client.fetchV13;
          return api.async(connection, maxWaitTime, 1, bytes, READ_COMMITTED, 0, -1, wanted, [], '');
        }),
      );
      return replies
        .flatMap(({ responses }) => responses.flatMap(({ partitions }) => partitions))
        .map((reply) => unpack(reply, offsets.get(reply.partitionIndex)!));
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
      // A partition's end lies beyond its open transactions.
      isolationLevel: READ_UNCOMMITTED,
      partitionAssigner: assignByTopic,
    });
    const fail = (error: unknown): void => void (this.consumer === consumer && (this.failure = error));
    consumer.on('error', fail).on('consumer:heartbeat:error', ({ error }) => fail(error));
    consumer.topics.track(this.topic);
    return consumer;
  }
}
