import { usageError } from '../errors.js';
import { parseDuration, positive } from '../command/units.js';
import { brokersOf, type KafkaOptions, topicNamed } from './kafka.js';

/** What every command that watches a topic takes. */
export interface TopicOptions extends KafkaOptions {
  /** Watchers of one group share the partitions. The default is `citytrace`. */
  group?: string;
  /** Stops at the topic's present end. */
  untilEnd?: boolean;
  /** A topic for the rejected records. */
  rejectsTopic?: string;
  /** How long after a watcher's death the others take its partitions. The default is `10s`. */
  sessionTimeout?: string;
  /** A port on loopback, or `HOST:PORT`, for `/metrics` and `/health`. */
  metrics?: string | number;
}

export const sessionMilliseconds = ({ sessionTimeout = '10s' }: TopicOptions): number =>
  Math.ceil(positive('--session-timeout', parseDuration('--session-timeout', sessionTimeout)) / 1000);

/** `written` has the job's own topic for results, under its flag. */
export function checkTopicOptions(
  options: TopicOptions,
  defaultTopic: string,
  written: Record<string, string | undefined>,
): void {
  const { topic, untilEnd, rejectsTopic, kafkaTls, kafkaSasl } = options;
  sessionMilliseconds(options);
  const topics = { '--topic': topic, ...written, '--rejects-topic': rejectsTopic };
  if (options.kafka === undefined) {
    const all = { ...topics, '--until-end': untilEnd, '--kafka-tls': kafkaTls, '--kafka-sasl': kafkaSasl };
    const stray = Object.entries(all).find(([, value]) => value);
    if (stray) throw usageError(`${stray[0]} applies only to Kafka. Add --kafka HOST:PORT.`);
    return;
  }
  brokersOf(options);
  for (const [flag, name] of Object.entries(topics)) if (name !== undefined) topicNamed(flag, name);
  if ([...Object.values(written), rejectsTopic].includes(topic ?? defaultTopic))
    throw usageError(`${topic ?? defaultTopic} is the topic that is read. Write to another.`);
}
