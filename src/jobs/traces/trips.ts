import { MINUTE } from '../../columns/time/units.js';
import { settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { lineColumn } from '../../run/output-system.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import type { Fix } from './convert.js';
import { keptColumns, withKept } from './read/keep.js';
import { columnsFor, openFixes } from './read/open.js';
import { reportTraces, sampledBy } from './report/report.js';
import { Survey, type Surveyed } from './report/survey.js';
import { PER_TRIP, TRACES_TRIPS, type TracesTripsOptions, TRIP_ENDS } from './specs.js';
import { groupTracks, scanTracks, type TracksResult, withTracks } from './tracks/by-vehicle.js';
import { TripCutter, type TripRules } from './tracks/cut-trips.js';
import { findStops } from './tracks/find-stops.js';
import type { TrackParams } from './tracks/tracks.js';
import { accountForTrips, tripRulesOf } from './tracks/trip-account.js';
import { fixWriter, type RowShape, summaryWriter } from './tracks/trip-rows.js';

export interface TripFix extends Fix {
  /** From 1 within each vehicle. */
  trip: number;
}

/** It also has `start_lon`, `start_lat`, `end_lon` and `end_lat`, or the same with `x` and `y`. */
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

interface TripParams extends RowShape {
  readonly rules: TripRules;
  readonly perTrip: boolean;
  readonly sampled?: number;
}

/** The stops on the map of a report. */
const USUAL_STOP = { radius: 100, minDuration: 5 * MINUTE };

export const cutTrips = kernel<TrackParams & TripParams, TracksResult & { survey?: Surveyed }>(
  import.meta.url,
  'cutTrips',
  (params) => (task) => {
    const [writer, counts] = [new SortedWriter(task, params.format), { trips: 0 }];
    const survey = params.sampled === undefined ? undefined : new Survey(params.sampled, params.planar);
    const result = withTracks(task, params, counts, (tracks) => {
      const write = (params.perTrip ? summaryWriter : fixWriter)(tracks, writer, params);
      const cutter = new TripCutter(tracks, params.rules, counts);
      tracks.forEach((vehicle, first, last) => {
        survey?.addGaps(tracks, first, last);
        if (survey)
          findStops(tracks, first, last, { ...USUAL_STOP, gap: params.gap }, (from, to) =>
            survey.addStop(tracks, vehicle, from, to),
          );
        cutter.cut(first, last, (trip, start, end, reach) => {
          write(vehicle, trip, start, end, reach);
          survey?.addTrip(tracks, vehicle, start, reach, trip);
        });
      });
    });
    writer.close();
    return { ...result, survey: survey?.finish() };
  },
);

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
  const [{ perTrip = false }, kept] = [options, keptColumns(options)];
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, {
        named: kept,
        needsSpeeds: !perTrip,
        split: options,
      });
      const { shown, sources } = opened;
      const own = columnsFor(opened, perTrip ? { columns: PER_TRIP } : TRACES_TRIPS);
      const ends = perTrip ? columnsFor(opened, { columns: TRIP_ENDS }) : [];
      const columns = [...withKept(own, kept, sources[0], ends), ...ends];
      if (perTrip && run.format(columns).geographic) columns.push(lineColumn(shown));
      const scanned = await scanTracks(run, opened, options, { needsSpeeds: !perTrip || kept.length > 0 });
      const format = run.format(columns, scanned.zone);
      const stage = await groupTracks(run, scanned, 'trips', cutTrips, {
        ...{ format, shown, keptCount: kept.length, perTrip },
        rules: tripRulesOf(opened, options),
        sampled: sampledBy(run, scanned),
      });
      accountForTrips(run, options);
      reportTraces(run, 'trips', input, scanned, stage.results);
      return { format, rows: run.sorted([stage]) };
    },
    { geographic: true, reports: reportsOf(TRACES_TRIPS) },
  );
}
