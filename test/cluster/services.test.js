import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@platformatic/kafka';
import { generatePlates, platesFeed, platesScan, platesTopology } from 'citytrace';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { JAVA } from '../integration/servers/jars.js';
import { installKafka } from '../integration/servers/kafka.js';
import { run, Servers, spawnTethered } from '../integration/servers/processes.js';
import { MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { commandsOfManual } from './manual.js';
import { startStormCluster } from './storm.js';

// These tests have a network to themselves, so the servers take the ports that the manual shows.

const redis = 'redis://127.0.0.1';
let servers, classPath, header, lines, expected;

const comparable = (conflicts) => conflicts.map((one) => JSON.stringify({ ...one, verdict: '' })).sort();
const conflictsIn = (path) =>
  existsSync(path)
    ? readText(path)
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
const csv = (some) => fileWith([header, ...some, ''].join('\n'));

/** Kafka's scripts are in no jar. Each only starts a class. */
const SCRIPTS = {
  'bin/kafka-storage.sh': 'kafka.tools.StorageTool',
  'bin/kafka-server-start.sh': 'kafka.Kafka',
  'bin/kafka-topics.sh': 'org.apache.kafka.tools.TopicCommand',
};
const kafkaCommand = ([script, ...args]) => [...JAVA, '-Xmx400m', '-cp', classPath, SCRIPTS[script], ...args];

function brokerSettings(id, more) {
  const [own, controller] = [9082 + 10 * id, 9083 + 10 * id].map((port) => `localhost:${port}`);
  const settings = {
    'node.id': id,
    'process.roles': 'broker,controller',
    listeners: `PLAINTEXT://${own},CONTROLLER://${controller}`,
    'controller.listener.names': 'CONTROLLER',
    'log.dirs': join(servers.folder, `kafka-${id}`),
    'offsets.topic.num.partitions': 3,
    ...more,
  };
  const path = join(servers.folder, `server-${id}.properties`);
  writeFileSync(
    path,
    Object.entries(settings)
      .map((entry) => `${entry.join('=')}\n`)
      .join(''),
  );
  return path;
}

beforeAll(async () => {
  classPath = await installKafka();
  const reads = newPath('reads.csv');
  await generatePlates({ vehicles: 1000, days: 3, clones: 0.05, output: reads });
  [header, ...lines] = readText(reads).trim().split('\n');
  expected = comparable((await collect(platesScan(reads))).rows);
});
beforeEach(() => {
  servers = new Servers();
  servers.start('redis', commandsOfManual(/^redis-server /)[0], {}, { cwd: servers.folder });
});
afterEach(() => servers.stop());

it("runs the manual's commands for Kafka, and its topology on a cluster of Storm", async () => {
  const alone = {
    'controller.quorum.bootstrap.servers': 'localhost:9093',
    'offsets.topic.replication.factor': 1,
  };
  const settings = brokerSettings(1, alone);
  for (const words of commandsOfManual(/^bin\/kafka-/)) {
    const filled = [];
    for (const word of words) {
      const inner = /^"\$\((.*)\)"$/.exec(word)?.[1].split(' ');
      filled.push(
        inner
          ? (await run(kafkaCommand(inner))).stdout.trim()
          : word.replace('config/server.properties', settings),
      );
    }
    if (words[0].includes('server-start')) servers.start('kafka', kafkaCommand(filled));
    else await run(kafkaCommand(filled));
  }
  const [output, kafka] = [newFolder(), 'localhost:9092'];
  const { files } = await platesTopology({ output, kafka, redis, topic: 'reads', lateness: '5s' });
  await platesFeed(csv(lines), { kafka, topic: 'reads' });
  const storm = await startStormCluster(servers);
  await storm.submit(files[0]);
  const alerts = join(output, 'conflicts.jsonl');
  await servers
    .waitUntil('The topology', async () => conflictsIn(alerts).length >= expected.length, 75)
    .catch((error) => expect.fail(`${error.message}\n${storm.workerLog().slice(-4000)}`));
  expect(comparable(conflictsIn(alerts))).toEqual(expected);
});

it('loses and doubles no conflict on three brokers, when the leader is killed', async () => {
  const ids = [1, 2, 3];
  const brokers = ids.map((id) => `localhost:${9082 + 10 * id}`);
  const voters = { 'controller.quorum.voters': ids.map((id) => `${id}@localhost:${9083 + 10 * id}`).join() };
  const pids = {};
  for (const id of ids) {
    const settings = brokerSettings(id, voters);
    await run(
      kafkaCommand(['bin/kafka-storage.sh', 'format', '-t', 'Y2l0eXRyYWNlLXRlc3RzIQ', '-c', settings]),
    );
    pids[id] = servers.start(`kafka-${id}`, kafkaCommand(['bin/kafka-server-start.sh', settings]));
  }
  const create =
    '--create --topic reads --partitions 4 --replication-factor 3 --config min.insync.replicas=2';
  await servers.waitUntil('Kafka', () =>
    run(kafkaCommand(['bin/kafka-topics.sh', '--bootstrap-server', brokers[0], ...create.split(' ')])),
  );
  const [output, half, to] = [newPath('alerts.jsonl'), lines.length >> 1, { kafka: brokers, topic: 'reads' }];
  const watch = (...more) =>
    spawnTethered([
      ...[process.execPath, MAIN, 'plates', 'watch', '--kafka', brokers.join(), '--topic', 'reads'],
      ...['--group', 'city', '--redis', redis, '-o', output, ...more],
    ]);
  const watcher = watch();
  await platesFeed(csv(lines.slice(0, half)), to);
  await expect.poll(() => conflictsIn(output).length, { timeout: 90_000 }).toBeGreaterThan(0);
  const before = conflictsIn(output).length;

  const admin = new Admin({ clientId: 'tests', bootstrapBrokers: brokers });
  const { topics } = await admin.metadata({ topics: ['reads'] }).finally(() => admin.close());
  await servers.kill(pids[topics.get('reads').partitions[0].leader]);
  await platesFeed(csv(lines.slice(half)), to);
  await expect
    .poll(() => conflictsIn(output).length, { timeout: 120_000 })
    .toBeGreaterThan(Math.max(before, 0.9 * expected.length));
  watcher.kill('SIGTERM');
  expect([(await watcher.ended)[0], watcher.said]).toEqual([0, watcher.said]);
  const last = watch('--until-end');
  expect([(await last.ended)[0], last.said]).toEqual([0, last.said]);
  expect(comparable(conflictsIn(output))).toEqual(expected);
});
