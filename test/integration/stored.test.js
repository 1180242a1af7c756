import { writeFileSync } from 'node:fs';
import { createClient } from '@redis/client';
import { parcelsWatch, platesFeed, platesScan, platesWatch } from 'citytrace';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  factsOf,
  filledIn,
  FIRST_PATCHES,
  FIRST_READS,
  LATENESS,
  RELEASES,
  topicWith,
} from '../stored/releases.js';
import { clipped, comparable, objectsIn } from '../stored/town.js';
import { fileWith, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { startKafka } from './servers/kafka.js';
import { Servers } from './servers/processes.js';
import { startRedis } from './servers/redis.js';

const servers = new Servers();
let kafka, redis, client;

beforeAll(async () => {
  [kafka, redis] = await Promise.all([startKafka(servers), startRedis(servers)]);
  client = await createClient({ url: redis.url }).connect();
}, 400_000);
afterAll(() => {
  client?.destroy();
  return servers.stop();
});

/** Makes these keys all that Redis holds. */
async function restore(text) {
  await client.flushAll();
  for (const [key, value] of Object.entries(JSON.parse(text)))
    await client[typeof value === 'string' ? 'set' : Array.isArray(value) ? 'sAdd' : 'hSet'](key, value);
}

/** An output as a crash leaves it: the saved lines, and the beginning of another. */
const cutOff = (path, name) => fileWith(`${readText(path)}{"half`, name);

describe.each(RELEASES)('what %s stored', (release, pathOf) => {
  it('resumes a feed and a watch of plates; a later format of the feed is refused', async () => {
    const [topic, reads] = [`reads-${release}`, readText(pathOf('reads.csv'))];
    const lines = reads.trimEnd().split('\n');
    const common = { kafka: kafka.address, topic };
    await kafka.createTopic(topic, 2);
    await platesFeed(fileWith(lines.slice(0, 1 + FIRST_READS).join('\n')), common);

    const log = fileWith(reads, 'reads.log');
    const fed = { ...JSON.parse(filledIn(pathOf('feed.json'), await factsOf(log))), topic };
    const feed = (state) =>
      platesFeed(log, { ...common, state: fileWith(JSON.stringify(state), 'feed.json') });
    await expect(feed({ ...fed, format: 99 })).rejects.toThrow(/feed\.json: .*Upgrade citytrace/);
    await expect(feed(null)).rejects.toThrow(/feed\.json: this is no state/);
    const rest = lines.length - 1 - FIRST_READS;
    expect((await feed(fed)).summary.counts.sent).toBe(rest);

    const output = cutOff(pathOf('conflicts.jsonl'), 'conflicts.jsonl');
    const keys = filledIn(pathOf('plates-redis.json'), await factsOf(output, kafka, topic));
    await restore(keys.replaceAll(':reads:', `:${topic}:`));
    const { summary } = await platesWatch('-', {
      ...common,
      redis: redis.url,
      lateness: LATENESS,
      untilEnd: true,
      output,
    });
    // A stream's verdicts are provisional.
    const plain = (conflicts) => conflicts.map((one) => JSON.stringify({ ...one, verdict: '' })).sort();
    expect(summary.rows).toBe(rest);
    expect(plain(objectsIn(output))).toEqual(plain((await collect(platesScan(pathOf('reads.csv')))).rows));
  });

  it.each([
    ['beside-the-file', 'pieces.geojsonl.checkpoint'],
    ['in-redis', 'parcels-redis.json'],
  ])('resumes a watch of patches from a checkpoint %s; a later format is refused', async (place, name) => {
    const [topic, patches] = [`${place}-${release}`, objectsIn(pathOf('patches.geojsonl'))];
    await topicWith(
      kafka,
      topic,
      patches.map((patch) => JSON.stringify(patch)),
    );
    const output = cutOff(pathOf('pieces.geojsonl'), 'pieces.geojsonl');
    const saved = filledIn(pathOf(name), await factsOf(output, kafka, topic));
    const options = { store: pathOf('town.parcels'), kafka: kafka.address, topic, untilEnd: true, output };
    async function watchFrom(text) {
      if (place === 'in-redis') await restore(text);
      else writeFileSync(`${output}.checkpoint`, text);
      return parcelsWatch('-', { ...options, redis: place === 'in-redis' ? redis.url : undefined });
    }
    await expect(watchFrom(saved.replace(/(?<=format\\?":)\d+/, '99'))).rejects.toThrow(
      /format 99.*Upgrade citytrace/,
    );
    if (place !== 'in-redis') await expect(watchFrom(saved.slice(0, 20))).rejects.toThrow(/damaged/);
    expect((await watchFrom(saved)).summary.rows).toBe(patches.length - FIRST_PATCHES);
    expect(comparable(objectsIn(output))).toEqual(await clipped(pathOf('town.geojsonl'), patches));
  });
});
