import { utf8 } from '../../../columns/bytes.js';
import { settle, type Settled } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import type { GeoJsonFeature } from '../../../formats/features/layer.js';
import { encodingNamed } from '../../../io/encoding.js';
import type { LiveInput } from '../../../stream/lines.js';
import type { Ledger } from '../../../run/ledger.js';
import type { Result } from '../../../run/options.js';
import type { Metric } from '../../../services/metrics.js';
import { atStart } from '../../../services/outage.js';
import { parseRedisUrl } from '../../../services/redis.js';
import { isIndexUrl } from '../../../services/search.js';
import { checkTopicOptions } from '../../../services/topic-options.js';
import { type LiveRun, runLive } from '../../../stream/live.js';
import { watchTopic } from '../../../stream/topic.js';
import { PARCELS_WATCH, type ParcelsWatchOptions } from '../specs.js';
import { requireStore } from '../store/open.js';
import { account, BatchClipper } from './batch.js';
import { patchTopic } from './from-kafka.js';
import { batchesOf } from './messages.js';

async function* watchLines(
  run: LiveRun,
  clipper: BatchClipper,
  input: LiveInput,
  encoding?: string,
): AsyncGenerator<Uint8Array> {
  try {
    for await (const messages of batchesOf(input, encoding, run.signal)) {
      if (messages.length === 0) continue;
      const outcome = await run.outage.retry(() => clipper.clip(messages));
      for (const { line } of outcome.pieces) yield utf8(line);
      account(run, outcome);
      if (run.signal.aborted) return;
    }
  } catch (error) {
    if (!run.signal.aborted) throw error;
  }
}

const metricsOf = ({ rows, rejected, counts }: Ledger): Metric[] => [
  { name: 'citytrace_patches_total', help: 'Patches read.', value: rows },
  { name: 'citytrace_pieces_total', help: 'Pieces cut.', value: counts.pieces },
  { name: 'citytrace_rejects_total', help: 'Patches rejected.', label: 'reason', value: rejected },
];

async function* watch(
  run: LiveRun,
  input: LiveInput,
  options: Settled<typeof PARCELS_WATCH.options>,
): AsyncGenerator<Uint8Array> {
  const { kafka, store, metrics } = options;
  Object.assign(run.ledger.counts, { patches: 0, pieces: 0, repaired: 0 });
  const clipper = new BatchClipper(run, options);
  await clipper.clip([]).catch(atStart);
  await run.claimPaths([
    ...(typeof input === 'string' ? [input] : []),
    ...(isIndexUrl(store) ? [] : [store]),
  ]);
  await run.serveMetrics(metrics, () => metricsOf(run.ledger));
  yield* kafka === undefined
    ? watchLines(run, clipper, input, options.encoding)
    : watchTopic(run, options, (reader) => patchTopic(run, clipper, reader, options));
}

/** Clips a store by GeoJSON patches as they come. With `kafka`, the input is `'-'`. */
export async function parcelsWatch(
  input: LiveInput = '-',
  given: ParcelsWatchOptions,
): Promise<Result<GeoJsonFeature>> {
  const options = settle(PARCELS_WATCH, given);
  requireStore(given);
  encodingNamed(given.encoding);
  checkTopicOptions(given, options.topic, { '--results-topic': given.resultsTopic });
  if (given.redis !== undefined) parseRedisUrl(given.redis);
  if (given.kafka !== undefined && input !== '-') throw usageError('Give either a file or --kafka.');
  return runLive(options, (run) => watch(run, input, options));
}
