import { settle, type Settled, valuesOf } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import { parseRedisUrl } from '../../../services/redis.js';
import { checkTopicOptions } from '../../../services/topic-options.js';
import { checkOptions } from '../read/open.js';
import { PLATES_WATCH, type PlatesWatchOptions } from '../specs.js';

export type Settings = Settled<typeof PLATES_WATCH.options>;

/** Fills in the defaults, and fails on whatever is wrong. */
export function settingsOf(given: PlatesWatchOptions): Settings {
  const options = settle(PLATES_WATCH, given);
  checkOptions(options);
  if (options.redis !== undefined) parseRedisUrl(options.redis);
  checkTopicOptions(given, options.topic, { '--alerts-topic': given.alertsTopic });
  if (options.kafka === undefined) return options;
  if (options.redis === undefined)
    throw usageError('--kafka needs --redis URL, where the offsets are kept together with the state.');
  return { ...options, unkeyed: valuesOf(PLATES_WATCH.options, options).unkeyed };
}
