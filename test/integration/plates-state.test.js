import { createClient } from '@redis/client';
import { platesScan, platesWatch } from 'citytrace';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { clockOf } from '../plates/reference.js';
import { FIRST_READS, LATENESS, RELEASES } from '../stored/releases.js';
import { objectsIn } from '../stored/town.js';
import { readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { Servers } from './servers/processes.js';
import { startRedis } from './servers/redis.js';

const servers = new Servers();
let redis, client;

beforeAll(async () => {
  redis = await startRedis(servers);
  client = await createClient({ url: redis.url }).connect();
});
beforeEach(() => client.flushAll());
afterAll(() => {
  client?.destroy();
  return servers.stop();
});

const ROOT = 'citytrace:v1:plates:citytrace:-:0';
const START = 1000 * Date.parse(`${clockOf(0)}Z`);
const stored = (id, second, x = 0, camera = 'West') => [START + 1e6 * second, camera, x, 0, 0, id];

async function store(plates, waiting = []) {
  const frame = { hasPositions: true, planar: true, timeType: 'time' };
  await client.set(`${ROOT}:progress`, JSON.stringify({ offset: 0, frame, clock: [START, false, 100] }));
  for (const [key, ...reads] of plates)
    await client.hSet(`${ROOT}:plates`, key.replace('/', '\x1f'), JSON.stringify(reads));
  for (const [serial, [key, read]] of waiting.entries())
    await client.hSet(`${ROOT}:waiting`, serial, JSON.stringify([key.replace('/', '\x1f'), read]));
}

const watch = (lines, options) =>
  collect(
    platesWatch(
      lines.map((line) => `${line}\n`),
      { redis: redis.url, ...options },
    ),
  );
const inTheEast = (...vehicles) => [
  'plate,plate_type,time,x_m,y_m',
  ...vehicles.map((vehicle) => `${vehicle},${clockOf(20)},9000,0`),
];
const storedKeys = async () =>
  (await client.hKeys(`${ROOT}:plates`)).map((key) => key.replace('\x1f', '/')).sort();

it('folds stored plates, types and cameras anew, and stores them so', async () => {
  await store([
    ['А417ВС/2', stored('', 0), stored('cyrillic', 5, 0, '70012.0')],
    ['A417BC/02', stored('latin', 1)],
    ['B2/', stored('untyped', 3, 0, 'NULL')],
    ['B2/1', stored('typed', 2)],
    ['C3/01', stored('lorry', 1, 9000)],
    ['C3/02', stored('car', 1, 9000)],
    ['C3/-', stored('either', 4)],
    ['苏C81***/02', stored('masked', 1)],
    ['UNLICENSED/02', stored('placeholder', 1)],
  ]);
  await watch([]);
  expect(await storedKeys()).toEqual(['A417BC/02', 'B2/01', 'C3/01', 'C3/02']);
  expect(JSON.parse(await client.hGet(`${ROOT}:plates`, 'A417BC\x1f02'))).toHaveLength(3);
  expect((await watch(inTheEast('A417BC,02', 'B2,01', 'C3,01', 'C3,02'))).rows).toMatchObject([
    { plate: 'A417BC', from_read: 'cyrillic', from_camera: '70012' },
    { plate: 'B2', from_read: 'untyped', from_camera: '0 0' },
  ]);
});

it('folds the reads that wait, and drops those of no plate', async () => {
  await store(
    [['IKZ4471/02', stored('first', 0)]],
    [
      ['ΙΚΖ4471/2', stored('second', 5, 9000, 'East')],
      ['ΙΚΖ4471/02', stored('third', 5, 9000, 'East')],
      ['苏C81***/02', stored('masked', 5)],
      ['苏C81***/02', stored('masked too', 6, 9000, 'East')],
    ],
  );
  const { rows, summary } = await watch([]);
  expect(rows).toMatchObject([{ plate: 'IKZ4471', from_read: 'first', to_read: 'second' }]);
  expect(summary).toMatchObject({ rows: 0, kept: 0 });
  expect([await storedKeys(), await client.hLen(`${ROOT}:waiting`)]).toEqual([['IKZ4471/02'], 0]);
});

it('moves a stored plate to the first type that comes', async () => {
  await store([['A1/', stored('untyped', 0)]]);
  expect((await watch(inTheEast('A1,2'))).rows).toMatchObject([{ plate_type: '02', from_read: 'untyped' }]);
  expect(await storedKeys()).toEqual(['A1/02']);
});

it.each(RELEASES)('goes on from what %s stored, had it spelled the plates otherwise', async (_, pathOf) => {
  const keys = JSON.parse(
    readText(pathOf('plates-redis.json')).replaceAll('冀A', '冀А').replaceAll('\\u001f02', '\\u001f2'),
  );
  const [header, ...lines] = readText(pathOf('reads.csv')).trimEnd().split('\n');
  // The topic's partitions hold different plates, so one stream can take over all of them.
  const ending = (name) =>
    Object.entries(keys)
      .filter(([key]) => key.endsWith(`:${name}`))
      .map(([, value]) => value);
  const [{ frame, clock }] = ending('progress').map((text) => JSON.parse(text));
  await client.set(`${ROOT}:progress`, JSON.stringify({ offset: 0, frame, clock: [clock[0], false, 1000] }));
  for (const plates of ending('plates')) await client.hSet(`${ROOT}:plates`, plates);
  await client.hSet(`${ROOT}:waiting`, { ...ending('waiting').flatMap(Object.values) });

  const { rows } = await watch([header, ...lines.slice(FIRST_READS)], { lateness: LATENESS });
  const idsOf = (conflicts) => conflicts.map(({ id }) => id).sort();
  expect(idsOf([...objectsIn(pathOf('conflicts.jsonl')), ...rows])).toEqual(
    idsOf((await collect(platesScan(pathOf('reads.csv')))).rows),
  );
});

it('refuses the state of a later format, and touches nothing; that of another group is no matter', async () => {
  const later = 'a[1]:v12:plates:city:-:0:progress';
  await client.set(later, 'anything');
  await expect(watch(inTheEast('A1,02'), { redisPrefix: 'a[1]', group: 'city' })).rejects.toThrow(
    /format 12. Upgrade citytrace/,
  );
  expect(await client.keys('*')).toEqual([later]);
  expect((await watch(inTheEast('A1,02'), { redisPrefix: 'a[1]', group: 'cit' })).summary.kept).toBe(1);
});
