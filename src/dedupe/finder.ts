import type { Components } from '../columns/components.js';
import type { Subspace } from './apriori.js';
import type { Entries } from './entries.js';
import { type Rule, strideOf } from './rule.js';
import { Addr, type Visitor } from './tree/addr.js';
import { nsksa } from './tree/nsksa.js';
import type { Points } from './tree/points.js';
import { buildTree, CHILDREN, CHILDREN_END, END, isLeaf, NODE, type RTree, START } from './tree/r-tree.js';
import { sortTile } from './tree/str.js';

/**
 * Proposes pairs of a cell's own entries and `others`, which may be those same entries. It proposes each
 * duplicate once, unless `components` has joined it already.
 */
export type Finder = (others: Entries, onPair: (own: number, other: number) => void) => void;

function pointsOf(rule: Rule, { axes }: Subspace, { records, first, count }: Entries): Points {
  const [stride, dimensions] = [strideOf(rule), axes.length];
  const values = new Float64Array(dimensions * count);
  for (let entry = 0, to = 0; entry < count; entry++)
    for (let i = 0; i < dimensions; i++) values[to++] = records.values[stride * first[entry] + axes[i]];
  return { dimensions, count, values };
}

/** Gives the component that all of a node's entries are in, or -1 while they are in several. */
function componentOfNodes(tree: RTree, { base }: Entries, components: Components): (node: number) => number {
  const { nodes, order } = tree;
  const isWhole = new Uint8Array(nodes.length / NODE);
  const rootOf = (point: number): number => components.rootOf(base + order[point]);
  return function componentOf(node): number {
    const at = NODE * node;
    const root = rootOf(nodes[at + START]);
    if (isWhole[node]) return root;
    if (isLeaf(tree, node)) {
      for (let point = nodes[at + START]; point < nodes[at + END]; point++)
        if (rootOf(point) !== root) return -1;
    }
    for (let child = nodes[at + CHILDREN]; child < nodes[at + CHILDREN_END]; child++)
      if (componentOf(child) !== root) return -1;
    isWhole[node] = 1;
    return root;
  };
}

/** Finds by position. Skipping nodes of one component keeps a dense cluster from taking quadratic time. */
export function treeFinder(rule: Rule, subspace: Subspace, own: Entries, components?: Components): Finder {
  const points = pointsOf(rule, subspace, own);
  const tree = buildTree(points, rule.index === 'str' ? sortTile(points, subspace.reach) : nsksa(points));
  const componentOf = components && componentOfNodes(tree, own, components);
  return (others, onPair) => {
    const canSkip: Visitor['canSkip'] =
      componentOf && ((node, other) => componentOf(node) === components.rootOf(others.base + other));
    const addr = new Addr(tree, subspace.reach, { onPair, canSkip });
    if (others === own) return addr.visit();
    const { dimensions, values, count } = pointsOf(rule, subspace, others);
    for (let other = 0; other < count; other++) addr.search(0, values, dimensions * other, other);
  };
}
