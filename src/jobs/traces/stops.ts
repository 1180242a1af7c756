import { SECOND } from '../../columns/time/units.js';
import { settle, valuesOf } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { wrapLongitude } from '../../geo/distance.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { groupTracks, parseTrackRules, type TracksResult, withTracks } from './tracks/by-vehicle.js';
import { findStops } from './tracks/find-stops.js';
import { columnsFor, openFixes, whyNoFixes } from './read/open.js';
import { TRACES_STOPS, type TracesStopsOptions } from './specs.js';
import type { TrackParams } from './tracks/tracks.js';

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
}

interface StopParams {
  readonly format: RowFormat;
  readonly radius: number;
  readonly minDuration: number;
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

export const writeStops = kernel<TrackParams & StopParams, TracksResult>(
  import.meta.url,
  'writeStops',
  (params) => (task) => {
    const writer = new SortedWriter(task, params.format);
    const { key, row } = writer;
    // A centimetre either way.
    const places = params.planar ? 2 : 7;
    const result = withTracks(task, params, 'stops', (tracks, survey) => {
      const { times, xs, ys } = tracks.fixes;
      const { keys } = tracks.groups;
      let total = 0;
      tracks.forEach((vehicle, start, end) => {
        survey?.addTrack(tracks, vehicle, start, end);
        findStops(tracks, start, end, params, (from, to) => {
          survey?.addStop(tracks, vehicle, from, to);
          const fixes = tracks.order.subarray(from, to);
          const [began, ended] = [times[fixes[0]], times[fixes[fixes.length - 1]]];
          key.text(keys, vehicle).integer(from);
          row.text(keys, vehicle).time(began).time(ended);
          row.decimal(meanOf(xs, fixes, !params.planar), places).decimal(meanOf(ys, fixes, false), places);
          row
            .integer(fixes.length)
            .decimal((ended - began) / SECOND, 6)
            .end();
          writer.add();
          total++;
        });
      });
      return total;
    });
    writer.close();
    return result;
  },
);

/** Finds where each vehicle stayed, ordered by vehicle and time. */
export async function tracesStops(input: Input, given: TracesStopsOptions = {}): Promise<Result<Stop>> {
  const options = settle(TRACES_STOPS, given);
  const rules = parseTrackRules(options);
  const { radius, minDuration } = valuesOf(TRACES_STOPS.options, options);
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, { needsSpeeds: false });
      const columns = columnsFor(opened, TRACES_STOPS);
      const { stage, params } = await groupTracks(
        run,
        opened,
        { label: 'stops', input, rules, needsSpeeds: false },
        writeStops,
        (zone) => ({
          format: run.format(columns, zone),
          radius,
          minDuration,
        }),
      );
      const { stops, vehicles } = run.ledger.counts;
      const why =
        `no vehicle stayed within ${options.radius} for ${options.minDuration} with no silence of ${options.gap}. ` +
        'Try a wider --radius, a shorter --min-duration or a longer --gap.';
      if (stops === 0) run.notes.push(`The table is empty: ${vehicles === 0 ? whyNoFixes(run) : why}`);
      return { format: params.format, rows: run.sorted([stage]) };
    },
    { geographic: true, reports: reportsOf(TRACES_STOPS) },
  );
}
