import { setTimeout } from 'node:timers/promises';
import type { KafkaTSApiError } from 'kafka-ts';
import { errorMessage } from '../errors.js';
import { type Cluster, type Link, metadataOf, patiently } from './kafka.js';

const PROTOCOL = { protocolType: 'consumer', protocolName: 'roundrobin' };
const MUST_JOIN = /^(REBALANCE_IN_PROGRESS|ILLEGAL_GENERATION|UNKNOWN_MEMBER_ID|MEMBER_ID_REQUIRED)/;

/** A subscription has a version, a count and then the names. A watcher gives one. */
const topicIn = (subscription: Buffer): string =>
  subscription.toString('utf8', 8, 8 + subscription.readInt16BE(6));

/**
 * A member of a consumer group. It follows rebalances by itself, however long its owner is busy.
 * @internal
 */
export class GroupMember {
  /** Pending during a rebalance, and rejected once the membership has failed. */
  partitions: Promise<number[]>;
  private readonly self;
  private coordinator?: number;
  private readonly left = new AbortController();

  constructor(
    private readonly cluster: Cluster,
    private readonly link: Link,
    private readonly topic: string,
    groupId: string,
    private readonly sessionTimeout: number,
  ) {
    this.self = { groupId, memberId: '', generationId: -1, groupInstanceId: null };
    // A cluster's first group has to wait for its coordinator to be made.
    this.partitions = patiently(/COORDINATOR/, async () => {
      const { coordinators } = await link.sendRequest(cluster.API.FIND_COORDINATOR, {
        keyType: 0,
        keys: [groupId],
      });
      await link.setSeedBroker((this.coordinator = coordinators[0].nodeId));
      return this.join();
    });
    this.keepAlive().catch(() => {});
  }

  /** By partition, where the group has got to, or -1. */
  async committed(topicId: string, partitionIndexes: number[]): Promise<Map<number, number>> {
    const { groups } = await this.link.sendRequest(this.cluster.API.OFFSET_FETCH, {
      groups: [{ groupId: this.self.groupId, topics: [{ name: this.topic, topicId, partitionIndexes }] }],
      requireStable: false,
    });
    const all = groups[0].topics.flatMap(({ partitions }) => partitions);
    return new Map(
      all.map(({ partitionIndex, committedOffset }) => [partitionIndex, Number(committedOffset)]),
    );
  }

  async commit(topicId: string, offsets: ReadonlyMap<number, number>): Promise<void> {
    await this.partitions;
    const partitions = Array.from(offsets, ([partitionIndex, offset]) => ({
      partitionIndex,
      committedOffset: BigInt(offset),
      committedLeaderEpoch: -1,
      committedMetadata: null,
    }));
    await this.link.sendRequest(this.cluster.API.OFFSET_COMMIT, {
      ...this.self,
      generationIdOrMemberEpoch: this.self.generationId,
      topics: [{ name: this.topic, topicId, partitions }],
    });
  }

  /** It takes a broker, so it is only tried. */
  async leave(): Promise<void> {
    const { link, self, coordinator, cluster } = this;
    this.left.abort();
    if (self.memberId === '') return;
    // On another connection, as the first may be held up by a rebalance.
    const left = link.sendRequestToNode(coordinator!)(cluster.API.LEAVE_GROUP, {
      groupId: self.groupId,
      members: [{ ...self, reason: null }],
    });
    await Promise.race([left.catch(() => {}), setTimeout(3000, undefined, { ref: false })]);
  }

  private async keepAlive(): Promise<never> {
    for (;;) {
      await this.partitions;
      await setTimeout(Math.min(1000, this.sessionTimeout / 5), undefined, { signal: this.left.signal });
      await this.link.sendRequest(this.cluster.API.HEARTBEAT, this.self).catch((error: Error) => {
        this.partitions = MUST_JOIN.test(error.message) ? this.join() : Promise.reject(error);
      });
    }
  }

  private async join(): Promise<number[]> {
    const { link, self, topic, sessionTimeout } = this;
    const { API } = this.cluster;
    for (;;) {
      this.left.signal.throwIfAborted();
      try {
        const { memberId, generationId, members } = await link.sendRequest(API.JOIN_GROUP, {
          ...self,
          ...PROTOCOL,
          sessionTimeoutMs: sessionTimeout,
          rebalanceTimeoutMs: sessionTimeout,
          protocols: [{ name: PROTOCOL.protocolName, metadata: { version: 0, topics: [topic] } }],
          reason: null,
        });
        Object.assign(self, { memberId, generationId });
        // Only the leader is told of the members. It deals each topic among its own readers.
        const assignments = [];
        for (const name of new Set(members.map(({ metadata }) => topicIn(metadata)))) {
          const readers = members.filter(({ metadata }) => topicIn(metadata) === name);
          const all = [...(await metadataOf(this.cluster, link, name)).leaders.keys()];
          for (const [place, reader] of readers.entries()) {
            const share = all.filter((number) => number % readers.length === place);
            assignments.push({ memberId: reader.memberId, assignment: { [name]: share } });
          }
        }
        const { assignment } = await link.sendRequest(API.SYNC_GROUP, { ...self, ...PROTOCOL, assignments });
        return Object.hasOwn(assignment, topic) ? assignment[topic] : [];
      } catch (error) {
        if (!MUST_JOIN.test(errorMessage(error))) throw error;
        if (/MEMBER_ID/.test(errorMessage(error)))
          self.memberId = /REQUIRED/.test(errorMessage(error))
            ? (error as KafkaTSApiError<{ memberId: string }>).response.memberId
            : '';
      }
    }
  }
}
