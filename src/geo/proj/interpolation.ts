import type { Path } from '../geometry.js';
import { following, type Step, tryFollowing } from './steps.js';

// An area on the ellipsoid takes every vertex to degrees. Within a few kilometres a projection is a cubic to far
// less than a micrometre, so PROJ places 16 points of each cell and the rest are interpolated, ten times as fast.

const CELL_METRES = 4096;
/** In degrees: about a micrometre. Where a cell's cubic is further from PROJ, as at a pole or at 180°, it is not used. */
const TOLERANCE = 1e-11;
const MOST_CELLS = 2 ** 13;
/** Keeps the keys of cells apart, and exact. */
const MOST_ROWS = 2 ** 24;

/** Chebyshev's, from 0 to 1. */
const NODES = [7, 5, 3, 1].map((odd) => (1 + Math.cos((odd * Math.PI) / 8)) / 2);
const [FIRST, SECOND, THIRD] = NODES;
const GRID = NODES.flatMap((v) => NODES.flatMap((u) => [u, v]));
/** The error is greatest at the corners and in the middle. */
const CHECKS = [0, 0, 1, 0, 0, 1, 1, 1, 0.5, 0.5];

/** Turns four values, `stride` apart, into the coefficients of Newton's form. */
function divideDifferences(values: number[], start: number, stride: number): void {
  for (let order = 1; order < 4; order++)
    for (let node = 3; node >= order; node--) {
      const at = start + node * stride;
      values[at] = (values[at] - values[at - stride]) / (NODES[node] - NODES[node - order]);
    }
}

/** Longitude for `axis` 0 and latitude for 1, at a place in the cell. */
function valueAt(cubic: number[], axis: number, u: number, v: number): number {
  let value = 0;
  for (let row = 3; row >= 0; row--) {
    const at = 8 * row + axis;
    const along =
      cubic[at] +
      (u - FIRST) * (cubic[at + 2] + (u - SECOND) * (cubic[at + 4] + (u - THIRD) * cubic[at + 6]));
    value = along + (v - NODES[row]) * value;
  }
  return value;
}

function cubicOf(steps: readonly Step[], column: number, row: number, side: number): number[] | undefined {
  const places = [...GRID, ...CHECKS].map((offset, at) => ((at % 2 ? row : column) + offset) * side);
  const degrees = tryFollowing(steps, places);
  if (!degrees) return undefined;
  const cubic = degrees.slice(0, GRID.length);
  for (const axis of [0, 1]) {
    for (let node = 0; node < 4; node++) divideDifferences(cubic, 8 * node + axis, 2);
    for (let node = 0; node < 4; node++) divideDifferences(cubic, 2 * node + axis, 8);
  }
  const fits = CHECKS.every((_, at) => {
    const value = valueAt(cubic, at % 2, CHECKS[at & ~1], CHECKS[at | 1]);
    return Math.abs(value - degrees[GRID.length + at]) < TOLERANCE;
  });
  return fits ? cubic : undefined;
}

/** As `following`, for steps from a grid, whose unit is so many metres, to degrees. */
export function interpolating(steps: readonly Step[], metres: number): (path: Path) => Path {
  const side = CELL_METRES / metres;
  const cubics = new Map<number, number[] | undefined>();
  let [lastKey, cubic] = [NaN, undefined as number[] | undefined];
  return (path) => {
    const degrees: Path = [];
    for (let at = 0; at < path.length; at += 2) {
      const x = path[at] / side;
      const y = path[at + 1] / side;
      const column = Math.floor(x);
      const row = Math.floor(y);
      if (!(Math.abs(column) + Math.abs(row) < MOST_ROWS / 2)) return following(steps, path);
      const key = column * MOST_ROWS + row;
      if (key !== lastKey) {
        if (cubics.size >= MOST_CELLS) cubics.clear();
        if (!cubics.has(key)) cubics.set(key, cubicOf(steps, column, row, side));
        cubic = cubics.get(key);
        lastKey = key;
      }
      if (!cubic) return following(steps, path);
      degrees.push(valueAt(cubic, 0, x - column, y - row), valueAt(cubic, 1, x - column, y - row));
    }
    return degrees;
  };
}
