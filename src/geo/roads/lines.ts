import { combine, mix } from '../../columns/bytes.js';
import { powerOfTwoAtLeast } from '../../columns/sort.js';
import { EARTH_RADIUS, RADIANS } from '../distance.js';

/** The ways in which a line may be driven, as bits. */
export const [FORWARD, BACKWARD] = [1, 2];

/** Line `l` has the vertices `starts[l] .. starts[l + 1]`: two or more, and no two in a row at one place. */
export interface Lines {
  readonly xy: Float64Array;
  readonly starts: Int32Array;
}

/** The metres in a unit of y, and in a unit of x at some y. Over a street's length, the Earth is flat. */
export const metresNorth = (planar: boolean): number => (planar ? 1 : EARTH_RADIUS * RADIANS);
export const metresEast = (planar: boolean, y: number): number =>
  planar ? 1 : EARTH_RADIUS * RADIANS * Math.cos(y * RADIANS);

/** Positions that round to one centimetre are one place. */
export const placeStep = (planar: boolean): number => (planar ? 0.01 : 1e-7);

/** For each vertex, the first that lies at its place. */
export function firstAtPlace(xy: Float64Array, planar: boolean): Int32Array {
  const [count, step] = [xy.length / 2, placeStep(planar)];
  const [firsts, slots] = [new Int32Array(count), new Int32Array(powerOfTwoAtLeast(2 * count)).fill(-1)];
  const mask = slots.length - 1;
  for (let vertex = 0; vertex < count; vertex++) {
    const x = Math.round(xy[2 * vertex] / step);
    const y = Math.round(xy[2 * vertex + 1] / step);
    let slot = mix(combine(mix(x | 0), y | 0)) & mask;
    for (let other; (other = slots[slot]) >= 0; slot = (slot + 1) & mask)
      if (Math.round(xy[2 * other] / step) === x && Math.round(xy[2 * other + 1] / step) === y) break;
    if (slots[slot] < 0) slots[slot] = vertex;
    firsts[vertex] = slots[slot];
  }
  return firsts;
}

/** Where the foot of a position lies on the segment that begins at a vertex: 0 at its start, and 1 at its end. */
export function footOn(
  xy: Float64Array,
  vertex: number,
  x: number,
  y: number,
  east: number,
  north: number,
): number {
  const at = 2 * vertex;
  const dx = (xy[at + 2] - xy[at]) * east;
  const dy = (xy[at + 3] - xy[at + 1]) * north;
  return ((x - xy[at]) * east * dx + (y - xy[at + 1]) * north * dy) / (dx * dx + dy * dy);
}

/** The square of the distance from a position to the point at a share of that segment. */
export function squareTo(
  xy: Float64Array,
  vertex: number,
  share: number,
  x: number,
  y: number,
  east: number,
  north: number,
): number {
  const at = 2 * vertex;
  const dx = (xy[at] + share * (xy[at + 2] - xy[at]) - x) * east;
  const dy = (xy[at + 1] + share * (xy[at + 3] - xy[at + 1]) - y) * north;
  return dx * dx + dy * dy;
}
