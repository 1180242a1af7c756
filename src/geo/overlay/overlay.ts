import { mapped } from '../../columns/arrays.js';
import { extend, lengthOf, oriented, type Path, type Polygon, reversed, signedArea } from '../geometry.js';
import { checkedOverlay } from './checked.js';
import { AGAINST, ALONG, type Contact, findContacts, INSIDE, OUTSIDE } from './contacts.js';
import type { Operation } from './geos.js';
import { nest } from './nest.js';
import { Shape } from './shape.js';
import { isPlainlyValid } from './validity.js';

// Weiler and Atherton's method. The two outlines are cut where they meet, each stretch is kept or dropped by where
// it runs, and the kept ones are joined. GEOS, several times slower, takes every case that is in any doubt.

/** The stretches that each operation keeps, of the first outline and of the second. */
const KEPT: Record<Operation, { ofA: number; ofB: number }> = {
  intersection: { ofA: INSIDE | ALONG, ofB: INSIDE },
  difference: { ofA: OUTSIDE | AGAINST, ofB: INSIDE },
  union: { ofA: OUTSIDE | ALONG, ofB: OUTSIDE },
};

interface Stretch {
  readonly to: number;
  readonly path: Path;
}

function pathBetween(shape: Shape, from: Contact, to: Contact, wraps: boolean): Path {
  const path = [from.x, from.y];
  if (from.edge !== to.edge || wraps) {
    let { edge } = from;
    do {
      edge = shape.edgeAfter(edge);
      extend(path, shape.xy[edge], shape.xy[edge + 1]);
    } while (edge !== to.edge);
  }
  extend(path, to.x, to.y);
  return path;
}

/** Files the kept stretches under their first contacts. False if two leave one contact, where the result touches itself. */
function addStretches(
  stretches: Map<number, Stretch>,
  shape: Shape,
  contacts: Contact[],
  kept: number,
  backwards: boolean,
): boolean {
  for (let i = 0, firstOfRing = 0; i < contacts.length; i++) {
    const from = contacts[i];
    const wraps = i + 1 === contacts.length || shape.pathOf(contacts[i + 1].edge) !== shape.pathOf(from.edge);
    const to = contacts[wraps ? firstOfRing : i + 1];
    if (wraps) firstOfRing = i + 1;
    if ((from.runs & kept) === 0) continue;
    const path = pathBetween(shape, from, to, wraps);
    const start = backwards ? to.number : from.number;
    if (stretches.has(start)) return false;
    stretches.set(start, backwards ? { to: from.number, path: reversed(path) } : { to: to.number, path });
  }
  return true;
}

function joinStretches(stretches: Map<number, Stretch>): Path[] | undefined {
  const rings: Path[] = [];
  for (const first of stretches.keys()) {
    const ring: Path = [];
    let at = first;
    do {
      const stretch = stretches.get(at);
      if (!stretch) return undefined;
      stretches.delete(at);
      for (let i = ring.length > 0 ? 2 : 0; i < stretch.path.length; i++) ring.push(stretch.path[i]);
      at = stretch.to;
    } while (at !== first);
    rings.push(ring);
  }
  return rings;
}

/** Of all rings, or those of some edges: the ones that meet nothing and are kept, and whether that is all that meet nothing. */
function freeRings(
  shape: Shape,
  edges: readonly number[] | undefined,
  contacts: Contact[],
  other: Shape,
  kept: number,
): { paths: Path[]; areAll: boolean } {
  if (shape.paths.length === 1 && contacts.length > 0) return { paths: [], areAll: true };
  const free = new Set(edges ? mapped(edges, (edge) => shape.pathOf(edge)) : shape.paths.keys());
  for (const { edge } of contacts) free.delete(shape.pathOf(edge));
  const paths: Path[] = [];
  for (const ring of free) {
    const path = shape.paths[ring];
    if (kept & (other.covers(path[0], path[1]) ? INSIDE : OUTSIDE)) paths.push(path);
  }
  return { paths, areAll: paths.length === free.size };
}

/** Undefined where it cannot be sure. If `a` comes through whole, the result is `a.parts` itself. */
export function plainOverlay(a: Shape, b: Shape, operation: Operation): Polygon[] | undefined {
  const edges = b.search(a.box[0], a.box[1], a.box[2], a.box[3]);
  if (edges.length === 0 && operation !== 'union')
    return b.covers(a.xy[0], a.xy[1]) === (operation === 'intersection') ? a.parts : [];
  const contacts = findContacts(a, b, edges);
  if (!contacts) return undefined;
  const { onA, onB } = contacts;
  const { ofA, ofB } = KEPT[operation];
  const freeOfA = freeRings(a, undefined, onA, b, ofA);
  const freeOfB = freeRings(b, operation === 'union' ? undefined : edges, onB, a, ofB).paths;
  const keepsNoneOfB = freeOfB.length === 0 && !onB.some(({ runs }) => runs & ofB);
  if (keepsNoneOfB && freeOfA.areAll && onA.every(({ runs }) => runs & ofA)) return a.parts;

  const stretches = new Map<number, Stretch>();
  const isPlain =
    addStretches(stretches, a, onA, ofA, false) &&
    addStretches(stretches, b, onB, ofB, operation === 'difference');
  const joined = isPlain ? joinStretches(stretches) : undefined;
  if (!joined || joined.some((ring) => ring.length < 8)) return undefined;
  const polygons = mapped(nest(joined.concat(freeOfA.paths, freeOfB)), oriented);
  // Rounding the crossings may have moved an edge over a vertex.
  return polygons.length === 0 || isPlainlyValid(new Shape(polygons)) ? polygons : undefined;
}

/** No wider than the last digits of its coordinates: what is left where a vertex was meant to be on an edge. */
function isNoise(polygon: Polygon): boolean {
  const [shell] = polygon;
  const area = polygon.reduce((total, ring) => total + signedArea(ring), 0);
  return area <= lengthOf(shell) * Number.EPSILON * Math.max(Math.abs(shell[0]), Math.abs(shell[1]));
}

/** The areas of the result. Both shapes must be as `validShape` gives them. */
export function overlay(a: Shape, b: Shape, operation: Operation): Polygon[] {
  const polygons = plainOverlay(a, b, operation) ?? checkedOverlay(a, b, operation);
  return polygons === a.parts || operation === 'union'
    ? polygons
    : polygons.filter((polygon) => !isNoise(polygon));
}
