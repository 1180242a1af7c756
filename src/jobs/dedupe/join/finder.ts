import type { Components } from '../../../columns/components.js';
import { wasm } from '../../../columns/workspace.js';
import type { Subspace } from './apriori.js';
import type { Entries } from './entries.js';
import { type Rule, strideOf } from './rule.js';
import { nsksa } from '../tree/nsksa.js';
import { newPoints, type Points } from '../tree/points.js';
import { NODE, RTree, type Visitor } from '../tree/r-tree.js';

/**
 * Proposes pairs of a cell's own entries and `others`, which may be those same entries. It proposes each
 * duplicate once; or, given `components`, enough of them to join those.
 */
export type Finder<Joined = Entries> = (others: Joined, onPair: Visitor['onPair']) => void;

const SEARCHED_AT_ONCE = 1024;

/** Fills `points` with as many entries from `from` as it holds. */
export function project(
  rule: Rule,
  { axes }: Subspace,
  entries: Entries,
  from: number,
  points: Points,
): Points {
  const { first, records } = entries;
  const { dimensions, values } = points;
  const [stride, source] = [strideOf(rule), records.values];
  const count = Math.min(points.count, entries.count - from);
  for (let at = 0; at < count; at++) {
    const record = stride * first[from + at];
    for (let i = 0; i < axes.length; i++) values[dimensions * at + i] = source[record + axes[i]];
  }
  return { dimensions, count, values };
}

/** Gives the component that all of a node's entries are in, or -1 while they are in several. */
function componentOfNodes(tree: RTree, components: Components): (node: number) => number {
  const { nodes, order } = tree;
  const isWhole = new Uint8Array(nodes.length / NODE.width);
  return function componentOf(node): number {
    const at = NODE.width * node;
    const root = components.rootOf(order[nodes[at + NODE.start]]);
    if (isWhole[node]) return root;
    if (tree.isLeaf(node)) {
      for (let point = nodes[at + NODE.start]; point < nodes[at + NODE.end]; point++)
        if (components.rootOf(order[point]) !== root) return -1;
    }
    for (let child = nodes[at + NODE.children]; child < nodes[at + NODE.childrenEnd]; child++)
      if (componentOf(child) !== root) return -1;
    isWhole[node] = 1;
    return root;
  };
}

/** A tree of a cell's own entries. Skipping nodes of one component keeps a dense cluster from taking quadratic time. */
export function treeOf(
  rule: Rule,
  { reach }: Subspace,
  points: Points,
  components?: Components,
): { tree: RTree; visitorOf: (others: Entries, onPair: Visitor['onPair']) => Visitor } {
  const tree = new RTree(points, reach, rule.index === 'nsksa' ? nsksa(points) : undefined);
  const componentOf = components && componentOfNodes(tree, components);
  return {
    tree,
    visitorOf: ({ base }, onPair) => ({
      onPair,
      canSkip: componentOf && ((node, other) => componentOf(node) === components.rootOf(base + other)),
    }),
  };
}

/** Finds by position. */
export function treeFinder(rule: Rule, subspace: Subspace, own: Entries, components?: Components): Finder {
  wasm.reset();
  const points = project(rule, subspace, own, 0, newPoints(own.count, subspace.axes.length));
  const { tree, visitorOf } = treeOf(rule, subspace, points, components);
  const room = newPoints(SEARCHED_AT_ONCE, subspace.axes.length);
  return (others, onPair) => {
    const visitor = visitorOf(others, onPair);
    if (others === own) return void tree.join(visitor);
    for (let from = 0; from < others.count; from += room.count)
      tree.search(project(rule, subspace, others, from, room), from, visitor);
  };
}
