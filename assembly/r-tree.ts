import { allocate, item, setItem } from './memory';

// An R-tree over points, built from the top. There is one at a time. A point is an even number of
// doubles, so that two axes are handled at once.

/**
 * Rearranges a node's points into parts, writes where each ends, and returns how many there are. It is
 * supplied by `src/jobs/dedupe/tree/r-tree.ts`, for other ways to build than sort-tile packing.
 */
declare function divide(start: i32, end: i32, ends: i32): i32;

/** The fields of a node. Its points are `START .. END`, and its children `CHILDREN .. CHILDREN_END`. */
export const START = 0;
export const END = 4;
export const CHILDREN = 8;
export const CHILDREN_END = 12;
/** The offset in a point of the axis that orders a leaf, or that best tells a node's children apart. */
export const AXIS = 16;
export const NODE: i32 = 20;

const LEAF_SIZE = 24;
const NODE_SIZE = 16;
const MOST_BUCKETS = 512;
const SAMPLED_POINTS = 16;

/** The bytes of a point. */
export let width: i32 = 0;
/** The points, leaf after leaf, and the number that each was given with. */
export let points: i32 = 0;
export let order: i32 = 0;
/** Node 0 is the root. A box is two points: its least corner and its greatest. */
export let nodes: i32 = 0;
export let boxes: i32 = 0;
export let reach: f64 = 0;

let given: i32 = 0;
let buckets: i32 = 0;
let spare: i32 = 0;
const PLACES = <i32>memory.data(4 * (MOST_BUCKETS + 2));
const ENDS = <i32>memory.data(4 * (NODE_SIZE + 2));
/** The range that `widestAxis` found. */
let low: f64 = 0;
let extent: f64 = 0;

function keyAt(at: i32, axis: i32): f64 {
  return load<f64>(given + width * item(order, at) + axis);
}

/**
 * Judged from every `step`-th point, unless those are all close together. A stray among them would then
 * keep a crowd from being skipped whole.
 */
function widestAxis(start: i32, end: i32, step: i32): i32 {
  let widest: i32 = 0;
  extent = 0;
  for (let axis: i32 = 0; axis < width; axis += 16) {
    let lows = v128.load(given + width * item(order, start) + axis);
    let highs = lows;
    for (let at = start + step; at < end; at += step) {
      const pair = v128.load(given + width * item(order, at) + axis);
      lows = f64x2.pmin(lows, pair);
      highs = f64x2.pmax(highs, pair);
    }
    const first = f64x2.extract_lane(highs, 0) - f64x2.extract_lane(lows, 0);
    const second = f64x2.extract_lane(highs, 1) - f64x2.extract_lane(lows, 1);
    if (first <= extent && second <= extent) continue;
    widest = first >= second ? axis : axis + 8;
    extent = first >= second ? first : second;
    low = first >= second ? f64x2.extract_lane(lows, 0) : f64x2.extract_lane(lows, 1);
  }
  return extent <= 2 * reach && step > 1 ? widestAxis(start, end, 1) : widest;
}

/**
 * Sort-tile packing: sorts a node along an axis and cuts it into slabs of about equal count. Sorting into
 * buckets is exact enough, since boxes are measured afterwards. Returns as `divide` does.
 */
function sortTile(start: i32, end: i32, axis: i32): i32 {
  const size = end - start;
  const last = min(MOST_BUCKETS, size);
  // The sample's range is widened, as the rest lie a little beyond it.
  const scale = (0.8 * <f64>last) / extent;
  const zero = 0.1 * <f64>last;
  if (!isFinite(scale)) {
    setItem(ENDS, 0, start + size / 2);
    setItem(ENDS, 1, end);
    return 2;
  }
  memory.fill(PLACES, 0, 4 * (last + 2));
  for (let at = start; at < end; at++) {
    const bucket = max(0, min(last, <i32>((inline.always(keyAt(at, axis)) - low) * scale + zero)));
    setItem(buckets, at, bucket);
    setItem(PLACES, bucket + 1, item(PLACES, bucket + 1) + 1);
  }

  // Thin slabs would put most points within reach of a neighbour.
  const slabs = max(2, min(min(NODE_SIZE, 1 + (4 * size) / (3 * LEAF_SIZE)), <i32>(extent / (6 * reach))));
  const share = size / slabs;
  let count: i32 = 0;
  let anyCut = end;
  setItem(PLACES, 0, start);
  for (let bucket: i32 = 1, from = start; bucket <= last + 1; bucket++) {
    const before = item(PLACES, bucket - 1);
    const after = before + item(PLACES, bucket);
    setItem(PLACES, bucket, after);
    anyCut = select(before, anyCut, before < end);
    if (before + after > 2 * (from + share) && before > from && before < end && count + 1 < slabs)
      setItem(ENDS, count++, (from = before));
  }
  if (count == 0) setItem(ENDS, count++, anyCut);
  setItem(ENDS, count, end);
  for (let at = start; at < end; at++) {
    const place = item(PLACES, item(buckets, at));
    setItem(PLACES, item(buckets, at), place + 1);
    setItem(spare, place, item(order, at));
  }
  for (let at = start; at < end; at += 4) {
    if (at + 4 <= end) v128.store(order + 4 * at, v128.load(spare + 4 * at));
    else for (let rest = at; rest < end; rest++) setItem(order, rest, item(spare, rest));
  }
  return count + 1;
}

function orderLeaf(start: i32, end: i32, axis: i32): void {
  for (let next = start + 1; next < end; next++) {
    const point = item(order, next);
    const key = inline.always(keyAt(next, axis));
    let at = next;
    for (; at > start && inline.always(keyAt(at - 1, axis)) > key; at--)
      setItem(order, at, item(order, at - 1));
    setItem(order, at, point);
  }
}

/** Also puts a leaf's points in their places. Its children must have been measured. */
function measureBox(number: i32): void {
  const node = nodes + NODE * number;
  const box = boxes + 2 * width * number;
  const isLeaf = load<i32>(node, CHILDREN) == load<i32>(node, CHILDREN_END);
  for (let axis: i32 = 0; axis < width; axis += 16) {
    let lows = f64x2.splat(Infinity);
    let highs = f64x2.splat(-Infinity);
    for (let child = load<i32>(node, CHILDREN); child < load<i32>(node, CHILDREN_END); child++) {
      lows = f64x2.pmin(lows, v128.load(boxes + 2 * width * child + axis));
      highs = f64x2.pmax(highs, v128.load(boxes + 2 * width * child + width + axis));
    }
    for (let at = load<i32>(node, START), end = isLeaf ? load<i32>(node, END) : 0; at < end; at++) {
      const pair = v128.load(given + width * item(order, at) + axis);
      v128.store(points + width * at + axis, pair);
      lows = f64x2.pmin(lows, pair);
      highs = f64x2.pmax(highs, pair);
    }
    v128.store(box + axis, lows);
    v128.store(box + width + axis, highs);
  }
}

/** `numbers` and `nodeRoom` are filled in; there are fewer nodes than twice the points. Returns how many. */
export function buildTree(
  values: i32,
  count: i32,
  dimensions: i32,
  distance: f64,
  packs: bool,
  numbers: i32,
  nodeRoom: i32,
): i32 {
  given = values;
  width = 8 * dimensions;
  reach = distance;
  order = numbers;
  nodes = nodeRoom;
  buckets = allocate(4 * count);
  spare = allocate(4 * count);
  for (let at: i32 = 0; at < count; at++) setItem(order, at, at);
  store<i32>(nodes, 0, START);
  store<i32>(nodes, count, END);
  store<i32>(nodes, -1, AXIS);
  let total: i32 = 1;
  for (let node = nodes; node < nodes + NODE * total; node += NODE) {
    let start = load<i32>(node, START);
    const end = load<i32>(node, END);
    const isLeaf = end - start <= LEAF_SIZE;
    // A slab is nearly in order along the axis that it was cut from.
    if (!isLeaf || load<i32>(node, AXIS) < 0)
      store<i32>(node, widestAxis(start, end, 1 + (end - start) / SAMPLED_POINTS), AXIS);
    const axis = load<i32>(node, AXIS);
    if (isLeaf) orderLeaf(start, end, axis);
    const parts = isLeaf ? 0 : packs ? sortTile(start, end, axis) : divide(start, end, ENDS);
    store<i32>(node, total, CHILDREN);
    store<i32>(node, total + parts, CHILDREN_END);
    for (let part: i32 = 0; part < parts; part++) {
      const child = nodes + NODE * total++;
      store<i32>(child, start, START);
      store<i32>(child, (start = item(ENDS, part)), END);
      store<i32>(child, packs ? axis : -1, AXIS);
    }
  }
  points = allocate(width * count);
  boxes = allocate(2 * width * total);
  for (let number = total - 1; number >= 0; number--) measureBox(number);
  return total;
}
