import { BadGeometry, lengthOf, oriented, type Polygon, signedArea } from '../geometry.js';
import * as geos from './geos.js';
import type { Shape } from './shape.js';

// Where edges nearly coincide, GEOS can lose or keep a whole face and report no fault. So its answer is held
// against an area that is found without deciding any topology.

/** The integral of the lower of two lines over a width, given their heights at its two ends. */
export function underBoth(width: number, a0: number, a1: number, b0: number, b1: number): number {
  const gap0 = Math.abs(a0 - b0);
  const gap1 = Math.abs(a1 - b1);
  const meanGap =
    (a0 - b0) * (a1 - b1) < 0 ? (gap0 * gap0 + gap1 * gap1) / (2 * (gap0 + gap1)) : (gap0 + gap1) / 2;
  return (width * ((a0 + a1 + b0 + b1) / 2 - meanGap)) / 2;
}

/** A polygon is a signed sum of the strips under its edges, so two share the signed sum of what those strips share. */
export function sharedArea(a: Shape, b: Shape): number {
  const [p, q, base] = [a.xy, b.xy, a.box[1]];
  const height = (xy: number[], edge: number, x: number): number =>
    xy[edge + 1] - base + ((xy[edge + 3] - xy[edge + 1]) * (x - xy[edge])) / (xy[edge + 2] - xy[edge]);
  let total = 0;
  for (const i of a.search(b.box[0], -Infinity, b.box[2], Infinity)) {
    const [left, right] = [Math.min(p[i], p[i + 2]), Math.max(p[i], p[i + 2])];
    for (const j of b.search(left, -Infinity, right, Infinity)) {
      const from = Math.max(left, Math.min(q[j], q[j + 2]));
      const to = Math.min(right, Math.max(q[j], q[j + 2]));
      if (from === to) continue;
      const sign = p[i] < p[i + 2] === q[j] < q[j + 2] ? 1 : -1;
      total +=
        sign *
        underBoth(to - from, height(p, i, from), height(p, i, to), height(q, j, from), height(q, j, to));
    }
  }
  return total;
}

const overRings = (polygons: Polygon[], measure: (ring: number[]) => number): number =>
  polygons.flat().reduce((total, ring) => total + measure(ring), 0);

/** The side of the grid that coordinates are snapped to in a second try, as a share of the largest. */
const GRID = 2 ** -44;

export function checkedOverlay(a: Shape, b: Shape, operation: geos.Operation): Polygon[] {
  const shared = sharedArea(a, b);
  const rest =
    operation === 'intersection'
      ? 0
      : overRings(operation === 'union' ? [...a.parts, ...b.parts] : a.parts, signedArea);
  const expected = operation === 'intersection' ? shared : rest - shared;
  const grid = GRID * 2 ** Math.ceil(Math.log2(Math.max(...[...a.box, ...b.box].map(Math.abs))));
  for (const snapTo of [0, grid, 2 ** 10 * grid]) {
    const polygons = geos.overlay(a.parts, b.parts, operation, snapTo)?.map(oriented);
    if (!polygons) continue;
    const slack = 2 * Math.max(grid, snapTo) * overRings([...a.parts, ...polygons], lengthOf);
    if (Math.abs(overRings(polygons, signedArea) - expected) <= slack) return polygons;
  }
  throw new BadGeometry('cannot_clip');
}
