import { bytesOf } from '../../../columns/bytes.js';
import { Texts } from '../../../columns/texts.js';
import { SECOND } from '../../../columns/time/units.js';
import { newInts, textAt } from '../../../columns/workspace.js';
import { BatchEncoder } from '../../../formats/encode/batch-encoder.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import type { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Fixes } from '../read/fixes.js';
import type { Tracks } from './tracks.js';

/** Writes the trip whose fixes are `order[start .. end]`, and whose line is `order[start .. reach]`. */
type WriteTrip = (vehicle: number, trip: number, start: number, end: number, reach: number) => void;
type TripWriter = (tracks: Tracks, writer: SortedWriter, format: RowFormat, keptCount: number) => WriteTrip;

/** A row for each fix. */
export const fixWriter: TripWriter = ({ groups, fixes, order }, writer, format, keptCount) => {
  const { keys, count } = groups;
  const { times, xs, ys, speeds, carried } = fixes;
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

/** As the one text of a list. */
function lineCell({ xs, ys }: Fixes, line: Int32Array): Texts {
  const path = new Float64Array(2 * line.length);
  line.forEach((fix, at) => {
    path[2 * at] = xs[fix] + 0;
    path[2 * at + 1] = ys[fix] + 0;
  });
  return new Texts(bytesOf(path), Int32Array.of(0, path.byteLength));
}

/** A row for each trip, with the kept cells of its first fix. */
export const summaryWriter: TripWriter = ({ groups, fixes, order, distance }, writer, format, keptCount) => {
  const { times, xs, ys, carried } = fixes;
  const { key, row } = writer;
  const kept = carried.slice(0, keptCount);
  return (vehicle, trip, start, end, reach) => {
    let length = 0;
    for (let at = start + 1; at < reach; at++)
      length += distance(xs[order[at - 1]], ys[order[at - 1]], xs[order[at]], ys[order[at]]);
    const [first, last] = [order[start], order[reach - 1]];
    let rest = start;
    for (; format.geographic && reach - rest > FIXES_A_PART; rest += FIXES_A_PART) {
      key.text(groups.keys, vehicle).integer(rest);
      for (let column = 1; column < format.columns.length; column++) row.empty();
      row.text(lineCell(fixes, order.subarray(rest, rest + FIXES_A_PART)), 0).end();
      writer.add();
    }
    // The last part may begin at the first fix of the next trip, and must come before that.
    key.text(groups.keys, vehicle).integer(Math.min(rest, end - 1));
    row.integer(trip).text(groups.keys, vehicle).time(times[first]).time(times[last]);
    row
      .integer(end - start)
      .decimal(length, 2)
      .decimal((times[last] - times[first]) / SECOND, 6);
    for (const { starts, ends } of kept)
      row.text(textAt(starts[first], ends[first]), starts[first] < ends[first] ? 0 : undefined);
    // A line needs two positions.
    if (format.geographic)
      row.text(lineCell(fixes, first === last ? Int32Array.of(first, last) : order.subarray(rest, reach)), 0);
    row.end();
    writer.add();
  };
};
