import { setTimeout } from 'node:timers/promises';
import type * as Library from 'kafka-ts';
import type { KAFKA } from '../command/shared.js';
import type { OptionsOf } from '../command/spec.js';
import { listOf } from '../command/units.js';
import { CitytraceError, errorMessage, inputError, usageError } from '../errors.js';
import { scram } from './kafka-scram.js';
import { Unavailable } from './outage.js';
import { certificateFault, trustOf } from './tls.js';

export type KafkaOptions = OptionsOf<typeof KAFKA> & { topic?: string };

export function brokersOf({ kafka }: KafkaOptions): string[] {
  const brokers = listOf(kafka).flatMap((broker) => broker.split(/\s+/));
  if (brokers.length > 0 && brokers.every((broker) => /^[\w.:[\]-]+:\d{1,5}$/.test(broker))) return brokers;
  throw usageError('--kafka: give one or more brokers as HOST:PORT, such as localhost:9092.');
}

export function topicNamed(flag: string, name: string): string {
  if (/^[\w.-]{1,249}$/.test(name)) return name;
  throw usageError(`${flag} ${name}: a topic's name has only letters, digits, dots, dashes and underscores.`);
}

export const mechanismOf = (given: string): string => given.toUpperCase();

function loginOf({ API, saslPlain }: typeof Library, mechanism: string): Library.SASLProvider {
  const { CITYTRACE_KAFKA_USERNAME: username, CITYTRACE_KAFKA_PASSWORD: password } = process.env;
  if (!username || !password)
    throw usageError(
      '--kafka-sasl needs CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD in the environment.',
    );
  if (mechanism === 'PLAIN') return saslPlain({ username, password });
  return {
    mechanism,
    authenticate: ({ sendRequest }) =>
      scram(`sha${mechanism.slice(-3)}`, username, password, async (text) =>
        String((await sendRequest(API.SASL_AUTHENTICATE, { authBytes: Buffer.from(text) })).authBytes),
      ),
  };
}

/** By address, why a first broker last failed. The library tells that only to its log, which is otherwise unwanted. */
const seedFaults = new Map<string, string>();
const ignore = (): void => {};
const LOGGER: Library.Logger = {
  debug: ignore,
  info: ignore,
  error: ignore,
  warn: (message, details) =>
    seedFaults.set(message.split(' ').at(-1)!, (details as { reason: string })?.reason),
};

/** @internal Connections to the brokers of a cluster. */
export type Link = ReturnType<Library.Client['createCluster']>;

/** @internal */
export async function metadataOf(
  { API }: Cluster,
  link: Link,
  name: string,
  allowTopicAutoCreation = false,
): Promise<{ id: string; leaders: number[] }> {
  const { topics } = await link
    .sendRequest(API.METADATA, { topics: [{ id: null, name }], allowTopicAutoCreation })
    .catch((error: Error) => {
      throw /^UNKNOWN_TOPIC/.test(error.message) ? new Error(`Unknown topic ${name}`) : error;
    });
  const partitions = topics[0].partitions.toSorted((a, b) => a.partitionIndex - b.partitionIndex);
  return { id: topics[0].topicId, leaders: partitions.map(({ leaderId }) => leaderId) };
}

/** @internal Tries for some seconds while the failure is of a kind that passes. */
export async function patiently<Value>(passing: RegExp, action: () => Promise<Value>): Promise<Value> {
  for (let tries = 1; ; tries++) {
    try {
      return await action();
    } catch (error) {
      if (tries === 50 || !passing.test(errorMessage(error))) throw error;
      await setTimeout(100);
    }
  }
}

/**
 * How to reach one cluster, and what its failures mean.
 * @internal
 */
export class Cluster {
  readonly name: string;
  readonly API: typeof Library.API;
  private readonly settings: Library.ClientOptions;

  private constructor(
    private readonly library: typeof Library,
    options: KafkaOptions,
  ) {
    const brokers = brokersOf(options);
    this.name = `Kafka at ${brokers.join()}`;
    this.API = library.API;
    this.settings = {
      clientId: 'citytrace',
      bootstrapServers: brokers.map((broker) => ({
        host: broker.replace(/^\[|\]?:\d+$/g, ''),
        port: Number(broker.split(':').at(-1)),
      })),
      ssl: options.kafkaTls ? trustOf(options) : null,
      sasl: options.kafkaSasl === undefined ? null : loginOf(library, mechanismOf(options.kafkaSasl)),
    };
  }

  static async of(options: KafkaOptions): Promise<Cluster> {
    const library = await import('kafka-ts');
    library.setLogger(LOGGER);
    return new Cluster(library, options);
  }

  client(requestTimeout = 35_000): Library.Client {
    return this.library.createKafkaClient({ ...this.settings, requestTimeout });
  }

  async connect(requestTimeout?: number): Promise<Link> {
    const link = this.client(requestTimeout).createCluster();
    await link.connect();
    return link;
  }

  /** Throws the first fault among the codes of a reply. */
  check(...codes: number[]): void {
    for (const code of codes) if (code !== 0) throw new this.library.KafkaTSApiError(code, null, null);
  }

  explain(error: unknown): Error {
    if (error instanceof CitytraceError) return error;
    const { name, settings } = this;
    const fault = /^No seed brokers/.test(errorMessage(error))
      ? settings.bootstrapServers.map(({ host, port }) => seedFaults.get(`${host}:${port}`)).join('; ')
      : errorMessage(error).replace(/\.$/, '');
    if (/SASL_AUTHENTICATION_FAILED|(UNSUPPORTED|ILLEGAL)_SASL|SASL: /.test(fault))
      return inputError(
        `${name} refused the login. Check --kafka-sasl, CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD.`,
      );
    if (certificateFault(new Error(fault)))
      return inputError(`${name}: ${fault}. Name its authority with --tls-ca FILE.`);
    if (/does not support API/.test(fault))
      return inputError(`${name} is too old to be read. It must be Kafka 3.1 or later.`);
    if (/TOO_LARGE/.test(fault))
      return inputError(
        `${name} refused a record that is larger than the topic's max.message.bytes. Raise that.`,
      );
    if (/AUTHORIZATION_FAILED|INVALID_(TOPIC|SESSION_TIMEOUT|GROUP_ID|RECORD)|INCONSISTENT_GROUP/.test(fault))
      return inputError(`${name} refused: ${fault}. Check the flags against the broker's settings.`);
    return new Unavailable(`${name} cannot be used (${fault}).`, error);
  }
}
