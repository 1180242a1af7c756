// The paper's design: for each read, GET the plate's last one from Redis, compare, and SET this one. It has our
// Kafka client, and handles its partitions side by side, as the paper's parallel bolts would.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createClient } from '@redis/client';
import { greatCircle } from '../../dist/geo/distance.js';
import { KafkaReader } from '../../dist/services/kafka-reader.js';
import { Cluster } from '../../dist/services/kafka.js';

const flags = ['kafka', 'redis', 'cameras', 'output', 'group'].map((name) => [name, { type: 'string' }]);
const { kafka, redis, cameras, output, group } = parseArgs({ options: Object.fromEntries(flags) }).values;
const rows = readFileSync(cameras, 'utf8')
  .split('\n')
  .map((line) => line.split(','));
const places = new Map(rows.map(([camera, lon, lat]) => [camera, [Number(lon), Number(lat)]]));
const client = await createClient({ url: redis }).connect();
const reader = new KafkaReader(
  await Cluster.of({ kafka }),
  'reads',
  group,
  10_000,
  new AbortController().signal,
);
const conflicts = [];

async function check(records) {
  for (const { value } of records) {
    const { read, plate, plate_type: type, camera, time } = JSON.parse(value);
    const [key, seconds] = [`${group}:${plate}:${type}`, Date.parse(`${time}Z`) / 1000];
    const [lastRead, lastCamera, lastSeconds] = (await client.get(key))?.split(',') ?? [];
    const distance = lastRead ? greatCircle(...places.get(lastCamera), ...places.get(camera)) : 0;
    if (distance >= 1000 && distance > 50 * (seconds - lastSeconds + 30))
      conflicts.push(
        JSON.stringify({
          plate,
          from_read: lastRead,
          from_camera: lastCamera,
          to_read: read,
          to_camera: camera,
        }),
      );
    if (seconds === Number(lastSeconds) && camera !== lastCamera)
      conflicts.push(JSON.stringify({ plate, tied: true }));
    await client.set(key, `${read},${camera},${seconds}`);
  }
}

const { starts, ends } = await reader.describe();
for (const offsets = new Map(starts.entries()); offsets.size > 0;) {
  const fetched = await reader.fetch(offsets);
  await Promise.all(fetched.map(({ records }) => check(records)));
  for (const { partition, next } of fetched) {
    if (next < ends[partition]) offsets.set(partition, next);
    else offsets.delete(partition);
  }
}
writeFileSync(output, conflicts.join('\n'));
client.destroy();
await reader.close();
