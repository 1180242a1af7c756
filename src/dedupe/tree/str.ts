import { clamp } from '../../columns/sort.js';
import { type Divide, halves, LEAF_SIZE, NODE_SIZE, type Points, widestAxis } from './points.js';

const MOST_BUCKETS = 512;

/**
 * Sort-tile packing, from the top: a node is sorted along its widest axis and cut into slabs of about
 * equal count. Sorting into buckets is exact enough, since boxes are measured afterwards.
 */
export function sortTile(points: Points, reach: number): Divide {
  const { dimensions, values, count } = points;
  const [keys, buckets, sorted] = [new Float64Array(count), new Uint16Array(count), new Int32Array(count)];
  const places = new Int32Array(MOST_BUCKETS + 2);

  return (order, start, end) => {
    const size = end - start;
    const axis = widestAxis(points, order, start, end, Math.ceil(size / 16));
    if (axis < 0) return halves(start, end);
    let [low, high] = [Infinity, -Infinity];
    for (let at = start; at < end; at++) {
      const key = (keys[at] = values[dimensions * order[at] + axis]);
      if (key < low) low = key;
      if (key > high) high = key;
    }
    const last = Math.min(MOST_BUCKETS, 2 * size);
    const scale = last / (high - low);
    if (scale === Infinity) return halves(start, end);
    places.fill(0, 0, last + 2);
    for (let at = start; at < end; at++) places[(buckets[at] = ((keys[at] - low) * scale) | 0) + 1]++;

    // Thin slabs would put most points within reach of a neighbour.
    const slabs = clamp(
      Math.min(Math.ceil(size / (0.75 * LEAF_SIZE)), Math.floor((high - low) / (8 * reach))),
      2,
      NODE_SIZE,
    );
    const ends: number[] = [];
    places[0] = start;
    for (let bucket = 1, from = start; bucket <= last + 1; bucket++) {
      const before = places[bucket - 1];
      const after = (places[bucket] += before);
      if (before > from && after > before && (before + after) / 2 - from > size / slabs)
        ends.push((from = before));
    }
    if (ends.length === 0) ends.push(places[1]);
    ends.push(end);
    for (let at = start; at < end; at++) sorted[places[buckets[at]]++] = order[at];
    for (let at = start; at < end; at++) order[at] = sorted[at];
    return { ends, axis };
  };
}
