import { DoubleList, IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { firstWhere, sum } from '../../../columns/sort.js';
import { fitOf, MANY_TRANSFERS, type Model, shareByAppeal, Terms, USUAL_CHOICE } from './model.js';
import type { Network } from './network.js';
import { MOST_ROUTES, Router } from './routes.js';
import type { StepLoads } from './step-loads.js';

/** A passenger is shared in so many whole parts, so that the parts add up exactly, and in any order. */
export const PARTS = 1000;
/** A route with a smaller share of a trip, or of all the trips between two stations, gets none. */
const [LEAST_SHARE, LEAST_USE] = [0.02, 0.005];

/** `first` and `end` are where its steps lie. */
const ROUTE = tuple('prior', 'time', 'spread', 'first', 'end');

/** Adds trips to the loads of the sections and transfers that they pass. */
export class Assigner {
  private readonly router: Router;
  private readonly terms: Terms;
  private readonly routes = new DoubleList();
  /** Each step, and then the whole seconds from its start to the exit. */
  private readonly steps = new IntList();
  /** By pair of stations, where its routes lie. */
  private readonly planned = new Map<number, [first: number, end: number]>();
  private readonly shares = new Float64Array(MOST_ROUTES);

  constructor(
    network: Network,
    private readonly model: Model,
  ) {
    [this.router, this.terms] = [new Router(network, model.costs), new Terms(network)];
  }

  /** Of trips between one pair of stations. `times` has each one's entry and exit in seconds, of which one may be NaN. */
  add(pair: number, times: Float64Array, loads: StepLoads): void {
    const [first, end] = this.planned.get(pair) ?? this.plan(pair);
    const { shares } = this;
    const [routes, steps, count] = [this.routes.values, this.steps.values, ((end - first) / ROUTE.width) | 0];
    for (let trip = 0; trip < times.length; trip += 2) {
      const exited = times[trip + 1];
      const seconds = exited - times[trip];
      let total = 0;
      for (let route = 0, at = first; route < count; route++, at += ROUTE.width)
        total += shares[route] =
          routes[at + ROUTE.prior] *
          (Number.isNaN(seconds) ? 1 : fitOf(seconds, routes[at + ROUTE.time], routes[at + ROUTE.spread]));
      let kept = 0;
      for (let route = 0; route < count; route++)
        kept += shares[route] = shares[route] < LEAST_SHARE * total ? 0 : shares[route];
      for (let route = 0, at = first, upTo = 0, given = 0; route < count; route++, at += ROUTE.width) {
        const parts = (((PARTS * (upTo += shares[route])) / kept + 0.5) | 0) - given;
        if (parts === 0) continue;
        given += parts;
        // The way out is much the same for all, so a slow trip has waited at its start.
        const time = routes[at + ROUTE.time];
        const pace = seconds < time ? seconds / time : 1;
        loads.add(
          steps,
          routes[at + ROUTE.first] | 0,
          routes[at + ROUTE.end] | 0,
          parts,
          Number.isNaN(exited) ? times[trip] + time : exited,
          pace,
        );
      }
    }
  }

  private plan(pair: number): [number, number] {
    const [{ routes, steps, terms }, { times: byTerm, spreads, dislikes, pairs, taken }] = [this, this.model];
    const found = this.router.between(pair >>> 16, pair & 0xffff);
    const seconds = found.map((route) => terms.of(route).map((term) => byTerm[term]));
    const [times, transfers, appeal] = [
      seconds.map(sum),
      found.map((route) => terms.transfersOf(route)),
      new Float64Array(found.length),
    ];
    shareByAppeal(dislikes, times, transfers, 0, found.length, appeal);
    const place = firstWhere(0, pairs.length, (at) => pairs[at] >= pair);
    const priors = appeal.map(
      (share, at) => USUAL_CHOICE * share + (pairs[place] === pair ? taken[MOST_ROUTES * place + at] : 0),
    );
    const [start, least] = [routes.length, LEAST_USE * sum(priors)];
    found.forEach((route, at) => {
      if (priors[at] < least) return;
      for (const value of [
        priors[at],
        times[at],
        spreads[Math.min(MANY_TRANSFERS, transfers[at])],
        steps.length,
        steps.length + 2 * route.length,
      ])
        routes.push(value);
      for (let before = 0, left = times[at]; before < route.length; before++) {
        steps.push(route[before]);
        steps.push(Math.floor((left -= seconds[at][before])));
      }
    });
    return this.planned.set(pair, [start, routes.length]).get(pair)!;
  }
}
