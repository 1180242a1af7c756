import { compareBytes } from '../../../columns/bytes.js';
import { record, type RecordLayout } from '../../../columns/record.js';
import type { Cells } from '../../../columns/rows.js';
import { sortNearlySorted, sortRange } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import { allBytes, newInts } from '../../../columns/workspace.js';
import { type Distance, distanceFor } from '../../../geo/distance.js';
import type { Groups } from '../../../table/keyed.js';
import type { RejectLog } from '../../../table/rejects.js';
import { coarseTick, type Listing, orderTies } from './coarse-times.js';
import { JumpFilter } from './jump-filter.js';
import type { Fixes } from '../read/fixes.js';
import { SpeedFilter } from './speed-filter.js';

// A track is all the fixes of one vehicle, in time order, with no repeats and no impossible jumps.

export interface TrackParams {
  readonly gap: number;
  readonly maxSpeed: number | 'auto' | 'none';
  readonly planar: boolean;
  readonly listRejects: boolean;
  readonly carriedCount: number;
  readonly hasSpeeds: boolean;
  /** The last carried column has the ids of trips. Those may overlap in time, so a track has one after another. */
  readonly hasOwnTrips: boolean;
}

/** What travels to a vehicle's partition. The carried columns follow it as texts. */
export const fixRecord = (hasSpeeds: boolean): RecordLayout<'time' | 'x' | 'y' | 'speed'> =>
  record({ time: 'float64', x: 'float64', y: 'float64', speed: hasSpeeds && 'float64' });

/** Some vehicles' tracks, in the workspace. */
export class Tracks {
  readonly fixes: Fixes;
  readonly distance: Distance;
  /** A track is a range of this list of fixes. */
  readonly order: Int32Array;
  private readonly bytes: Uint8Array;
  private readonly gap: number;
  private readonly tripIds?: Cells;
  private readonly filter?: SpeedFilter;
  private readonly jumps?: JumpFilter;
  /** The unit to which the times of the current track were cut, if several of its fixes share one. */
  private tick = 0;
  /** A taxi's trip is measured for the summary, and again for its row. */
  private measured = { start: 0, end: 0, length: 0 };

  constructor(
    readonly groups: Groups,
    { planar, hasSpeeds, carriedCount, maxSpeed, gap, hasOwnTrips }: TrackParams,
    private readonly rejects: RejectLog,
  ) {
    const { time, x, y, speed } = fixRecord(hasSpeeds);
    const [times, xs, ys, speeds] = [time, x, y, speed].map((field) => groups.doubles(field));
    const carried = Array.from({ length: carriedCount }, (_, text) => groups.cells(text));
    this.fixes = { times, xs, ys, speeds, carried };
    this.distance = distanceFor(planar);
    this.order = newInts(groups.count);
    this.bytes = allBytes();
    this.gap = gap;
    if (hasOwnTrips) this.tripIds = carried.at(-1);
    if (maxSpeed === 'auto') this.jumps = new JumpFilter(this.fixes, this.distance, planar, gap);
    else if (maxSpeed !== 'none') this.filter = new SpeedFilter(this.fixes, this.distance, maxSpeed);
  }

  forEach(visit: (vehicle: number, start: number, end: number) => void): void {
    const { keys, starts } = this.groups;
    for (let vehicle = 0; vehicle < keys.count; vehicle++) {
      const [start, end] = [starts[vehicle], starts[vehicle + 1]];
      for (let fix = start; fix < end; fix++) this.order[fix] = fix;
      visit(
        vehicle,
        start,
        this.tripIds ? this.cleanEachTrip(this.tripIds, start, end) : this.clean(start, end),
      );
    }
  }

  /** Where the fixes from `start` on are first parted, by a silence or by a jump that the vehicle stays at. */
  endOfRun(start: number, end: number): number {
    const { order, gap } = this;
    const { times } = this.fixes;
    const cuts = this.jumps?.cuts;
    let at = start + 1;
    while (at < end && times[order[at]] - times[order[at - 1]] < gap && !cuts?.[order[at]]) at++;
    return at;
  }

  reject(fix: number, reason: string): void {
    this.groups.reject(this.rejects, fix, reason);
  }

  /** Those of `order[start .. end]`. */
  rejectAll(start: number, end: number, reason: string): void {
    for (let at = start; at < end; at++) this.reject(this.order[at], reason);
  }

  /** In metres, of the line through `order[start .. end]`. */
  lengthOf(start: number, end: number): number {
    const [{ order, distance }, { xs, ys }] = [this, this.fixes];
    if (start === this.measured.start && end === this.measured.end) return this.measured.length;
    let length = 0;
    for (let at = start + 1; at < end; at++)
      length += distance(xs[order[at - 1]], ys[order[at - 1]], xs[order[at]], ys[order[at]]);
    this.measured = { start, end, length };
    return length;
  }

  compareCells({ starts, ends }: Cells, a: number, b: number): number {
    return compareBytes(this.bytes, starts[a], ends[a], this.bytes, starts[b], ends[b]);
  }

  private readonly tooFast = (fix: number): void => this.reject(fix, 'too_fast');

  /** Returns where the fixes end, once repeats and jumps are gone. */
  private clean(start: number, last: number): number {
    let end = this.putInOrder(start, last);
    end = this.filter?.apply(this.order, start, end, this.tick, this.tooFast) ?? end;
    return this.jumps?.apply(this.order, start, end, this.tick || SECOND, this.tooFast) ?? end;
  }

  private cleanEachTrip(ids: Cells, start: number, end: number): number {
    const [{ order }, { times }, trips] = [this, this.fixes, [] as Int32Array[]];
    sortRange(order, start, end, (a, b) => this.compareCells(ids, a, b) || a - b);
    for (let from = start, to = start; from < end; from = to) {
      while (to < end && this.compareCells(ids, order[to], order[from]) === 0) to++;
      trips.push(order.slice(from, this.clean(from, to)));
    }
    let kept = start;
    for (const trip of trips.sort((a, b) => times[a[0]] - times[b[0]])) {
      order.set(trip, kept);
      kept += trip.length;
    }
    return kept;
  }

  /** Every value has a say, so that the order of the input has none in which repeat is kept. */
  private readonly compare = (a: number, b: number): number => {
    const { times, xs, ys, speeds, carried } = this.fixes;
    let difference = times[a] - times[b] || xs[a] - xs[b] || ys[a] - ys[b] || speeds[a] - speeds[b];
    difference ||= Number(Number.isNaN(speeds[a])) - Number(Number.isNaN(speeds[b]));
    for (let i = 0; difference === 0 && i < carried.length; i++)
      difference = this.compareCells(carried[i], a, b);
    return difference || a - b;
  };

  /** Returns where the fixes end, once repeats are gone. */
  private putInOrder(start: number, end: number): number {
    const { order } = this;
    const { times, xs, ys } = this.fixes;
    let [rising, falling] = [0, 0];
    this.tick = 0;
    for (let at = start + 1; at < end; at++) {
      const step = times[order[at]] - times[order[at - 1]];
      if (step > 0) rising++;
      else if (step < 0) falling++;
    }
    if (rising === end - start - 1) return end;
    if (falling > rising) order.subarray(start, end).reverse();
    sortNearlySorted(order, start, end, this.compare);
    let [kept, isCrowded] = [start + 1, false];
    for (let at = kept; at < end; at++) {
      const fix = order[at];
      const last = order[kept - 1];
      if (times[fix] === times[last]) {
        if (xs[fix] === xs[last] && ys[fix] === ys[last]) {
          this.reject(fix, 'duplicate');
          continue;
        }
        isCrowded = true;
      }
      order[kept++] = fix;
    }
    if (!isCrowded) return kept;
    const isShuffled = 4 * Math.min(rising, falling) > rising + falling;
    return this.settleTies(
      start,
      kept,
      isShuffled ? 'shuffled' : falling > rising ? 'newest first' : 'oldest first',
    );
  }

  /** Several places at one time are all true if the clock is coarse. Otherwise the first is kept. */
  private settleTies(start: number, end: number, listing: Listing): number {
    const { order, fixes } = this;
    const track = order.subarray(start, end);
    this.tick = coarseTick(fixes, track);
    if (this.tick > 0) {
      orderTies(fixes, this.distance, track, listing);
      return end;
    }
    let kept = start + 1;
    for (let at = kept; at < end; at++) {
      if (fixes.times[order[at]] > fixes.times[order[kept - 1]]) order[kept++] = order[at];
      else this.reject(order[at], 'duplicate');
    }
    return kept;
  }
}
