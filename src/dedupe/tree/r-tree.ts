import { IntList } from '../../columns/lists.js';
import { sequence } from '../../columns/sort.js';
import { type Divide, LEAF_SIZE, type Points, widestAxis } from './points.js';

/** The fields of a node. Its points are `START .. END`, and its children `CHILDREN .. CHILDREN_END`. */
export const START = 0;
export const END = 1;
export const CHILDREN = 2;
export const CHILDREN_END = 3;
/** The axis along which a leaf's points are in order, or that best tells a node's children apart. */
export const AXIS = 4;
export const NODE = 5;

/** Node 0 is the root. The points lie leaf after leaf. */
export interface RTree extends Points {
  /** The number that each point was given with. */
  readonly order: Int32Array;
  readonly nodes: Int32Array;
  /** For each node, the least and the greatest value on each axis. */
  readonly boxes: Float64Array;
}

export const isLeaf = ({ nodes }: RTree, node: number): boolean =>
  nodes[NODE * node + CHILDREN] === nodes[NODE * node + CHILDREN_END];

function orderLeaf(
  { dimensions, values }: Points,
  order: Int32Array,
  start: number,
  end: number,
  axis: number,
): void {
  for (let next = start + 1; next < end; next++) {
    const point = order[next];
    const key = values[dimensions * point + axis];
    let at = next;
    for (; at > start && values[dimensions * order[at - 1] + axis] > key; at--) order[at] = order[at - 1];
    order[at] = point;
  }
}

/** Children come after their parents, so boxes are measured from the last node back. */
function measureBoxes(tree: RTree): void {
  const { dimensions, values, nodes, boxes } = tree;
  for (let node = nodes.length / NODE - 1; node >= 0; node--) {
    const at = NODE * node;
    for (let axis = 0; axis < dimensions; axis++) {
      let low = Infinity;
      let high = -Infinity;
      for (let child = nodes[at + CHILDREN]; child < nodes[at + CHILDREN_END]; child++) {
        low = Math.min(low, boxes[2 * (dimensions * child + axis)]);
        high = Math.max(high, boxes[2 * (dimensions * child + axis) + 1]);
      }
      for (let point = nodes[at + (isLeaf(tree, node) ? START : END)]; point < nodes[at + END]; point++) {
        const value = values[dimensions * point + axis];
        if (value < low) low = value;
        if (value > high) high = value;
      }
      boxes[2 * (dimensions * node + axis)] = low;
      boxes[2 * (dimensions * node + axis) + 1] = high;
    }
  }
}

/** Builds an R-tree from the top. */
export function buildTree(points: Points, divide: Divide): RTree {
  const { dimensions, count } = points;
  const order = sequence(count);
  const list = new IntList();
  const addNode = (start: number, end: number, axis = -1): void => {
    for (let field = 0; field < NODE; field++)
      list.push(field === START ? start : field === END ? end : axis);
  };
  addNode(0, count);
  for (let at = 0; at < list.length; at += NODE) {
    let start = list.values[at + START];
    const end = list.values[at + END];
    list.values[at + CHILDREN] = list.length / NODE;
    if (end - start > LEAF_SIZE) {
      const { ends, axis } = divide(order, start, end);
      list.values[at + AXIS] = axis ?? Math.max(0, widestAxis(points, order, start, end));
      for (const partEnd of ends) addNode(start, (start = partEnd), axis);
    } else {
      if (list.values[at + AXIS] < 0)
        list.values[at + AXIS] = Math.max(0, widestAxis(points, order, start, end));
      orderLeaf(points, order, start, end, list.values[at + AXIS]);
    }
    list.values[at + CHILDREN_END] = list.length / NODE;
  }
  const values = new Float64Array(dimensions * count);
  for (let point = 0, to = 0; point < count; point++)
    for (let axis = 0; axis < dimensions; axis++)
      values[to++] = points.values[dimensions * order[point] + axis];
  const boxes = new Float64Array((2 * dimensions * list.length) / NODE);
  const tree = { dimensions, count, values, order, nodes: list.contents(), boxes };
  measureBoxes(tree);
  return tree;
}
