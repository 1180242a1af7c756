import { IntList } from '../../../columns/lists.js';
import { clamp, sum } from '../../../columns/sort.js';
import { improveFit, sumOf, type Sums, type Targets } from './least-squares.js';
import { fitOf, MANY_TRANSFERS, type Model, shareByAppeal, Terms, USUAL_CHOICE } from './model.js';
import type { Network } from './network.js';
import { MOST_ROUTES, Router } from './routes.js';

// Learns the model from trips, by expectation and maximisation: share each trip among its routes by how well they
// explain its duration, fit the times to those shares, and go round again.

/** For sections, transfers, boarding and leaving: the seconds to begin with, how far one may differ from the others of its kind, and the least. */
const KINDS = [
  { usual: 140, spread: 60, least: 20 },
  { usual: 240, spread: 90, least: 20 },
  { usual: 210, spread: 45, least: 20 },
  { usual: 60, spread: 20, least: 10 },
];
/** In the search for routes, a transfer costs so many seconds more than it takes. */
const BOTHER = 120;
const [FIRST_SPREAD, LEAST_SPREAD] = [240, 20];
/** For a second and for a transfer: the dislike to begin with, how far it may be off, and its bounds. */
const DISLIKES = [
  { usual: 1 / 240, spread: 1 / 400, least: 1 / 1200, most: 1 / 20 },
  { usual: 0.7, spread: 1, least: 0, most: 4 },
];
/** Routes are sought again after each of these numbers of rounds. */
const ROUNDS = [5, 10];
const STEPS_A_ROUND = 5;

/** Trips in the order of their pairs of stations. A pair is its origin, shifted by 16 bits, and its destination. */
export interface Sample {
  readonly pairs: Int32Array;
  readonly starts: Int32Array;
  readonly seconds: Float64Array;
}

/** The routes of all the pairs in a sample, with their terms. */
interface Choices extends Sums {
  /** By pair. */
  readonly firstRoutes: Int32Array;
  readonly transfers: Int32Array;
}

function choicesOf(router: Router, terms: Terms, pairs: Int32Array): Choices {
  const [firstRoutes, starts, all, transfers] = [IntList.of(0), IntList.of(0), new IntList(), new IntList()];
  for (const pair of pairs) {
    for (const route of router.between(pair >>> 16, pair & 0xffff)) {
      for (const term of terms.of(route)) all.push(term);
      starts.push(all.length);
      transfers.push(terms.transfersOf(route));
    }
    firstRoutes.push(transfers.length);
  }
  return {
    firstRoutes: firstRoutes.contents(),
    starts: starts.contents(),
    terms: all.contents(),
    transfers: transfers.contents(),
  };
}

/** By route. */
interface Shared extends Targets {
  readonly times: Float64Array;
  readonly appeal: Float64Array;
  readonly taken: Float64Array;
  readonly squares: Float64Array;
}

function shareTrips(
  { times: byTerm, spreads, dislikes }: Pick<Model, 'times' | 'spreads' | 'dislikes'>,
  choices: Choices,
  { starts, seconds }: Sample,
  before?: Float64Array,
): Shared {
  const { firstRoutes, transfers } = choices;
  const [times, appeal, taken, squares, values, weights] = Array.from(
    { length: 6 },
    () => new Float64Array(transfers.length),
  );
  const [priors, fits, ownSpreads] = Array.from({ length: 3 }, () => new Float64Array(MOST_ROUTES));
  for (let pair = 0; pair + 1 < starts.length; pair++) {
    const first = firstRoutes[pair];
    const count = firstRoutes[pair + 1] - first;
    for (let route = first; route < first + count; route++) times[route] = sumOf(choices, route, byTerm);
    shareByAppeal(dislikes, times, transfers, first, first + count, appeal);
    for (let own = 0; own < count; own++) {
      priors[own] = USUAL_CHOICE * appeal[first + own] + (before ? before[first + own] : 0);
      ownSpreads[own] = spreads[Math.min(MANY_TRANSFERS, transfers[first + own])];
    }
    for (let trip = starts[pair]; trip < starts[pair + 1]; trip++) {
      let total = 0;
      for (let own = 0; own < count; own++)
        total += fits[own] = priors[own] * fitOf(seconds[trip], times[first + own], ownSpreads[own]);
      for (let own = 0, route = first; own < count; own++, route++) {
        const share = fits[own] / total;
        const off = seconds[trip] - times[route];
        const variance = ownSpreads[own] * ownSpreads[own];
        // A duration that is far off counts for less.
        const weight = (6 * share) / (5 * variance + off * off);
        taken[route] += share;
        weights[route] += weight;
        values[route] += weight * seconds[trip];
        squares[route] += weight * variance * off * off;
      }
    }
    for (let route = first; route < first + count; route++) {
      values[route] /= weights[route];
      if (taken[route] < 0.01) weights[route] = 0;
    }
  }
  return { times, appeal, taken, squares, values, weights };
}

function fitTimes(times: Float64Array, terms: Terms, choices: Choices, shared: Shared): void {
  const priors = { values: times.slice(), weights: times.slice() };
  const ofKind = (values: Float64Array, kind: number): Float64Array =>
    values.subarray(terms.starts[kind], terms.starts[kind + 1]);
  KINDS.forEach(({ usual, spread }, kind) => {
    // Only the sum of boarding and leaving shows in a duration, so leaving keeps its usual time.
    ofKind(priors.values, kind).fill(
      kind === KINDS.length - 1 ? usual : sum(ofKind(times, kind)) / ofKind(times, kind).length,
    );
    ofKind(priors.weights, kind).fill(spread ** -2);
  });
  improveFit(times, choices, shared, priors, STEPS_A_ROUND);
  KINDS.forEach(({ least }, kind) =>
    ofKind(times, kind).forEach((time, at, some) => (some[at] = Math.max(least, time))),
  );
}

function fitSpreads(spreads: Float64Array, { transfers }: Choices, { taken, squares }: Shared): void {
  const [trips, totals] = [new Float64Array(spreads.length), new Float64Array(spreads.length)];
  transfers.forEach((count, route) => {
    trips[Math.min(MANY_TRANSFERS, count)] += taken[route];
    totals[Math.min(MANY_TRANSFERS, count)] += squares[route];
  });
  // A kind of route that few trips take is like the others.
  const overall = (sum(totals) + FIRST_SPREAD ** 2) / (sum(trips) + 1);
  spreads.forEach(
    (_, at) =>
      (spreads[at] = Math.max(
        LEAST_SPREAD,
        Math.sqrt((totals[at] + USUAL_CHOICE * overall) / (trips[at] + USUAL_CHOICE)),
      )),
  );
}

/** One step of Newton's method for each, and half as long since both move at once. A busy pair counts for no more than its appeal does there. */
function fitDislikes(
  dislikes: Float64Array,
  { firstRoutes, transfers }: Choices,
  { starts }: Sample,
  { times, appeal, taken }: Shared,
): void {
  [times, transfers].forEach((amounts, which) => {
    const { usual, spread, least, most } = DISLIKES[which];
    let [slope, curvature] = [(usual - dislikes[which]) / spread ** 2, spread ** -2];
    for (let pair = 0; pair + 1 < starts.length; pair++) {
      const trips = starts[pair + 1] - starts[pair];
      const weight = (trips * USUAL_CHOICE) / (trips + USUAL_CHOICE);
      let mean = 0;
      for (let route = firstRoutes[pair]; route < firstRoutes[pair + 1]; route++)
        mean += appeal[route] * amounts[route];
      for (let route = firstRoutes[pair]; route < firstRoutes[pair + 1]; route++) {
        slope -= (weight * taken[route] * (amounts[route] - mean)) / trips;
        curvature += weight * appeal[route] * (amounts[route] - mean) * (amounts[route] - mean);
      }
    }
    dislikes[which] = clamp(dislikes[which] + slope / curvature / 2, least, most);
  });
}

export function learnModel(network: Network, sample: Sample): Model {
  const terms = new Terms(network);
  const times = new Float64Array(terms.starts[KINDS.length]);
  KINDS.forEach(({ usual }, kind) => times.fill(usual, terms.starts[kind]));
  const model = {
    times,
    spreads: new Float64Array(MANY_TRANSFERS + 1).fill(FIRST_SPREAD),
    dislikes: Float64Array.from(DISLIKES, ({ usual }) => usual),
    pairs: sample.pairs,
    costs: new Float64Array(0),
    taken: new Float64Array(MOST_ROUTES * sample.pairs.length),
  };
  for (const rounds of ROUNDS) {
    model.costs = Float64Array.from(
      terms.ofStep,
      (term, step) => times[term] + (step < network.sectionCount ? 0 : BOTHER),
    );
    const choices = choicesOf(new Router(network, model.costs), terms, sample.pairs);
    let shared = shareTrips(model, choices, sample);
    for (let round = 0; round < rounds; round++) {
      fitTimes(times, terms, choices, shared);
      fitSpreads(model.spreads, choices, shared);
      fitDislikes(model.dislikes, choices, sample, shared);
      shared = shareTrips(model, choices, sample, shared.taken);
    }
    model.taken.fill(0);
    sample.pairs.forEach((_, pair) =>
      model.taken.set(
        shared.taken.subarray(choices.firstRoutes[pair], choices.firstRoutes[pair + 1]),
        MOST_ROUTES * pair,
      ),
    );
  }
  return model;
}

/** Takes each trip's pair and its whole seconds, one after the other and in any order. */
export function sampleOf(trips: readonly Int32Array[]): Sample {
  const LONGEST = 2 ** 20;
  const keys = new Float64Array(sum(trips.map(({ length }) => length / 2)));
  let count = 0;
  for (const some of trips)
    for (let at = 0; at < some.length; at += 2)
      keys[count++] = some[at] * LONGEST + Math.min(LONGEST - 1, some[at + 1]);
  const [pairs, starts] = [new IntList(), new IntList()];
  keys.sort().forEach((key, at) => {
    if (at > 0 && Math.floor(key / LONGEST) === pairs.values[pairs.length - 1]) return;
    pairs.push(Math.floor(key / LONGEST));
    starts.push(at);
  });
  starts.push(count);
  return { pairs: pairs.contents(), starts: starts.contents(), seconds: keys.map((key) => key % LONGEST) };
}
