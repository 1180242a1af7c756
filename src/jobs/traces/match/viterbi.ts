import { DoubleList, IntList } from '../../../columns/lists.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import { Nearby } from '../../../geo/roads/nearby.js';
import type { RoadNetwork } from '../../../geo/roads/network.js';
import {
  BEAM,
  emissionCost,
  independenceOf,
  mayLeaveOut,
  MOST_LEFT_OUT,
  mostStepCost,
  ROLLING_BACK,
  strayCost,
  U_TURN,
} from './model.js';
import { Router } from './router.js';

/** The fixes of a trip, as an `Observer` gives them. */
export interface Observations {
  readonly count: number;
  readonly times: Float64Array;
  readonly xs: Float64Array;
  readonly ys: Float64Array;
}

/** In place of a state before the first. */
const NONE = -1;
/** In place of a state before, until the router is asked for it. */
const ROUTED = -2;

const meanStep = (times: Float64Array, from: number, to: number): number =>
  (times[to] - times[from]) / (to - from);

/** The states that were kept, for all the fixes of a stretch. */
export class States {
  readonly fixes = new IntList();
  readonly arcs = new IntList();
  /** From the start of the arc. */
  readonly offsets = new DoubleList();
  readonly costs = new DoubleList();
  readonly before = new IntList();
  /**
   * The way to state `s` is `ways[wayStarts[s] .. wayStarts[s + 1]]`: its own arc and those before it, back to but
   * without that of the state before. It is empty if the vehicle has passed no junction.
   */
  readonly wayStarts = IntList.of(0);
  readonly ways = new IntList();

  clear(): void {
    for (const list of [this.fixes, this.arcs, this.offsets, this.costs, this.before, this.ways])
      list.length = 0;
    this.wayStarts.length = 1;
  }
}

/** Finds the likeliest states for a trip's fixes. */
export class Viterbi {
  readonly states = new States();
  private readonly nearby: Nearby;
  private readonly router: Router;
  /** A candidate is a point that `nearby` found, in one direction: twice its number, and 1 more for backward. */
  private totals = new Float64Array(64);
  private origins = new Int32Array(64);
  private emissions = new Float64Array(32);
  /** The points of a link are a chain, by number plus 1. */
  private readonly firstOnLink: Int32Array;
  private nextOnLink = new Int32Array(32);
  /** The most that a candidate of this fix may cost. */
  private limit = 0;

  constructor(private readonly network: RoadNetwork) {
    [this.nearby, this.router] = [new Nearby(network), new Router(network)];
    this.firstOnLink = new Int32Array(network.lengths.length);
  }

  /**
   * Matches the fixes from `first` on, for as long as a route leads on. Returns the last state of the best route, or
   * -1 if that fix is near no road, and the fix at which the next stretch begins.
   */
  matchStretch(fixes: Observations, first: number): [last: number, next: number] {
    const { states } = this;
    states.clear();
    let [oldest, reached] = [0, first];
    for (let fix = first; fix < fixes.count && fix - reached <= MOST_LEFT_OUT + 1; fix++) {
      const count = states.fixes.length;
      while (oldest < count && states.fixes.values[oldest] < fix - MOST_LEFT_OUT - 1) oldest++;
      this.addStates(fixes, fix, oldest, fix - first);
      if (states.fixes.length > count) reached = fix;
      else if (fix === first) return [NONE, first + 1];
    }
    let [last, least] = [NONE, Infinity];
    for (let state = states.fixes.length - 1; state >= 0; state--) {
      const leftOut = reached - states.fixes.values[state];
      if (leftOut > MOST_LEFT_OUT) break;
      const cost =
        states.costs.values[state] + strayCost(leftOut, meanStep(fixes.times, reached - leftOut, reached));
      if (cost <= least) [last, least] = [state, cost];
    }
    return [last, states.fixes.values[last] + 1];
  }

  /** `oldest` is the first state that a step may come from, and `place` the fix's number in its stretch. */
  private addStates({ times, xs, ys }: Observations, fix: number, oldest: number, place: number): void {
    const { states, router, network } = this;
    const points = this.nearby.find(xs[fix], ys[fix]);
    if (points === 0) return;
    const ticks = place === 0 ? 0 : times[fix] - times[fix - 1];
    const slack = this.listCandidates(points, place === 0 ? 1 : independenceOf(ticks));
    const [count, planar] = [states.fixes.length, network.planar === 1];
    const [east, north] = [metresEast(planar, ys[fix]), metresNorth(planar)];
    const [fixOf, costs] = [states.fixes.values, states.costs.values];

    // A stretch may also begin here, after strays.
    let floor = place <= MOST_LEFT_OUT ? strayCost(place, meanStep(times, fix - place, fix)) : Infinity;
    const fresh = floor;
    for (let state = oldest; state < count; state++) {
      const leftOut = fix - 1 - fixOf[state];
      if (mayLeaveOut(leftOut, times[fix] - times[fixOf[state]]))
        floor = Math.min(floor, costs[state] + strayCost(leftOut, meanStep(times, fixOf[state], fix)));
    }
    this.limit = floor + mostStepCost(ticks) + emissionCost(network.radius);
    if (fresh < Infinity)
      for (let candidate = 0; candidate < 2 * points; candidate++) this.offer(candidate, fresh, NONE);

    router.aimAt(xs[fix], ys[fix]);
    // The latest first, as they bring the limit down soonest.
    for (let state = count - 1, from = -1, added = 0; state >= oldest; state--) {
      if (fixOf[state] !== from) {
        from = fixOf[state];
        if (!mayLeaveOut(fix - 1 - from, times[fix] - times[from])) break;
        const [dx, dy] = [(xs[fix] - xs[from]) * east, (ys[fix] - ys[from]) * north];
        added = strayCost(fix - 1 - from, meanStep(times, from, fix)) - Math.sqrt(dx * dx + dy * dy);
      }
      const cost = costs[state] + added;
      if (cost <= this.limit) this.stepFrom(state, cost, slack);
    }
    for (let arc; (arc = router.next(this.limit + slack)) >= 0;) {
      const [cost, link] = [router.costs[arc], arc >> 1];
      for (let point = this.firstOnLink[link] - 1; point >= 0; point = this.nextOnLink[point] - 1)
        this.offer(2 * point + (arc & 1), cost + this.offsetOn(arc, point), ROUTED);
      router.leave(arc, cost + network.lengths[link], arc, this.limit + slack);
    }
    this.keepCandidates(fix, points);
  }

  /** Returns by how much the cost from anywhere to a candidate can be less than the straight line to the fix. */
  private listCandidates(points: number, weight: number): number {
    if (points > this.emissions.length) {
      [this.totals, this.origins] = [new Float64Array(4 * points), new Int32Array(4 * points)];
      [this.emissions, this.nextOnLink] = [new Float64Array(2 * points), new Int32Array(2 * points)];
    }
    const { totals, emissions, firstOnLink, nextOnLink } = this;
    const [links, distances] = [this.nearby.links.values, this.nearby.distances.values];
    let slack = -Infinity;
    for (let point = 0; point < points; point++) {
      totals[2 * point] = totals[2 * point + 1] = Infinity;
      emissions[point] = weight * emissionCost(distances[point]);
      slack = Math.max(slack, distances[point] - emissions[point]);
      nextOnLink[point] = firstOnLink[links[point]];
      firstOnLink[links[point]] = point + 1;
    }
    return slack;
  }

  private offsetOn(arc: number, point: number): number {
    const offset = this.nearby.offsets.values[point];
    return arc & 1 ? this.network.lengths[arc >> 1] - offset : offset;
  }

  /** To the candidates on the state's own link, and on to the junction ahead. */
  private stepFrom(state: number, cost: number, slack: number): void {
    const arc = this.states.arcs.values[state];
    const offset = this.states.offsets.values[state];
    for (let point = this.firstOnLink[arc >> 1] - 1; point >= 0; point = this.nextOnLink[point] - 1) {
      const ahead = this.offsetOn(arc, point) - offset;
      this.offer(2 * point + (arc & 1), cost + (ahead < 0 ? -ROLLING_BACK * ahead : ahead), state);
      this.offer(2 * point + (~arc & 1), cost + Math.abs(ahead) + U_TURN, state);
    }
    this.router.leave(arc, cost + this.network.lengths[arc >> 1] - offset, ~state, this.limit + slack);
  }

  private offer(candidate: number, cost: number, origin: number): void {
    const total = cost + this.emissions[candidate >> 1];
    if (total >= this.totals[candidate] || total > this.limit) return;
    if (!this.network.isOpen[2 * this.nearby.links.values[candidate >> 1] + (candidate & 1)]) return;
    this.totals[candidate] = total;
    this.origins[candidate] = origin;
    if (total + BEAM < this.limit) this.limit = total + BEAM;
  }

  private keepCandidates(fix: number, points: number): void {
    const { states, totals, origins, limit } = this;
    const links = this.nearby.links.values;
    for (let candidate = 0; candidate < 2 * points; candidate++) {
      const link = links[candidate >> 1];
      this.firstOnLink[link] = 0;
      if (totals[candidate] > limit || totals[candidate] === Infinity) continue;
      const arc = 2 * link + (candidate & 1);
      let before = origins[candidate];
      if (before === ROUTED) {
        states.ways.push(arc);
        before = this.router.trace(arc, states.ways);
      }
      states.fixes.push(fix);
      states.arcs.push(arc);
      states.offsets.push(this.offsetOn(arc, candidate >> 1));
      states.costs.push(totals[candidate]);
      states.before.push(before);
      states.wayStarts.push(states.ways.length);
    }
  }
}
