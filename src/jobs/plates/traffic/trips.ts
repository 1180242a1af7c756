import { unpackEach } from '../../../columns/block.js';
import { Clock } from '../../../columns/time/clock.js';
import { Intervals } from '../../../columns/time/intervals.js';
import { HOUR, MINUTE } from '../../../columns/time/units.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import type { Tally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
import { placeOf } from '../conflict-rows.js';
import { parseRule } from '../options.js';
import { openReads } from '../read/open.js';
import { splitKey } from '../read/plate.js';
import { newTripSurvey, reportTrips, type TripSurvey } from '../report/traffic.js';
import { type CheckedParams, checkReads, readRecords } from '../scan/checked.js';
import type { CheckedTracks } from '../scan/conflicts.js';
import { carriedBy } from '../scan/records.js';
import { Track } from '../scan/track.js';
import { PLATES_TRIPS, type PlatesTripsOptions } from '../specs.js';
import { journeysOf, passagesIn } from './journeys.js';

export interface PlateTrip {
  /** From 1 for each vehicle. */
  trip: number;
  plate: string;
  plate_type: string;
  start: string | number;
  end: string | number;
  from_camera: string;
  to_camera: string;
  reads: number;
}

interface TripParams extends CheckedParams {
  readonly gap: number;
  readonly minCameras: number;
  readonly format: RowFormat;
}

const noCounts = (): Tally => ({ trips: 0, trip_reads: 0, lone_reads: 0, faulty_reads: 0 });

export const writeTrips = kernel<TripParams, TripSurvey & { rejected: Tally; counts: Tally }>(
  import.meta.url,
  'writeTrips',
  (params) => {
    const [track, hours] = [new Track(params, params.faulty), new Intervals(HOUR, new Clock(params.zone))];
    return (task) => {
      const [writer, counts, survey] = [new SortedWriter(task, params.format), noCounts(), newTripSurvey()];
      const { key, row } = writer;
      for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
        for (let vehicle = 0; vehicle < tracks.keys.count; vehicle++) {
          const { times, count } = track.load(tracks, tracks.starts[vehicle], tracks.starts[vehicle + 1]);
          counts.faulty_reads += tracks.starts[vehicle + 1] - tracks.starts[vehicle] - count;
          const [plate, type] = splitKey(tracks.keys.string(vehicle));
          let trip = 0;
          for (const journey of journeysOf(track, params.gap)) {
            const isTrip = passagesIn(track, journey) >= params.minCameras;
            counts[isTrip ? 'trip_reads' : 'lone_reads'] += journey.length;
            if (!isTrip) continue;
            const ends = [journey[0], journey.at(-1)!];
            const [start, end] = ends.map((at) => times[at]);
            key.text(tracks.keys, vehicle).integer(++trip);
            row.integer(trip).string(plate).string(type).time(start).time(end);
            for (const at of ends) row.string(placeOf(params.names, track.sighting(at)));
            row.integer(journey.length).end();
            writer.add();
            survey.byHour[Math.floor(hours.ofDay(start) / HOUR)]++;
            survey.byMinutes[Math.min(survey.byMinutes.length - 1, Math.floor((end - start) / MINUTE))]++;
          }
          counts.trips += trip;
        }
      }
      writer.close();
      return { rejected: {}, counts, ...survey };
    };
  },
);

/** Each vehicle's trips from camera to camera, ordered by plate and time. */
export async function platesTrips(input: Input, given: PlatesTripsOptions = {}): Promise<Result<PlateTrip>> {
  const options = settle(PLATES_TRIPS, given);
  const [rule, { gap, minCameras }] = [parseRule(options), valuesOf(PLATES_TRIPS.options, options)];
  return runJob(
    options,
    async (run) => {
      const opened = await openReads(run, input, options);
      const carried = { ...carriedBy(opened), looks: false, ids: false };
      const scanned = await readRecords(run, opened, { carried });
      const { tracks, params, plates, explain } = await checkReads(run, opened, scanned, rule, carried);
      explain();
      const format = run.format(columnsOf(PLATES_TRIPS, opened.timeType), scanned.zone);
      const written = await run.engine.group(
        'trips',
        writeTrips,
        { ...params, gap, minCameras, format },
        { inputs: { tracks } },
      );
      tracks.release();
      const counts = Object.assign(run.ledger.counts, { plates }, noCounts());
      run.account(written);
      if (counts.trips === 0 && counts.lone_reads > 0)
        run.notes.push(
          `The table is empty: no vehicle passed ${plural(minCameras, 'camera')} without a gap. Raise --gap, or lower --min-cameras.`,
        );
      reportTrips(run, input, written.results);
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(PLATES_TRIPS) },
  );
}
