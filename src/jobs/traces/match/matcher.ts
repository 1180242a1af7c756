import { IntList } from '../../../columns/lists.js';
import { clamp } from '../../../columns/sort.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import type { RoadNetwork } from '../../../geo/roads/network.js';
import type { Fixes } from '../read/fixes.js';
import { SPACING } from './model.js';
import { Observer } from './observe.js';
import { Route } from './route.js';
import { Viterbi } from './viterbi.js';

export interface RouteVisitor {
  route(route: Route): void;
  /** The fixes `order[start .. end]` are on no road. */
  unmatched(start: number, end: number): void;
}

/** Puts trips on the roads. */
export class Matcher {
  private readonly observer: Observer;
  private readonly viterbi: Viterbi;
  private readonly route = new Route();
  private readonly chain = new IntList();
  /** By place in the trip, 1 for a fix that is on no road. */
  private isLost = new Uint8Array(0);
  private start = 0;

  constructor(private readonly network: RoadNetwork) {
    [this.observer, this.viterbi] = [
      new Observer(network.planar === 1, network.radius),
      new Viterbi(network),
    ];
  }

  /** The trip is `order[start .. end]`. */
  match(fixes: Fixes, order: Int32Array, start: number, end: number, visitor: RouteVisitor): void {
    const [{ observer, chain }, { states }] = [this, this.viterbi];
    observer.observe(fixes, order, start, end);
    const seen = {
      count: observer.xs.length,
      times: observer.times.values,
      xs: observer.xs.values,
      ys: observer.ys.values,
    };
    if (this.isLost.length < end - start) this.isLost = new Uint8Array(2 * (end - start));
    this.isLost.fill(0, 0, end - (this.start = start));
    for (const spike of observer.spikes.contents()) this.lose(spike, spike + 1);
    let matchedTo = start;
    for (let first = 0, last; first < seen.count;) {
      [last, first] = this.viterbi.matchStretch(seen, first);
      for (chain.length = 0; last >= 0; last = states.before.values[last]) chain.push(last);
      // One fix shows no road that was driven, unless the vehicle stood there throughout.
      if (chain.length < Math.min(2, seen.count)) continue;
      const stretch = chain.contents().reverse();
      const begun = states.fixes.values[stretch[0]];
      this.follow(stretch, fixes, order);
      // Nor has a vehicle driven a road that it only crossed.
      if (observer.metresBetween(begun, first - 1) > 2 * (this.route.length + SPACING)) continue;
      this.lose(matchedTo, observer.firsts.values[begun]);
      visitor.route(this.route);
      matchedTo = observer.lasts.values[first - 1] + 1;
    }
    this.lose(matchedTo, end);
    for (let from = start, to; from < end; from = to + 1) {
      for (to = from; to < end && this.isLost[to - start];) to++;
      if (to > from) visitor.unmatched(from, to);
    }
  }

  private lose(from: number, to: number): void {
    this.isLost.fill(1, from - this.start, to - this.start);
  }

  private follow(stretch: Int32Array, fixes: Fixes, order: Int32Array): void {
    const [{ route, network }, { states }] = [this, this.viterbi];
    const [firsts, lasts] = [this.observer.firsts.values, this.observer.lasts.values];
    const [arcs, offsets, ways, wayStarts] = [states.arcs, states.offsets, states.ways, states.wayStarts].map(
      ({ values }) => values,
    );
    route.clear();
    route.enter(arcs[stretch[0]], offsets[stretch[0]]);
    for (let at = 0, before = -1, arc = arcs[stretch[0]]; at < stretch.length; at++) {
      const state = stretch[at];
      const seen = states.fixes.values[state];
      for (let way = wayStarts[state + 1] - 1; way >= wayStarts[state]; way--) {
        route.driveTo(network.lengths[arc >> 1]);
        route.enter((arc = ways[way]), 0);
      }
      if (arc !== arcs[state]) {
        route.driveTo(network.lengths[arc >> 1] - offsets[state]);
        route.enter((arc = arcs[state]), network.lengths[arc >> 1] - route.offset);
      }
      route.driveTo(offsets[state]);
      // So far back is no noise: the vehicle drives against a one-way road.
      if (route.offset - offsets[state] > network.radius) this.lose(lasts[before] + 1, lasts[seen] + 1);
      else if (at > 0 && seen > before + 1) this.lose(firsts[before + 1], lasts[seen - 1] + 1);
      else if (at > 0) this.passBetween(fixes, order, before);
      route.pass(fixes.times[order[firsts[seen]]], route.length);
      if (lasts[seen] > firsts[seen]) route.pass(fixes.times[order[lasts[seen]]], route.length);
      before = seen;
    }
  }

  /** The fixes between an observation and the next still tell where the vehicle slowed down. */
  private passBetween({ times, xs, ys }: Fixes, order: Int32Array, seen: number): void {
    const { route, observer, isLost, start } = this;
    const end = observer.firsts.values[seen + 1];
    let at = observer.lasts.values[seen] + 1;
    if (at === end) return;
    const x = observer.xs.values[seen];
    const y = observer.ys.values[seen];
    const ratio = metresEast(this.network.planar === 1, y) / metresNorth(this.network.planar === 1);
    const dx = (observer.xs.values[seen + 1] - x) * ratio;
    const dy = observer.ys.values[seen + 1] - y;
    const begun = route.metres.values[route.metres.length - 1];
    for (let share = 0; at < end; at++) {
      if (isLost[at - start]) continue;
      const fix = order[at];
      share = clamp(((xs[fix] - x) * ratio * dx + (ys[fix] - y) * dy) / (dx * dx + dy * dy) || 0, share, 1);
      route.pass(times[fix], begun + share * (route.length - begun));
    }
  }
}
