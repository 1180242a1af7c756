import { setTimeout } from 'node:timers/promises';
import { settle } from '../../../command/spec.js';
import { raceAbort } from '../../../io/abort.js';
import { usageError } from '../../../errors.js';
import { LiveRun } from '../../../stream/live.js';
import type { Summary } from '../../../run/options.js';
import { KafkaWriter, type Outgoing } from '../../../services/kafka-writer.js';
import { Cluster, topicNamed } from '../../../services/kafka.js';
import { atStart } from '../../../services/outage.js';
import { checkOptions } from '../read/open.js';
import { PLATES_FEED, type PlatesFeedOptions } from '../specs.js';
import type { Cursor } from './cursor.js';
import { GrowingLog } from './log.js';
import { Logs } from './logs.js';
import { loadPositions, savePositions } from './positions.js';

const BATCH_READS = 10_000;
const POLL_MILLISECONDS = 200;

/** The next reads of the logs, merged by time. A log that is at its present end has no say. */
async function nextBatch(cursors: readonly Cursor[]): Promise<Outgoing[]> {
  for (const cursor of cursors) await cursor.fill();
  const ready = cursors.filter(({ time }) => time !== undefined).sort((a, b) => a.time! - b.time!);
  const batch: Outgoing[] = [];
  while (ready.length > 0 && batch.length < BATCH_READS) {
    const [first] = ready;
    batch.push(first.take());
    if (first.time === undefined) {
      // A pipe may be long in giving more, and what has been taken must not wait for it.
      if (!(first.log instanceof GrowingLog)) break;
      await first.fill();
    }
    if (first.time === undefined) ready.shift();
    for (let at = 0; first.time !== undefined && (ready[at + 1]?.time ?? Infinity) < first.time; at++)
      [ready[at], ready[at + 1]] = [ready[at + 1], first];
  }
  return batch;
}

async function feed(
  run: LiveRun,
  paths: readonly string[],
  options: PlatesFeedOptions & { topic: string },
): Promise<void> {
  const { follow, state, topic } = options;
  const { signal, ledger, outage } = run;
  const writer = new KafkaWriter(await Cluster.of(options));
  const logs = new Logs(run, paths, options, state === undefined ? [] : await loadPositions(state, topic));
  ledger.counts.sent = 0;
  try {
    await logs.start();
    await writer.prepare(topic).catch(atStart);
    if (state !== undefined) await savePositions(state, topic, logs.positions);
    for (let refreshedAt = performance.now(); !signal.aborted;) {
      const batch = await raceAbort(nextBatch(logs.open), signal).catch((error: unknown) =>
        signal.aborted ? [] : Promise.reject(error as Error),
      );
      if (batch.length > 0) {
        await outage.retry(() => writer.send(topic, batch));
        ledger.counts.sent += batch.length;
        if (state !== undefined) await savePositions(state, topic, logs.positions);
      } else if (!follow) break;
      else await setTimeout(POLL_MILLISECONDS);
      if (!follow || performance.now() - refreshedAt < POLL_MILLISECONDS / 2) continue;
      await logs.refresh();
      refreshedAt = performance.now();
    }
    logs.noteUnsent();
    // Only a run that can be resumed has ended well when it is stopped.
    if (state === undefined) signal.throwIfAborted();
    if (state === undefined && ledger.counts.sent === 0)
      for (const { parser } of logs.open) parser.requireSomePlates();
  } finally {
    await Promise.all([
      writer.close(),
      ...logs.open.map(({ log }) => log instanceof GrowingLog && log.close()),
    ]);
  }
}

/** Sends log files of reads to Kafka, merged by time and keyed by the folded plate. */
export async function platesFeed(
  files: string | readonly string[],
  given: PlatesFeedOptions,
): Promise<{ summary: Summary }> {
  const options = settle(PLATES_FEED, given);
  topicNamed('--topic', options.topic);
  const paths = [files].flat();
  checkOptions(options);
  if (options.state !== undefined && paths.includes('-'))
    throw usageError('--follow and --state need files. Standard input is sent as it comes without them.');
  const run = new LiveRun(options);
  return { summary: await run.complete(() => feed(run, paths, options)) };
}
