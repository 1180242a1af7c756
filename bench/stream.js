import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { KafkaWriter } from '../dist/services/kafka-writer.js';
import { Cluster } from '../dist/services/kafka.js';
import { startKafka } from '../test/integration/servers/kafka.js';
import { Servers } from '../test/integration/servers/processes.js';
import { startRedis } from '../test/integration/servers/redis.js';
import { cached, citytrace, printRatio, race, readSummary } from './harness.js';
import { camerasFile, readsFile } from './plates.js';

const VEHICLES = { small: 4000, full: 20_000 };
const LATENCY_SECONDS = { small: 8, full: 20 };
const PAPER = fileURLToPath(new URL('peers/paper-watch.js', import.meta.url));

const linesIn = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The peer leaves two reads of one second as they came, and we order them, so such plates are left out. */
function comparable(...answers) {
  const tied = new Set(answers.flat().flatMap(({ plate, tied }) => (tied ? [plate] : [])));
  return answers.map((lines) =>
    lines
      .flatMap(({ plate, from_camera: from, to_camera: to }) =>
        tied.has(plate) ? [] : [`${plate} ${from} ${to}`],
      )
      .sort(),
  );
}

/** Returns our reads a second. */
function throughput(kafka, services, { size, rounds }) {
  const [input, summary, output] = [
    readsFile(VEHICLES[size]),
    cached('stream.json'),
    (name) => cached(`stream-${name}.jsonl`),
  ];
  const feed = citytrace('plates', 'feed', input, '--kafka', kafka.address);
  race({ feed: { label: 'plates feed', command: feed } }, { rounds: 1, input });
  // Each round is a new group, with a new file.
  const fresh = (name, command) => [
    'sh',
    '-c',
    'rm -f "$1"; shift; exec "$@" --group "g$$"',
    'sh',
    output(name),
    ...command,
  ];
  const watch = citytrace(
    'plates',
    'watch',
    ...services,
    '--until-end',
    '--summary',
    summary,
    '-o',
    output('ours'),
  );
  const times = race(
    {
      ours: { label: 'plates watch', command: fresh('ours', watch) },
      paper: {
        label: 'a Redis GET and SET for each read',
        command: fresh('paper', [process.execPath, PAPER, ...services, '--output', output('paper')]),
        once: true,
      },
    },
    { rounds, input },
  );
  const [ours, paper] = comparable(linesIn(output('ours')), linesIn(output('paper')));
  if (ours.length === 0 || ours.join() !== paper.join())
    throw new Error(`The answers differ: ${ours.length} and ${paper.length} conflicts`);
  const { rows } = readSummary(summary);
  console.log(`  The answers agree: ${ours.length} conflicts in ${rows} reads`);
  printRatio('thousand reads a second', rows / times.ours.seconds / 1000);
  printRatio("times the paper's design", times.paper.seconds / times.ours.seconds);
  rmSync(output('ours'));
  return rows / times.ours.seconds;
}

/** Sends reads dated now, with a clone among them every 50 ms, and times each from its sending to its alert. */
async function latency(kafka, services, rate, seconds) {
  const writer = new KafkaWriter(await Cluster.of({ kafka: kafka.address }));
  await writer.prepare('live');
  const [program, ...args] = citytrace('plates', 'watch', ...services, '--topic', 'live', '--lateness', '0');
  const watcher = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const delays = [];
  createInterface(watcher.stdout).on('line', (line) =>
    delays.push(Date.now() - Date.parse(JSON.parse(line).to_time)),
  );
  await setTimeout(3000);
  const record = (plate, camera, time) => ({
    key: plate,
    value: `{"plate":"${plate}","camera":"K${camera}","time":${time}}`,
  });
  const started = Date.now();
  let [sent, clones] = [0, 0];
  for (; Date.now() - started < 1000 * seconds; clones++) {
    const now = Date.now();
    const records = Array.from({ length: Math.ceil(rate / 20) }, () =>
      record(`A${1 + (sent++ % 200_000)}`, 1001, now),
    );
    await writer.send('live', [
      ...records,
      record(`C${clones + 1}`, 1001, now),
      record(`C${clones + 1}`, 1002, now),
    ]);
    await setTimeout(Math.max(0, started + 50 * (clones + 1) - Date.now()));
  }
  for (let waited = 0; delays.length < clones && waited < 300; waited++) await setTimeout(100);
  watcher.kill();
  await Promise.all([once(watcher, 'exit'), writer.close()]);
  if (delays.length !== clones) throw new Error(`${delays.length} alerts for ${clones} clones`);
  const at = (share) => delays.toSorted((a, b) => a - b)[Math.floor(share * (clones - 1))];
  console.log(
    `  At ${Math.round(sent / seconds)} reads a second with no lateness, from read to alert: median ${at(0.5)} ms, 99% ${at(0.99)} ms`,
  );
}

export async function benchmark(settings) {
  const servers = new Servers();
  try {
    const [kafka, redis] = await Promise.all([startKafka(servers, ['java']), startRedis(servers)]);
    const services = ['--kafka', kafka.address, '--redis', redis.url, '--cameras', camerasFile()];
    console.log(`A week of ${VEHICLES[settings.size]} vehicles, in four partitions`);
    await latency(kafka, services, throughput(kafka, services, settings) / 2, LATENCY_SECONDS[settings.size]);
  } finally {
    await servers.stop();
  }
}
