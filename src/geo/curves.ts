import { clamp } from '../columns/sort.js';
import { BadGeometry, type Path, reversed } from './geometry.js';

// Cuts curves into lines. Each function gives the vertices between a curve's ends. Two parcels run along the curve
// that they share in opposite directions, and get the same vertices, so no gap opens between them.

export type Point = readonly [x: number, y: number];

/** How many more vertices a feature may have. A few bytes of curves can stand for very many. */
export interface Room {
  vertices: number;
}

const MOST_LINES = 10_000;
const TURN = 2 * Math.PI;
/** However small an arc is, it stays round. */
const WIDEST_STEP = TURN / 72;

/** About a millimetre. The unit is not known here, so a curve that could be in degrees is taken to be. */
const toleranceAt = ([x, y]: Point, length: number): number =>
  Math.abs(x) <= 360 && Math.abs(y) <= 90 && length < 1 ? 1e-8 : 1e-3;

const isBackwards = (from: Point, to: Point): boolean => (from[0] - to[0] || from[1] - to[1]) > 0;

/** Of an ellipse: the direction of its long axis, and the short one's share of that. */
export interface Flattening {
  readonly rotation: number;
  readonly ratio: number;
}

/** An arc whose ends are one point is a whole turn. The lines enclose just the area that the arc does. */
export function arcAbout(
  from: Point,
  to: Point,
  centre: Point,
  isAnticlockwise: boolean,
  flattening: Flattening = { rotation: 0, ratio: 1 },
): Path {
  if (isBackwards(from, to)) return reversed(arcAbout(to, from, centre, !isAnticlockwise, flattening));
  const [cosine, sine] = [Math.cos(flattening.rotation), Math.sin(flattening.rotation)];
  const onCircle = ([x, y]: Point): Point => [
    (x - centre[0]) * cosine + (y - centre[1]) * sine,
    ((y - centre[1]) * cosine - (x - centre[0]) * sine) / flattening.ratio,
  ];
  const [first, last] = [onCircle(from), onCircle(to)];
  const [start, radius] = [Math.atan2(first[1], first[0]), Math.hypot(...first)];
  const direction = isAnticlockwise ? 1 : -1;
  const sweep = (direction * (Math.atan2(last[1], last[0]) - start) + TURN) % TURN || TURN;
  if (!(Math.abs(Math.hypot(...last) - radius) <= 0.01 * radius)) throw new BadGeometry();
  if (radius === 0) return [];
  const widest = Math.min(WIDEST_STEP, Math.sqrt((8 * toleranceAt(from, radius * sweep)) / radius));
  const lines = clamp(Math.ceil(sweep / widest), 2, MOST_LINES);
  const step = sweep / lines;
  // Chords cut area off, so the vertices lie a little outside the arc.
  const wanted = sweep / Math.sin(step);
  const reach = (radius * wanted) / (1 + Math.sqrt(1 + (lines - 2) * wanted));
  const path: Path = [];
  for (let line = 1; line < lines; line++) {
    const angle = start + direction * line * step;
    const [along, across] = [reach * Math.cos(angle), reach * Math.sin(angle) * flattening.ratio];
    path.push(centre[0] + along * cosine - across * sine, centre[1] + along * sine + across * cosine);
  }
  return path;
}

/** The vertices before `via`, and those after it. If the ends are one point, `via` is across the circle. */
export function arcThrough(from: Point, via: Point, to: Point): [Path, Path] {
  if (isBackwards(from, to)) return arcThrough(to, via, from).map(reversed).reverse() as [Path, Path];
  const [ax, ay, bx, by] = [via[0] - from[0], via[1] - from[1], to[0] - from[0], to[1] - from[1]];
  const [a2, b2, cross] = [ax * ax + ay * ay, bx * bx + by * by, ax * by - ay * bx];
  if (a2 === 0 || (b2 > 0 && Math.abs(cross) <= 1e-7 * Math.max(a2, b2))) return [[], []];
  const centre: Point =
    b2 === 0
      ? [from[0] + ax / 2, from[1] + ay / 2]
      : [from[0] + (by * a2 - ay * b2) / (2 * cross), from[1] + (ax * b2 - bx * a2) / (2 * cross)];
  if (String(via) === String(to)) return [[], []];
  return [arcAbout(from, via, centre, cross >= 0), arcAbout(via, to, centre, cross >= 0)];
}

/** A cubic Bézier curve, with its two control points in the middle. */
export function bezier(...points: [Point, Point, Point, Point]): Path {
  const [a, b, c, d] = points;
  if (isBackwards(a, d)) return reversed(bezier(d, c, b, a));
  const bendOf = (p: Point, q: Point, r: Point): number =>
    Math.hypot(p[0] - 2 * q[0] + r[0], p[1] - 2 * q[1] + r[1]);
  const bend = Math.max(bendOf(a, b, c), bendOf(b, c, d));
  const lines = clamp(Math.ceil(Math.sqrt((0.75 * bend) / toleranceAt(a, bend))), 1, MOST_LINES);
  const path: Path = [];
  for (let line = 1; line < lines; line++) {
    const [t, u] = [line / lines, 1 - line / lines];
    for (const axis of [0, 1]) {
      const [toB, toC, toD] = [b, c, d].map((point) => point[axis] - a[axis]);
      path.push(a[axis] + 3 * u * t * (u * toB + t * toC) + t * t * t * toD);
    }
  }
  return path;
}

export const pointAt = (path: Path, vertex: number): Point => [path[2 * vertex], path[2 * vertex + 1]];

/** The path with the vertices that `curveAfter` gives for each edge. Their Z and M run evenly between its ends. */
export function withCurves(
  path: Path,
  zm: Path | undefined,
  curveAfter: (vertex: number) => Path | undefined,
  room: Room,
): [path: Path, zm?: Path] {
  const [filled, ordinates] = [[] as Path, zm && ([] as Path)];
  for (let at = 0; at < path.length; at += 2) {
    filled.push(path[at], path[at + 1]);
    ordinates?.push(zm![at], zm![at + 1]);
    const curve = (at + 2 < path.length && curveAfter(at / 2)) || [];
    if ((room.vertices -= curve.length / 2) < 0) throw new BadGeometry('too_many_vertices');
    curve.forEach((value, place) => {
      const [before, share] = [at + (place % 2), (place - (place % 2) + 2) / (curve.length + 2)];
      filled.push(value);
      ordinates?.push(zm![before] + share * (zm![before + 2] - zm![before]));
    });
  }
  return [filled, ordinates];
}
