import { type Path, type Polygon, vertexCount } from '../geometry.js';
import { underBoth } from './checked.js';

// Tells whether many polygons overlap, without deciding any topology. Where w of them cover a point, each pair counts
// once in w(w - 1)/2. The integral of w is their area, and that of w² comes from the strips under their edges.

/** An edge from left to right, and how many more polygons lie just below it than just above. */
const [X0, Y0, X1, Y1, WEIGHT, EDGE] = [0, 1, 2, 3, 4, 5];

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);

function hashOf(x: number, y: number): number {
  number[0] = x + Math.PI * y;
  return Math.imul(halves[0] ^ halves[1], 0x9e3779b1) >>> 7;
}

/** They serve call after call, since most calls are small and fresh memory is slow. */
let [edges, slots] = [new Float64Array(0), new Int32Array(0)];

/** Adds a ring's edges after `end`, or its weights to those that are there. Returns the new end. */
function addRing(ring: Path, mask: number, first: number): number {
  let end = first;
  for (let at = 0; at < ring.length - 2; at += 2) {
    if (ring[at] === ring[at + 2]) continue;
    const left = ring[at] < ring[at + 2] ? at : at + 2;
    const x0 = ring[left];
    const y0 = ring[left + 1];
    const x1 = ring[2 * at + 2 - left];
    const y1 = ring[2 * at + 3 - left];
    let slot = hashOf(x0, y0 + y1) & mask;
    let edge = slots[slot];
    while (
      edge >= 0 &&
      !(
        edges[edge + X0] === x0 &&
        edges[edge + Y0] === y0 &&
        edges[edge + X1] === x1 &&
        edges[edge + Y1] === y1
      )
    )
      edge = slots[(slot = (slot + 1) & mask)];
    if (edge < 0) {
      edge = slots[slot] = end;
      end += EDGE;
      edges[edge + X0] = x0;
      edges[edge + Y0] = y0;
      edges[edge + X1] = x1;
      edges[edge + Y1] = y1;
      edges[edge + WEIGHT] = 0;
    }
    edges[edge + WEIGHT] += left === at ? -1 : 1;
  }
  return end;
}

/** Neighbours run along their shared edges in opposite directions. Those cancel out, which leaves few. */
function netEdges(polygons: readonly Polygon[]): number[] {
  const most = vertexCount(polygons);
  const size = 1 << (32 - Math.clz32(1.5 * most));
  if (slots.length < size) [edges, slots] = [new Float64Array(EDGE * size), new Int32Array(size)];
  slots.fill(-1, 0, size);
  let end = 0;
  for (const polygon of polygons) for (const ring of polygon) end = addRing(ring, size - 1, end);
  const net: number[] = [];
  for (let edge = 0; edge < end; edge += EDGE) if (edges[edge + WEIGHT] !== 0) net.push(edge);
  return net;
}

const heightAt = (edge: number, x: number, base: number): number =>
  edges[edge + Y0] -
  base +
  ((edges[edge + Y1] - edges[edge + Y0]) * (x - edges[edge + X0])) / (edges[edge + X1] - edges[edge + X0]);

/** The area that each two of the polygons share, summed over all pairs. They must have their inside on the left. */
export function stackedArea(polygons: readonly Polygon[]): number {
  const net = netEdges(polygons).sort((a, b) => edges[a + X0] - edges[b + X0]);
  const base = net.reduce((lowest, edge) => Math.min(lowest, edges[edge + Y0], edges[edge + Y1]), Infinity);
  let total = 0;
  for (let first = 0; first < net.length; first++) {
    const a = net[first];
    const right = edges[a + X1];
    const weight = edges[a + WEIGHT];
    const own = ((right - edges[a + X0]) * (edges[a + Y0] - base + (edges[a + Y1] - base))) / 2;
    total += (own * weight * (weight - 1)) / 2;
    for (let second = first + 1; second < net.length && edges[net[second] + X0] < right; second++) {
      const b = net[second];
      const from = edges[b + X0];
      const to = Math.min(right, edges[b + X1]);
      const shared = underBoth(
        to - from,
        heightAt(a, from, base),
        heightAt(a, to, base),
        edges[b + Y0] - base,
        heightAt(b, to, base),
      );
      total += weight * edges[b + WEIGHT] * shared;
    }
  }
  return total;
}
