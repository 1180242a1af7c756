import { sortFew } from '../../columns/arrays.js';
import type { Path } from '../geometry.js';
import { onOneSide, type Shape, side, sideOfEdge } from './shape.js';

/** Where an outline runs: inside the other shape, outside it, or on its outline, in one direction or the other. */
export const [INSIDE, OUTSIDE, ALONG, AGAINST] = [1, 2, 4, 8];

/** A point where two outlines meet, as one of them sees it. */
export interface Contact {
  /** The same in both outlines. */
  readonly number: number;
  readonly x: number;
  readonly y: number;
  readonly edge: number;
  /** From 0 at the edge's start. Its end belongs to the next edge. */
  readonly along: number;
  /** Where the outline runs from here to its next contact. */
  readonly runs: number;
}

// Which edges cross is decided exactly, but where they cross is not. At this sine of their angle, and with
// edges of like length, the place is off by about 1e-10 of an edge.
const LEAST_SINE = 1e-6;
const LEAST_GAP = 1e-8;

const holds = (xy: Path, edge: number, x: number, y: number): boolean =>
  x >= Math.min(xy[edge], xy[edge + 2]) &&
  x <= Math.max(xy[edge], xy[edge + 2]) &&
  y >= Math.min(xy[edge + 1], xy[edge + 3]) &&
  y <= Math.max(xy[edge + 1], xy[edge + 3]) &&
  (x !== xy[edge + 2] || y !== xy[edge + 3]);

/** Where a step from a point on the shape's edge towards another point leads. */
function leadsTo(shape: Shape, edge: number, x: number, y: number, toX: number, toY: number): number {
  const { xy } = shape;
  const from = x === xy[edge] && y === xy[edge + 1] ? shape.edgeBefore(edge) : edge;
  const ahead = side(x, y, xy[edge + 2], xy[edge + 3], toX, toY);
  const behind = side(xy[from], xy[from + 1], x, y, toX, toY);
  const headsFor = (vertex: number): boolean =>
    (xy[vertex] - x) * (toX - x) + (xy[vertex + 1] - y) * (toY - y) > 0;
  if (ahead === 0 && headsFor(edge + 2)) return ALONG;
  if (behind === 0 && headsFor(from)) return AGAINST;
  const isConvex = side(xy[from], xy[from + 1], x, y, xy[edge + 2], xy[edge + 3]) > 0;
  return (isConvex ? ahead > 0 && behind > 0 : ahead > 0 || behind > 0) ? INSIDE : OUTSIDE;
}

function touch(
  number: number,
  x: number,
  y: number,
  { xy }: Shape,
  edge: number,
  other: Shape,
  otherEdge: number,
): Contact {
  const dx = xy[edge + 2] - xy[edge];
  const dy = xy[edge + 3] - xy[edge + 1];
  const along = Math.abs(dx) > Math.abs(dy) ? (x - xy[edge]) / dx : (y - xy[edge + 1]) / dy;
  return { number, x, y, edge, along, runs: leadsTo(other, otherEdge, x, y, xy[edge + 2], xy[edge + 3]) };
}

/** Sorts contacts along their outline. False if two are too close for their order to be sure. */
function putInOrder(contacts: Contact[]): boolean {
  sortFew(contacts, (a, b) => a.edge - b.edge || a.along - b.along);
  return contacts.every(
    ({ edge, along }, i) =>
      i === 0 || edge !== contacts[i - 1].edge || along - contacts[i - 1].along > LEAST_GAP,
  );
}

/** The contacts along each outline, or undefined if they are in doubt. `edges` are those of `b` near `a`. */
export function findContacts(
  a: Shape,
  b: Shape,
  edges: readonly number[],
): { onA: Contact[]; onB: Contact[] } | undefined {
  const onA: Contact[] = [];
  const onB: Contact[] = [];
  const p = a.xy;
  const q = b.xy;
  const addTouch = (i: number, j: number, x: number, y: number): void => {
    onA.push(touch(onB.length, x, y, a, i, b, j));
    onB.push(touch(onB.length, x, y, b, j, a, i));
  };
  for (const j of edges) {
    for (const i of a.near(b, j)) {
      const bStart = sideOfEdge(p, i, q, j);
      const bEnd = sideOfEdge(p, i, q, j + 2);
      if (onOneSide(bStart, bEnd)) continue;
      const aStart = sideOfEdge(q, j, p, i);
      const aEnd = sideOfEdge(q, j, p, i + 2);
      if (onOneSide(aStart, aEnd)) continue;

      if (aStart === 0 || aEnd === 0 || bStart === 0 || bEnd === 0) {
        const isOneVertex = p[i] === q[j] && p[i + 1] === q[j + 1];
        if (aStart === 0 && holds(q, j, p[i], p[i + 1])) addTouch(i, j, p[i], p[i + 1]);
        if (bStart === 0 && holds(p, i, q[j], q[j + 1]) && !isOneVertex) addTouch(i, j, q[j], q[j + 1]);
        continue;
      }

      const ax = p[i + 2] - p[i];
      const ay = p[i + 3] - p[i + 1];
      const bx = q[j + 2] - q[j];
      const by = q[j + 3] - q[j + 1];
      const squares = ax * ax + ay * ay + bx * bx + by * by;
      if (Math.abs(aStart - aEnd) < LEAST_SINE * squares) return undefined;
      const along = aStart / (aStart - aEnd);
      // An edge that follows an axis stays on it.
      const x = bx === 0 ? q[j] : p[i] + along * ax;
      const y = by === 0 ? q[j + 1] : p[i + 1] + along * ay;
      const number = onB.length;
      onA.push({ number, x, y, edge: i, along, runs: aEnd > 0 ? INSIDE : OUTSIDE });
      onB.push({ number, x, y, edge: j, along: bStart / (bStart - bEnd), runs: bEnd > 0 ? INSIDE : OUTSIDE });
    }
  }
  return putInOrder(onA) && putInOrder(onB) ? { onA, onB } : undefined;
}
