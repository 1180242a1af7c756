import { newDoubles } from '../../../columns/workspace.js';

/** In the workspace. Point `p` is `values[dimensions * p ..]`. */
export interface Points {
  readonly dimensions: number;
  readonly count: number;
  readonly values: Float64Array;
}

/** The most points in a leaf, and children in a node, as in `assembly/r-tree.ts`. */
export const LEAF_SIZE = 24;
export const NODE_SIZE = 16;

/** The tree takes axes two at a time, so an odd number of them gets one more, of zeros. */
export function newPoints(count: number, axes: number): Points {
  const dimensions = axes + (axes % 2);
  const values = newDoubles(dimensions * count);
  return { dimensions, count, values: dimensions > axes ? values.fill(0) : values };
}

/** Rearranges `order[start .. end]` into two or more children, none empty, and gives where each ends. */
export type Divide = (order: Int32Array, start: number, end: number) => number[];

/** The range of some points along an axis. */
export function extentOf(
  { dimensions, values }: Points,
  order: Int32Array,
  start: number,
  end: number,
  axis: number,
): number {
  let low = Infinity;
  let high = -Infinity;
  for (let at = start; at < end; at++) {
    const value = values[dimensions * order[at] + axis];
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return high - low;
}
