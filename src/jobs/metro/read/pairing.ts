import { sortRange } from '../../../columns/sort.js';
import type { Batch, Groups } from '../../../table/keyed.js';
import { type Legs, NO_RECORD } from './legs.js';
import { TAP } from './records.js';
import { ENTRY } from './rules.js';
import { UNKNOWN_STATION } from './stations.js';

/** Turns each card's records into legs. */
export interface LegReader {
  /** Takes in the records of a partition. */
  load(groups: Groups): void;
  /** The legs of the records `first .. end`. Those that repeat another are reported instead. */
  read(first: number, end: number, legs: Legs, onRepeat: (record: number) => void): void;
}

export class TapPairer implements LegReader {
  private times = new Float64Array(0);
  /** The kind above the station, so that at one instant entries sort before exits. */
  private codes = new Int32Array(0);
  private order = new Int32Array(0);

  constructor(private readonly stationsOfPiece: readonly Uint16Array[]) {}

  load({ batches, count }: Groups): void {
    if (count > this.times.length) {
      const size = Math.ceil(1.1 * count);
      [this.times, this.codes, this.order] = [
        new Float64Array(size),
        new Int32Array(size),
        new Int32Array(size),
      ];
    }
    for (const batch of batches) this.place(batch);
  }

  read(first: number, end: number, legs: Legs, onRepeat: (record: number) => void): void {
    const { times, codes, order } = this;
    let count = end - first;
    // Logs come in time order, so only taps at one instant usually need sorting.
    let rising = true;
    let ties = false;
    order[0] = first;
    for (let tap = first + 1; tap < end; tap++) {
      order[tap - first] = tap;
      if (times[tap] > times[tap - 1]) continue;
      ties = true;
      if (times[tap] < times[tap - 1] || codes[tap] < codes[tap - 1]) rising = false;
    }
    if (!rising) sortRange(order, 0, count, this.compare);
    if (ties) {
      let kept = 1;
      for (let i = 1; i < count; i++) {
        const tap = order[i];
        if (times[tap] === times[order[kept - 1]] && codes[tap] === codes[order[kept - 1]]) onRepeat(tap);
        else order[kept++] = tap;
      }
      count = kept;
    }
    pairTaps(times, codes, order, count, legs);
  }

  private readonly compare = (a: number, b: number): number =>
    this.times[a] - this.times[b] || this.codes[a] - this.codes[b] || a - b;

  private place({ piece, view, payloads, places }: Batch): void {
    const { times, codes } = this;
    const stations = this.stationsOfPiece[piece];
    for (let i = 0; i < places.length; i++) {
      const at = payloads[i];
      times[places[i]] = TAP.time.get(view, at);
      codes[places[i]] = (TAP.kind.get(view, at) << 16) | stations[TAP.station.get(view, at)];
    }
  }
}

/** A trip is an entry directly followed by an exit. At one instant, an exit closes an open trip first. */
function pairTaps(
  times: Float64Array,
  codes: Int32Array,
  order: Int32Array,
  count: number,
  legs: Legs,
): void {
  legs.reset(count);
  let isOpen = false;
  for (let start = 0, end = 0; start < count; start = end) {
    const first = order[start];
    if (start + 2 < count && codes[first] >> 16 === ENTRY) {
      // The usual case, taken in one step: an entry, an exit and the next tap, at three instants.
      const second = order[start + 1];
      if (
        codes[second] >> 16 !== ENTRY &&
        times[first] < times[second] &&
        times[second] < times[order[start + 2]]
      ) {
        legs.add(codes[first] & 0xffff, times[first], first, codes[second] & 0xffff, times[second], second);
        isOpen = false;
        end = start + 2;
        continue;
      }
    }
    // The taps of this instant: entries from `start`, then exits from `firstExit`.
    const time = times[first];
    let firstExit = start;
    for (; end < count && times[order[end]] === time; end++)
      if (codes[order[end]] >> 16 === ENTRY) firstExit++;
    for (let entry = start, exit = firstExit; entry < firstExit || exit < end;) {
      if (exit < end && (isOpen || entry === firstExit)) {
        if (!isOpen) legs.open(UNKNOWN_STATION, NaN, NO_RECORD);
        legs.close(codes[order[exit]] & 0xffff, time, order[exit++]);
        isOpen = false;
      } else {
        legs.open(codes[order[entry]] & 0xffff, time, order[entry++]);
        isOpen = true;
      }
    }
  }
}
