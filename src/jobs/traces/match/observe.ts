import { DoubleList, IntList } from '../../../columns/lists.js';
import { SECOND } from '../../../columns/time/units.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import type { Fixes } from '../read/fixes.js';
import { SPACING } from './model.js';

/** A vehicle stands if its fixes keep so near to their mean for so long, and hop about more often than a slow drive would. */
const STAY = { hops: 12, ticks: 30 * SECOND, metres: 40 };
/** In m/s². No car swerves or brakes harder for seconds on end. */
const ACCELERATION = 4;

/**
 * What the model sees of a trip: its first and last fix, and those that lie `SPACING` apart. The fixes of a vehicle that
 * stands are one observation, or their noise would outvote the drive.
 */
export class Observer {
  /** By observation: the first and the last of its fixes, by their places in the track. */
  readonly firsts = new IntList();
  readonly lasts = new IntList();
  /** A clock that runs only while the vehicle may have been anywhere, and so could make a detour. */
  readonly times = new DoubleList();
  readonly xs = new DoubleList();
  readonly ys = new DoubleList();
  /** The places of the fixes that no car could have swerved to. */
  readonly spikes = new IntList();
  private fixes!: Fixes;
  private order!: Int32Array;
  private east = 1;
  private readonly north: number;
  /** The mean of the latest `endOfStay`. */
  private meanX = 0;
  private meanY = 0;

  constructor(
    private readonly planar: boolean,
    private readonly radius: number,
  ) {
    this.north = metresNorth(planar);
  }

  /** The trip is `order[start .. end]`. */
  observe(fixes: Fixes, order: Int32Array, start: number, end: number): void {
    const { times, xs, ys } = (this.fixes = fixes);
    this.order = order;
    for (const list of [this.firsts, this.lasts, this.times, this.xs, this.ys, this.spikes]) list.length = 0;
    for (let at = start, x = Infinity, y = 0, unseen = 0, stayFrom = start; at < end; at++) {
      if (this.squareTo(at, x, y) < SPACING * SPACING && at < end - 1) continue;
      this.east = metresEast(this.planar, ys[order[at]]);
      if (this.isSpike(at, start, end)) {
        this.spikes.push(at);
        continue;
      }
      const stayEnd = at < stayFrom ? at : this.endOfStay(at, end);
      let [first, last] = [at, at];
      if (
        stayEnd > at &&
        times[order[stayEnd - 1]] - times[order[at]] >= STAY.ticks &&
        this.hopsIn(at, stayEnd) >= STAY.hops
      ) {
        [x, y, stayFrom] = [this.meanX, this.meanY, stayEnd];
        // Less the fixes of its coming and going.
        for (last = stayEnd - 1; first < last && this.squareTo(first + 1, x, y) < this.squareTo(first, x, y);)
          first++;
        while (last > first && this.squareTo(last - 1, x, y) < this.squareTo(last, x, y)) last--;
        if (first > start && at === start) this.add(at, at, 0, xs[order[at]], ys[order[at]]);
      } else [x, y] = [xs[order[at]], ys[order[at]]];
      if (first > start) unseen += times[order[first]] - times[order[first - 1]];
      this.add(first, (at = last), unseen, x, y);
    }
  }

  /** In a straight line, between two observations. */
  metresBetween(from: number, to: number): number {
    const [xs, ys] = [this.xs.values, this.ys.values];
    return Math.hypot(
      (xs[to] - xs[from]) * metresEast(this.planar, ys[from]),
      (ys[to] - ys[from]) * this.north,
    );
  }

  private add(first: number, last: number, time: number, x: number, y: number): void {
    this.firsts.push(first);
    this.lasts.push(last);
    this.times.push(time);
    this.xs.push(x);
    this.ys.push(y);
  }

  private squareTo(at: number, x: number, y: number): number {
    const dx = (this.fixes.xs[this.order[at]] - x) * this.east;
    const dy = (this.fixes.ys[this.order[at]] - y) * this.north;
    return dx * dx + dy * dy;
  }

  /** Where the fixes from `start` on leave their mean, twice in a row. */
  private endOfStay(start: number, end: number): number {
    const { xs, ys } = this.fixes;
    let x = xs[this.order[start]];
    let y = ys[this.order[start]];
    let stayEnd = start + 1;
    for (let at = stayEnd, count = 1; at < end && at <= stayEnd + 1; at++) {
      if (this.squareTo(at, x, y) > STAY.metres * STAY.metres) continue;
      x += (xs[this.order[at]] - x) / ++count;
      y += (ys[this.order[at]] - y) / count;
      stayEnd = at + 1;
    }
    this.meanX = x;
    this.meanY = y;
    return stayEnd;
  }

  /** How many observations the fixes would make, after the first. */
  private hopsIn(start: number, end: number): number {
    const [{ xs, ys }, { order }] = [this.fixes, this];
    let hops = 0;
    for (let at = start + 1, from = order[start]; at < end; at++)
      if (this.squareTo(at, xs[from], ys[from]) >= SPACING * SPACING) [hops, from] = [hops + 1, order[at]];
    return hops;
  }

  /** How many metres further than any car could a fix lies from the steady way between its neighbours. */
  private swerveAt(at: number, start: number, end: number): number {
    if (at <= start || at >= end - 1) return 0;
    const { times, xs, ys } = this.fixes;
    const before = this.order[at - 1];
    const after = this.order[at + 1];
    const since = (times[this.order[at]] - times[before]) / SECOND;
    const until = (times[after] - times[this.order[at]]) / SECOND;
    // Fixes that share a time of a coarse clock tell nothing of speed.
    if (since * until === 0) return 0;
    const share = since / (since + until);
    const x = xs[before] + share * (xs[after] - xs[before]);
    const y = ys[before] + share * (ys[after] - ys[before]);
    return Math.sqrt(this.squareTo(at, x, y)) - (ACCELERATION * since * until) / 2;
  }

  /** A spike makes its neighbours seem to swerve too, but less. */
  private isSpike(at: number, start: number, end: number): boolean {
    const swerve = this.swerveAt(at, start, end);
    return (
      swerve > this.radius &&
      swerve > this.swerveAt(at - 1, start, end) &&
      swerve > this.swerveAt(at + 1, start, end)
    );
  }
}
