import { tuple } from '../../../columns/record.js';
import { intsAt, newInts, useCallbacks, wasm } from '../../../columns/workspace.js';
import type { Divide, Points } from './points.js';

// The tree is built in `assembly/r-tree.ts`, and searched in `assembly/addr.ts`.

/** As there. A node's points are `order[start .. end]`, and its children `children .. childrenEnd`. */
export const NODE = tuple('start', 'end', 'children', 'childrenEnd', 'axis');

export interface Visitor {
  /** Gets each pair within reach once, by the numbers that the points were given with. */
  readonly onPair: (own: number, other: number) => void;
  /** Whether the pairs of a point with those of a node are no longer of interest. */
  readonly canSkip?: (node: number, other: number) => boolean;
}

/** It lies in the workspace, and is good until the next one is built. */
export class RTree {
  readonly order: Int32Array;
  readonly nodes: Int32Array;

  /** Without `divide`, it is built by sort-tile packing. */
  constructor({ values, count, dimensions }: Points, reach: number, divide?: Divide) {
    const [order, nodes] = [newInts(count), newInts(2 * NODE.width * (count + 1))];
    useCallbacks({
      divide(start, end, at) {
        const ends = divide!(order, start, end);
        intsAt(at, ends.length).set(ends);
        return ends.length;
      },
    });
    const total = wasm.buildTree(
      values.byteOffset,
      count,
      dimensions,
      reach,
      !divide,
      order.byteOffset,
      nodes.byteOffset,
    );
    [this.order, this.nodes] = [order, nodes.subarray(0, NODE.width * total)];
  }

  isLeaf(node: number): boolean {
    return this.nodes[NODE.width * node + NODE.children] === this.nodes[NODE.width * node + NODE.childrenEnd];
  }

  /** Finds the pairs among its points. Returns how many it compared. */
  join(visitor: Visitor): number {
    useCallbacks(visitor);
    return wasm.joinTree(visitor.canSkip !== undefined);
  }

  /** Finds the pairs of its points with others, which are numbered from `first`. */
  search({ values, count }: Points, first: number, visitor: Visitor): void {
    useCallbacks(visitor);
    wasm.searchTree(values.byteOffset, count, first, visitor.canSkip !== undefined);
  }
}
