import { SECOND } from '../../../columns/time/units.js';
import { type Distance, mostMetresPerUnit } from '../../../geo/distance.js';
import type { Fixes } from '../read/fixes.js';

// The default rule against jumps. Speeds are in metres a tick, and a stretch has no silence of `--gap`.

const KM_H = 1 / 3.6 / SECOND;
/** No limit is lower. */
export const ROAD_SPEED = 200 * KM_H;
export const AIR_SPEED = 1500 * KM_H;
/** A receiver that catches up sends a burst of fast steps, which is over before three such legs are. */
const LEG = 20 * SECOND;
const LEGS = 3;
/** How far back a fix looks for the one before it. */
const LOOK_BACK = 64;
/** A trip is cut at a jump only if that saves more fixes than this. */
const CUT_COST = 10;
const NONE = -1;

/** The speed that some legs in a row vouch for: none, unless they are steady and lead somewhere. */
function vouchedSpeed(speeds: number[], straightness: number): number {
  const [slowest, fastest] = [Math.min(...speeds), Math.max(...speeds)];
  const isSteady =
    fastest <= AIR_SPEED ? fastest <= 2 * slowest : speeds.length > 1 && fastest <= 1.1 * slowest;
  return isSteady && straightness >= 0.7 ? 2 * slowest : 0;
}

/** So many fast legs, and such a share of all, are no accident. */
const [FAST_LEGS, FAST_SHARE] = [3, 1 / 8];

/** Rejects the fixes that a vehicle could not have reached at twice the best speed that it keeps up. */
export class JumpFilter {
  /** 1 for each fix that begins a new trip, as the vehicle stays where it jumped to. */
  cuts?: Uint8Array;
  private readonly metresPerUnit: number;

  constructor(
    private readonly fixes: Pick<Fixes, 'times' | 'xs' | 'ys'>,
    private readonly distance: Distance,
    planar: boolean,
    private readonly gap: number,
  ) {
    this.metresPerUnit = mostMetresPerUnit(planar);
  }

  /** Closes up `order[start .. end]`, and returns its new end. A time may be `tick` too early. */
  apply(order: Int32Array, start: number, end: number, tick: number, reject: (fix: number) => void): number {
    let at = this.firstFastStep(order, start, end, tick);
    const { times } = this.fixes;
    const isJoined = (next: number): boolean => times[order[next]] - times[order[next - 1]] < this.gap;
    let [kept, done] = [start, start];
    for (; at < end; at = this.firstFastStep(order, done, end, tick)) {
      let [from, to] = [at, at + 1];
      while (from > done && isJoined(from)) from--;
      while (to < end && isJoined(to)) to++;
      const left = this.clean(order.subarray(from, to), tick, reject);
      order.copyWithin(kept, done, from + left);
      kept += from + left - done;
      done = to;
    }
    if (kept < done) order.copyWithin(kept, done, end);
    return kept + end - done;
  }

  /** The place of the first fix that is reached faster than any road allows, or `end`. Most tracks have none. */
  private firstFastStep(order: Int32Array, start: number, end: number, tick: number): number {
    if (start === end) return end;
    const { times, xs, ys } = this.fixes;
    const unitsPerTick = ROAD_SPEED / this.metresPerUnit;
    let time = times[order[start]];
    let x = xs[order[start]];
    let y = ys[order[start]];
    for (let at = start + 1; at < end; at++) {
      const fix = order[at];
      const east = xs[fix] - x;
      const north = ys[fix] - y;
      const reach = unitsPerTick * (times[fix] - time + tick);
      if (east * east + north * north > reach * reach && this.isFast(order[at - 1], fix, tick)) return at;
      time = times[fix];
      x = xs[fix];
      y = ys[fix];
    }
    return end;
  }

  private isFast(from: number, to: number, tick: number): boolean {
    const ticks = this.fixes.times[to] - this.fixes.times[from];
    return ticks < this.gap && this.metres(from, to) > ROAD_SPEED * (ticks + tick);
  }

  private metres(from: number, to: number): number {
    const { xs, ys } = this.fixes;
    return this.distance(xs[from], ys[from], xs[to], ys[to]);
  }

  private limitOf(stretch: Int32Array): number {
    const { times } = this.fixes;
    const leg = Math.min(LEG, (times[stretch[stretch.length - 1]] - times[stretch[0]]) / (2 * LEGS));
    const marks = [stretch[0]];
    for (const fix of stretch) if (times[fix] - times[marks[marks.length - 1]] >= (leg || 1)) marks.push(fix);
    const legs = Math.min(LEGS, marks.length - 1);
    const [lengths, speeds]: number[][] = [[], []];
    let limit = ROAD_SPEED;
    for (let at = 1; at < marks.length; at++) {
      lengths[at % legs] = this.metres(marks[at - 1], marks[at]);
      speeds[at % legs] = lengths[at % legs] / (times[marks[at]] - times[marks[at - 1]]);
      if (at < legs || 2 * speeds[at % legs] <= limit) continue;
      const straightness = this.metres(marks[at - legs], marks[at]) / lengths.reduce((a, b) => a + b);
      limit = Math.max(limit, vouchedSpeed(speeds, straightness));
    }
    return Math.max(limit, 2 * this.habitualSpeed(marks));
  }

  /**
   * A train that reports seldom and stops often keeps up no speed, nor does an aircraft that circles. But many
   * of their legs are fast, and unlike a jump's, none of those is undone by the leg beside it.
   */
  private habitualSpeed(marks: readonly number[]): number {
    const { times } = this.fixes;
    const lengths = marks.slice(1).map((fix, leg) => this.metres(marks[leg], fix));
    const goesOn = (leg: number): boolean =>
      leg < 0 ||
      leg + 1 === lengths.length ||
      2 * this.metres(marks[leg], marks[leg + 2]) >= lengths[leg] + lengths[leg + 1];
    const fast = lengths
      .map((metres, leg) => metres / (times[marks[leg + 1]] - times[marks[leg]]))
      .filter((speed, leg) => speed > ROAD_SPEED && speed <= AIR_SPEED && goesOn(leg - 1) && goesOn(leg))
      .sort((a, b) => a - b);
    return fast.length >= Math.max(FAST_LEGS, FAST_SHARE * lengths.length) ? fast[fast.length >> 1] : 0;
  }

  /**
   * Moves the best chain of a stretch to its start, and returns its length. The best has the most fixes,
   * less `CUT_COST` for each cut, and then the shortest path.
   */
  private clean(stretch: Int32Array, tick: number, reject: (fix: number) => void): number {
    const [{ times }, { length }] = [this.fixes, stretch];
    const limit = this.limitOf(stretch);
    const reaches = (from: number, to: number, metres: number): boolean =>
      metres <= limit * (times[stretch[to]] - times[stretch[from]] + tick);
    // By place: the best chain that ends there, and where the best of those up to there ends.
    const [score, before, leader] = [0, 0, 0].map(() => new Int32Array(length));
    const path = new Float64Array(length);
    const isBetter = (points: number, metres: number, than: number): boolean =>
      points > score[than] || (points === score[than] && metres < path[than]);
    const isCut = new Uint8Array(length);
    for (let at = 0; at < length; at++) {
      const best = at > 0 ? leader[at - 1] : NONE;
      isCut[at] = Number(best !== NONE && score[best] >= CUT_COST);
      before[at] = isCut[at] ? best : NONE;
      score[at] = isCut[at] ? score[best] + 1 - CUT_COST : 1;
      path[at] = isCut[at] ? path[best] : 0;
      for (
        let from = at - 1;
        from >= Math.max(0, at - LOOK_BACK) && score[leader[from]] + 1 >= score[at];
        from--
      ) {
        if (score[from] + 1 < score[at]) continue;
        const metres = this.metres(stretch[from], stretch[at]);
        if (!reaches(from, at, metres) || !isBetter(score[from] + 1, path[from] + metres, at)) continue;
        score[at] = score[from] + 1;
        path[at] = path[from] + metres;
        before[at] = from;
        isCut[at] = 0;
      }
      leader[at] = best === NONE || isBetter(score[at], path[at], best) ? at : best;
    }

    let kept = length;
    for (let at = length - 1, next = leader[at]; at >= 0; at--) {
      if (at !== next) reject(stretch[at]);
      else {
        if (isCut[at]) (this.cuts ??= new Uint8Array(times.length))[stretch[at]] = 1;
        stretch[--kept] = stretch[at];
        next = before[at];
      }
    }
    stretch.copyWithin(0, kept);
    return length - kept;
  }
}
