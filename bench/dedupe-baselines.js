import { extentOf, LEAF_SIZE, NODE_SIZE } from '../dist/jobs/dedupe/tree/points.js';
import { NODE, RTree } from '../dist/jobs/dedupe/tree/r-tree.js';
import { squaredDistance } from '../dist/jobs/dedupe/join/rule.js';

// The methods that the paper compares itself with. Each builds, and gives a search that counts.

const axesOf = ({ dimensions }) => Array.from({ length: dimensions }, (_, axis) => axis);

function sortAlong({ dimensions, values }, order, axis) {
  return order.sort((a, b) => values[dimensions * a + axis] - values[dimensions * b + axis]);
}

/** Top-down greedy splits: of some even cuts along each axis, the one whose two boxes have the least volume. */
function greedySplit(points) {
  return (order, start, end) => {
    const step = Math.max(LEAF_SIZE, Math.ceil((end - start) / NODE_SIZE / LEAF_SIZE) * LEAF_SIZE);
    let best = { cost: Infinity };
    for (const axis of axesOf(points)) {
      const sorted = sortAlong(points, order.slice(start, end), axis);
      const volume = (from, to) =>
        axesOf(points).reduce((product, other) => product * extentOf(points, sorted, from, to, other), 1);
      for (let cut = step; cut < sorted.length; cut += step) {
        const cost = volume(0, cut) + volume(cut, sorted.length);
        if (cost < best.cost) best = { cost, cut, sorted };
      }
    }
    order.set(best.sorted, start);
    return [start + best.cut, end];
  };
}

function compare({ dimensions, values }, a, b, reach, counts) {
  counts.comparisons++;
  if (squaredDistance(values, dimensions * a, values, dimensions * b, dimensions) <= reach * reach)
    counts.pairs++;
}

/** DDR compares within leaves only. */
export function ddr(points, reach) {
  const tree = new RTree(points, reach, greedySplit(points));
  return () => {
    const counts = { comparisons: 0, pairs: 0 };
    for (let node = 0; node < tree.nodes.length / NODE.width; node++) {
      if (!tree.isLeaf(node)) continue;
      const end = tree.nodes[NODE.width * node + NODE.end];
      for (let a = tree.nodes[NODE.width * node + NODE.start]; a < end; a++)
        for (let b = a + 1; b < end; b++) compare(points, tree.order[a], tree.order[b], reach, counts);
    }
    return counts;
  };
}

/** Sorts by the first column, and compares within a window the size of a leaf. */
export function sortedNeighbourhood(points, reach) {
  const order = sortAlong(
    points,
    new Int32Array(points.count).map((_, at) => at),
    0,
  );
  return () => {
    const counts = { comparisons: 0, pairs: 0 };
    for (let a = 0; a < order.length; a++)
      for (let b = a + 1; b < Math.min(order.length, a + LEAF_SIZE); b++)
        compare(points, order[a], order[b], reach, counts);
    return counts;
  };
}
