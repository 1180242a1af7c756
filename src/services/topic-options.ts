import { WATCH } from '../command/shared.js';
import { type OptionsOf, valuesOf } from '../command/spec.js';
import { usageError } from '../errors.js';
import { brokersOf, type KafkaOptions, topicNamed } from './kafka.js';

export type TopicOptions = KafkaOptions & OptionsOf<typeof WATCH>;

export const sessionMilliseconds = (options: TopicOptions): number =>
  Math.ceil(valuesOf(WATCH, options).sessionTimeout / 1000);

/** `written` has the job's own topic for results, under its flag. */
export function checkTopicOptions(
  options: TopicOptions,
  defaultTopic: string,
  written: Record<string, string | undefined>,
): void {
  const { topic, untilEnd, rejectsTopic, kafkaTls, kafkaSasl } = options;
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
