import { item } from './memory';
import {
  AXIS,
  boxes,
  CHILDREN,
  CHILDREN_END,
  END,
  NODE,
  nodes,
  order,
  points,
  reach,
  START,
  width,
} from './r-tree';

// ADDR: visits each leaf of the tree once, and compares its points with each other and with the leaves
// visited before it whose boxes are within reach. The paper compares a record only with the first of each
// run in a leaf, which loses pairs. Here a comparison is saved only where one axis, or a box, proves it
// needless.

/** Gets each pair within reach once, by the numbers that the points were given with. */
declare function onPair(own: i32, other: i32): void;
/** Whether the pairs of a point with those of a node are no longer of interest. */
declare function canSkip(node: i32, other: i32): bool;

let asksToSkip = false;
/** How many pairs of points have had their distance measured. */
let comparisons: f64 = 0;

function isWithinReach(squares: v128): bool {
  return f64x2.extract_lane(squares, 0) + f64x2.extract_lane(squares, 1) <= reach * reach;
}

/** Whether a node's box is within reach of the box with these corners. */
function meets(node: i32, lows: i32, highs: i32): bool {
  const box = boxes + 2 * width * node;
  const zeros = f64x2.splat(0);
  let squares = zeros;
  for (let axis: i32 = 0; axis < width; axis += 16) {
    const above = f64x2.sub(v128.load(box + axis), v128.load(highs + axis));
    const below = f64x2.sub(v128.load(lows + axis), v128.load(box + width + axis));
    const gaps = f64x2.pmax(f64x2.pmax(above, below), zeros);
    squares = f64x2.add(squares, f64x2.mul(gaps, gaps));
  }
  return inline.always(isWithinReach(squares));
}

function compare(own: i32, point: i32, other: i32): void {
  let squares = f64x2.splat(0);
  for (let axis: i32 = 0; axis < width; axis += 16) {
    const gaps = f64x2.sub(v128.load(points + width * own + axis), v128.load(point + axis));
    squares = f64x2.add(squares, f64x2.mul(gaps, gaps));
  }
  comparisons++;
  if (inline.always(isWithinReach(squares))) onPair(item(order, own), other);
}

/** Finds the pairs of a node's points with a point whose number is `other`. */
function search(number: i32, point: i32, other: i32): void {
  if (!inline.always(meets(number, point, point)) || (asksToSkip && canSkip(number, other))) return;
  const node = nodes + NODE * number;
  const axis = load<i32>(node, AXIS);
  const key = load<f64>(point + axis);
  const last = load<i32>(node, CHILDREN_END);
  for (let child = load<i32>(node, CHILDREN); child < last; child++) {
    const side = boxes + 2 * width * child + axis;
    if ((<i32>(load<f64>(side) - key <= reach)) & (<i32>(key - load<f64>(side + width) <= reach)))
      search(child, point, other);
  }
  if (load<i32>(node, CHILDREN) < last) return;
  for (let own = load<i32>(node, START), end = load<i32>(node, END); own < end; own++)
    if (abs(load<f64>(points + width * own + axis) - key) <= reach) inline.always(compare(own, point, other));
}

function sweepLeaf(start: i32, end: i32, axis: i32): void {
  for (let own = start; own < end; own++) {
    const key = load<f64>(points + width * own + axis);
    for (let next = own + 1; next < end && load<f64>(points + width * next + axis) - key <= reach; next++)
      inline.always(compare(own, points + width * next, item(order, next)));
  }
}

function visit(node: i32): void {
  const axis = load<i32>(node, AXIS);
  const first = load<i32>(node, CHILDREN);
  const last = load<i32>(node, CHILDREN_END);
  if (first == last) sweepLeaf(load<i32>(node, START), load<i32>(node, END), axis);
  for (let number = first; number < last; number++) {
    const child = nodes + NODE * number;
    const box = boxes + 2 * width * number;
    visit(child);
    for (let visited = number - 1; visited >= first; visited--) {
      const high = load<f64>(boxes + 2 * width * visited + width + axis);
      if (load<f64>(box + axis) - high > reach || !meets(visited, box, box + width)) continue;
      for (let at = load<i32>(child, START), end = load<i32>(child, END); at < end; at++)
        if (load<f64>(points + width * at + axis) - high <= reach)
          search(visited, points + width * at, item(order, at));
    }
  }
}

/** Finds the pairs within the tree. Returns the number of comparisons. */
export function joinTree(skips: bool): f64 {
  asksToSkip = skips;
  comparisons = 0;
  visit(nodes);
  return comparisons;
}

/** Finds the pairs of the tree's points with some others, which are numbered from `first`. */
export function searchTree(others: i32, count: i32, first: i32, skips: bool): void {
  asksToSkip = skips;
  for (let at: i32 = 0; at < count; at++) search(0, others + width * at, first + at);
}
