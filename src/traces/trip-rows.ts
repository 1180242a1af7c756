import { BatchEncoder } from '../table/batch-encoder.js';
import type { RowFormat } from '../table/encoder.js';
import type { SortedWriter } from '../table/sorted.js';
import { SECOND } from '../table/units.js';
import { newInts, textAt } from '../table/workspace.js';
import type { Fixes } from './fixes/fix-reader.js';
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

const FIXES_AT_ONCE = 4096;

/** One flat JSON array, made in parts: an array for each fix of a long trip would take many times its text. */
function lineText({ xs, ys }: Fixes, line: Int32Array): string {
  const parts: string[] = [];
  for (let at = 0; at < line.length; at += FIXES_AT_ONCE)
    parts.push(Array.from(line.subarray(at, at + FIXES_AT_ONCE), (fix) => `${xs[fix]},${ys[fix]}`).join());
  return `[${parts.join()}]`;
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
    key.text(groups.keys, vehicle).integer(trip);
    row.integer(trip).text(groups.keys, vehicle).time(times[first]).time(times[last]);
    row
      .integer(end - start)
      .decimal(length, 2)
      .decimal((times[last] - times[first]) / SECOND, 6);
    for (const { starts, ends } of kept)
      row.text(textAt(starts[first], ends[first]), starts[first] < ends[first] ? 0 : undefined);
    // A line needs two positions.
    if (format.geographic)
      row.verbatim(
        lineText(fixes, first === last ? Int32Array.of(first, last) : order.subarray(start, reach)),
      );
    row.end();
    writer.add();
  };
};
