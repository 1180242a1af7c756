/** Point `p` is `values[dimensions * p ..]`. */
export interface Points {
  readonly dimensions: number;
  readonly count: number;
  readonly values: Float64Array;
}

export const LEAF_SIZE = 24;
/** The most children that a node holds. */
export const NODE_SIZE = 16;

export interface Division {
  /** Where each part ends. There are at least two, and none is empty. */
  readonly ends: number[];
  /** An axis along which the parts are nearly in order already. */
  readonly axis?: number;
}

/** Rearranges `order[start .. end]` into the children of a node. */
export type Divide = (order: Int32Array, start: number, end: number) => Division;

/** For points that are all in one place. */
export const halves = (start: number, end: number): Division => ({ ends: [(start + end) >>> 1, end] });

/** The range of every `step`-th point along an axis. */
export function extentOf(
  { dimensions, values }: Points,
  order: Int32Array,
  start: number,
  end: number,
  axis: number,
  step = 1,
): number {
  let [low, high] = [Infinity, -Infinity];
  for (let at = start; at < end; at += step) {
    const value = values[dimensions * order[at] + axis];
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return high - low;
}

/** Judged from every `step`-th point, unless those are all in one place. -1 if all the points are. */
export function widestAxis(points: Points, order: Int32Array, start: number, end: number, step = 1): number {
  let [widest, most] = [-1, 0];
  for (let axis = 0; axis < points.dimensions; axis++) {
    const extent = extentOf(points, order, start, end, axis, step);
    if (extent > most) [widest, most] = [axis, extent];
  }
  return widest < 0 && step > 1 ? widestAxis(points, order, start, end) : widest;
}
