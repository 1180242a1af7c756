import { usageError } from '../../../errors.js';
import type { Ledger } from '../../../run/ledger.js';
import { type LiveRun, runLive } from '../../../stream/live.js';
import type { Result } from '../../../run/options.js';
import type { Metric } from '../../../services/metrics.js';
import { watchTopic } from '../../../stream/topic.js';
import type { Conflict } from '../conflict-rows.js';
import { readRoads } from '../read/roads.js';
import type { PlatesWatchOptions } from '../specs.js';
import { ReadsTopic } from './from-kafka.js';
import { watchLines } from './from-lines.js';
import type { LiveInput } from '../../../stream/lines.js';
import { type Settings, settingsOf } from './options.js';
import { Watcher } from './watcher.js';

function metricsOf({ rows, rejected, counts }: Ledger, watcher: Watcher): Metric[] {
  const { clone, misread, camera, unclear, late } = counts;
  return [
    { name: 'citytrace_reads_total', help: 'Records read.', value: rows },
    {
      name: 'citytrace_conflicts_total',
      help: 'Conflicts found.',
      label: 'verdict',
      value: { clone, misread, camera, unclear },
    },
    { name: 'citytrace_rejects_total', help: 'Records rejected.', label: 'reason', value: rejected },
    { name: 'citytrace_late_reads_total', help: 'Reads that came later than the lateness.', value: late },
    {
      name: 'citytrace_active_plates',
      help: 'Plates that could still conflict.',
      value: watcher.activePlates,
    },
  ];
}

async function* watch(run: LiveRun, input: LiveInput, settings: Settings): AsyncGenerator<Uint8Array> {
  const { kafka, topic, metrics } = settings;
  if (typeof input === 'string') await run.claimPaths([input]);
  const name = kafka
    ? `topic ${topic}`
    : input === '-'
      ? 'standard input'
      : typeof input === 'string'
        ? input
        : 'the stream';
  const watcher = new Watcher(name, await readRoads(run, settings), settings, run.ledger, run.note);
  for (const warning of run.notes.splice(0)) run.warn(warning);
  await run.serveMetrics(metrics, () => metricsOf(run.ledger, watcher));
  yield* kafka === undefined
    ? watchLines(run, watcher, input)
    : watchTopic(
        run,
        { ...settings, resultsTopic: settings.alertsTopic },
        (reader) => new ReadsTopic(run, watcher, reader),
      );
  watcher.finish();
}

/** Gives each conflict of a stream as soon as it is known, with a provisional verdict. With `kafka`, the input is `'-'`. */
export async function platesWatch(
  input: LiveInput = '-',
  options: PlatesWatchOptions = {},
): Promise<Result<Conflict>> {
  const settings = settingsOf(options);
  if (settings.kafka !== undefined && input !== '-')
    throw usageError('Give either a file or --kafka. plates feed sends files to Kafka.');
  return runLive(settings, (run) => watch(run, input, settings));
}
