import * as model from '../../dist/jobs/traces/match/model.js';

// The hidden Markov model, searched as plainly as possible. A road is { points, forward, backward }, and meets
// others only at its ends. A fix is { time, x, y }, with its time in microseconds.

const between = ([x, y], [otherX, otherY]) => Math.hypot(otherX - x, otherY - y);
const lengthOf = (points) =>
  points.slice(1).reduce((total, point, at) => total + between(points[at], point), 0);

/** Two for each road, numbered as the product numbers them. */
export const arcsOf = (roads) =>
  roads.flatMap(({ points, forward, backward }, road) => [
    { number: 2 * road, points, isOpen: forward, length: lengthOf(points) },
    { number: 2 * road + 1, points: points.toReversed(), isOpen: backward, length: lengthOf(points) },
  ]);

/** Infinity if the one does not lead to the other. */
export function turnBetween(from, to) {
  const [a, b, c] = [from.points.at(-2), from.points.at(-1), to.points[1]];
  if (!to.isOpen || between(b, to.points[0]) > 0) return Infinity;
  const product = (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]);
  return model.turnCost(product / between(a, b) / between(b, c));
}

/** By arc, the cost from the end of `from` to its start. */
function dijkstra(arcs, from) {
  const costs = arcs.map((arc) => turnBetween(from, arc));
  for (const left = new Set(arcs); left.size > 0;) {
    const nearest = [...left].reduce((a, b) => (costs[b.number] < costs[a.number] ? b : a));
    left.delete(nearest);
    for (const arc of left)
      costs[arc.number] = Math.min(
        costs[arc.number],
        costs[nearest.number] + nearest.length + turnBetween(nearest, arc),
      );
  }
  return costs;
}

/** Each point of an arc that is nearer to the fix than the points beside it. */
function nearestPoints({ points }, { x, y }) {
  const feet = points.slice(1).map((to, at) => {
    const [from, length] = [points[at], between(points[at], to)];
    const share = Math.max(
      0,
      Math.min(1, ((x - from[0]) * (to[0] - from[0]) + (y - from[1]) * (to[1] - from[1])) / length ** 2),
    );
    const foot = from.map((value, axis) => value + share * (to[axis] - value));
    return {
      share,
      offset: lengthOf(points.slice(0, at + 1)) + share * length,
      distance: between(foot, [x, y]),
    };
  });
  return feet.filter(({ share }, at) =>
    share === 1 ? at === feet.length - 1 : share > 0 || at === 0 || feet[at - 1].share === 1,
  );
}

/** Without passing a junction. */
export function withinRoad(from, to) {
  if (from.arc.number >> 1 !== to.arc.number >> 1) return Infinity;
  if (from.arc !== to.arc) return Math.abs(to.arc.length - to.offset - from.offset) + model.U_TURN;
  return to.offset < from.offset ? model.ROLLING_BACK * (from.offset - to.offset) : to.offset - from.offset;
}

/** The states of each fix of the stretch that begins at `first`, and the last state of its best route. */
export function plainStretch(arcs, radius, fixes, first) {
  const [states, searches] = [[], new Map()];
  const strays = (count, from, to) =>
    model.strayCost(count, (fixes[to].time - fixes[from].time) / (to - from));
  const route = (from, to) => {
    if (!searches.has(from.arc)) searches.set(from.arc, dijkstra(arcs, from.arc));
    return Math.min(
      withinRoad(from, to),
      from.arc.length - from.offset + searches.get(from.arc)[to.arc.number] + to.offset,
    );
  };
  for (let fix = first; fix < fixes.length; fix++) {
    if (fix > first && !(fix - states.at(-1)?.fix <= model.MOST_LEFT_OUT + 1)) break;
    const [own, ticks] = [fixes[fix], fix === first ? 0 : fixes[fix].time - fixes[fix - 1].time];
    const earlier = states.filter((state) =>
      model.mayLeaveOut(fix - 1 - state.fix, own.time - fixes[state.fix].time),
    );
    const reached = (state) => state.cost + strays(fix - 1 - state.fix, state.fix, fix);
    const straight = (state) => Math.hypot(own.x - fixes[state.fix].x, own.y - fixes[state.fix].y);
    const fresh = fix - first <= model.MOST_LEFT_OUT ? strays(fix - first, first, fix) : Infinity;
    const candidates = arcs
      .filter(({ isOpen }) => isOpen)
      .flatMap((arc) => nearestPoints(arc, own).map((point) => ({ fix, arc, ...point })))
      .filter(({ distance }) => distance <= radius)
      .map((to) => {
        const arrival = Math.min(
          fresh,
          ...earlier.map((from) => reached(from) + route(from, to) - straight(from)),
        );
        const emission = (fix === first ? 1 : model.independenceOf(ticks)) * model.emissionCost(to.distance);
        return { ...to, emission, cost: arrival + emission };
      });
    const limit = Math.min(
      Math.min(fresh, ...earlier.map(reached)) + model.mostStepCost(ticks) + model.emissionCost(radius),
      Math.min(...candidates.map(({ cost }) => cost)) + model.BEAM,
    );
    states.push(...candidates.filter(({ cost }) => cost <= limit && cost < Infinity));
  }
  const leftOut = ({ fix }) => states.at(-1).fix - fix;
  const total = (state) => state.cost + strays(leftOut(state), state.fix, states.at(-1).fix);
  const [last] = states
    .filter((state) => leftOut(state) <= model.MOST_LEFT_OUT)
    .sort((a, b) => total(a) - total(b));
  return { states, last };
}
