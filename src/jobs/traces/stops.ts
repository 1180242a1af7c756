import { SECOND } from '../../columns/time/units.js';
import { settle, valuesOf } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { wrapLongitude } from '../../geo/distance.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type OutputSystem, shownPath } from '../../run/output-system.js';
import { type Run, runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { formatCount } from '../../wording.js';
import { reportTraces, sampledBy } from './report/report.js';
import { Survey, type Surveyed } from './report/survey.js';
import { groupTracks, scanTracks, type TracksResult, withTracks } from './tracks/by-vehicle.js';
import { findStops } from './tracks/find-stops.js';
import { columnsFor, openFixes, whyNoFixes } from './read/open.js';
import { TRACES_STOPS, type TracesStopsOptions } from './specs.js';
import type { TrackParams, Tracks } from './tracks/tracks.js';

/** It has `lon` and `lat`, or else `x` and `y`. */
export interface Stop {
  vehicle: string;
  start: string | number;
  end: string | number;
  lon?: number;
  lat?: number;
  x?: number;
  y?: number;
  points: number;
  duration_s: number;
  /** With `throughSilence`: the part of that in which the vehicle was silent. */
  silent_s?: number;
}

interface StopParams {
  readonly format: RowFormat;
  readonly radius: number;
  readonly minDuration: number;
  readonly throughSilence: boolean;
  readonly shown: OutputSystem;
  readonly sampled?: number;
}

/** Offsets from the first fix are averaged, which also holds across the antimeridian. */
function meanOf(values: Float64Array, fixes: Int32Array, areLongitudes: boolean): number {
  const origin = values[fixes[0]];
  let total = 0;
  for (const fix of fixes)
    total += areLongitudes ? wrapLongitude(values[fix] - origin) : values[fix] - origin;
  const mean = origin + total / fixes.length;
  return areLongitudes ? wrapLongitude(mean) : mean;
}

/** The whole length of the silences among `order[from .. to]`. */
function silenceIn({ order, fixes: { times } }: Tracks, from: number, to: number, gap: number): number {
  let silent = 0;
  for (let at = from + 1; at < to; at++) {
    const step = times[order[at]] - times[order[at - 1]];
    if (step >= gap) silent += step;
  }
  return silent;
}

export const writeStops = kernel<TrackParams & StopParams, TracksResult & { survey?: Surveyed }>(
  import.meta.url,
  'writeStops',
  (params) => (task) => {
    const [writer, counts] = [new SortedWriter(task, params.format), { stops: 0, stopped_s: 0, silent_s: 0 }];
    const survey = params.sampled === undefined ? undefined : new Survey(params.sampled, params.planar);
    const [{ key, row }, { gap, shown, throughSilence }] = [writer, params];
    const unbroken = { ...params, gap: Infinity };
    const result = withTracks(task, params, counts, (tracks) => {
      const [{ times, xs, ys }, { keys }] = [tracks.fixes, tracks.groups];
      const countSilence = (from: number, to: number): number => {
        const seconds = silenceIn(tracks, from, to, gap) / SECOND;
        counts.silent_s += Math.round(seconds);
        return seconds;
      };
      tracks.forEach((vehicle, start, end) => {
        survey?.addTrack(tracks, vehicle, start, end);
        if (!throughSilence && silenceIn(tracks, start, end, gap) > 0)
          findStops(tracks, start, end, unbroken, countSilence);
        findStops(tracks, start, end, throughSilence ? unbroken : params, (from, to) => {
          survey?.addStop(tracks, vehicle, from, to);
          const fixes = tracks.order.subarray(from, to);
          const [began, ended] = [times[fixes[0]], times[fixes[fixes.length - 1]]];
          key.text(keys, vehicle).integer(from);
          row.text(keys, vehicle).time(began).time(ended);
          // A centimetre either way.
          for (const value of shownPath(shown, [meanOf(xs, fixes, !params.planar), meanOf(ys, fixes, false)]))
            row.decimal(value, shown.planar ? 2 : 7);
          row.integer(fixes.length).decimal((ended - began) / SECOND, 6);
          if (throughSilence) row.decimal(countSilence(from, to), 6);
          row.end();
          writer.add();
          counts.stops++;
          counts.stopped_s += Math.round((ended - began) / SECOND);
        });
      });
    });
    writer.close();
    return { ...result, survey: survey?.finish() };
  },
);

const inHours = (seconds: number): string => `${formatCount(Math.round(seconds / 360) / 10)} h`;

function explainStops(run: Run, options: TracesStopsOptions): void {
  const { stops, vehicles, stopped_s: stopped, silent_s: silent } = run.ledger.counts;
  const why =
    `no vehicle stayed within ${options.radius} for ${options.minDuration}${options.throughSilence ? '' : ` with no silence of ${options.gap}`}. ` +
    'Try a wider --radius, a shorter --min-duration or a longer --gap.';
  if (stops === 0) run.notes.push(`The table is empty: ${vehicles === 0 ? whyNoFixes(run) : why}`);
  if (silent > 0 && !options.throughSilence)
    run.notes.push(
      `The stops last ${inHours(stopped)}. For ${inHours(silent)} more, vehicles were silent and then started again at the same place. --through-silence counts that too.`,
    );
}

/** Finds where each vehicle stayed, ordered by vehicle and time. */
export async function tracesStops(input: Input, given: TracesStopsOptions = {}): Promise<Result<Stop>> {
  const options = settle(TRACES_STOPS, given);
  const { radius, minDuration, throughSilence = false } = valuesOf(TRACES_STOPS.options, options);
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, {});
      const scanned = await scanTracks(run, opened, options);
      const silence = throughSilence ? [{ name: 'silent_s', type: 'decimal' } as const] : [];
      const format = run.format([...columnsFor(opened, TRACES_STOPS), ...silence], scanned.zone);
      const params = { format, shown: opened.shown, radius, minDuration, throughSilence };
      const stage = await groupTracks(run, scanned, 'stops', writeStops, {
        ...params,
        sampled: sampledBy(run, scanned),
      });
      explainStops(run, options);
      reportTraces(run, 'stops', input, scanned, stage.results);
      return { format, rows: run.sorted([stage]) };
    },
    { geographic: true, reports: reportsOf(TRACES_STOPS) },
  );
}
