import { Heap } from '../../../columns/heap.js';
import type { IntList } from '../../../columns/lists.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import type { RoadNetwork } from '../../../geo/roads/network.js';
import { turnCost } from './model.js';

/** Keeps the straight line below every route, though each is measured on a plane of its own. */
const STRAIGHT_SHARE = 0.99;

/**
 * The cheapest ways to the starts of arcs, from many places at once, nearest to a goal first (A*). Costs add up,
 * so one search serves all the states of a fix.
 */
export class Router {
  /** By arc, for those that this search has reached. */
  readonly costs: Float64Array;
  /** The arc before it, or the complement of the place that the way began at. */
  private readonly before: Int32Array;
  private readonly searches: Int32Array;
  private readonly estimates: Float64Array;
  private readonly turnCosts: Float64Array;
  private readonly heap = new Heap();
  private search = 0;
  private x = 0;
  private y = 0;
  private east = 0;
  private readonly north: number;

  constructor(private readonly network: RoadNetwork) {
    const arcs = network.tails.length;
    [this.costs, this.estimates] = [new Float64Array(arcs), new Float64Array(arcs)];
    [this.before, this.searches] = [new Int32Array(arcs), new Int32Array(arcs)];
    this.turnCosts = network.turnCosines.map(turnCost);
    this.north = STRAIGHT_SHARE * metresNorth(network.planar === 1);
  }

  aimAt(x: number, y: number): void {
    this.search++;
    this.heap.size = 0;
    this.x = x;
    this.y = y;
    this.east = STRAIGHT_SHARE * metresEast(this.network.planar === 1, y);
  }

  /** Goes on from the end of an arc, which was reached at this cost. `from` is that arc, or the complement of a place. */
  leave(arc: number, cost: number, from: number, limit: number): void {
    const { costs, searches, turnCosts, search } = this;
    const { turnStarts, turnArcs, tails, xy } = this.network;
    const dx = (xy[2 * tails[arc ^ 1]] - this.x) * this.east;
    const dy = (xy[2 * tails[arc ^ 1] + 1] - this.y) * this.north;
    const rest = Math.sqrt(dx * dx + dy * dy);
    if (cost + rest > limit) return;
    for (let turn = turnStarts[arc]; turn < turnStarts[arc + 1]; turn++) {
      const next = turnArcs[turn];
      const total = cost + turnCosts[turn];
      if (total + rest > limit || (searches[next] === search && costs[next] <= total)) continue;
      searches[next] = search;
      costs[next] = total;
      this.before[next] = from;
      this.heap.push((this.estimates[next] = total + rest), next);
    }
  }

  /** The next arc whose cost and straight line to the goal are within the limit, or -1. */
  next(limit: number): number {
    const { heap, estimates } = this;
    while (heap.size > 0 && heap.least <= limit) {
      const estimate = heap.least;
      const arc = heap.pop();
      if (estimate === estimates[arc]) return arc;
    }
    return -1;
  }

  /** Adds the arcs of the way to this one, from the last to the first, and returns the place that it began at. */
  trace(arc: number, arcs: IntList): number {
    let from = this.before[arc];
    for (; from >= 0; from = this.before[from]) arcs.push(from);
    return ~from;
  }
}
