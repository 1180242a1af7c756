import { setTimeout } from 'node:timers/promises';
import { raceAbort } from '../io/abort.js';
import { FETCH, type Fetched, unpack } from './kafka-batches.js';
import { GroupMember } from './kafka-group.js';
import { type Cluster, type Link, metadataOf, patiently } from './kafka.js';

export interface TopicFacts {
  readonly name: string;
  /** Changes when a topic is deleted and made again. */
  readonly id: string;
  /** By partition. */
  readonly starts: number[];
  readonly ends: number[];
}

const POLL_MILLISECONDS = 200;
const METADATA_MILLISECONDS = 5000;
const [EARLIEST, LATEST] = [-2n, -1n];
/** A partition's end lies beyond its open transactions. */
const READ_UNCOMMITTED = 0;

/** Asks each broker about the partitions that it leads. */
async function askLeaders<Reply>(
  leaders: readonly number[],
  partitions: readonly number[],
  ask: (leader: number, own: number[], brokers: number) => Promise<Reply[]>,
): Promise<Reply[]> {
  const nodes = [...new Set(partitions.map((number) => leaders[number]))];
  const ledBy = (node: number): number[] => partitions.filter((number) => leaders[number] === node);
  return (await Promise.all(nodes.map((node) => ask(node, ledBy(node), nodes.length)))).flat();
}

/** Reads a topic as a member of a group. It commits only when told to. After any failure it connects and joins afresh. */
export class KafkaReader {
  private link?: Promise<Link>;
  private member?: GroupMember;
  private metadata = { id: '', leaders: [] as number[], at: -Infinity };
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
    const { topic: name, cluster } = this;
    return this.attempt(async (link) => {
      const { id, leaders } = await this.refresh(link, 0);
      const offsetsAt = async (timestamp: bigint): Promise<number[]> => {
        const replies = await askLeaders(leaders, [...leaders.keys()], async (leader, own) => {
          const partitions = own.map((partitionIndex) => ({
            partitionIndex,
            currentLeaderEpoch: -1,
            timestamp,
          }));
          const request = { replicaId: -1, isolationLevel: READ_UNCOMMITTED, topics: [{ name, partitions }] };
          return (await link.sendRequestToNode(leader)(cluster.API.LIST_OFFSETS, request)).topics[0]
            .partitions;
        });
        return replies
          .sort((a, b) => a.partitionIndex - b.partitionIndex)
          .map(({ offset }) => Number(offset));
      };
      // A new partition is announced a moment before its leader is ready.
      const [starts, ends] = await patiently(/^NOT_LEADER|^OFFSET_NOT/, async () => [
        await offsetsAt(EARLIEST),
        await offsetsAt(LATEST),
      ]);
      return { name, id: id.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'), starts, ends };
    });
  }

  /** The partitions that are this member's now. */
  assigned(): Promise<number[]> {
    return this.attempt(async (link) => {
      const { length } = (await this.refresh(link)).leaders;
      // The group does not notice new partitions by itself, but it does a new member.
      if (!this.member || length !== this.partitionCount) {
        await this.member?.leave();
        this.member = new GroupMember(this.cluster, link, this.topic, this.group, this.sessionTimeout);
        this.partitionCount = length;
      }
      return this.member.partitions;
    });
  }

  /** Waits a moment if there is nothing new. */
  fetch(offsets: ReadonlyMap<number, number>): Promise<Fetched[]> {
    return this.attempt(async (link) => {
      if (offsets.size === 0) return setTimeout(POLL_MILLISECONDS, []);
      const { id, leaders } = await this.refresh(link);
      // Each partition gets its turn at the front.
      const [numbers, turn] = [[...offsets.keys()], this.fetches++ % offsets.size];
      return askLeaders(
        leaders,
        [...numbers.slice(turn), ...numbers.slice(0, turn)],
        async (leader, own, brokers) => {
          const { errorCode, replies } = await link.sendRequestToNode(leader)(FETCH, {
            topicId: id,
            offsets: own.map((number) => [number, offsets.get(number)!] as const),
            // A quiet broker must not hold up the others for long.
            milliseconds: Math.ceil(POLL_MILLISECONDS / brokers ** 2),
          });
          this.cluster.check(errorCode, ...replies.map((reply) => reply.errorCode));
          return Promise.all(replies.map((reply) => unpack(reply, offsets.get(reply.partition)!)));
        },
      );
    });
  }

  /** Both need a call of `assigned` first. */
  committed(partitions: number[]): Promise<Map<number, number>> {
    return this.attempt(() => this.member!.committed(this.metadata.id, partitions));
  }

  commit(offsets: ReadonlyMap<number, number>): Promise<void> {
    return this.attempt(() => this.member!.commit(this.metadata.id, offsets));
  }

  async close(): Promise<void> {
    const { link, member } = this;
    [this.link, this.member, this.metadata.at] = [undefined, undefined, -Infinity];
    await member?.leave();
    // One that is still connecting is not waited for.
    link?.then((open) => open.disconnect()).catch(() => {});
  }

  private async refresh(link: Link, age = METADATA_MILLISECONDS): Promise<{ id: string; leaders: number[] }> {
    const { id, at } = this.metadata;
    if (performance.now() - at < age) return this.metadata;
    this.metadata = { ...(await metadataOf(this.cluster, link, this.topic)), at: performance.now() };
    // The offsets in use are those of the old one.
    if (at >= 0 && id !== this.metadata.id) throw new Error(`the topic ${this.topic} was made anew`);
    return this.metadata;
  }

  private async attempt<Value>(action: (link: Link) => Promise<Value>): Promise<Value> {
    try {
      this.link ??= this.cluster.connect(2 * this.sessionTimeout + 30_000);
      return await raceAbort(this.link.then(action), this.signal);
    } catch (error) {
      if (!this.signal.aborted) await this.close();
      throw this.cluster.explain(error);
    }
  }
}
