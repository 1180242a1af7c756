import { firstWhere } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import { type Distance, withSlack } from '../../../geo/distance.js';
import type { Fixes } from '../read/fixes.js';

/** How many fixes of one level stay open as predecessors: the first, and the latest. */
const RIVALS = 64;
const NONE = -1;

/**
 * Keeps the most fixes of a track that one vehicle could have driven through, and of equally many, those
 * with the shortest path. A fix's level is the length of the longest such chain that leads to it. What is
 * reached from a level is also reached from those below, by the triangle inequality, so the level is
 * found by bisection, as for a longest increasing subsequence.
 */
export class SpeedFilter {
  private readonly metresPerTick: number;
  private tick = 0;
  /** By fix: the one before it in its best chain, that chain's length, and the previous fix of its level. */
  private readonly before: Int32Array;
  private readonly path: Float64Array;
  private readonly rival: Int32Array;
  /** By level. */
  private readonly first: Int32Array;
  private readonly latest: Int32Array;

  constructor(
    private readonly fixes: Pick<Fixes, 'times' | 'xs' | 'ys'>,
    private readonly distance: Distance,
    maxSpeed: number,
  ) {
    const { length } = fixes.times;
    this.metresPerTick = withSlack(maxSpeed) / SECOND;
    [this.before, this.rival, this.first, this.latest] = [0, 0, 0, 0].map(() => new Int32Array(length));
    this.path = new Float64Array(length);
  }

  /** Closes up `order[start .. end]`, and returns its new end. A time may be `tick` too early. */
  apply(order: Int32Array, start: number, end: number, tick: number, reject: (fix: number) => void): number {
    this.tick = tick;
    const { before, path, rival, first, latest } = this;
    let levels = 0;
    for (let at = start; at < end; at++) {
      const fix = order[at];
      let level = levels;
      if (level > 0 && !this.link(fix, level - 1)) {
        level = firstWhere(0, levels - 1, (lower) => !this.link(fix, lower));
        if (level > 0) this.link(fix, level - 1);
      }
      if (level === 0) {
        before[fix] = NONE;
        path[fix] = 0;
      }
      rival[fix] = level === levels ? NONE : latest[level];
      if (level === levels) first[levels++] = fix;
      latest[level] = fix;
    }
    if (levels === end - start) return end;

    let last = latest[levels - 1];
    for (let fix = last; fix !== NONE; fix = rival[fix]) if (path[fix] <= path[last]) last = fix;
    let kept = end;
    for (let at = end - 1; at >= start; at--) {
      if (order[at] !== last) reject(order[at]);
      else last = before[(order[--kept] = last)];
    }
    order.copyWithin(start, kept, end);
    return start + end - kept;
  }

  /** Puts a fix after the best of a level from which it can be reached. False if there is none. */
  private link(fix: number, level: number): boolean {
    const { before, path, rival } = this;
    const { times, xs, ys } = this.fixes;
    path[fix] = Infinity;
    for (let from = this.latest[level], tried = 1; from !== NONE; tried++) {
      const metres = this.distance(xs[from], ys[from], xs[fix], ys[fix]);
      if (
        metres <= this.metresPerTick * (times[fix] - times[from] + this.tick) &&
        path[from] + metres <= path[fix]
      ) {
        before[fix] = from;
        path[fix] = path[from] + metres;
      }
      from = tried === RIVALS - 1 && rival[from] !== NONE ? this.first[level] : rival[from];
    }
    return path[fix] < Infinity;
  }
}
