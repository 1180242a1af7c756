import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@platformatic/kafka';
import { KafkaReader } from '../../../dist/services/kafka-reader.js';
import { Cluster } from '../../../dist/services/kafka.js';
import { certificateIn } from './certificate.js';
import { installJars, JAVA } from './jars.js';
import { freePorts, run } from './processes.js';

const KAFKA = '4.1.1';

export const installKafka = () =>
  installJars(`kafka-${KAFKA}`, [
    `org.apache.kafka:kafka_2.13:${KAFKA}`,
    `org.apache.kafka:kafka-tools:${KAFKA}`,
    'org.slf4j:slf4j-simple:1.7.36',
  ]);

const SCRAMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512'];

/** One broker with KRaft. Its second port takes TLS, and the user `reader` with the password `secret`. */
export async function startKafka(servers, java = JAVA) {
  const classPath = await installKafka();
  const [address, secureAddress, controller] = (await freePorts(3)).map((port) => `127.0.0.1:${port}`);
  const settings = {
    'node.id': 1,
    'process.roles': 'broker,controller',
    'controller.quorum.voters': `1@${controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${address},SASL_SSL://${secureAddress},CONTROLLER://${controller}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
    'listener.name.sasl_ssl.plain.sasl.jaas.config':
      'org.apache.kafka.common.security.plain.PlainLoginModule required user_reader="secret";',
    ...Object.fromEntries(
      SCRAMS.map((name) => [
        `listener.name.sasl_ssl.${name.toLowerCase()}.sasl.jaas.config`,
        'org.apache.kafka.common.security.scram.ScramLoginModule required;',
      ]),
    ),
    'sasl.enabled.mechanisms': ['PLAIN', ...SCRAMS].join(),
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': certificateIn(servers.folder).both,
    'log.dirs': join(servers.folder, 'kafka'),
    'num.partitions': 4,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
    'log.cleaner.backoff.ms': 200,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 500,
    'broker.session.timeout.ms': 4000,
    'broker.heartbeat.interval.ms': 500,
  };
  const file = join(servers.folder, 'kafka.properties');
  writeFileSync(
    file,
    Object.entries(settings)
      .map((entry) => entry.join('='))
      .join('\n'),
  );
  const command = (...args) => [...java, '-Xmx1g', '-cp', classPath, ...args];
  const tool = (args, input) => run(command(...args), { input });
  const users = SCRAMS.flatMap((name) => ['--add-scram', `${name}=[name=reader,password=secret]`]);
  await tool(['kafka.tools.StorageTool', 'format', '-t', 'Y2l0eXRyYWNlLXRlc3RzIQ', '-c', file, ...users]);

  let pid;
  const start = async () => {
    pid = servers.start('kafka', command('kafka.Kafka', file));
    await servers.waitUntil('Kafka', async () =>
      readFileSync(join(servers.folder, 'kafka.log'), 'utf8').includes('Kafka Server started'),
    );
  };
  await start();
  const administer = (action, options) => {
    const admin = new Admin({ clientId: 'tests', bootstrapBrokers: [address], retryDelay: 100, retries: 30 });
    return admin[action](options).finally(() => admin.close());
  };
  return {
    address,
    secureAddress,
    tool,
    start,
    kill: () => servers.kill(pid),
    administer,
    createTopic: (topic, partitions, settings = {}) =>
      administer('createTopics', {
        topics: [topic],
        partitions,
        replicas: 1,
        configs: Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
      }),
  };
}

export async function valuesOn(kafka, topic) {
  const reader = new KafkaReader(
    await Cluster.of({ kafka: kafka.address }),
    topic,
    'tests',
    2000,
    new AbortController().signal,
  );
  const values = [];
  try {
    const { starts, ends } = await reader.describe();
    while (ends.some((end, partition) => starts[partition] < end)) {
      for (const { partition, records, next } of await reader.fetch(new Map(starts.entries()))) {
        values.push(...records.map(({ value }) => JSON.parse(value)));
        starts[partition] = next;
      }
    }
  } finally {
    await reader.close();
  }
  return values;
}
