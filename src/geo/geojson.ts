import { BadGeometry, collectionOf, type Geometry, geometryOf, MAX_NESTING, type Path } from './geometry.js';
import { TYPE_NAMES, typeName } from './geometry.js';

function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new BadGeometry();
}

function pathOf(positions: unknown): Path {
  const path: Path = [];
  for (const position of listOf(positions)) {
    const [x, y] = listOf(position);
    if (typeof x !== 'number' || typeof y !== 'number') throw new BadGeometry();
    path.push(x, y);
  }
  return path;
}

const PARTS = [
  (point: unknown): Path[] => [listOf(point).length > 0 ? pathOf([point]) : []],
  (line: unknown): Path[] => [pathOf(line)],
  (rings: unknown): Path[] => listOf(rings).map(pathOf),
];

export function readGeoJson(value: unknown, depth = 0): Geometry | undefined {
  if (value === null || value === undefined) return undefined;
  const { type: name, coordinates, geometries } = value as Record<string, unknown>;
  if (name === 'GeometryCollection' && depth < MAX_NESTING)
    return collectionOf(listOf(geometries).map((member) => readGeoJson(member, depth + 1)));
  const type = TYPE_NAMES.indexOf(name as never) + 1;
  if (type === 0) throw new BadGeometry();
  return geometryOf(type, (type > 3 ? listOf(coordinates) : [coordinates]).map(PARTS[(type - 1) % 3]));
}

function pathText(path: Path): string {
  let text = `[${path[0]},${path[1]}]`;
  for (let at = 2; at < path.length; at += 2) text += `,[${path[at]},${path[at + 1]}]`;
  return text;
}

export function writeGeoJson(geometry: Geometry | undefined): string {
  if (!geometry) return 'null';
  const { dimension, isMulti } = geometry;
  const parts = geometry.parts.map(
    (part) => '['.repeat(dimension) + part.map(pathText).join('],[') + ']'.repeat(dimension),
  );
  return `{"type":"${typeName(geometry)}","coordinates":${isMulti ? `[${parts.join()}]` : parts[0]}}`;
}
