import { DoubleList, IntList } from '../../../columns/lists.js';
import { clamp } from '../../../columns/sort.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import type { RoadNetwork } from '../../../geo/roads/network.js';
import type { Fixes } from '../read/fixes.js';
import { SPACING } from './model.js';
import { type Observations, Viterbi } from './viterbi.js';

/** The roads under a stretch of a trip. It is filled again for the next. */
export class Route {
  /** By leg: its arc, and the metres along that between which it was driven. */
  readonly arcs = new IntList();
  readonly froms = new DoubleList();
  readonly tos = new DoubleList();
  /** When the vehicle had come how far. Neither ever falls. */
  readonly times = new DoubleList();
  readonly metres = new DoubleList();
  /** The length of all legs. */
  length = 0;

  clear(): void {
    for (const list of [this.arcs, this.froms, this.tos, this.times, this.metres]) list.length = 0;
    this.length = 0;
  }

  enter(arc: number, offset: number): void {
    this.arcs.push(arc);
    this.froms.push(offset);
    this.tos.push(offset);
  }

  /** How far along its arc the last leg has come. */
  get offset(): number {
    return this.tos.values[this.tos.length - 1];
  }

  driveTo(offset: number): void {
    if (offset <= this.offset) return;
    this.length += offset - this.offset;
    this.tos.values[this.tos.length - 1] = offset;
  }

  pass(time: number, metres: number): void {
    this.times.push(time);
    this.metres.push(metres);
  }
}

export interface RouteVisitor {
  route(route: Route): void;
  /** The fixes `order[start .. end]` are on no road. */
  unmatched(start: number, end: number): void;
}

/** Puts trips on the roads. */
export class Matcher {
  private readonly viterbi: Viterbi;
  private readonly route = new Route();
  /** The fixes that the model sees, by their places in the track. */
  private readonly seen = new IntList();
  private readonly columns = [new DoubleList(), new DoubleList(), new DoubleList()];
  private readonly chain = new IntList();

  constructor(private readonly network: RoadNetwork) {
    this.viterbi = new Viterbi(network);
  }

  /** The trip is `order[start .. end]`. */
  match(fixes: Fixes, order: Int32Array, start: number, end: number, visitor: RouteVisitor): void {
    const observations = this.observe(fixes, order, start, end);
    const [{ states }, { chain }, seen] = [this.viterbi, this, this.seen.values];
    let matchedTo = start;
    for (let first = 0, last; first < observations.count;) {
      [last, first] = this.viterbi.matchStretch(observations, first);
      for (chain.length = 0; last >= 0; last = states.before.values[last]) chain.push(last);
      // One fix shows no road that was driven.
      if (chain.length < 2) continue;
      const stretch = chain.contents().reverse();
      const from = seen[states.fixes.values[stretch[0]]];
      if (from > matchedTo) visitor.unmatched(matchedTo, from);
      this.follow(stretch, fixes, order, visitor);
      visitor.route(this.route);
      matchedTo = seen[first - 1] + 1;
    }
    if (matchedTo < end) visitor.unmatched(matchedTo, end);
  }

  /** The first and the last fix, and each that lies `SPACING` from the one taken before it. */
  private observe({ times, xs, ys }: Fixes, order: Int32Array, start: number, end: number): Observations {
    const [{ seen, columns }, planar] = [this, this.network.planar === 1];
    const [seenTimes, seenXs, seenYs] = columns;
    for (const list of [seen, ...columns]) list.length = 0;
    // The fixes in between show the vehicle near the last one taken, so their time is none for a detour.
    let unseen = 0;
    for (let at = start, x = Infinity, y = 0, east = 1, north = metresNorth(planar); at < end; at++) {
      const fix = order[at];
      const dx = (xs[fix] - x) * east;
      const dy = (ys[fix] - y) * north;
      if (dx * dx + dy * dy < SPACING * SPACING && at < end - 1) continue;
      seen.push(at);
      seenTimes.push((unseen += at === start ? 0 : times[fix] - times[order[at - 1]]));
      seenXs.push((x = xs[fix]));
      seenYs.push((y = ys[fix]));
      east = metresEast(planar, y);
    }
    return { count: seen.length, times: seenTimes.values, xs: seenXs.values, ys: seenYs.values };
  }

  private follow(stretch: Int32Array, fixes: Fixes, order: Int32Array, visitor: RouteVisitor): void {
    const [{ route, network }, { states }, seen] = [this, this.viterbi, this.seen.values];
    const [arcs, offsets, ways, wayStarts] = [states.arcs, states.offsets, states.ways, states.wayStarts].map(
      ({ values }) => values,
    );
    route.clear();
    route.enter(arcs[stretch[0]], offsets[stretch[0]]);
    let before = states.fixes.values[stretch[0]];
    route.pass(fixes.times[order[seen[before]]], 0);
    for (let at = 1; at < stretch.length; at++) {
      const state = stretch[at];
      const fix = states.fixes.values[state];
      let arc = arcs[stretch[at - 1]];
      for (let way = wayStarts[state + 1] - 1; way >= wayStarts[state]; way--) {
        route.driveTo(network.lengths[arc >> 1]);
        route.enter((arc = ways[way]), 0);
      }
      if (arc !== arcs[state]) {
        route.driveTo(network.lengths[arc >> 1] - offsets[state]);
        route.enter(arcs[state], network.lengths[arc >> 1] - route.offset);
      }
      route.driveTo(offsets[state]);
      // So far back is no noise: the vehicle drives against a one-way road.
      if (route.offset - offsets[state] > network.radius) visitor.unmatched(seen[before] + 1, seen[fix] + 1);
      else if (fix > before + 1) visitor.unmatched(seen[before + 1], seen[fix - 1] + 1);
      else this.passBetween(fixes, order, seen[before], seen[fix]);
      route.pass(fixes.times[order[seen[(before = fix)]]], route.length);
    }
  }

  /** The fixes that the model did not see still tell where the vehicle waited. */
  private passBetween({ times, xs, ys }: Fixes, order: Int32Array, start: number, end: number): void {
    if (end === start + 1) return;
    const [{ route }, planar, from, to] = [this, this.network.planar === 1, order[start], order[end]];
    const ratio = metresEast(planar, ys[from]) / metresNorth(planar);
    const [dx, dy] = [(xs[to] - xs[from]) * ratio, ys[to] - ys[from]];
    const begun = route.metres.values[route.metres.length - 1];
    for (let at = start + 1, share = 0; at < end; at++) {
      const fix = order[at];
      const foot = ((xs[fix] - xs[from]) * ratio * dx + (ys[fix] - ys[from]) * dy) / (dx * dx + dy * dy) || 0;
      share = clamp(foot, share, 1);
      route.pass(times[fix], begun + share * (route.length - begun));
    }
  }
}
