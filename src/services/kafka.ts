import type * as Client from '@platformatic/kafka';
import { isIP } from 'node:net';
import { bufferOf } from '../columns/bytes.js';
import type { KAFKA } from '../command/shared.js';
import type { OptionsOf } from '../command/spec.js';
import { listOf } from '../command/units.js';
import { CitytraceError, inputError, usageError } from '../errors.js';
import { Unavailable } from './outage.js';
import { causesOf, certificateFault, trustOf } from './tls.js';

export type KafkaOptions = OptionsOf<typeof KAFKA> & { topic?: string };

export function brokersOf({ kafka }: KafkaOptions): string[] {
  const brokers = listOf(kafka);
  if (brokers.length > 0 && brokers.every((broker) => /^[\w.:[\]-]+:\d{1,5}$/.test(broker))) return brokers;
  throw usageError('--kafka: give one or more brokers as HOST:PORT, such as localhost:9092.');
}

export function topicNamed(flag: string, name: string): string {
  if (/^[\w.-]{1,249}$/.test(name)) return name;
  throw usageError(`${flag} ${name}: a topic's name has only letters, digits, dots, dashes and underscores.`);
}

/** @internal */
export const mechanismOf = (given: string): Client.SASLOptions['mechanism'] => given.toUpperCase() as never;

function loginOf({ kafkaSasl }: KafkaOptions): Client.SASLOptions | undefined {
  if (kafkaSasl === undefined) return undefined;
  const [mechanism, { CITYTRACE_KAFKA_USERNAME: username, CITYTRACE_KAFKA_PASSWORD: password }] = [
    mechanismOf(kafkaSasl),
    process.env,
  ];
  if (username && password) return { mechanism, username, password };
  throw usageError(
    '--kafka-sasl needs CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD in the environment.',
  );
}

const XERIAL = Buffer.from('\x82SNAPPY\0', 'latin1');

/** Java frames its snappy blocks, and Node 20 has no zstd. The client knows neither. */
function teachCodecs(
  { compressionsAlgorithms: { snappy, zstd } }: typeof Client,
  unzstd: (data: Uint8Array) => Uint8Array,
): void {
  if (Object.hasOwn(snappy, 'raw')) return;
  const raw = snappy.decompressSync.bind(snappy);
  const framed = (data: Buffer): Buffer => {
    if (!XERIAL.equals(data.subarray(0, XERIAL.length))) return raw(data);
    const blocks: Buffer[] = [];
    for (let at = 16, end; at < data.length; at = end)
      blocks.push(Buffer.from(raw(data.subarray(at + 4, (end = at + 4 + data.readInt32BE(at))))));
    return Buffer.concat(blocks);
  };
  const flat = (data: Buffer | { buffer: Buffer }): Buffer => (Buffer.isBuffer(data) ? data : data.buffer);
  Object.assign(snappy, { raw, decompressSync: (data: Buffer) => framed(flat(data)) });
  if (!zstd.available)
    Object.assign(zstd, { available: true, decompressSync: (data: Buffer) => bufferOf(unzstd(flat(data))) });
}

/**
 * How to reach one cluster, and what its failures mean.
 * @internal The client's own types do not compile in a strict program, so the public ones must not lead to them.
 */
export class Cluster {
  readonly name: string;
  readonly settings: Client.BaseOptions;

  private constructor(
    readonly client: typeof Client,
    options: KafkaOptions,
  ) {
    const brokers = brokersOf(options);
    // Hosted brokers share an address, and are told apart by the name in the handshake.
    const tlsServerName = !brokers.some((broker) => isIP(broker.replace(/^\[|\]?:\d+$/g, '')));
    this.name = `Kafka at ${brokers.join()}`;
    this.settings = {
      clientId: 'citytrace',
      bootstrapBrokers: brokers,
      // Waiting and trying again are ours, so that they can be reported and stopped.
      retries: 0,
      timeout: 30_000,
      ...(options.kafkaTls && { tls: trustOf(options), tlsServerName }),
      ...(options.kafkaSasl !== undefined && { sasl: loginOf(options) }),
    };
  }

  static async of(options: KafkaOptions): Promise<Cluster> {
    const client = await import('@platformatic/kafka');
    teachCodecs(client, (await import('fzstd')).decompress);
    return new Cluster(client, options);
  }

  explain(error: unknown): Error {
    if (error instanceof CitytraceError) return error;
    const { name } = this;
    const causes = causesOf(error);
    const find = (pattern: RegExp): string | undefined =>
      causes.find((cause) => pattern.test(`${(cause as { apiId?: string }).apiId} ${cause.message}`))
        ?.message;
    if (find(/SASL_AUTHENTICATION_FAILED|UNSUPPORTED_SASL|ILLEGAL_SASL/))
      return inputError(
        `${name} refused the login. Check --kafka-sasl, CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD.`,
      );
    if (certificateFault(error))
      return inputError(`${name}: ${certificateFault(error)}. Name its authority with --tls-ca FILE.`);
    const refusal = find(
      /AUTHORIZATION_FAILED|INVALID_(TOPIC|SESSION_TIMEOUT|GROUP_ID|RECORD)|TOO_LARGE|INCONSISTENT_GROUP/,
    );
    if (refusal)
      return inputError(`${name} refused: ${refusal} Check the flags against the broker's settings.`);
    const message = (causes.at(-1)?.message ?? String(error)).replace(/\.$/, '');
    return new Unavailable(`${name} cannot be used (${message}).`, error);
  }
}
