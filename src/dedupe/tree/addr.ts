import { AXIS, CHILDREN, CHILDREN_END, END, NODE, type RTree, START } from './r-tree.js';

export interface Visitor {
  /** Gets each pair within reach once, by the numbers that the points were given with. */
  readonly onPair: (own: number, other: number) => void;
  /** Whether the pairs of a point with those of a node are no longer of interest. */
  readonly canSkip?: (node: number, other: number) => boolean;
}

/**
 * ADDR: visits each leaf once, and compares its points with each other and with the leaves visited before
 * it whose boxes are within reach. The paper compares a record only with the first of each run in a leaf,
 * which loses pairs. Here a comparison is saved only where one axis, or a box, proves it needless.
 */
export class Addr {
  /** How many pairs of points have had their distance measured. */
  comparisons = 0;
  private readonly limit: number;

  constructor(
    private readonly tree: RTree,
    private readonly reach: number,
    private readonly visitor: Visitor,
  ) {
    this.limit = reach * reach;
  }

  /** Finds the pairs within a node. */
  visit(node = 0): void {
    const { nodes, boxes, dimensions, values, order } = this.tree;
    const { reach } = this;
    const axis = nodes[NODE * node + AXIS];
    const first = nodes[NODE * node + CHILDREN];
    const last = nodes[NODE * node + CHILDREN_END];
    if (first === last) return this.sweepLeaf(node);
    for (let child = first; child < last; child++) {
      this.visit(child);
      const childLow = boxes[2 * (dimensions * child + axis)];
      for (let visited = child - 1; visited >= first; visited--) {
        const high = boxes[2 * (dimensions * visited + axis) + 1];
        if (childLow - high > reach || !this.boxesMeet(visited, child)) continue;
        for (let point = nodes[NODE * child + START], end = nodes[NODE * child + END]; point < end; point++)
          if (values[dimensions * point + axis] - high <= reach)
            this.search(visited, values, dimensions * point, order[point]);
      }
    }
  }

  /** Finds the pairs of a node's points with the point `from[at ..]`, whose number is `other`. */
  search(node: number, from: Float64Array, at: number, other: number): void {
    const { nodes, boxes, dimensions, values } = this.tree;
    const { reach } = this;
    let total = 0;
    for (let i = 0, box = 2 * dimensions * node; i < dimensions; i++, box += 2)
      total += square(twiceGap(boxes[box] - from[at + i], from[at + i] - boxes[box + 1]));
    if (total > 4 * this.limit || this.visitor.canSkip?.(node, other)) return;
    const axis = nodes[NODE * node + AXIS];
    const key = from[at + axis];
    const first = nodes[NODE * node + CHILDREN];
    const last = nodes[NODE * node + CHILDREN_END];
    for (let child = first; child < last; child++) {
      const box = 2 * (dimensions * child + axis);
      if (twiceGap(boxes[box] - key, key - boxes[box + 1]) <= 2 * reach) this.search(child, from, at, other);
    }
    if (first < last) return;
    for (let point = nodes[NODE * node + START], end = nodes[NODE * node + END]; point < end; point++)
      if (Math.abs(values[dimensions * point + axis] - key) <= reach) this.compare(point, from, at, other);
  }

  private sweepLeaf(leaf: number): void {
    const { dimensions, values, nodes, order } = this.tree;
    const { reach } = this;
    const axis = nodes[NODE * leaf + AXIS];
    for (let a = nodes[NODE * leaf + START], end = nodes[NODE * leaf + END]; a < end; a++) {
      const key = values[dimensions * a + axis];
      for (let b = a + 1; b < end && values[dimensions * b + axis] - key <= reach; b++)
        this.compare(a, values, dimensions * b, order[b]);
    }
  }

  private boxesMeet(nodeA: number, nodeB: number): boolean {
    const { dimensions, boxes } = this.tree;
    let total = 0;
    for (
      let a = 2 * dimensions * nodeA, b = 2 * dimensions * nodeB, i = 0;
      i < dimensions;
      i++, a += 2, b += 2
    )
      total += square(twiceGap(boxes[a] - boxes[b + 1], boxes[b] - boxes[a + 1]));
    return total <= 4 * this.limit;
  }

  private compare(point: number, from: Float64Array, at: number, other: number): void {
    const { dimensions, values, order } = this.tree;
    let total = 0;
    this.comparisons++;
    for (let i = 0; i < dimensions; i++) {
      const difference = values[dimensions * point + i] - from[at + i];
      total += difference * difference;
    }
    if (total <= this.limit) this.visitor.onPair(order[point], other);
  }
}

/** Twice whichever of the two is positive, or 0, with no branch to mispredict. */
const twiceGap = (above: number, below: number): number =>
  above + Math.abs(above) + (below + Math.abs(below));

const square = (value: number): number => value * value;
