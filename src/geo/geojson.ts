import { ByteBuffer, textOf } from '../columns/bytes.js';
import { COLLECTION, compositeOf } from './composite.js';
import {
  BadGeometry,
  type Geometry,
  geometryOf,
  MAX_NESTING,
  type Path,
  TYPE_NAMES,
  typeName,
} from './geometry.js';

// A position's third number is Z. A fourth is M, as ArcGIS writes it, after a null where there is no Z.

function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new BadGeometry();
}

/** The paths of one part, each as its positions. */
const PARTS = [
  (point: unknown): unknown[][] => [listOf(point).length > 0 ? [point] : []],
  (line: unknown): unknown[][] => [listOf(line)],
  (rings: unknown): unknown[][] => listOf(rings).map(listOf),
];

function pathOf(positions: unknown[]): Path {
  const path: Path = [];
  for (const position of positions) {
    const [x, y] = listOf(position);
    if (typeof x !== 'number' || typeof y !== 'number') throw new BadGeometry();
    path.push(x, y);
  }
  return path;
}

const hasOrdinates = (positions: unknown[]): boolean =>
  positions.some((position) => listOf(position).length > 2);

function ordinatesOf(positions: unknown[]): Path {
  const zm: Path = [];
  for (const [, , z, m] of positions as unknown[][])
    zm.push(typeof z === 'number' ? z : NaN, typeof m === 'number' ? m : NaN);
  return zm;
}

export function readGeoJson(value: unknown, depth = 0): Geometry | undefined {
  if (value === null || value === undefined) return undefined;
  const { type: name, coordinates, geometries } = value as Record<string, unknown>;
  if (name === 'GeometryCollection' && depth < MAX_NESTING)
    return compositeOf(
      COLLECTION,
      listOf(geometries).map((member) => readGeoJson(member, depth + 1)),
    );
  const type = TYPE_NAMES.indexOf(name as never) + 1;
  if (type === 0) throw new BadGeometry();
  const parts = (type > 3 ? listOf(coordinates) : [coordinates]).map(PARTS[(type - 1) % 3]);
  return geometryOf(
    type,
    parts.map((part) => part.map(pathOf)),
    parts.some((part) => part.some(hasOrdinates)) ? parts.map((part) => part.map(ordinatesOf)) : undefined,
  );
}

const ordinatesText = (z: number, m: number): string =>
  Number.isFinite(m) ? `,${JSON.stringify(z)},${m}` : Number.isFinite(z) ? `,${z}` : '';

/** Text that is still being joined takes ten times its length, so a long path leaves in stretches. */
const STRETCH_CHARACTERS = 2 ** 14;

export function appendGeoJson(out: ByteBuffer, geometry: Geometry | undefined): void {
  if (!geometry) return out.appendText('null');
  const { dimension, isMulti, parts } = geometry;
  let text = `{"type":"${typeName(geometry)}","coordinates":${isMulti ? '[' : ''}`;
  parts.forEach((part, number) => {
    text += (number > 0 ? ',' : '') + '['.repeat(dimension);
    part.forEach((path, ring) => {
      const zm = geometry.zm?.[number][ring];
      if (ring > 0) text += '],[';
      for (let at = 0; at < path.length; at += 2) {
        text += `${at > 0 ? ',[' : '['}${path[at]},${path[at + 1]}${zm ? ordinatesText(zm[at], zm[at + 1]) : ''}]`;
        if (text.length < STRETCH_CHARACTERS) continue;
        out.appendText(text);
        text = '';
      }
    });
    text += ']'.repeat(dimension);
  });
  out.appendText(text + (isMulti ? ']}' : '}'));
}

const scratch = new ByteBuffer();

export function writeGeoJson(geometry: Geometry | undefined): string {
  scratch.length = 0;
  appendGeoJson(scratch, geometry);
  return textOf(scratch.contents());
}
