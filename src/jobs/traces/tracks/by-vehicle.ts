import { sum } from '../../../columns/sort.js';
import { type OptionsOf, valuesOf } from '../../../command/spec.js';
import { type Dataset, type Kernel, kernel, type Stage, type Task } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { groupRecords, KeyedWriter, partitionCount } from '../../../table/keyed.js';
import type { TablePiece } from '../../../table/reader.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import type { TimeEvidence } from '../../../table/time/parser.js';
import { FixReader, type ReadFixesParams, type ReadFixesResult } from '../read/fix-reader.js';
import { type OpenedFixes, scanFixes } from '../read/open.js';
import { PositionSample } from '../read/position-sample.js';
import { TRACKS } from '../specs.js';
import { fixRecord, type TrackParams, Tracks } from './tracks.js';

export interface TracksResult {
  readonly rejected: Tally;
  readonly counts: Tally;
}

const RECORDS = 'fixes';

export const partitionFixes = kernel<
  ReadFixesParams & { partitions: number; hasSpeeds: boolean; samples: boolean },
  ReadFixesResult & { sample: number[] },
  TablePiece
>(import.meta.url, 'partitionFixes', (params) => (task, piece) => {
  const reader = new FixReader(task, piece, params);
  const { times, xs, ys, speeds, carried } = reader.fixes;
  const writer = new KeyedWriter(task, reader.table, params.partitions, {
    key: reader.vehicles,
    payload: fixRecord(params.hasSpeeds),
    columns: { time: times, x: xs, y: ys, speed: speeds },
    texts: carried,
  });
  const sample = new PositionSample(params.planar);
  while (reader.next()) {
    writer.addBatch();
    for (let row = 0; params.samples && row < reader.table.rows.count; row++)
      if (reader.table.kept[row]) sample.add(xs[row], ys[row]);
  }
  writer.emit(RECORDS);
  return { ...reader.finish(), sample: sample.positions() };
});

/** An input that has been read, and waits in the partitions of its vehicles. */
export interface ScannedTracks {
  readonly opened: OpenedFixes;
  readonly records: Dataset;
  readonly params: TrackParams;
  /** That of the output, and what the times show of the local one. */
  readonly zone?: string;
  readonly times: TimeEvidence;
  /** If it was asked for: some of the positions, spread over the places that have any. */
  readonly sample: number[];
}

export async function scanTracks(
  run: Run,
  opened: OpenedFixes,
  options: OptionsOf<typeof TRACKS>,
  { needsSpeeds = false, samples = false } = {},
): Promise<ScannedTracks> {
  const { gap, maxSpeed = 'auto' } = valuesOf(TRACKS, options);
  const { planar, listRejects, carried } = opened.params;
  const partitions = partitionCount(sum(opened.sources.map((source) => source.estimatedSize)), run.limits);
  const hasSpeeds = needsSpeeds && opened.sources.some(({ plan }) => 'speed' in plan.cells);
  const { scan, zone } = await scanFixes(run, opened, partitionFixes, { partitions, hasSpeeds, samples });
  const all = new PositionSample(planar);
  for (const { sample } of scan.results)
    for (let at = 0; at < sample.length; at += 2) all.add(sample[at], sample[at + 1]);
  const params = {
    gap,
    maxSpeed,
    planar,
    listRejects,
    hasSpeeds,
    carriedCount: carried.length,
    hasOwnTrips: opened.split === 'trips',
  } as const;
  return { opened, records: scan.output(RECORDS), params, zone, times: scan.times, sample: all.positions() };
}

/** Runs a kernel that is built on `withTracks`. `found` names the count of what it finds. */
export async function groupTracks<Params, Result extends TracksResult>(
  run: Run,
  { opened, records, params }: ScannedTracks,
  found: 'trips' | 'stops',
  trackKernel: Kernel<TrackParams & Params, Result>,
  more: Params,
  broadcast?: Record<string, Dataset>,
): Promise<Stage<Result>> {
  const [fixes, inputs] = [run.ledger.kept, { [RECORDS]: records }];
  const stage = await run.engine.group(
    found,
    trackKernel,
    { ...params, ...more },
    { inputs, broadcast, consumes: true },
  );
  records.release();
  Object.assign(run.ledger.counts, { vehicles: 0, [found]: 0 });
  run.account(stage);
  const { counts } = run.ledger;
  if (opened.withBareId && fixes > 1 && counts.vehicles === fixes && counts[found] === 0) {
    throw inputError(
      `${opened.withBareId}: "id" was taken for vehicles, but no two fixes share one. Name their column with --map vehicle=COLUMN`,
    );
  }
  return stage;
}

/** Runs `work` on each pass over a task's vehicles. It adds to `counts`. */
export function withTracks(
  task: Task,
  params: TrackParams,
  counts: Tally,
  work: (tracks: Tracks) => void,
): TracksResult {
  const { listRejects, hasSpeeds, carriedCount } = params;
  const rejects = new RejectLog(task, listRejects);
  const shape = { payload: fixRecord(hasSpeeds), texts: carriedCount, listRejects };
  let vehicles = 0;
  for (const groups of groupRecords(task, RECORDS, shape)) {
    vehicles += groups.keys.count;
    work(new Tracks(groups, params, rejects));
  }
  return { rejected: rejects.finish(), counts: { vehicles, ...counts } };
}
