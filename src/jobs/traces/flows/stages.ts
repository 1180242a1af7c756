import { combine } from '../../../columns/bytes.js';
import { record } from '../../../columns/record.js';
import { Clock } from '../../../columns/time/clock.js';
import { MINUTE } from '../../../columns/time/units.js';
import type { Grouping } from '../../../table/time/periods.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { shownPath } from '../../../run/output-system.js';
import { CellSender, gatherCells, quantileOf } from '../../../table/cells.js';
import type { Tally } from '../../../table/rejects.js';
import { periodFinder, writePeriod } from '../../../table/time/periods.js';
import { type TracksResult, withTracks } from '../tracks/by-vehicle.js';
import { TripCutter, type TripRules } from '../tracks/cut-trips.js';
import type { TrackParams } from '../tracks/tracks.js';
import { type PlaceRules, placesOf } from './places.js';

export const SENT = 'trips';

/** The fields before the duration are the key of the trip's cell. */
const TRIP = record({
  period: 'int32',
  origin: 'float64',
  destination: 'float64',
  duration: 'float64',
  metres: 'float64',
});

interface Cells {
  readonly places: PlaceRules;
  readonly by: Grouping[];
}

const hashOf = (place: number): number => combine(place | 0, (place / 2 ** 26) | 0);

export const sendTrips = kernel<
  TrackParams & Cells & { rules: TripRules; localZone?: string; partitions: number },
  TracksResult
>(import.meta.url, 'sendTrips', (params) => {
  const [places, sender] = [placesOf(params.places), new CellSender(params.partitions)];
  const [clock, periodOf] = [new Clock(params.localZone), periodFinder(params.by)];
  return (task) => {
    sender.clear();
    const counts = { trips: 0, outside_trips: 0 };
    const result = withTracks(task, params, counts, (tracks) => {
      const [{ order }, { times, xs, ys }] = [tracks, tracks.fixes];
      const cutter = new TripCutter(tracks, params.rules, counts);
      const send = (_trip: number, start: number, end: number, reach: number): void => {
        const [first, last] = [order[start], order[reach - 1]];
        const [origin, destination] = [places.at(xs[first], ys[first]), places.at(xs[last], ys[last])];
        if (Number.isNaN(origin + destination)) {
          counts.outside_trips++;
          return tracks.rejectAll(start, end, 'outside_zones');
        }
        // All periods of two places go to one task, which can then add them up for a report.
        const buffer = sender.bufferFor(combine(hashOf(origin), hashOf(destination)));
        const at = buffer.extend(TRIP.bytes);
        TRIP.period.set(buffer.view, at, periodOf(clock.local(times[first])));
        TRIP.origin.set(buffer.view, at, origin);
        TRIP.destination.set(buffer.view, at, destination);
        TRIP.duration.set(buffer.view, at, times[last] - times[first]);
        TRIP.metres.set(buffer.view, at, tracks.lengthOf(start, reach));
      };
      tracks.forEach((_vehicle, first, last) => cutter.cut(first, last, send));
    });
    sender.emit(task, SENT);
    return result;
  };
});

/** Over all the periods that were written. */
export type Route = [origin: number, destination: number, trips: number];

export const largestOf = (routes: Route[], most: number): Route[] =>
  routes.sort((a, b) => b[2] - a[2] || a[0] - b[0] || a[1] - b[1]).slice(0, most);

export interface FlowsWritten {
  readonly counts: Tally;
  /** For a report: the trips in the table, its pairs of places, and the largest of those. */
  readonly trips: number;
  readonly routeCount: number;
  readonly routes: Route[];
}

export const writeFlows = kernel<
  Cells & { format: RowFormat; minCount: number; listed: number },
  FlowsWritten
>(import.meta.url, 'writeFlows', ({ format, by, minCount, listed, ...params }) => {
  const [places, { shown }] = [placesOf(params.places), params.places];
  return (task) => {
    const { keys, counts: sizes, measured } = gatherCells(task, SENT, TRIP, [TRIP.duration, TRIP.metres]);
    const [writer, routes] = [new SortedWriter(task, format), new Map<string, Route>()];
    const [{ key, row }, counts] = [writer, { cells: 0, suppressed_cells: 0, suppressed_trips: 0 }];
    let trips = 0;
    sizes.forEach((size, cell) => {
      if (size < minCount) {
        counts.suppressed_cells++;
        counts.suppressed_trips += size;
        return;
      }
      const [period, origin, destination] = [TRIP.period, TRIP.origin, TRIP.destination].map((field) =>
        field.get(keys.view, keys.starts[cell]),
      );
      writePeriod(by, period, key, row);
      key.number(origin).number(destination);
      row.string(places.nameOf(origin)).string(places.nameOf(destination)).integer(size);
      row
        .decimal(quantileOf(measured[0], cell, 0.5) / MINUTE, 2)
        .decimal(quantileOf(measured[1], cell, 0.5), 2);
      const ends = format.geographic && origin !== destination ? [origin, destination] : [];
      if (format.geographic)
        row.line(
          shownPath(
            shown,
            ends.flatMap((place) => places.centreOf(place)),
          ),
        );
      row.end();
      writer.add();
      counts.cells++;
      trips += size;
      if (listed === 0) return;
      const name = `${origin} ${destination}`;
      routes.set(name, [origin, destination, (routes.get(name)?.[2] ?? 0) + size]);
    });
    writer.close();
    return { counts, trips, routeCount: routes.size, routes: largestOf([...routes.values()], listed) };
  };
});
