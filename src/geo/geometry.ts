import { mapped } from '../columns/arrays.js';

/** Positions as x, y, x, y… A ring ends where it began. */
export type Path = number[];

/** A shell, and then its holes. */
export type Polygon = Path[];

/** Never empty. A point or a line is a part of one path. */
export interface Geometry {
  readonly dimension: 0 | 1 | 2;
  readonly isMulti: boolean;
  readonly parts: Path[][];
  /** Laid out as `parts`, with z, m in place of x, y. NaN is a value that is missing. Absent if all are. */
  readonly zm?: Path[][];
  readonly hasZ?: boolean;
  readonly hasM?: boolean;
  /** It stands for a collection that also had members of a lower dimension. */
  readonly isPartial?: boolean;
}

/** What follows a type's name, by the thousands of its number in WKB. */
export const ORDINATE_NAMES = ['', ' Z', ' M', ' ZM'];
export const ordinatesNumber = ({ hasZ, hasM }: Geometry): number => (hasZ ? 1 : 0) + (hasM ? 2 : 0);

export type Box = [minX: number, minY: number, maxX: number, maxY: number];

export const MAX_VERTICES = 5_000_000;
export const MAX_NESTING = 32;

/** A feature that cannot be used. The message is the reason that it is rejected for. */
export class BadGeometry extends Error {
  constructor(reason = 'bad_geometry') {
    super(reason);
  }
}

/** In the order of their numbers in WKB and FlatGeobuf, from 1. */
export const TYPE_NAMES = [
  'Point',
  'LineString',
  'Polygon',
  'MultiPoint',
  'MultiLineString',
  'MultiPolygon',
] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

export const typeNumber = ({ dimension, isMulti }: Geometry): number => 1 + dimension + (isMulti ? 3 : 0);
export const typeName = (geometry: Geometry): TypeName => TYPE_NAMES[typeNumber(geometry) - 1];

const hasPositions = (path?: Path): boolean => path !== undefined && path.length > 0;

const withoutEmpty = (parts: Path[][]): Path[][] =>
  parts.every((part) => part.length > 0 && part.every(hasPositions))
    ? parts
    : parts.filter((part) => hasPositions(part[0])).map((part) => part.filter(hasPositions));

/** Leaves out empty parts and paths. Undefined if nothing is left. */
export function geometryOf(type: number, given: Path[][], ordinates?: Path[][]): Geometry | undefined {
  const parts = withoutEmpty(given);
  if (parts.length === 0) return undefined;
  const flat: Geometry = { dimension: ((type - 1) % 3) as 0, isMulti: type > 3, parts };
  if (!ordinates) return flat;
  const zm = withoutEmpty(ordinates);
  const [hasZ, hasM] = [0, 1].map((axis) =>
    zm.some((part) =>
      part.some((path) => path.some((value, at) => at % 2 === axis && Number.isFinite(value))),
    ),
  );
  return hasZ || hasM ? { ...flat, zm, hasZ, hasM } : flat;
}

export const areaGeometry = (parts: Polygon[]): Geometry => ({
  dimension: 2,
  isMulti: parts.length > 1,
  parts,
});

export function boxOf(parts: readonly Path[][]): Box {
  let minX = Infinity;
  let minY = Infinity;
  let maxX = -Infinity;
  let maxY = -Infinity;
  for (const part of parts) {
    for (const path of part) {
      for (let at = 0; at < path.length; at += 2) {
        minX = Math.min(minX, path[at]);
        maxX = Math.max(maxX, path[at]);
        minY = Math.min(minY, path[at + 1]);
        maxY = Math.max(maxY, path[at + 1]);
      }
    }
  }
  return [minX, minY, maxX, maxY];
}

export const joinBoxes = (a: Box | undefined, b: Box): Box =>
  a ? [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])] : b;

export const ringAround = ([minX, minY, maxX, maxY]: Box): Path => [
  minX,
  minY,
  maxX,
  minY,
  maxX,
  maxY,
  minX,
  maxY,
  minX,
  minY,
];

export function vertexCount(parts: readonly Path[][]): number {
  let numbers = 0;
  for (const part of parts) for (const path of part) numbers += path.length;
  return numbers / 2;
}

/** Positive if the ring runs anticlockwise. */
export function signedArea(ring: Path): number {
  // From the first vertex, since products of large coordinates would lose the digits that matter.
  const x = ring[0];
  const y = ring[1];
  let twice = 0;
  for (let at = 2; at < ring.length - 2; at += 2)
    twice += (ring[at] - x) * (ring[at + 3] - y) - (ring[at + 2] - x) * (ring[at + 1] - y);
  return twice / 2;
}

/** Along the axes, which is at most 1.42 times the true length. */
export function lengthOf(path: Path): number {
  let length = 0;
  for (let at = 2; at < path.length; at++) length += Math.abs(path[at] - path[at - 2]);
  return length;
}

export function reversed(path: Path): Path {
  const result: Path = [];
  for (let at = path.length - 2; at >= 0; at -= 2) result.push(path[at], path[at + 1]);
  return result;
}

/** With the inside on the left of every edge: shells anticlockwise, and holes clockwise. */
export const oriented = (polygon: Polygon): Polygon =>
  mapped(polygon, (ring, number) => (signedArea(ring) > 0 === (number === 0) ? ring : reversed(ring)));

/** Adds a position, unless the path ends in it already. */
export function extend(path: Path, x: number, y: number): void {
  if (path.length === 0 || path[path.length - 2] !== x || path[path.length - 1] !== y) path.push(x, y);
}
