import { BatchEncoder } from '../table/batch-encoder.js';
import type { RowFormat } from '../table/encoder.js';
import type { SortedWriter } from '../table/sorted.js';
import { SECOND } from '../table/units.js';
import { newInts, textAt } from '../table/workspace.js';
import type { Tracks } from './tracks.js';

/** Writes the trip whose fixes are `order[start .. end]`. */
type WriteTrip = (vehicle: number, trip: number, start: number, end: number) => void;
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

/** A row for each trip, with the kept cells of its first fix. */
export const summaryWriter: TripWriter = ({ groups, fixes, order, distance }, writer, format, keptCount) => {
  const { times, xs, ys, carried } = fixes;
  const { key, row } = writer;
  const kept = carried.slice(0, keptCount);
  return (vehicle, trip, start, end) => {
    let length = 0;
    for (let at = start + 1; at < end; at++)
      length += distance(xs[order[at - 1]], ys[order[at - 1]], xs[order[at]], ys[order[at]]);
    const [first, last] = [order[start], order[end - 1]];
    key.text(groups.keys, vehicle).integer(trip);
    row.integer(trip).text(groups.keys, vehicle).time(times[first]).time(times[last]);
    row
      .integer(end - start)
      .decimal(length, 2)
      .decimal((times[last] - times[first]) / SECOND, 6);
    for (const { starts, ends } of kept)
      row.text(textAt(starts[first], ends[first]), starts[first] < ends[first] ? 0 : undefined);
    if (format.geographic) {
      // A line needs two positions.
      const line = first === last ? [first, last] : [...order.subarray(start, end)];
      row.verbatim(JSON.stringify(line.map((fix) => [xs[fix], ys[fix]])));
    }
    row.end();
    writer.add();
  };
};
