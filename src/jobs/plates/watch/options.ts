import { parseDuration } from '../../../command/units.js';
import { oneOf, usageError } from '../../../errors.js';
import { withDefaults } from '../../../run/run.js';
import type { KafkaOptions } from '../../../services/kafka.js';
import { parseRedisUrl } from '../../../services/redis.js';
import { checkTopicOptions, type TopicOptions } from '../../../services/topic-options.js';
import type { LiveOptions } from '../../../stream/live.js';
import { CONFLICT_DEFAULTS, type ConflictOptions, parseRule, type PlatesInputOptions } from '../options.js';
import { checkOptions } from '../read/open.js';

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

export interface PlatesWatchOptions extends LiveOptions, StreamOptions, TopicOptions {
  /** A topic for the conflicts. */
  alertsTopic?: string;
}

const DEFAULTS = { ...CONFLICT_DEFAULTS, lateness: '2m', redisPrefix: 'citytrace', group: 'citytrace' };

export type Settings = PlatesWatchOptions & typeof DEFAULTS & { topic: string };

/** Fills in the defaults, and fails on whatever is wrong. */
export function settingsOf(given: PlatesWatchOptions): Settings {
  const options = withDefaults(given, { ...DEFAULTS, topic: 'reads' });
  parseRule(options);
  parseDuration('--lateness', options.lateness);
  checkOptions(options);
  if (options.redis !== undefined) parseRedisUrl(options.redis);
  checkTopicOptions(given, options.topic, { '--alerts-topic': given.alertsTopic });
  if (options.kafka === undefined) return options;
  if (options.redis === undefined)
    throw usageError('--kafka needs --redis URL, where the offsets are kept together with the state.');
  const unkeyed = oneOf('--unkeyed', options.unkeyed ?? 'stop', ['stop', 'reject'] as const);
  return { ...options, unkeyed };
}
