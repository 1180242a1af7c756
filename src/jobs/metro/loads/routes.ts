import { type Network, platformsByStation } from './network.js';

// The routes that compete for the trips between two stations: the few quickest that pass no station twice.

export const MOST_ROUTES = 5;
/** A route may cost so many times the least, and so many seconds more. */
const [DETOUR, SLACK] = [1.5, 600];

/** The steps of a route, in order. */
export type Route = number[];

interface Approach {
  /** By platform: the least cost from it to the destination, and its steps from the most promising. */
  readonly costs: Float64Array;
  readonly steps: number[][];
}

export class Router {
  private readonly platforms: number[][];
  private readonly leaving: number[][];
  private readonly arriving: number[][];
  private readonly approaches: Approach[] = [];
  private readonly isPassed: Uint8Array;

  /** `costs` is by step, and above 0. */
  constructor(
    private readonly network: Network,
    private readonly costs: ArrayLike<number>,
  ) {
    const { stationOf, from, to } = network;
    this.platforms = platformsByStation(network);
    [this.leaving, this.arriving] = [from, to].map((ends) => {
      const steps = stationOf.map((): number[] => []);
      ends.forEach((platform, step) => steps[platform].push(step));
      return steps;
    });
    this.isPassed = new Uint8Array(network.stations.length);
  }

  /** From the cheapest. */
  between(origin: number, destination: number): Route[] {
    const [{ stationOf, to, sectionCount }, { costs, isPassed }] = [this.network, this];
    const { costs: left, steps } = (this.approaches[destination] ??= this.approach(destination));
    const [found, path] = [[] as { cost: number; route: Route }[], [] as number[]];
    let limit = Infinity;
    function arrive(cost: number): void {
      found.splice(found.findLastIndex((other) => other.cost <= cost) + 1, 0, { cost, route: path.slice() });
      limit = Math.min(DETOUR * found[0].cost + SLACK, found.at(MOST_ROUTES - 1)?.cost ?? Infinity);
    }
    function walk(platform: number, cost: number, mayChange: boolean): void {
      for (const step of steps[platform]) {
        const next = to[step];
        if (cost + costs[step] + left[next] >= limit) break;
        const isSection = step < sectionCount;
        if (isSection ? isPassed[stationOf[next]] === 1 : !mayChange) continue;
        path.push(step);
        if (isSection) isPassed[stationOf[next]] = 1;
        if (stationOf[next] === destination) arrive(cost + costs[step]);
        else walk(next, cost + costs[step], isSection);
        if (isSection) isPassed[stationOf[next]] = 0;
        path.pop();
      }
    }
    isPassed[origin] = 1;
    for (const platform of this.platforms[origin].toSorted((a, b) => left[a] - left[b] || 0))
      walk(platform, 0, false);
    isPassed[origin] = 0;
    return found
      .filter(({ cost }, rank) => rank < MOST_ROUTES && cost < DETOUR * found[0].cost + SLACK)
      .map(({ route }) => route);
  }

  private approach(destination: number): Approach {
    const { from, to, stationOf } = this.network;
    const [costs, pending] = [
      new Float64Array(stationOf.length).fill(Infinity),
      new Set(this.platforms[destination]),
    ];
    for (const platform of pending) costs[platform] = 0;
    for (const platform of pending) {
      pending.delete(platform);
      for (const step of this.arriving[platform]) {
        if (costs[platform] + this.costs[step] >= costs[from[step]]) continue;
        costs[from[step]] = costs[platform] + this.costs[step];
        pending.add(from[step]);
      }
    }
    const through = (step: number): number => this.costs[step] + costs[to[step]];
    return {
      costs,
      steps: this.leaving.map((some) => some.toSorted((a, b) => through(a) - through(b) || 0)),
    };
  }
}
