import { LEAF_SIZE } from './points.js';
import { AXIS, CHILDREN, CHILDREN_END, END, isLeaf, NODE, type RTree, START } from './r-tree.js';

export interface Visitor {
  /** Gets each pair within reach once, by the numbers that the points were given with. */
  readonly onPair: (a: number, b: number) => void;
  /** Whether the pairs between two nodes are no longer of interest. */
  readonly canSkip?: (nodeA: number, nodeB: number) => boolean;
}

/**
 * ADDR: visits each leaf once, and compares it with itself and with the leaves visited before it whose
 * boxes are within reach. The paper compares a record only with the first of each run in a leaf, which
 * loses pairs. Here a comparison is saved only where one axis, or a box, proves it needless.
 */
export class Addr {
  /** How many pairs of points have had their distance measured. */
  comparisons = 0;
  private readonly limit: number;
  private readonly nearA = new Int32Array(LEAF_SIZE);
  private readonly nearB = new Int32Array(LEAF_SIZE);

  /** `a` and `b` are the same tree for a join with itself. */
  constructor(
    private readonly a: RTree,
    private readonly b: RTree,
    private readonly reach: number,
    private readonly visitor: Visitor,
  ) {
    this.limit = reach * reach;
  }

  run(): void {
    if (this.a === this.b) this.visit(0);
    else if (this.boxesMeet(0, 0)) this.compareNodes(0, 0);
  }

  private visit(node: number): void {
    if (isLeaf(this.a, node)) return this.sweepLeaf(node);
    const first = this.a.nodes[NODE * node + CHILDREN];
    for (let child = first; child < this.a.nodes[NODE * node + CHILDREN_END]; child++) {
      this.visit(child);
      for (let visited = child - 1; visited >= first; visited--)
        if (this.boxesMeet(visited, child)) this.compareNodes(visited, child);
    }
  }

  private sweepLeaf(leaf: number): void {
    const { dimensions, values, nodes } = this.a;
    const { reach } = this;
    const axis = nodes[NODE * leaf + AXIS];
    for (let a = nodes[NODE * leaf + START], end = nodes[NODE * leaf + END]; a < end; a++) {
      const key = values[dimensions * a + axis];
      for (let b = a + 1; b < end && values[dimensions * b + axis] - key <= reach; b++)
        this.comparePoints(a, b);
    }
  }

  /** Their boxes are within reach. The one with more points is opened. */
  private compareNodes(nodeA: number, nodeB: number): void {
    if (this.visitor.canSkip?.(nodeA, nodeB)) return;
    const a = this.a.nodes;
    const b = this.b.nodes;
    const atA = NODE * nodeA;
    const atB = NODE * nodeB;
    const sizeA = a[atA + END] - a[atA + START];
    const sizeB = b[atB + END] - b[atB + START];
    if (Math.max(sizeA, sizeB) <= LEAF_SIZE) return this.compareLeaves(nodeA, nodeB);
    if (sizeA >= sizeB) {
      for (let child = a[atA + CHILDREN]; child < a[atA + CHILDREN_END]; child++)
        if (this.boxesMeet(child, nodeB)) this.compareNodes(child, nodeB);
    } else {
      for (let child = b[atB + CHILDREN]; child < b[atB + CHILDREN_END]; child++)
        if (this.boxesMeet(nodeA, child)) this.compareNodes(nodeA, child);
    }
  }

  private compareLeaves(leafA: number, leafB: number): void {
    const { nearA, nearB } = this;
    const countA = this.listNear(this.a, leafA, this.b, leafB, nearA);
    const countB = countA === 0 ? 0 : this.listNear(this.b, leafB, this.a, leafA, nearB);
    for (let i = 0; i < countA; i++) for (let j = 0; j < countB; j++) this.comparePoints(nearA[i], nearB[j]);
  }

  /** Lists a leaf's points that are within reach of another's box on every axis, and counts them. */
  private listNear(
    { dimensions, values, nodes }: RTree,
    leaf: number,
    { boxes }: RTree,
    other: number,
    near: Int32Array,
  ): number {
    const { reach } = this;
    let count = 0;
    for (let point = nodes[NODE * leaf + START]; point < nodes[NODE * leaf + END]; point++)
      near[count++] = point;
    for (let axis = 0; axis < dimensions && count > 0; axis++) {
      const low = boxes[2 * (dimensions * other + axis)];
      const high = boxes[2 * (dimensions * other + axis) + 1];
      let kept = 0;
      for (let i = 0; i < count; i++) {
        const value = values[dimensions * (near[kept] = near[i]) + axis];
        kept += Number(low - value <= reach) & Number(value - high <= reach);
      }
      count = kept;
    }
    return count;
  }

  private boxesMeet(nodeA: number, nodeB: number): boolean {
    const { dimensions, boxes: a } = this.a;
    const b = this.b.boxes;
    let total = 0;
    for (
      let atA = 2 * dimensions * nodeA, atB = 2 * dimensions * nodeB, axis = 0;
      axis < dimensions;
      axis++, atA += 2, atB += 2
    ) {
      const above = a[atA] - b[atB + 1];
      const below = b[atB] - a[atA + 1];
      // Twice the gap, or 0, with no branch to mispredict.
      const gap = above + Math.abs(above) + (below + Math.abs(below));
      total += gap * gap;
    }
    return total <= 4 * this.limit;
  }

  private comparePoints(pointA: number, pointB: number): void {
    const { dimensions, values: a } = this.a;
    const b = this.b.values;
    let total = 0;
    this.comparisons++;
    for (let axis = 0; axis < dimensions; axis++) {
      const difference = a[dimensions * pointA + axis] - b[dimensions * pointB + axis];
      total += difference * difference;
    }
    if (total <= this.limit) this.visitor.onPair(this.a.order[pointA], this.b.order[pointB]);
  }
}
