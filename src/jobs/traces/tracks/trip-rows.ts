import { SECOND } from '../../../columns/time/units.js';
import { newDoubles, newInts, textAt } from '../../../columns/workspace.js';
import { BatchEncoder } from '../../../formats/encode/batch-encoder.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import type { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Path } from '../../../geo/geometry.js';
import { type OutputSystem, shownPath, showPositions } from '../../../run/output-system.js';
import type { Tracks } from './tracks.js';

/** Writes the trip whose fixes are `order[start .. end]`, and whose line is `order[start .. reach]`. */
type WriteTrip = (vehicle: number, trip: number, start: number, end: number, reach: number) => void;
type TripWriter = (tracks: Tracks, writer: SortedWriter, shape: RowShape) => WriteTrip;

export interface RowShape {
  readonly format: RowFormat;
  readonly shown: OutputSystem;
  /** The first so many of the carried columns are written. */
  readonly keptCount: number;
}

/** A row for each fix. */
export const fixWriter: TripWriter = ({ groups, fixes, order }, writer, { format, keptCount, shown }) => {
  const { keys, count } = groups;
  const { times, speeds, carried } = fixes;
  const [xs, ys] = [fixes.xs, fixes.ys].map((own) => {
    if (!shown.move) return own;
    const copy = newDoubles(count);
    copy.set(own);
    return copy;
  });
  showPositions(shown, xs, ys, count);
  const [trips, starts, ends] = [newInts(count), newInts(count), newInts(count)];
  const encoder = new BatchEncoder(format, [
    trips,
    { starts, ends },
    times,
    xs,
    ys,
    speeds,
    ...carried.slice(0, keptCount),
  ]);
  return (vehicle, trip, start, end) => {
    const idStart = keys.bytes.byteOffset + keys.starts[vehicle];
    const idEnd = idStart + keys.byteLength(vehicle);
    for (let at = start; at < end; at++) {
      const fix = order[at];
      trips[fix] = trip;
      starts[fix] = idStart;
      ends[fix] = idEnd;
    }
    encoder.encode(order, start, end, (rows, first) => {
      writer.key.text(keys, vehicle).integer(first);
      writer.addEncoded(rows, encoder.takeGuarded());
    });
  };
};

/** A longer line is written in parts, so that no row is many megabytes long. */
const FIXES_A_PART = 4096;

/** A row for each trip, with the kept cells of its first fix. */
export const summaryWriter: TripWriter = (tracks, writer, { format, keptCount, shown }) => {
  const [{ groups, order }, { times, xs, ys, carried }, { key, row }] = [tracks, tracks.fixes, writer];
  const kept = carried.slice(0, keptCount);
  const pathOf = (fixes: ArrayLike<number>): Path => {
    const path: Path = [];
    for (let at = 0; at < fixes.length; at++) path.push(xs[fixes[at]], ys[fixes[at]]);
    return shownPath(shown, path);
  };
  return (vehicle, trip, start, end, reach) => {
    const [first, last] = [order[start], order[reach - 1]];
    let rest = start;
    for (; format.geographic && reach - rest > FIXES_A_PART; rest += FIXES_A_PART) {
      key.text(groups.keys, vehicle).integer(rest);
      for (let column = 1; column < format.columns.length; column++) row.empty();
      row.line(pathOf(order.subarray(rest, rest + FIXES_A_PART))).end();
      writer.add();
    }
    // The last part may begin at the first fix of the next trip, and must come before that.
    key.text(groups.keys, vehicle).integer(Math.min(rest, end - 1));
    row.integer(trip).text(groups.keys, vehicle).time(times[first]).time(times[last]);
    row
      .integer(end - start)
      .decimal(tracks.lengthOf(start, reach), 2)
      .decimal((times[last] - times[first]) / SECOND, 6);
    for (const { starts, ends } of kept)
      row.text(textAt(starts[first], ends[first]), starts[first] < ends[first] ? 0 : undefined);
    const endpoints = pathOf([first, last]);
    for (const value of endpoints) row.decimal(value, shown.planar ? 3 : 8);
    // A line needs two positions.
    if (format.geographic) row.line(first === last ? endpoints : pathOf(order.subarray(rest, reach)));
    row.end();
    writer.add();
  };
};
