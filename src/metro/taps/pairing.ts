import { sequence, sortRange } from '../../columns/sort.js';
import type { Groups } from '../../table/keyed.js';
import { type Legs, NO_RECORD } from './legs.js';
import { TAP, TRIP } from './read.js';
import { ENTRY } from './rules.js';
import { UNKNOWN_STATION } from './stations.js';

/** Turns the records of one card into legs, and reports those that repeat another. */
export type LegReader = (
  groups: Groups,
  card: number,
  legs: Legs,
  onRepeat: (record: number) => void,
) => void;

export function tapPairer(stationsOfPiece: readonly Uint16Array[]): LegReader {
  let times = new Float64Array(0);
  /** The kind above the station, so that at one instant entries sort before exits. */
  let codes = new Int32Array(0);
  let order: Int32Array = new Int32Array(0);
  const compare = (a: number, b: number): number => times[a] - times[b] || codes[a] - codes[b] || a - b;

  return ({ starts, view, payloads, pieces }, card, legs, onRepeat) => {
    const first = starts[card];
    let count = starts[card + 1] - first;
    if (count > times.length)
      [times, codes, order] = [new Float64Array(2 * count), new Int32Array(2 * count), sequence(2 * count)];
    let rising = true;
    for (let tap = 0; tap < count; tap++) {
      const at = payloads[first + tap];
      const station = stationsOfPiece[pieces[first + tap]][view.getUint16(at + TAP.station, true)];
      times[tap] = view.getFloat64(at + TAP.time, true);
      codes[tap] = (view.getUint8(at + TAP.kind) << 16) | station;
      order[tap] = tap;
      if (tap > 0 && times[tap] <= times[tap - 1]) rising = false;
    }
    if (!rising) {
      sortRange(order, 0, count, compare);
      let kept = 1;
      for (let i = 1; i < count; i++) {
        const tap = order[i];
        if (times[tap] === times[order[kept - 1]] && codes[tap] === codes[order[kept - 1]])
          onRepeat(first + tap);
        else order[kept++] = tap;
      }
      count = kept;
    }
    pairTaps(times, codes, order, count, first, legs);
  };
}

/** A trip is an entry directly followed by an exit. At one instant, an exit closes an open trip first. */
function pairTaps(
  times: Float64Array,
  codes: Int32Array,
  order: Int32Array,
  count: number,
  firstRecord: number,
  legs: Legs,
): void {
  legs.reset(count);
  let isOpen = false;
  for (let start = 0, end = 0; start < count; start = end) {
    // The taps of this instant: entries from `start`, then exits from `firstExit`.
    const time = times[order[start]];
    let firstExit = start;
    for (; end < count && times[order[end]] === time; end++)
      if (codes[order[end]] >> 16 === ENTRY) firstExit++;
    for (let entry = start, exit = firstExit; entry < firstExit || exit < end;) {
      if (exit < end && (isOpen || entry === firstExit)) {
        if (!isOpen) legs.open(UNKNOWN_STATION, NaN, NO_RECORD);
        legs.close(codes[order[exit]] & 0xffff, time, firstRecord + order[exit++]);
        isOpen = false;
      } else {
        legs.open(codes[order[entry]] & 0xffff, time, firstRecord + order[entry++]);
        isOpen = true;
      }
    }
  }
}

/** For input that already has a row a trip. */
export function tripSorter(stationsOfPiece: readonly Uint16Array[]): LegReader {
  let order: Int32Array = new Int32Array(0);
  let current: Groups;
  const time = (record: number, field: number): number =>
    current.view.getFloat64(current.payloads[record] + field, true);
  const station = (record: number, field: number): number =>
    stationsOfPiece[current.pieces[record]][current.view.getUint16(current.payloads[record] + field, true)];
  const inferred = (record: number): number =>
    current.view.getUint8(current.payloads[record] + TRIP.inferred);
  /** A trip with no entry stands at its exit, and one with no exit after those that have one. */
  const start = (record: number): number =>
    Number.isNaN(time(record, TRIP.entered)) ? time(record, TRIP.exited) : time(record, TRIP.entered);
  const length = (record: number): number => {
    const taken = time(record, TRIP.exited) - time(record, TRIP.entered);
    return !Number.isNaN(taken)
      ? taken
      : Number.isNaN(time(record, TRIP.entered))
        ? -Number.MAX_VALUE
        : Number.MAX_VALUE;
  };
  const compare = (a: number, b: number): number =>
    start(a) - start(b) ||
    length(a) - length(b) ||
    station(a, TRIP.origin) - station(b, TRIP.origin) ||
    station(a, TRIP.destination) - station(b, TRIP.destination) ||
    inferred(a) - inferred(b);

  return (groups, card, legs, onRepeat) => {
    current = groups;
    const first = groups.starts[card];
    const count = groups.starts[card + 1] - first;
    if (count > order.length) order = new Int32Array(2 * count);
    let rising = true;
    for (let i = 0; i < count; i++) {
      order[i] = first + i;
      if (i > 0 && start(first + i) <= start(first + i - 1)) rising = false;
    }
    if (!rising) sortRange(order, 0, count, (a, b) => compare(a, b) || a - b);
    legs.reset(count);
    for (let i = 0; i < count; i++) {
      const record = order[i];
      if (!rising && i > 0 && compare(order[i - 1], record) === 0) {
        onRepeat(record);
        continue;
      }
      legs.open(station(record, TRIP.origin), time(record, TRIP.entered), record);
      legs.close(station(record, TRIP.destination), time(record, TRIP.exited), NO_RECORD);
      legs.inferred[legs.count - 1] = inferred(record);
    }
  };
}
