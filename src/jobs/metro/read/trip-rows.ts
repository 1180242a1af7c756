import { sortRange } from '../../../columns/sort.js';
import type { Batch, Groups } from '../../../table/keyed.js';
import { Legs, NO_RECORD } from './legs.js';
import type { LegReader } from './pairing.js';
import { TRIP } from './records.js';

/** For input that already has a row a trip: it only sorts them, and drops repeats. */
export class TripSorter implements LegReader {
  private readonly rows = new Legs();
  private order = new Int32Array(0);

  constructor(private readonly stationsOfPiece: readonly Uint16Array[]) {}

  load({ batches, count }: Groups): void {
    this.rows.reset(count);
    if (count > this.order.length) this.order = new Int32Array(count);
    for (const batch of batches) this.place(batch);
  }

  read(first: number, end: number, legs: Legs, onRepeat: (record: number) => void): void {
    const { rows, order } = this;
    let rising = true;
    for (let row = first; row < end; row++) {
      order[row] = row;
      if (row > first && rows.knownTime(row) <= rows.knownTime(row - 1)) rising = false;
    }
    if (!rising) sortRange(order, first, end, (a, b) => this.compare(a, b) || a - b);
    legs.reset(end - first);
    for (let i = first; i < end; i++) {
      const row = order[i];
      if (!rising && i > first && this.compare(order[i - 1], row) === 0) {
        onRepeat(row);
        continue;
      }
      legs.add(
        rows.origins[row],
        rows.entered[row],
        row,
        rows.destinations[row],
        rows.exited[row],
        NO_RECORD,
      );
      legs.inferred[legs.count - 1] = rows.inferred[row];
    }
  }

  private compare(a: number, b: number): number {
    const { rows } = this;
    return (
      rows.knownTime(a) - rows.knownTime(b) ||
      this.length(a) - this.length(b) ||
      rows.origins[a] - rows.origins[b] ||
      rows.destinations[a] - rows.destinations[b] ||
      rows.inferred[a] - rows.inferred[b]
    );
  }

  /** At one instant, a trip that lacks its entry comes first, and one that lacks its exit last. */
  private length(row: number): number {
    const { entered, exited } = this.rows;
    if (Number.isNaN(entered[row])) return -Number.MAX_VALUE;
    return Number.isNaN(exited[row]) ? Number.MAX_VALUE : exited[row] - entered[row];
  }

  private place({ piece, view, payloads, places }: Batch): void {
    const { origins, destinations, entered, exited, inferred } = this.rows;
    const stations = this.stationsOfPiece[piece];
    for (let i = 0; i < places.length; i++) {
      const at = payloads[i];
      const row = places[i];
      entered[row] = TRIP.entered.get(view, at);
      exited[row] = TRIP.exited.get(view, at);
      origins[row] = stations[TRIP.origin.get(view, at)];
      destinations[row] = stations[TRIP.destination.get(view, at)];
      inferred[row] = TRIP.inferred.get(view, at);
    }
  }
}
