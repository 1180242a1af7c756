import { compareBytes } from '../columns/bytes.js';
import { sortNearlySorted } from '../columns/sort.js';
import { type Distance, distanceFor } from '../geo/distance.js';
import type { Groups } from '../table/keyed.js';
import type { RejectLog } from '../table/rejects.js';
import type { Cells } from '../table/rows.js';
import { allBytes, newInts } from '../table/workspace.js';
import type { Fixes } from './fixes/fix-reader.js';
import { SpeedFilter } from './speed-filter.js';

// A track is all the fixes of one vehicle, in time order, with no repeats and no impossible jumps.

export interface TrackRules {
  readonly gap: number;
  readonly maxSpeed?: number;
}

export interface TrackParams extends TrackRules {
  readonly planar: boolean;
  readonly listRejects: boolean;
  readonly carriedCount: number;
  readonly hasSpeeds: boolean;
  /** For a report, how many trips and stops a task keeps. */
  readonly sampled?: number;
}

/** Some vehicles' tracks, in the workspace. */
export class Tracks {
  readonly fixes: Fixes;
  readonly distance: Distance;
  /** A track is a range of this list of fixes. */
  readonly order: Int32Array;
  private readonly bytes: Uint8Array;
  private readonly filter?: SpeedFilter;

  constructor(
    readonly groups: Groups,
    { planar, hasSpeeds, carriedCount, maxSpeed }: TrackParams,
    private readonly rejects: RejectLog,
  ) {
    const [times, xs, ys] = [0, 8, 16].map((offset) => groups.doubles(offset));
    const speeds = hasSpeeds ? groups.doubles(24) : groups.blanks();
    const carried = Array.from({ length: carriedCount }, (_, text) => groups.cells(text));
    this.fixes = { times, xs, ys, speeds, carried };
    this.distance = distanceFor(planar);
    this.order = newInts(groups.count);
    this.bytes = allBytes();
    if (maxSpeed !== undefined) this.filter = new SpeedFilter(this.fixes, this.distance, maxSpeed);
  }

  forEach(visit: (vehicle: number, start: number, end: number) => void): void {
    const { keys, starts } = this.groups;
    for (let vehicle = 0; vehicle < keys.count; vehicle++) {
      const start = starts[vehicle];
      let end = this.putInOrder(start, starts[vehicle + 1]);
      end = this.filter?.apply(this.order, start, end, (fix) => this.reject(fix, 'too_fast')) ?? end;
      visit(vehicle, start, end);
    }
  }

  reject(fix: number, reason: string): void {
    this.groups.reject(this.rejects, fix, reason);
  }

  compareCells({ starts, ends }: Cells, a: number, b: number): number {
    return compareBytes(this.bytes, starts[a], ends[a], this.bytes, starts[b], ends[b]);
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
    const { times } = this.fixes;
    let [rising, falling] = [0, 0];
    order[start] = start;
    for (let fix = start + 1; fix < end; fix++) {
      order[fix] = fix;
      if (times[fix] > times[fix - 1]) rising++;
      else if (times[fix] < times[fix - 1]) falling++;
    }
    if (rising === end - start - 1) return end;
    if (falling > rising) order.subarray(start, end).reverse();
    sortNearlySorted(order, start, end, this.compare);
    let kept = start + 1;
    for (let at = kept; at < end; at++) {
      if (times[order[at]] > times[order[kept - 1]]) order[kept++] = order[at];
      else this.reject(order[at], 'duplicate');
    }
    return kept;
  }
}
