import { usageError } from '../../errors.js';
import type { LiveOptions } from '../../run/live.js';
import { withDefaults } from '../../run/run.js';
import { brokersOf, type KafkaOptions, topicNamed } from '../../services/kafka.js';
import { parseRedisUrl } from '../../services/redis.js';
import { oneOf, parseDuration, positive } from '../../table/units.js';
import { CONFLICT_DEFAULTS, type ConflictOptions, parseRule, type PlatesInputOptions } from '../options.js';
import { checkOptions } from '../reads/open.js';

/** What decides the conflicts of a stream, and where its state is kept. */
export interface StreamOptions extends PlatesInputOptions, ConflictOptions, KafkaOptions {
  /** Reads this far out of order are put in order. The default is `2m`. */
  lateness?: string;
  /** `redis://HOST:PORT`, or `rediss://` for TLS. A password comes from `CITYTRACE_REDIS_PASSWORD`. */
  redis?: string;
  /** What every key begins with. The default is `citytrace`. */
  redisPrefix?: string;
  /** Watchers of one group share the partitions and the state. The default is `citytrace`. */
  group?: string;
  /** What to do with a read that is not keyed by its plate. The default is `stop`. */
  unkeyed?: 'stop' | 'reject';
}

export interface PlatesWatchOptions extends LiveOptions, StreamOptions {
  /** Stops at the topic's present end. */
  untilEnd?: boolean;
  /** Topics for the conflicts, and for the rejected records. */
  alertsTopic?: string;
  rejectsTopic?: string;
  /** How long after a watcher's death the others take its partitions. The default is `10s`. */
  sessionTimeout?: string;
  /** A port on loopback, or `HOST:PORT`, for `/metrics` and `/health`. */
  metrics?: string | number;
}

const DEFAULTS = { ...CONFLICT_DEFAULTS, lateness: '2m', redisPrefix: 'citytrace', group: 'citytrace' };

export type Settings = PlatesWatchOptions & typeof DEFAULTS & { topic: string };

export const sessionMilliseconds = ({ sessionTimeout = '10s' }: Settings): number =>
  Math.ceil(positive('--session-timeout', parseDuration('--session-timeout', sessionTimeout)) / 1000);

/** Fills in the defaults, and fails on whatever is wrong. */
export function settingsOf(given: PlatesWatchOptions): Settings {
  const { topic, untilEnd, alertsTopic, rejectsTopic, kafkaTls, kafkaSasl } = given;
  const options = withDefaults(given, { ...DEFAULTS, topic: 'reads' });
  parseRule(options);
  parseDuration('--lateness', options.lateness);
  sessionMilliseconds(options);
  checkOptions(options);
  if (options.redis !== undefined) parseRedisUrl(options.redis);
  const topics = { '--topic': topic, '--alerts-topic': alertsTopic, '--rejects-topic': rejectsTopic };
  if (options.kafka === undefined) {
    const stray = Object.entries({
      ...topics,
      '--until-end': untilEnd,
      '--kafka-tls': kafkaTls,
      '--kafka-sasl': kafkaSasl,
    }).find(([, value]) => value);
    if (stray) throw usageError(`${stray[0]} applies only to Kafka. Add --kafka HOST:PORT.`);
    return options;
  }
  brokersOf(options);
  if (options.redis === undefined)
    throw usageError('--kafka needs --redis URL, where the offsets are kept together with the state.');
  for (const [flag, name] of Object.entries(topics)) if (name !== undefined) topicNamed(flag, name);
  if ([alertsTopic, rejectsTopic].includes(options.topic))
    throw usageError(`${options.topic} is the topic that is read. Write to another.`);
  const unkeyed = oneOf('--unkeyed', options.unkeyed ?? 'stop', ['stop', 'reject'] as const);
  return { ...options, unkeyed };
}
