import { sum } from '../../../columns/sort.js';
import { type OptionsOf, valuesOf } from '../../../command/spec.js';
import { type Kernel, kernel, type Stage, type Task } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { groupRecords, KeyedWriter, partitionCount } from '../../../table/keyed.js';
import type { TablePiece } from '../../../table/reader.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { FixReader, type ReadFixesParams, type ReadFixesResult } from '../read/fix-reader.js';
import { type OpenedFixes, scanFixes } from '../read/open.js';
import { MAPPED, reportTraces } from '../report/report.js';
import { Survey, type Surveyed } from '../report/survey.js';
import { TRACKS } from '../specs.js';
import { fixRecord, type TrackParams, type TrackRules, Tracks } from './tracks.js';

export function parseTrackRules(options: OptionsOf<typeof TRACKS>): TrackRules {
  const { gap, maxSpeed = 'auto' } = valuesOf(TRACKS, options);
  return { gap, maxSpeed };
}

export interface TracksResult {
  readonly rejected: Tally;
  readonly counts: Tally;
  readonly survey?: Surveyed;
}

const RECORDS = 'fixes';

export const partitionFixes = kernel<
  ReadFixesParams & { partitions: number; hasSpeeds: boolean },
  ReadFixesResult,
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
  while (reader.next()) writer.addBatch();
  writer.emit(RECORDS);
  return reader.finish();
});

/** Reads the input, and runs a kernel that is built on `withTracks`. `more` is given the zone of the output. */
export async function groupTracks<Params>(
  run: Run,
  opened: OpenedFixes,
  {
    label,
    input,
    rules,
    needsSpeeds,
  }: { label: 'trips' | 'stops'; input: Input; rules: TrackRules; needsSpeeds: boolean },
  trackKernel: Kernel<TrackParams & Params, TracksResult>,
  more: (zone?: string) => Params,
): Promise<{ stage: Stage<TracksResult>; params: Params }> {
  const { planar, listRejects, carried } = opened.params;
  const partitions = partitionCount(sum(opened.sources.map((source) => source.estimatedSize)), run.limits);
  const hasSpeeds = needsSpeeds && opened.sources.some(({ plan }) => 'speed' in plan.cells);
  const { scan, zone } = await scanFixes(run, opened, partitionFixes, { partitions, hasSpeeds });
  const fixes = run.ledger.kept;
  const params = more(zone);
  const records = scan.output(RECORDS);
  // Each task's share, with room for some to have more than others.
  const sampled =
    run.report && Math.min(MAPPED, Math.ceil((8 * MAPPED) / records.sizes.filter(Boolean).length));
  const stage = await run.engine.group(
    label,
    trackKernel,
    { ...rules, planar, listRejects, hasSpeeds, carriedCount: carried.length, sampled, ...params },
    { inputs: { [RECORDS]: records }, consumes: true },
  );
  records.release();
  Object.assign(run.ledger.counts, { vehicles: 0, [label]: 0 });
  run.account(stage);
  const { counts } = run.ledger;
  if (opened.withBareId && fixes > 1 && counts.vehicles === fixes && counts[label] === 0) {
    throw inputError(
      `${opened.withBareId}: "id" was taken for vehicles, but no two fixes share one. Name their column with --map vehicle=COLUMN`,
    );
  }
  const subject = {
    command: label,
    input,
    planar,
    inSeconds: opened.timeType === 'seconds',
    zone,
    gap: rules.gap,
  };
  reportTraces(
    run,
    stage.results.map(({ survey }) => survey!),
    subject,
  );
  return { stage, params };
}

/** Runs `work` on each pass over a task's vehicles. It returns how many of `what` it found. */
export function withTracks(
  task: Task,
  params: TrackParams,
  what: string,
  work: (tracks: Tracks, survey?: Survey) => number,
): TracksResult {
  const { listRejects, hasSpeeds, carriedCount } = params;
  const rejects = new RejectLog(task, listRejects);
  const survey = params.sampled === undefined ? undefined : new Survey(params.sampled);
  const counts = { vehicles: 0, [what]: 0 };
  const shape = { payload: fixRecord(hasSpeeds), texts: carriedCount, listRejects };
  for (const groups of groupRecords(task, RECORDS, shape)) {
    counts.vehicles += groups.keys.count;
    counts[what] += work(new Tracks(groups, params, rejects), survey);
  }
  return { rejected: rejects.finish(), counts, survey: survey?.finish() };
}
