// Writes one small example of each stored format, as a release stores it. Needs what the integration tests need.
//
//   node test/stored/make.js PATH/TO/RELEASE/dist
//
// The folder is named after the release. Once it is committed, it is never changed.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createClient } from '@redis/client';
import { startKafka } from '../integration/servers/kafka.js';
import { Servers } from '../integration/servers/processes.js';
import { startRedis } from '../integration/servers/redis.js';
import { startSearch } from '../integration/servers/search.js';
import { factsOf, FIRST_PATCHES, FIRST_READS, LATENESS, topicWith, withBlanks } from './releases.js';

const dist = resolve(process.argv[2]);
const main = join(dist, 'cli', 'main.js');
const citytrace = (line) => execFileSync(process.execPath, [main, ...line.split(' ')], { encoding: 'utf8' });
const read = (name) => readFileSync(name, 'utf8');
const linesIn = (name) => read(name).trimEnd().split('\n');
const writeJson = (name, value) => writeFileSync(name, `${JSON.stringify(value, null, 1)}\n`);

const folder = fileURLToPath(new URL(citytrace('--version').trim(), import.meta.url));
mkdirSync(folder);
process.chdir(folder);

const servers = new Servers();
const [kafka, redis, search] = await Promise.all([
  startKafka(servers),
  startRedis(servers),
  startSearch(servers, 'opensearch'),
]);
const client = await createClient({ url: redis.url }).connect();

/** Empties Redis, and gives what it held. */
async function takeKeys() {
  const readers = { string: 'get', hash: 'hGetAll', set: 'sMembers' };
  const keys = {};
  for (const key of (await client.keys('*')).sort())
    keys[key] = await client[readers[await client.type(key)]](key);
  await client.flushAll();
  return keys;
}

/** Only a watcher that has crashed leaves its files' lengths behind. */
async function crash(line, hasSaved) {
  const flags = `--kafka ${kafka.address} --session-timeout 2s`;
  const child = spawn(process.execPath, [main, ...`${line} ${flags}`.split(' ')], { stdio: 'inherit' });
  await servers.waitUntil('The watcher', hasSaved).finally(() => child.kill('SIGKILL'));
  await once(child, 'exit');
}

function blankOut(name, facts) {
  writeFileSync(name, withBlanks(read(name), facts));
}

citytrace('generate metro --cards 12 --days 5 -o taps.csv');
citytrace('metro trips taps.csv --timezone Asia/Shanghai -o trips.parquet');
citytrace('metro trips taps.csv --timezone Asia/Shanghai -o trips.csv');
rmSync('taps.csv');

citytrace('generate parcels --parcels 25 --patches 6 -o town.geojsonl --patches-output patches.geojsonl');
// At this level some parcels have several codes.
citytrace('parcels load town.geojsonl --id id --level 17 --store town.parcels');
citytrace(`parcels load town.geojsonl --id id --level 17 --store ${search.url}/town`);
writeJson('index.json', {
  mappings: (await search.ask('GET', '/town/_mapping')).town.mappings,
  documents: (await search.ask('GET', '/town/_search?size=1000')).hits.hits.map(({ _id, _source }) => ({
    _id,
    _source,
  })),
});

// The pieces name their topic. With names of one length, both checkpoints fit the one file that is kept.
for (const [topic, flags] of [
  ['patches-1', ` --redis ${redis.url}`],
  ['patches-2', ''],
]) {
  rmSync('pieces.geojsonl', { force: true });
  await topicWith(kafka, topic, linesIn('patches.geojsonl').slice(0, FIRST_PATCHES));
  const checkpoint = async () =>
    flags ? client.get((await client.keys('*'))[0]) : read('pieces.geojsonl.checkpoint');
  await crash(
    `parcels watch --store town.parcels --topic ${topic} -o pieces.geojsonl${flags}`,
    async () => JSON.parse(await checkpoint()).offsets[0] === FIRST_PATCHES,
  );
  if (flags) writeJson('parcels-redis.json', await takeKeys());
  blankOut(
    flags ? 'parcels-redis.json' : 'pieces.geojsonl.checkpoint',
    await factsOf(resolve('pieces.geojsonl'), kafka, topic),
  );
}

citytrace('generate plates --vehicles 20 --days 1 --clones 0.5 -o reads.csv');
writeFileSync(
  'reads.log',
  `${linesIn('reads.csv')
    .slice(0, 1 + FIRST_READS)
    .join('\n')}\n`,
);
await kafka.createTopic('reads', 2);
citytrace(`plates feed reads.log --kafka ${kafka.address} --state feed.json`);
blankOut('feed.json', await factsOf(resolve('reads.log')));
rmSync('reads.log');
await crash(`plates watch --redis ${redis.url} --lateness ${LATENESS} -o conflicts.jsonl`, async () => {
  const saved = await client.mGet(await client.keys('*:progress'));
  return saved.reduce((all, text) => all + JSON.parse(text).offset, 0) === FIRST_READS;
});
writeJson('plates-redis.json', await takeKeys());
blankOut('plates-redis.json', await factsOf(resolve('conflicts.jsonl'), kafka, 'reads'));

citytrace('plates topology -o .');
for (const name of ['topology.yaml', 'settings.json'])
  blankOut(name, { folder, dist, node: process.execPath });

client.destroy();
await servers.stop();
