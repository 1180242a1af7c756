import type { Cells } from '../../columns/rows.js';
import { MINUTE } from '../../columns/time/units.js';
import { settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { plural } from '../../wording.js';
import { groupTracks, parseTrackRules, type TracksResult, withTracks } from './tracks/by-vehicle.js';
import type { Fix } from './convert.js';
import { findStops } from './tracks/find-stops.js';
import { keptColumns, withKept } from './read/keep.js';
import { columnsFor, openFixes, whyNoFixes } from './read/open.js';
import { PER_TRIP, TRACES_TRIPS, type TracesTripsOptions } from './specs.js';
import type { TrackParams, Tracks } from './tracks/tracks.js';
import { fixWriter, summaryWriter } from './tracks/trip-rows.js';

export interface TripFix extends Fix {
  /** From 1 within each vehicle. */
  trip: number;
}

export interface VehicleTrip {
  trip: number;
  vehicle: string;
  start: string | number;
  end: string | number;
  points: number;
  length_m: number;
  duration_s: number;
  [kept: string]: string | number | null;
}

interface TripParams {
  readonly format: RowFormat;
  readonly minPoints: number;
  readonly perTrip: boolean;
  /** The carried columns are the kept ones, and then perhaps the one to split on. */
  readonly keptCount: number;
}

/** The stops on the map of a report. */
const USUAL_STOP = { radius: 100, minDuration: 5 * MINUTE };

/** Where the cells first differ from the one at `start`, or `end`. */
function endOfSame(tracks: Tracks, cells: Cells, start: number, end: number): number {
  const { order } = tracks;
  let at = start + 1;
  while (at < end && tracks.compareCells(cells, order[at], order[start]) === 0) at++;
  return at;
}

export const cutTrips = kernel<TrackParams & TripParams, TracksResult>(
  import.meta.url,
  'cutTrips',
  (params) => (task) => {
    const writer = new SortedWriter(task, params.format);
    const result = withTracks(task, params, 'trips', (tracks, survey) => {
      const write = (params.perTrip ? summaryWriter : fixWriter)(
        tracks,
        writer,
        params.format,
        params.keptCount,
      );
      const splitOn = tracks.fixes.carried.at(params.keptCount);
      let total = 0;
      tracks.forEach((vehicle, first, last) => {
        survey?.addGaps(tracks, first, last);
        if (survey)
          findStops(tracks, first, last, { ...USUAL_STOP, gap: params.gap }, (from, to) =>
            survey.addStop(tracks, vehicle, from, to),
          );
        for (let start = first, end, runEnd = first, trip = 0; start < last; start = end) {
          if (start === runEnd) runEnd = tracks.endOfRun(start, last);
          end = splitOn ? endOfSame(tracks, splitOn, start, runEnd) : runEnd;
          // The step to the first fix of the next trip is driven too.
          const reach = Math.min(end + 1, runEnd);
          if (reach - start < params.minPoints) {
            for (let at = start; at < end; at++) tracks.reject(tracks.order[at], 'short_trip');
          } else {
            write(vehicle, ++trip, start, end, reach);
            survey?.addTrip(tracks, vehicle, start, reach);
            total++;
          }
        }
      });
      return total;
    });
    writer.close();
    return result;
  },
);

function whyNoTrips(run: Run, { gap, minPoints }: { gap: string; minPoints: number }): string {
  const { counts, rejected } = run.ledger;
  if (counts.vehicles === 0) return whyNoFixes(run);
  if (counts.vehicles > 1 && counts.vehicles === rejected.short_trip)
    return 'each vehicle has just one fix. If that column numbers the rows, name the right one with --map vehicle=COLUMN';
  return `no vehicle has ${plural(minPoints, 'point')} in a row less than ${gap} apart. Try a longer --gap or a lower --min-points.`;
}

/** Cuts each vehicle's fixes into trips, ordered by vehicle and time. */
export function tracesTrips(
  input: Input,
  options: TracesTripsOptions & { perTrip: true },
): Promise<Result<VehicleTrip>>;
export function tracesTrips(
  input: Input,
  options?: TracesTripsOptions & { perTrip?: false },
): Promise<Result<TripFix>>;
export function tracesTrips(
  input: Input,
  options: TracesTripsOptions,
): Promise<Result<TripFix | VehicleTrip>>;
export async function tracesTrips(input: Input, given: TracesTripsOptions = {}): Promise<Result<unknown>> {
  const options = settle(TRACES_TRIPS, given);
  const { splitOn, minPoints, perTrip = false } = options;
  const rules = parseTrackRules(options);
  const kept = keptColumns(options);
  const named = splitOn === undefined ? kept : [...kept, { flag: '--split-on', column: String(splitOn) }];
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, { named, needsSpeeds: !perTrip });
      const own = columnsFor(opened, perTrip ? { columns: PER_TRIP } : TRACES_TRIPS);
      const columns = withKept(own, kept, opened.sources[0]);
      if (perTrip && run.format(columns).geographic)
        columns.push({ name: ' line', type: 'line', planar: opened.params.planar });
      const { stage, params } = await groupTracks(
        run,
        opened,
        { label: 'trips', input, rules, needsSpeeds: !perTrip || named.length > 0 },
        cutTrips,
        (zone) => ({ format: run.format(columns, zone), minPoints, perTrip, keptCount: kept.length }),
      );
      if (run.ledger.counts.trips === 0) run.notes.push(`The table is empty: ${whyNoTrips(run, options)}`);
      return { format: params.format, rows: run.sorted([stage]) };
    },
    { geographic: true, reports: reportsOf(TRACES_TRIPS) },
  );
}
