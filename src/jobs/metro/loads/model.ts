import type { Network } from './network.js';
import type { Route } from './routes.js';

// How long a route takes, how far durations stray from that, and how riders choose among routes.

/** A route's time is the sum of its terms: one for boarding at its platform, one for each step, and one for leaving at its station. */
export class Terms {
  /** Both directions of a section have one term. */
  readonly ofStep: number[];
  /** Where those of the sections, the transfers, the platforms and the stations begin, and last where they end. */
  readonly starts: number[];

  constructor(private readonly network: Network) {
    const { from, to, sectionCount, stationOf, stations } = network;
    const numbers = new Map<string | number, number>();
    this.ofStep = from.map((platform, step) => {
      const key = step < sectionCount ? [platform, to[step]].sort().join() : step;
      return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
    });
    const steps = numbers.size;
    this.starts = [
      0,
      steps - (from.length - sectionCount),
      steps,
      steps + stationOf.length,
      steps + stationOf.length + stations.length,
    ];
  }

  /** In the order in which they pass. */
  of(route: Route): number[] {
    const { from, to, stationOf } = this.network;
    const terms = [this.starts[2] + from[route[0]]];
    for (const step of route) terms.push(this.ofStep[step]);
    terms.push(this.starts[3] + stationOf[to[route[route.length - 1]]]);
    return terms;
  }

  transfersOf(route: Route): number {
    let count = 0;
    for (const step of route) if (step >= this.network.sectionCount) count++;
    return count;
  }
}

/** Routes with this many transfers or more have one spread. */
export const MANY_TRANSFERS = 3;

export interface Model {
  /** By step, the costs that routes were sought with. */
  costs: Float64Array;
  /** In seconds, by term. */
  times: Float64Array;
  /** In seconds, by the number of transfers. */
  spreads: Float64Array;
  /** What a second, and a transfer, take off the logarithm of a route's appeal. */
  dislikes: Float64Array;
  /** The pairs of stations in the sample, in order, and for each `MOST_ROUTES` numbers: how many of its trips took each route. */
  pairs: Int32Array;
  taken: Float64Array;
}

/** The appeal of routes counts as much as so many trips between the two stations. */
export const USUAL_CHOICE = 20;

/** Student's t with five degrees of freedom, since some riders linger. It is not scaled. */
export function fitOf(seconds: number, time: number, spread: number): number {
  const z = (seconds - time) / spread;
  const base = 1 + (z * z) / 5;
  return 1 / (spread * base * base * base);
}

/** Writes the shares that routes `first .. end` have by their appeal alone. */
export function shareByAppeal(
  dislikes: Float64Array,
  times: ArrayLike<number>,
  transfers: ArrayLike<number>,
  first: number,
  end: number,
  shares: Float64Array,
): void {
  let best = Infinity;
  let total = 0;
  for (let route = first; route < end; route++)
    best = Math.min(best, (shares[route] = dislikes[0] * times[route] + dislikes[1] * transfers[route]));
  for (let route = first; route < end; route++) total += shares[route] = Math.exp(best - shares[route]);
  for (let route = first; route < end; route++) shares[route] /= total;
}
