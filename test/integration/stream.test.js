import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { Producer } from '@platformatic/kafka';
import { createClient } from '@redis/client';
import {
  generateParcels,
  generatePlates,
  parcelsClip,
  parcelsLoad,
  parcelsWatch,
  platesFeed,
  platesScan,
  platesTopology,
  platesWatch,
} from 'citytrace';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { KafkaWriter } from '../../dist/services/kafka-writer.js';
import { Cluster } from '../../dist/services/kafka.js';
import { Redis } from '../../dist/services/redis.js';
import { square } from '../parcels/features.js';
import { clockOf } from '../plates/reference.js';
import { objectsIn } from '../stored/town.js';
import { citytrace, MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { certificateIn } from './servers/certificate.js';
import { startKafka, valuesOn } from './servers/kafka.js';
import { freePorts, Servers, spawnTethered } from './servers/processes.js';
import { startRedis } from './servers/redis.js';
import { startRelay } from './servers/relay.js';
import { startStorm } from './servers/storm.js';

const servers = new Servers();
const children = new Set();
let kafka, redis, header, lines, expected;
let names = 0;
const newName = () => `t${++names}`;

const withoutVerdict = (conflict) => JSON.stringify({ ...conflict, verdict: '' });
const comparable = (conflicts) => conflicts.map(withoutVerdict).sort();
const conflictsIn = (...paths) =>
  paths.filter(existsSync).flatMap((path) =>
    readText(path)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line)),
  );
const until = (value, timeout = 90_000) => expect.poll(value, { timeout, interval: 100 });
const csv = (some) => fileWith([header, ...some, ''].join('\n'));
const feed = (files, topic, options) => platesFeed(files, { kafka: kafka.address, topic, ...options });
const watch = (topic, options) =>
  collect(
    platesWatch('-', {
      kafka: kafka.address,
      redis: redis.url,
      topic,
      group: newName(),
      untilEnd: true,
      ...options,
    }),
  );

const read = (plate, second, x) => JSON.stringify({ plate, time: clockOf(second), x_m: x, y_m: 0 });

/** Adds the warnings to what a job gives. */
async function heard(job) {
  const warnings = [];
  return { ...(await job({ onProgress: ({ warning }) => warnings.push(warning) })), warnings };
}

function start(job, ...args) {
  const child = spawnTethered([process.execPath, MAIN, job, ...args, '--kafka', kafka.address]);
  children.add(child);
  return child;
}

const startWatcher = (topic, group, output, ...more) =>
  start(
    'plates',
    'watch',
    '--redis',
    redis.url,
    '--topic',
    topic,
    '--group',
    group,
    '--session-timeout',
    '2s',
    '-o',
    output,
    ...more,
  );

async function stop(child, signal = 'SIGTERM') {
  child.kill(signal);
  const [code] = await child.ended;
  expect([code, child.said]).toEqual([signal === 'SIGKILL' ? null : 0, child.said]);
}

async function send(topic, records) {
  const writer = new KafkaWriter(await Cluster.of({ kafka: kafka.address }));
  await writer.prepare(topic);
  await writer.send(
    topic,
    records.map(([key, value]) => ({ key, value })),
  );
  await writer.close();
}

/** Sends one transaction for each list: its outcome, and its records' values. */
async function transact(topic, ...transactions) {
  const producer = new Producer({
    clientId: 'tests',
    bootstrapBrokers: [kafka.address],
    idempotent: true,
    transactionalId: topic,
    retryDelay: 50,
  });
  for (const [outcome, ...values] of transactions) {
    const transaction = await producer.beginTransaction();
    for (const value of values)
      await transaction.send({
        messages: [{ topic, key: Buffer.from('A1'), value: value === null ? undefined : Buffer.from(value) }],
      });
    await transaction[outcome]();
  }
  await producer.close();
}

async function metric(port, name) {
  const text = await fetch(`http://127.0.0.1:${port}/metrics`).then(
    (reply) => reply.text(),
    () => '',
  );
  return [...text.matchAll(new RegExp(`^${name}\\S* (\\d+)$`, 'gm'))].map((match) => Number(match[1]));
}

beforeAll(async () => {
  [kafka, redis] = await Promise.all([startKafka(servers), startRedis(servers)]);
  const reads = newPath('reads.csv');
  await generatePlates({ vehicles: 1000, days: 3, clones: 0.05, output: reads });
  [header, ...lines] = readText(reads).trimEnd().split('\n');
  const { rows, summary } = await collect(platesScan(reads));
  // The tests count on every line being kept.
  expect(summary.rejected).toEqual({});
  expected = comparable(rows);
  expect(expected.length).toBeGreaterThan(200);
  // Several logs, which must be merged by time.
  await feed(
    [0, 1, 2].map((log) => csv(lines.filter((_, at) => at % 3 === log))),
    'reads',
  );
}, 400_000);

afterEach(() => {
  for (const child of children) child.kill('SIGKILL');
  children.clear();
  vi.unstubAllEnvs();
});
afterAll(servers.stop);

describe('feed then watch gives the conflicts of scan', () => {
  it('with one consumer, and no more when it runs again', async () => {
    const { rows, summary } = await watch('reads', { group: 'one' });
    expect(comparable(rows)).toEqual(expected);
    expect(summary).toMatchObject({ kept: lines.length, counts: { late: 0 } });
    expect((await watch('reads', { group: 'one' })).summary.rows).toBe(0);

    const client = await createClient({ url: redis.url }).connect();
    const keys = await client.keys('*');
    expect(keys.filter((key) => !key.startsWith('citytrace:v1:plates:one:reads:'))).toEqual([]);
    expect(Math.min(...(await Promise.all(keys.map((key) => client.ttl(key)))))).toBeGreaterThan(86_400);
    client.destroy();
  });

  it('with two, as the second joins and the first leaves', async () => {
    const [topic, outputs, ports] = [newName(), ['a.jsonl', 'b.jsonl'].map(newPath), await freePorts(2)];
    const third = Math.ceil(lines.length / 3);
    const partitionsOf = async (port) => (await metric(port, 'citytrace_lag')).length;
    const feedThird = (part) => feed(csv(lines.slice(third * part, third * (part + 1))), topic);
    await feedThird(0);
    const first = startWatcher(topic, 'two', outputs[0], '--metrics', ports[0]);
    await until(() => metric(ports[0], 'citytrace_lag')).toEqual([0, 0, 0, 0]);
    const second = startWatcher(topic, 'two', outputs[1], '--metrics', ports[1]);
    await until(() => Promise.all(ports.map(partitionsOf))).toEqual([2, 2]);
    await feedThird(1);
    await until(async () => (await metric(ports[1], 'citytrace_reads_total'))[0]).toBeGreaterThan(0);
    await stop(first);
    await feedThird(2);
    await until(() => partitionsOf(ports[1])).toBe(4);
    await stop(second);
    await watch(topic, { group: 'two', output: outputs[1] });
    expect([...new Set(comparable(conflictsIn(...outputs)))]).toEqual(expected);
    for (const output of outputs)
      expect(new Set(conflictsIn(output).map(({ id }) => id)).size).toBe(conflictsIn(output).length);
  });

  it('through Storm, which ticks, loses a reply from Redis, repeats late tuples, and is killed on the way', async () => {
    const relay = await startRelay(redis.url, 'RPUSH', 4000);
    const [folder, topic, half] = [newFolder(), newName(), lines.length >> 1];
    const alerts = join(folder, 'conflicts.jsonl');
    const { files } = await platesTopology({
      output: folder,
      kafka: kafka.address,
      redis: relay.address,
      topic,
      lateness: '5s',
    });
    const flux = JSON.parse(readText(files[0]));
    const config = { ...flux.config, 'topology.tick.tuple.freq.secs': 1, 'topology.message.timeout.secs': 2 };
    const hasty = fileWith(JSON.stringify({ ...flux, config }), 'hasty.yaml');
    await feed(csv(lines.slice(0, half)), topic);
    await send(topic, [[undefined, 'garbage']]);
    const [, , , , time] = lines[half].split(',');
    const apart = [100, 110].map((lon) =>
      JSON.stringify({ plate: 'A1', camera: `K${lon}`, time, lon, lat: 30 }),
    );
    await transact(topic, ['abort', ...apart]);
    const killFirst = await startStorm(servers, hasty);
    await servers.waitUntil('Storm', async () => conflictsIn(alerts).length > expected.length / 3);
    await killFirst();
    await feed(csv(lines.slice(half)), topic);
    const killSecond = await startStorm(servers, files[0]);
    await servers.waitUntil('Storm', async () => conflictsIn(alerts).length >= expected.length);
    await killSecond();
    expect(relay.hasCut).toBe(true);
    expect(comparable(conflictsIn(alerts))).toEqual(expected);
  });

  it.each(['gzip', 'snappy', 'lz4', 'zstd'])(
    'from raw lines that the Java producer compressed with %s',
    async (codec) => {
      const topic = newName();
      const keyed = lines.slice(0, 9000).map((line) => `${line.split(',')[1]}\t${line}\n`);
      await kafka.createTopic(topic, 2);
      const settings = [
        '--compression-codec',
        codec,
        '--property',
        'parse.key=true',
        '--batch-size',
        '200000',
      ];
      await kafka.tool(
        [
          '-Dfile.encoding=UTF-8',
          'org.apache.kafka.tools.ConsoleProducer',
          '--bootstrap-server',
          kafka.address,
          '--topic',
          topic,
          ...settings,
        ],
        keyed.join(''),
      );
      const { rows } = await watch(topic, {
        map: { read: 1, plate: 2, plate_type: 3, camera: 4, time: 5, lon: 8, lat: 9 },
      });
      expect(comparable(rows)).toEqual(
        comparable((await collect(platesScan(csv(lines.slice(0, 9000))))).rows),
      );
      expect(rows.length).toBeGreaterThan(10);
    },
  );
});

it('loses and doubles nothing through twenty kills, and restarts of the broker and of Redis', async () => {
  const [topic, output, rejects, [port], random] = [
    newName(),
    newPath('alerts.jsonl'),
    newPath('rejects.csv'),
    await freePorts(1),
    new Random(8),
  ];
  const size = Math.ceil(lines.length / 22);
  const feedPart = (part) => feed(csv(lines.slice(size * part, size * (part + 1))), topic);
  const hasRead = async (least) => (await metric(port, 'citytrace_reads_total'))[0] >= least;
  const begin = () => startWatcher(topic, 'crash', output, '--metrics', port, '--rejects', rejects);
  for (let part = 0; part < 20; part++) {
    await feedPart(part);
    await send(topic, [[undefined, `garbage ${part}`]]);
    const watcher = begin();
    // Mostly just after it has written, and before or while it saves.
    await expect.poll(() => hasRead(1), { timeout: 90_000, interval: 10 }).toBe(true);
    await setTimeout(random.chance(0.7) ? random.below(40) : random.below(500));
    await stop(watcher, 'SIGKILL');
  }

  const watcher = begin();
  for (const [part, server] of [
    [20, kafka],
    [21, redis],
  ]) {
    await until(() => metric(port, 'citytrace_lag')).toEqual([0, 0, 0, 0]);
    await feedPart(part);
    await server.kill();
    await until(async () => (await fetch(`http://127.0.0.1:${port}/health`)).status).toBe(503);
    await server.start();
    await until(async () => (await fetch(`http://127.0.0.1:${port}/health`)).status).toBe(200);
  }
  await stop(watcher);
  expect(watcher.said).toMatch(
    /Kafka at .* Waiting for it[^]*is back[^]*Redis at .* Waiting for it[^]*is back/,
  );
  await watch(topic, { group: 'crash', output, rejects });
  expect(comparable(conflictsIn(output))).toEqual(expected);
  expect(
    readCsv(rejects)
      .map(({ text }) => text)
      .sort(),
  ).toEqual(Array.from({ length: 20 }, (_, part) => `garbage ${part}`).sort());
});

describe('records', () => {
  it('go to topics as conflicts and rejects, and garbage stops no partition', async () => {
    const [topic, alertsTopic, rejectsTopic] = [newName(), newName(), newName()];
    await kafka.createTopic(topic, 4);
    await transact(topic, [
      'commit',
      Buffer.of(0xff, 0),
      read('A1', 0, 0),
      '{"plate":\n1',
      read('A1', 5, 9000),
    ]);
    await watch(topic, { alertsTopic, rejectsTopic });
    expect(await valuesOn(kafka, alertsTopic)).toMatchObject([{ plate: 'A1', distance_m: 9000 }]);
    expect(await valuesOn(kafka, rejectsTopic)).toMatchObject([
      { row: 0, reason: 'bad_encoding' },
      { row: 2, reason: 'bad_json' },
    ]);
  });

  it('are read past any amount of garbage, whatever it looks like', async () => {
    const [topic, group] = [newName(), newName()];
    const options = { group, layout: 'paper' };
    await send(
      topic,
      [`1,R,A1,0,0,x,${clockOf(0)}`, '{"hello":1}'].map((value) => ['A1', value]),
    );
    expect((await watch(topic, options)).summary).toMatchObject({ rows: 2, kept: 1 });
    await send(
      topic,
      [...new Array(900).fill('junk'.repeat(50)), `2,R,A1,9000,0,x,${clockOf(5)}`].map((value) => [
        'A1',
        value,
      ]),
    );
    expect((await watch(topic, options)).summary).toMatchObject({
      rows: 901,
      kept: 1,
      counts: { conflicts: 1 },
    });
  });

  it('with no key are refused, unless they can all meet or are to be set aside', async () => {
    const [several, single] = [newName(), newName()];
    await kafka.createTopic(single, 1);
    for (const topic of [several, single])
      await send(topic, [
        [undefined, read('A1', 0, 0)],
        [undefined, read('A1', 5, 9000)],
      ]);
    await expect(watch(several)).rejects.toThrow(/not keyed by its plate.*plates feed/);
    expect((await watch(several, { unkeyed: 'reject' })).summary.rejected).toEqual({ unkeyed: 2 });
    expect((await watch(single)).rows).toHaveLength(1);
  });
});

describe('a topic', () => {
  const store = newPath('a.parcels');
  const patch = JSON.stringify(square([0, 0, 1, 1]));
  const clip = (topic, options) =>
    collect(parcelsWatch('-', { store, kafka: kafka.address, topic, untilEnd: true, ...options }));
  const sendOfA1 = (topic, ...values) =>
    send(
      topic,
      values.map((value) => ['A1', value]),
    );
  const newTopic = async (partitions, settings) => {
    const topic = newName();
    await kafka.createTopic(topic, partitions, settings);
    // It takes a moment to accept records, and an empty one is passed over.
    await vi.waitFor(() => sendOfA1(topic, ''), { timeout: 20_000 });
    return topic;
  };
  beforeAll(() => parcelsLoad([square([0, 0, 2, 2])], { store }));

  it('gives nothing of an aborted transaction, however long, nor of a tombstone', async () => {
    const topic = await newTopic(1);
    const long = read('A1', 2, 90_000).padEnd(100_000);
    await transact(
      topic,
      ['commit', read('A1', 0, 0)],
      ['abort', read('A1', 1, 50_000)],
      ['abort', long, long, long],
      ['commit', read('A1', 5, 9000), null],
      ['abort', read('A1', 6, 70_000)],
    );
    expect(await heard((more) => watch(topic, more))).toMatchObject({
      rows: [{ distance_m: 9000 }],
      summary: { rows: 2, kept: 2 },
      warnings: [],
    });
  });

  it('of blank records is read to its end', async () => {
    const topic = await newTopic(1);
    await sendOfA1(topic, ' ', '\n');
    expect((await watch(topic)).summary.rows).toBe(0);
  });

  it('takes a record near its limit, whatever comes before it', async () => {
    const topic = await newTopic(1);
    await sendOfA1(topic, read('A1', 0, 0).padEnd(200_000), read('A1', 5, 9000).padEnd(1e6));
    expect((await watch(topic)).rows).toHaveLength(1);
    await expect(sendOfA1(topic, ' '.repeat(1.1e6))).rejects.toThrow(/refused.*larger/);
  });

  it.each([
    ['plates', watch, read('A1', 0, 0)],
    ['parcels', clip, patch],
  ])('is said to have deleted records before %s watch read them', async (_, job, value) => {
    const [topic, group] = [await newTopic(1), newName()];
    await sendOfA1(topic, value);
    await job(topic, { group });
    await sendOfA1(topic, value, value, value);
    await kafka.administer('deleteRecords', {
      topics: [{ name: topic, partitions: [{ partition: 0, offset: 4n }] }],
    });
    expect(await heard((more) => job(topic, { group, ...more }))).toMatchObject({
      summary: { rows: 1 },
      warnings: [expect.stringMatching(/deleted 2 records of partition 0/)],
    });
  });

  it("is refused if it ends before the group's offset", async () => {
    const [topic, groupId] = [await newTopic(1), newName()];
    const topics = [{ name: topic, partitionOffsets: [{ partition: 0, offset: 9n }] }];
    await kafka.administer('alterConsumerGroupOffsets', { groupId, topics });
    await expect(clip(topic, { group: groupId })).rejects.toThrow(/lost its end. Use a new --group/);
  });

  it('is said to be compacted', async () => {
    const topic = await newTopic(1, {
      'cleanup.policy': 'compact',
      'segment.ms': 1,
      'min.cleanable.dirty.ratio': 0,
    });
    let second = 0;
    await until(async () => {
      await sendOfA1(topic, read('A1', second++, 0));
      return (await heard((more) => watch(topic, more))).warnings;
    }).toEqual([expect.stringMatching(/cleanup.policy/)]);
  });

  it('is said, once, to have gained partitions', async () => {
    const [topic, group] = [await newTopic(1), newName()];
    const warnings = async () => (await heard((more) => watch(topic, { group, ...more }))).warnings;
    await sendOfA1(topic, read('A1', 0, 0));
    expect(await warnings()).toEqual([]);
    await kafka.administer('createPartitions', { topics: [{ name: topic, count: 2, assignments: null }] });
    await vi.waitFor(
      async () => expect(await warnings()).toEqual([expect.stringMatching(/grown to 2 partitions/)]),
      20_000,
    );
    expect(await warnings()).toEqual([]);
  });

  it('is read whole while its group also reads another', async () => {
    const [topic, [port]] = [await newTopic(4), await freePorts(1)];
    await send(
      topic,
      [...'abcdefgh'].map((key) => [key, patch]),
    );
    startWatcher('reads', 'citytrace', newPath('alerts.jsonl'), '--metrics', port);
    await until(() => metric(port, 'citytrace_lag')).toHaveLength(4);
    expect((await clip(topic)).rows).toHaveLength(8);
    await until(() => metric(port, 'citytrace_lag')).toEqual([0, 0, 0, 0]);
  });
});

describe('parcels watch', () => {
  const [town, patches, store] = ['town.fgb', 'patches.geojsonl', 'town.parcels'].map(newPath);
  const linesIn = (path) => readText(path).split('\n').slice(0, -1);
  const plain = (rows) =>
    rows.map(({ properties, geometry }) => JSON.stringify([properties, geometry])).sort();
  let pieces;

  /** In small batches, so that a watcher needs many fetches. */
  async function topicOf(values) {
    const [topic, records] = [newName(), values.map((value, at) => [String(at), value])];
    await kafka.createTopic(topic, 2);
    for (let at = 0; at < records.length; at += 50) await send(topic, records.slice(at, at + 50));
    return topic;
  }

  beforeAll(async () => {
    await generateParcels({
      parcels: 12_000,
      patches: 1500,
      traced: 0.1,
      output: town,
      patchesOutput: patches,
    });
    await parcelsLoad(town, { store });
    pieces = plain((await collect(parcelsClip(town, patches))).rows);
  });

  it.each(['beside the file', 'in Redis'])(
    'writes each piece once though the watcher is killed, with its checkpoint %s',
    async (place) => {
      const [topic, output, rejects] = [
        await topicOf(['{"type":', ...linesIn(patches)]),
        newPath('pieces.geojsonl'),
        newPath('rejects.csv'),
      ];
      const inRedis = place === 'in Redis' ? ['--redis', redis.url] : [];
      const flags = [
        '--store',
        store,
        '--group',
        topic,
        '--topic',
        topic,
        '--session-timeout',
        '2s',
        '-o',
        output,
        '--rejects',
        rejects,
        ...inRedis,
      ];
      const size = () => (existsSync(output) ? statSync(output).size : 0);
      for (const more of [0, 3e6]) {
        const [before, watcher] = [size(), start('parcels', 'watch', ...flags)];
        await vi.waitUntil(() => size() > before + more, { timeout: 120_000, interval: 20 });
        watcher.kill('SIGKILL');
        await watcher.ended;
        appendFileSync(output, '{"type":"Fea');
      }
      const last = start('parcels', 'watch', ...flags, '--until-end');
      expect([(await last.ended)[0], last.said]).toEqual([0, expect.stringMatching(/had grown/)]);
      expect(plain(objectsIn(output))).toEqual(pieces);
      expect(new Set(objectsIn(output).map(({ id }) => id)).size).toBe(pieces.length);
      expect(readCsv(rejects)).toMatchObject([{ reason: 'bad_json', text: '{"type":' }]);
      expect(existsSync(`${output}.checkpoint`)).toBe(false);
      expect(
        (
          await collect(
            parcelsWatch('-', { store, kafka: kafka.address, topic, group: topic, untilEnd: true }),
          )
        ).rows,
      ).toEqual([]);
    },
  );

  it('sends pieces and rejects to topics', async () => {
    const [topic, resultsTopic, rejectsTopic] = [
      await topicOf(['[', ...linesIn(patches)]),
      newName(),
      newName(),
    ];
    const options = { store, kafka: kafka.address, topic, group: topic, untilEnd: true };
    expect((await collect(parcelsWatch('-', { ...options, resultsTopic, rejectsTopic }))).rows).toEqual([]);
    expect(plain(await valuesOn(kafka, resultsTopic))).toEqual(pieces);
    expect(await valuesOn(kafka, rejectsTopic)).toMatchObject([{ row: 0, text: '[' }]);
  });
});

describe('Redis', () => {
  let own, client;
  const pipe = (input, options) =>
    heard((more) => collect(platesWatch(input, { redis: own.url, group: newName(), ...more, ...options })));
  const reads = () => fileWith(`${read('A1', 0, 0)}\n${read('A1', 5, 9000)}\n`, 'reads.jsonl');
  beforeAll(async () => {
    own = await startRedis(servers);
    client = await createClient({ url: own.url }).connect();
  });
  afterEach(() => client.configSet({ maxmemory: '0', 'maxmemory-policy': 'noeviction' }));
  afterAll(() => client.destroy());

  it('is said to evict keys, to a user who may ask', async () => {
    await client.configSet({ maxmemory: '1gb', 'maxmemory-policy': 'volatile-lru' });
    expect((await pipe(reads())).warnings).toEqual([expect.stringContaining('noeviction')]);
    await client.aclSetUser('plain', ['on', '>secret', '~*', '+@all', '-@dangerous']);
    vi.stubEnv('CITYTRACE_REDIS_PASSWORD', 'secret');
    expect(await pipe(reads(), { redis: own.url.replace('//', '//plain@') })).toMatchObject({
      rows: [{ distance_m: 9000 }],
      warnings: [],
    });
  });

  it('is waited for while it is full', async () => {
    await client.configSet('maxmemory', '1');
    const warnings = [];
    const watched = watch('reads', { redis: own.url, onProgress: ({ warning }) => warnings.push(warning) });
    await until(() => warnings.join()).toMatch(/OOM/);
    await client.configSet('maxmemory', '0');
    expect(comparable((await watched).rows)).toEqual(expected);
  });

  it('may close an idle connection', async () => {
    const [connection, id] = [new Redis(own.url, {}), ['CLIENT', 'ID']];
    const first = await connection.send(...id);
    await client.sendCommand(['CLIENT', 'KILL', 'ID', String(first)]);
    await until(() => connection.client.isReady).toBe(false);
    expect(await connection.send(...id)).toBeGreaterThan(first);
    connection.close();
  });

  it('fails the run if a command of a transaction fails', async () => {
    await client.set('citytrace:v1:plates:taken:-:0:plates', 'of another program');
    await expect(pipe(reads(), { group: 'taken' })).rejects.toThrow(/WRONGTYPE/);
  });
});

it('follows logs that grow, are rotated and are rewritten, and resumes where it stopped', async () => {
  const [topic, folder] = [newName(), newFolder()];
  const [log, state] = [join(folder, 'reads.log'), newPath('state.json')];
  let written = 0;
  const more = (count) =>
    lines
      .slice(written, (written += count))
      .map((line) => `${line}\n`)
      .join('');
  const sent = async () =>
    (await valuesOn(kafka, topic).catch(() => [])).map(({ read }) => Number(read)).sort((a, b) => a - b);
  const allSent = () => until(sent).toEqual(Array.from({ length: written }, (_, at) => at + 1));
  const follow = () => start('plates', 'feed', log, '--topic', topic, '--follow', '--state', state);

  writeFileSync(log, `${header}\n${more(2500)}`);
  let feeder = follow();
  await allSent();
  const split = more(1);
  appendFileSync(log, split.slice(0, 20));
  await setTimeout(500);
  appendFileSync(log, split.slice(20) + more(5));
  renameSync(log, `${log}.1`);
  writeFileSync(log, `${header}\n${more(2000)}`);
  await allSent();
  await stop(feeder);

  appendFileSync(log, more(7));
  renameSync(log, `${log}.2`);
  writeFileSync(log, `${header}\n${more(9)}`);
  feeder = follow();
  await allSent();
  writeFileSync(log, `${header}\n${more(20)}`);
  await allSent();
  writeFileSync(log, more(4));
  await allSent();
  await stop(feeder);
});

it('feeds with --state only whole lines, of the logs named, to the topic noted', async () => {
  const [topic, folder, state] = [newName(), newFolder(), newPath('state.json')];
  const huge = lines[2].split(',').with(5, '\\'.repeat(600_000)).join();
  const first = fileWith(`${header}\n${lines[0]}\n${huge}\n${lines[1].slice(0, -3)}`, 'a.csv', folder);
  const second = fileWith(`${header}\n${lines[3]}\n`, 'b.csv', folder);
  const run = async (file) => (await feed(file, topic, { state })).summary;
  expect(await run(first)).toMatchObject({
    counts: { sent: 1 },
    rejected: { bad_length: 1 },
    notes: [expect.stringContaining('no line end')],
  });
  appendFileSync(first, `${lines[1].slice(-3)}\n`);
  expect([(await run(second)).rows, (await run(first)).rows, (await run(second)).rows]).toEqual([1, 1, 0]);
  await expect(feed(first, newName(), { state })).rejects.toThrow(/Name another with --state/);
});

it('feeds on after kill -9 and a full disk, which leave its state and an earlier summary', async () => {
  const [topic, folder] = [newName(), newFolder()];
  const [log, summary] = [csv(lines.slice(0, 10)), fileWith('earlier', 'summary.json', folder)];
  const state = join(folder, 'state.json');
  const flags = ['feed', log, '--topic', topic, '--state', state, '--summary', summary];
  const feeder = start('plates', ...flags, '--follow');
  const linesNoted = ({ lines = 0, sent = 0 } = {}) => lines + sent;
  await until(() => existsSync(state) && linesNoted(JSON.parse(readText(state)).logs[0])).toBe(11);
  await stop(feeder, 'SIGKILL');
  const noted = readText(state);

  appendFileSync(log, `${lines[10]}\n`);
  const command = [process.execPath, MAIN, 'plates', ...flags, '--kafka', kafka.address];
  const full = spawnSync('bash', ['-c', 'ulimit -f 0; exec "$@"', '-', ...command], { encoding: 'utf8' });
  expect([full.status, full.stderr]).toEqual([1, expect.stringContaining('state.json')]);
  expect([readText(state), readText(summary)]).toEqual([noted, 'earlier']);

  expect((await feed(log, topic, { state })).summary.counts.sent).toBe(1);
  expect(await valuesOn(kafka, topic)).toHaveLength(11);
});

it('keeps what it cuts from a file after a crash', async () => {
  const [output, [port]] = [newPath('alerts.jsonl'), await freePorts(1)];
  const watcher = startWatcher('reads', 'cut', output, '--metrics', port);
  await until(() => metric(port, 'citytrace_lag')).toEqual([0, 0, 0, 0]);
  await stop(watcher, 'SIGKILL');
  appendFileSync(output, 'from another run\n');
  await watch('reads', { group: 'cut', output });
  expect(comparable(conflictsIn(output))).toEqual(expected);
  expect(readText(`${output}.cut`)).toContain('from another run');
});

it('keeps the state of standard input in Redis from one run to the next', () => {
  const run = (line) =>
    citytrace(['plates', 'watch', '--redis', redis.url, '--group', 'piped'], {
      input: `plate,time,x_m,y_m\n${line}\n`,
    });
  expect(run(`A1,${clockOf(0)},0,0`).stdout).toBe('');
  expect(JSON.parse(run(`A1,${clockOf(5)},9000,0`).stdout)).toMatchObject({ distance_m: 9000 });
});

it('opens state of format v1', async () => {
  const [client, key, time] = [
    await createClient({ url: redis.url }).connect(),
    'citytrace:v1:plates:old:-:0',
    Date.parse(`${clockOf(0)}Z`) * 1000,
  ];
  const frame = { hasPositions: true, planar: true, timeType: 'time' };
  await client.set(`${key}:progress`, JSON.stringify({ offset: 0, frame, clock: [time, false, 8] }));
  await client.hSet(`${key}:plates`, 'A1\x1f02', JSON.stringify([[time, 'West', 0, 0, 0, 'r1']]));
  await client.hSet(
    `${key}:waiting`,
    '7',
    JSON.stringify(['A1\x1f02', [time + 5e6, 'East', 9000, 0, 0, 'r2']]),
  );
  client.destroy();
  const { rows } = await collect(platesWatch([], { redis: redis.url, group: 'old' }));
  expect(rows).toMatchObject([{ plate: 'A1', from_read: 'r1', to_camera: 'East', distance_m: 9000 }]);
});

describe('logins', () => {
  const tlsCa = () => certificateIn(servers.folder).certificate;

  it.each(['plain', 'scram-sha-256', 'scram-sha-512'])(
    'to Kafka, with SASL %s over TLS',
    async (kafkaSasl) => {
      const secure = { kafka: kafka.secureAddress, kafkaTls: true, kafkaSasl, tlsCa: tlsCa() };
      vi.stubEnv('CITYTRACE_KAFKA_USERNAME', 'reader').stubEnv('CITYTRACE_KAFKA_PASSWORD', 'secret');
      expect(comparable((await watch('reads', secure)).rows)).toEqual(expected);
      await expect(watch('reads', { ...secure, tlsCa: undefined })).rejects.toThrow(/--tls-ca/);
      vi.stubEnv('CITYTRACE_KAFKA_PASSWORD', 'wrong');
      await expect(watch('reads', secure)).rejects.toThrow(/refused the login/);
      await expect(feed(csv(lines.slice(0, 5)), 'reads', secure)).rejects.toThrow(/refused the login/);
    },
  );

  it('to Redis, with a password over TLS, and a warning that it keeps nothing', async () => {
    const locked = await startRedis(servers, ['--requirepass', 'secret']);
    const [secure, warnings] = [{ redis: locked.secureUrl, tlsCa: tlsCa() }, []];
    await expect(watch('reads', secure)).rejects.toThrow(/refused the login/);
    vi.stubEnv('CITYTRACE_REDIS_PASSWORD', 'wrong');
    await expect(watch('reads', secure)).rejects.toThrow(/refused the login/);
    vi.stubEnv('CITYTRACE_REDIS_PASSWORD', 'secret');
    expect(
      comparable(
        (await watch('reads', { ...secure, onProgress: ({ warning }) => warnings.push(warning) })).rows,
      ),
    ).toEqual(expected);
    expect(warnings).toEqual([expect.stringContaining('appendonly yes')]);
  });

  it('name the host in the handshake, as a shared address needs', async () => {
    const [pem, names] = [readText(certificateIn(servers.folder).both), []];
    const SNICallback = (name, done) => done(null, void names.push(name));
    const front = createTlsServer({ key: pem, cert: pem, SNICallback }, (socket) => socket.destroy());
    await once(front.listen(0, '127.0.0.1'), 'listening');
    const address = `localhost:${front.address().port}`;
    for (const secure of [{ kafka: address, kafkaTls: true }, { redis: `rediss://${address}` }]) {
      await expect(watch('reads', { ...secure, tlsCa: tlsCa() })).rejects.toThrow(/Check the address/);
      expect(names.splice(0)).toContain('localhost');
    }
    front.close();
  });

  it('fail at once where there is no server or no topic', async () => {
    const [port] = await freePorts(1);
    await expect(watch('reads', { kafka: `127.0.0.1:${port}` })).rejects.toThrow(
      /Kafka at .*Check the address/,
    );
    await expect(watch('reads', { redis: `127.0.0.1:${port}` })).rejects.toThrow(
      /Redis at .*Check the address/,
    );
    await expect(watch('missing')).rejects.toThrow(/Unknown topic missing/);
  });
});
