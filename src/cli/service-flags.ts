import type { Command } from 'commander';

export const TLS_CA = [
  '--tls-ca <file>',
  "the private authority of the servers' certificates, as PEM",
] as const;

export const kafkaFlags = (command: Command, records = 'reads'): Command =>
  command
    .optionsGroup('Services:')
    .option('--kafka <host:port,...>', "Kafka's brokers")
    .option('--topic <name>', `the topic of ${records} (default: ${records})`)
    .option('--kafka-tls', 'reach Kafka over TLS')
    .option(
      '--kafka-sasl <mechanism>',
      'plain, scram-sha-256 or scram-sha-512, with CITYTRACE_KAFKA_USERNAME and CITYTRACE_KAFKA_PASSWORD',
    )
    .option(...TLS_CA);

export const watchFlags = (command: Command): Command =>
  command
    .option('--until-end', "stop at the topic's present end")
    .option('--session-timeout <duration>', "how soon others take a dead watcher's partitions (default: 10s)")
    .option('--metrics <[host:]port>', 'serve /metrics and /health, on loopback unless a host is given');

export const stateFlags = (command: Command): Command =>
  command
    .option(
      '--redis <url>',
      'where the state is kept: redis://HOST:PORT, or rediss:// for TLS; a password comes from CITYTRACE_REDIS_PASSWORD',
    )
    .option('--redis-prefix <text>', 'what its keys begin with (default: citytrace)')
    .option('--group <name>', 'watchers of one group share the partitions and the state (default: citytrace)')
    .option('--unkeyed <what>', 'stop or reject, for a read that is not keyed by its plate (default: stop)');
