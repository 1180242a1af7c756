import { randomUUID } from 'node:crypto';
import { textOf } from '../../../columns/bytes.js';
import { errorMessage } from '../../../errors.js';
import { AppendedFile } from '../../../io/appended-file.js';
import type { Incoming } from '../../../services/kafka-batches.js';
import { Outage } from '../../../services/outage.js';
import { LiveRun } from '../../../stream/live.js';
import { isUnreadable } from '../../../table/rejects.js';
import { printable } from '../../../wording.js';
import { splitKey } from '../read/plate.js';
import { readRoads } from '../read/roads.js';
import { type Settings, settingsOf } from '../watch/options.js';
import { linesOfRecords, takeRecords } from '../watch/records.js';
import { RedisState } from '../watch/state.js';
import { Watcher } from '../watch/watcher.js';
import { Bolt, type Tuple } from './multilang.js';
import { readSettings } from './topology.js';

// The program that Storm starts for each task: `bolts.js split|speed|storage SETTINGS`.

/** The spout's fields. `split` puts the plate in front. */
type Fields = [topic: string, partition: number, offset: number, key: string | null, value: string | null];

const recordOf = ([, , offset, key, value]: Fields): Incoming => ({
  offset,
  key: key === null ? null : Buffer.from(key),
  value: Buffer.from(value ?? ''),
});

const [role, path] = process.argv.slice(2);
const bolt = await Bolt.connect();
const run = new LiveRun({});
const outage = new Outage(bolt.warn, run.signal);

const newWatcher = async (settings: Settings): Promise<Watcher> =>
  new Watcher(`topic ${settings.topic}`, await readRoads(run, settings), settings, run.ledger, bolt.warn);

const sharedState = (settings: Settings): RedisState => new RedisState(settings, settings.topic, 'storm');

/** Finds each record's plate, so that Storm can group by it. */
async function split(settings: Settings): Promise<never> {
  const { parser } = await newWatcher(settings);
  for (let tuples: Tuple[] = []; ;) {
    const more = await bolt.take();
    if (more.length === 0) continue;
    tuples = tuples.concat(more);
    const lines = linesOfRecords(tuples.map(({ tuple }) => recordOf(tuple as Fields)));
    if (!parser.setting && !parser.settleFrom(lines, false)) continue;
    const { reads, rejects } = parser.parse(lines);
    for (const { line, key } of reads) bolt.emit([splitKey(key)[0], ...tuples[line].tuple], tuples[line]);
    for (const { line, reason, text } of rejects.filter(isUnreadable))
      bolt.warn(`Rejected ${tuples[line].tuple.slice(0, 3).join('/')} as ${reason}: ${printable(text)}`);
    for (const tuple of tuples.splice(0)) bolt.ack(tuple);
  }
}

/** Runs the detector. Its conflicts are saved with its state, and only then are the reads acknowledged. */
async function speed(settings: Settings): Promise<never> {
  const watcher = await newWatcher(settings);
  const { partitions, parser, out } = watcher;
  const state = new RedisState(settings, settings.topic, 'storm', `${bolt.index + 1}of${bolt.count}`);
  const outbox = sharedState(settings).key('outbox');
  const claim = async (number: number): Promise<unknown> =>
    partitions.has(number) || outage.retry(() => state.claim(watcher, number));
  await outage.retry(() => state.redis.warnIfForgetful(bolt.warn));
  for (const number of await outage.retry(() => state.known())) await claim(number);

  for (;;) {
    const tuples = await bolt.take();
    const fields = tuples.map(({ tuple }) => tuple.slice(1) as Fields);
    if (!parser.setting && fields.length > 0) parser.settleFrom(linesOfRecords(fields.map(recordOf)), true);
    for (const number of new Set(fields.map(([, partition]) => partition))) {
      await claim(number);
      const partition = partitions.get(number)!;
      const records: Incoming[] = [];
      for (const one of fields) {
        const [, own, offset] = one;
        // The spout repeats what it had not committed before a restart, and what has timed out.
        if (own !== number || offset < partition.offset) continue;
        records.push(recordOf(one));
        partition.offset = offset + 1;
      }
      // Records of partition 0 alone may be those of a topic that has no other.
      takeRecords(watcher, partition, records, number > 0);
    }
    if (tuples.length === 0) for (const partition of partitions.values()) partition.noteQuiet();
    // As in `split`, only what cannot be read is logged.
    for (const { rejects } of partitions.values()) rejects.length = 0;
    const conflicts = textOf(out.contents()).split('\n').slice(0, -1);
    const [started, batch] = [performance.now(), randomUUID()];
    await outage.retry(() => state.saveWithList(watcher, outbox, conflicts, batch));
    for (const partition of partitions.values()) partition.activeAt += performance.now() - started;
    out.length = 0;
    if (conflicts.length > 0) bolt.emit([conflicts.length]);
    for (const tuple of tuples) bolt.ack(tuple);
  }
}

/** Moves conflicts from Redis to the file. A tuple only wakes it, so the loss of one loses nothing. */
async function storage(settings: Settings, alerts: string): Promise<never> {
  const [state, file] = [sharedState(settings), new AppendedFile('--alerts', alerts)];
  const outbox = state.key('outbox');
  const drain = async (): Promise<void> => {
    await state.rewind([file], bolt.warn);
    for (;;) {
      for (const tuple of await bolt.take()) bolt.ack(tuple);
      const conflicts = await state.redis.send<string[]>('LRANGE', outbox, '0', '9999');
      outage.end();
      if (conflicts.length === 0) continue;
      file.append(Buffer.from(`${conflicts.join('\n')}\n`));
      await state.redis.sendAll([
        ['MULTI'],
        ['LTRIM', outbox, String(conflicts.length), '-1'],
        ...state.fileCommands([file]),
        ['EXEC'],
      ]);
    }
  };
  for (;;) await drain().catch((error) => outage.wait(error));
}

try {
  const { alerts, ...options } = readSettings(path);
  await { split, speed, storage }[role]!(settingsOf(options), alerts);
} catch (error) {
  bolt.crash(errorMessage(error));
}
