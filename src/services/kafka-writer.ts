import type { Client } from 'kafka-ts';
import { type Cluster, metadataOf, patiently } from './kafka.js';

export interface Outgoing {
  readonly key?: string;
  readonly value: string;
}

/** A consumer must take each partition's share of a batch whole. */
const BATCH_BYTES = 2 ** 18;
/** A producer never looks for new partitions, so it is replaced. */
const PRODUCER_MILLISECONDS = 30_000;

const sizeOf = ({ key = '', value }: Outgoing): number => Buffer.byteLength(value) + 3 * key.length + 16;

/** Sends records where Java's producer would, and returns once all replicas have them. */
export class KafkaWriter {
  private producer?: ReturnType<Client['createProducer']>;
  private madeAt = 0;

  constructor(private readonly cluster: Cluster) {}

  /** Checks that a topic can be written, and has the broker make it if it is set to. */
  async prepare(topic: string): Promise<void> {
    const { cluster } = this;
    try {
      const link = await cluster.connect();
      // A new topic takes a moment to appear.
      await patiently(/Unknown topic|LEADER/, () => metadataOf(cluster, link, topic, true)).finally(() =>
        link.disconnect(),
      );
    } catch (error) {
      throw cluster.explain(error);
    }
  }

  /** After a failure, some may have been sent. */
  async send(topic: string, records: readonly Outgoing[]): Promise<void> {
    if (performance.now() - this.madeAt > PRODUCER_MILLISECONDS) await this.close();
    try {
      for (let from = 0, to = 0; from < records.length; from = to) {
        // A broker limits the batch and not the record, so a large record goes alone.
        let bytes = sizeOf(records[to++]);
        while (to < records.length && (bytes += sizeOf(records[to])) <= BATCH_BYTES) to++;
        if (!this.producer)
          [this.producer, this.madeAt] = [this.cluster.client().createProducer({}), performance.now()];
        await this.producer.send(records.slice(from, to).map(({ key, value }) => ({ topic, key, value })));
      }
    } catch (error) {
      await this.close();
      throw this.cluster.explain(error);
    }
  }

  async close(): Promise<void> {
    const { producer } = this;
    this.producer = undefined;
    await producer?.close();
  }
}
