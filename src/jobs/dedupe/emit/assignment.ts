import { Heap } from '../../../columns/heap.js';

const NONE = -1;

/**
 * The edges of the matching with the greatest total gain, by the Hungarian method on a sparse graph. Each first end in
 * turn takes the cheapest path that frees a partner for it, or that leaves one of the first ends single.
 * `order` has the edges by their first ends, and no number is both a first and a second end.
 */
export function bestAssignment(
  firsts: Int32Array,
  seconds: Int32Array,
  gains: Float64Array,
  order: Int32Array,
): number[] {
  const nodes = seconds.reduce((most, node) => Math.max(most, node + 1), 0);
  /** Of a first end, where its edges begin in `order`. */
  const starts = new Int32Array(nodes);
  for (let at = order.length - 1; at >= 0; at--) starts[firsts[order[at]]] = at;
  // For every edge, the prices of its ends add up to at least its gain, and to just that if it is chosen.
  const [prices, costs] = [new Float64Array(nodes), new Float64Array(nodes).fill(Infinity)];
  const [chosen, reachedBy] = [0, 0].map(() => new Int32Array(nodes).fill(NONE));
  const isSettled = new Uint8Array(nodes);

  function place(root: number): void {
    const [heap, reached, tree] = [new Heap(), [] as number[], [] as number[]];
    let [best, end, free] = [Infinity, root, NONE];
    const visit = (first: number, cost: number): void => {
      tree.push(first);
      costs[first] = cost;
      if (cost + prices[first] < best) [best, end, free] = [cost + prices[first], first, NONE];
      for (let at = starts[first]; at < order.length && firsts[order[at]] === first; at++) {
        const second = seconds[order[at]];
        const further = cost + prices[first] + prices[second] - gains[order[at]];
        if (isSettled[second] || further >= Math.min(best, costs[second])) continue;
        if (costs[second] === Infinity) reached.push(second);
        [costs[second], reachedBy[second]] = [further, order[at]];
        if (chosen[second] === NONE) [best, free] = [further, second];
        else heap.push(further, second);
      }
    };
    visit(root, 0);
    while (heap.size > 0 && heap.least < best) {
      const second = heap.pop();
      if (isSettled[second]) continue;
      isSettled[second] = 1;
      visit(firsts[chosen[second]], costs[second]);
    }
    for (const first of tree) prices[first] -= best - costs[first];
    for (const second of reached) {
      if (isSettled[second]) prices[second] += best - costs[second];
      [costs[second], isSettled[second]] = [Infinity, 0];
    }
    let second = free;
    if (free === NONE && end !== root) [second, chosen[end]] = [seconds[chosen[end]], NONE];
    while (second !== NONE) {
      const edge = reachedBy[second];
      const given = chosen[firsts[edge]];
      chosen[second] = chosen[firsts[edge]] = edge;
      second = given === NONE ? NONE : seconds[given];
    }
  }

  for (let at = 0; at < order.length; at++) if (starts[firsts[order[at]]] === at) place(firsts[order[at]]);
  return Array.from(order).filter((edge) => chosen[firsts[edge]] === edge);
}
