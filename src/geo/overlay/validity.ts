import { mapped } from '../../columns/arrays.js';
import { BadGeometry, extend, oriented, type Path, type Polygon } from '../geometry.js';
import * as geos from './geos.js';
import { edgesMeet, Shape, side, sideOfEdge } from './shape.js';

/** Whether the edge after this one runs back along it. */
function foldsBack(xy: Path, edge: number, next: number): boolean {
  const x = xy[next];
  const y = xy[next + 1];
  return (
    (xy[edge] - x) * (xy[next + 2] - x) + (xy[edge + 1] - y) * (xy[next + 3] - y) > 0 &&
    side(xy[edge], xy[edge + 1], x, y, xy[next + 2], xy[next + 3]) === 0
  );
}

function hasContact(shape: Shape): boolean {
  const { xy, starts } = shape;
  for (let ring = 0; ring < shape.paths.length; ring++) {
    const first = starts[ring];
    const last = starts[ring + 1] - 4;
    if (last - first < 4) return true;
    for (let edge = first; edge <= last; edge += 2) {
      if (foldsBack(xy, edge, edge === last ? first : edge + 2)) return true;
      for (const other of shape.near(shape, edge, edge + 4))
        if ((edge !== first || other !== last) && edgesMeet(xy, edge, xy, other)) return true;
    }
  }
  return false;
}

/** Each hole lies directly in its shell, and each shell in nothing, or in a hole. */
function isWellNested(shape: Shape): boolean {
  let number = 0;
  return shape.parts.every((polygon) => {
    const shell = number;
    const around = polygon.map(([x, y]) => shape.ringsAround(x, y, number++)!);
    const depth = around[0].length;
    return (
      depth % 2 === 0 && around.slice(1).every((rings) => rings.length === depth + 1 && rings.includes(shell))
    );
  });
}

/** Whether every edge goes anticlockwise about the ring's middle, and only once round. Such a ring cannot meet itself. */
function isStar(ring: Path): boolean {
  const end = ring.length - 2;
  let x = 0;
  let y = 0;
  for (let at = 0; at < end; at += 2) {
    x += ring[at];
    y += ring[at + 1];
  }
  const middle = [x / (end / 2), y / (end / 2)];
  let rounds = 0;
  for (let at = 0; at < end; at += 2) {
    if (sideOfEdge(ring, at, middle, 0) <= 0) return false;
    if (ring[at + 1] <= middle[1] && ring[at + 3] > middle[1]) rounds++;
  }
  return rounds === 1;
}

/** True only for valid polygons. It is false for the few valid ones whose rings touch. */
export const isPlainlyValid = (shape: Shape): boolean =>
  shape.paths.length === 1
    ? isStar(shape.xy) || !hasContact(shape)
    : !hasContact(shape) && isWellNested(shape);

/** Closed, and with no position twice in a row. */
function tidy(ring: Path): Path {
  const end = ring.length - 2;
  let isTidy = ring[0] === ring[end] && ring[1] === ring[end + 1];
  for (let at = 0; at < end && isTidy; at += 2)
    isTidy = ring[at] !== ring[at + 2] || ring[at + 1] !== ring[at + 3];
  if (isTidy) return ring;
  const result: Path = [];
  for (let at = 0; at <= end; at += 2) extend(result, ring[at], ring[at + 1]);
  extend(result, ring[0], ring[1]);
  return result;
}

export const shapeOf = (polygons: Polygon[]): Shape =>
  new Shape(mapped(polygons, (polygon) => oriented(mapped(polygon, tidy))));

const LEAST_RING = 8;
const isSound = (ring: Path): boolean =>
  ring.length >= LEAST_RING && ring[0] === ring.at(-2) && ring[1] === ring.at(-1);

/** The polygons as `overlay` needs them: valid, and with their inside on the left. */
export function validShape(given: Polygon[]): { shape: Shape; isRepaired: boolean } {
  const isBroken = !given.every((polygon) => polygon.every(isSound));
  const polygons = isBroken
    ? given.filter(([shell]) => isSound(tidy(shell))).map((polygon) => polygon.map(tidy).filter(isSound))
    : given;
  if (polygons.length === 0) throw new BadGeometry('no_area');
  const shape = shapeOf(polygons);
  if (isPlainlyValid(shape) || geos.isValid(polygons)) return { shape, isRepaired: isBroken };
  const repaired = geos.repair(polygons);
  if (repaired.length === 0) throw new BadGeometry('no_area');
  return { shape: shapeOf(repaired), isRepaired: true };
}
