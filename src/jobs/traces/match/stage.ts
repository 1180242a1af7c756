import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { type OutputSystem, shownPath } from '../../../run/output-system.js';
import { roadsIn } from '../read/roads.js';
import { RoadSurvey } from '../report/road-survey.js';
import { type TracksResult, withTracks } from '../tracks/by-vehicle.js';
import { TripCutter, type TripRules } from '../tracks/cut-trips.js';
import type { TrackParams } from '../tracks/tracks.js';
import { Matcher, type RouteVisitor } from './matcher.js';
import { forEachPass, Pass, pathOf } from './passes.js';
import { type SpeedRules, SpeedSender } from './speeds.js';

export interface MatchParams {
  readonly format: RowFormat;
  readonly shown: OutputSystem;
  readonly rules: TripRules;
  readonly speeds?: SpeedRules;
  readonly surveys: boolean;
}

export const matchTrips = kernel<TrackParams & MatchParams, TracksResult>(
  import.meta.url,
  'matchTrips',
  (params, broadcast) => {
    const [roads, pass, { format, shown }] = [roadsIn(broadcast), new Pass(), params];
    const matcher = new Matcher(roads);
    return (task) => {
      const writer = new SortedWriter(task, format);
      const [speeds, survey] = [
        params.speeds && new SpeedSender(params.speeds),
        params.surveys ? new RoadSurvey() : undefined,
      ];
      const counts = { trips: 0, passes: 0, matched_m: 0, unmatched_stretches: 0, unmatched_m: 0 };
      const result = withTracks(task, params, counts, (tracks) => {
        const [{ key, row }, { keys }, cutter] = [
          writer,
          tracks.groups,
          new TripCutter(tracks, params.rules, counts),
        ];
        let [vehicle, trip, tripEnd, rows] = [0, 0, 0, 0];
        const visitor: RouteVisitor = {
          route(route) {
            counts.matched_m += Math.round(route.length);
            survey?.addRoute(route);
            forEachPass(roads, route, pass, () => {
              key.text(keys, vehicle).integer(rows++);
              row.integer(trip).text(keys, vehicle).text(roads.names, pass.road);
              row.time(pass.entered).time(pass.left).decimal(pass.metres, 2);
              if (format.geographic) row.line(shownPath(shown, pathOf(roads, route, pass.first, pass.end)));
              row.end();
              writer.add();
              speeds?.add(pass);
              counts.passes++;
            });
          },
          unmatched(start, end) {
            // A trip's line may end at the first fix of the next, which accounts for that.
            if (start >= tripEnd) return;
            counts.unmatched_stretches++;
            counts.unmatched_m += Math.round(tracks.lengthOf(start, end));
            survey?.addUnmatched(tracks, vehicle, start, end);
            tracks.rejectAll(start, Math.min(end, tripEnd), 'unmatched');
          },
        };
        tracks.forEach((own, first, last) => {
          [vehicle, rows] = [own, 0];
          speeds?.beginVehicle();
          cutter.cut(first, last, (number, start, end, reach) => {
            [trip, tripEnd] = [number, end];
            matcher.match(tracks.fixes, tracks.order, start, reach, visitor);
          });
        });
      });
      writer.close();
      speeds?.emit(task);
      survey?.emit(task);
      return result;
    };
  },
);
