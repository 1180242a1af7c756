import { CIRCULAR_STRING, compositeOf, MEMBER_TYPES, simpleOf } from './composite.js';
import type { Room } from './curves.js';
import {
  BadGeometry,
  type Geometry,
  MAX_NESTING,
  MAX_VERTICES,
  ORDINATE_NAMES,
  ordinatesNumber,
  type Path,
  TYPE_NAMES,
  typeName,
} from './geometry.js';
import { readWkb } from './wkb.js';

/** In the order of their numbers, from 1. Two numbers stand for no type. */
const KEYWORDS = [
  ...TYPE_NAMES,
  ...'GeometryCollection CircularString CompoundCurve CurvePolygon MultiCurve MultiSurface - - PolyhedralSurface TIN Triangle'.split(
    ' ',
  ),
].map((name) => name.toUpperCase());
const [TYPE, EMPTY, OPEN, CLOSE, COMMA, POSITIONS, END] = [
  /\s*(?!empty)([a-z]+?)\s*(?:(zm|z|m)\s*)?(?=\(|empty)/iy,
  /\s*empty/iy,
  /\s*\(/y,
  /\s*\)/y,
  /\s*,/y,
  /[^()]+/y,
  /\s*$/y,
];

interface Positions {
  readonly xy: Path;
  readonly zm?: Path;
}

function ordinateOf(text: string | undefined): number {
  const value = Number(text);
  if (Number.isNaN(value) && text !== undefined && !/^(-?nan|null)$/i.test(text)) throw new BadGeometry();
  return value;
}

/** A third number is Z, unless the type says that it has only M. */
function positionsOf(text: string, hasOnlyM: boolean): Positions {
  const xy: Path = [];
  let zm: Path | undefined;
  for (const position of text.split(',')) {
    const numbers = position.trim().split(/\s+/);
    if (numbers.length < 2 || numbers.length > 4) throw new BadGeometry();
    if (numbers.length > 2) zm ??= xy.map(() => NaN);
    xy.push(Number(numbers[0]), Number(numbers[1]));
    if (hasOnlyM && numbers.length === 3) zm!.push(NaN, ordinateOf(numbers[2]));
    else zm?.push(ordinateOf(numbers[2]), ordinateOf(numbers[3]));
  }
  return { xy, zm };
}

const simple = (type: number, paths: Positions[], room: Room): Geometry | undefined =>
  simpleOf(
    type,
    paths.map(({ xy }) => xy),
    paths.some(({ zm }) => zm) ? paths.map(({ xy, zm }) => zm ?? xy.map(() => NaN)) : undefined,
    room,
  );

class WktReader implements Room {
  vertices = MAX_VERTICES;
  private at = 0;

  constructor(private readonly text: string) {}

  /** `implied` is its type if it names none, and `tag` the Z or M of the geometry around it. */
  geometry(depth: number, implied = 0, tag = ''): Geometry | undefined {
    const [, keyword, own = tag] = this.take(TYPE) ?? [];
    const type = keyword ? KEYWORDS.indexOf(keyword.toUpperCase()) + 1 : implied;
    if (type === 0 || depth > MAX_NESTING) throw new BadGeometry();
    const positions = (): Positions => positionsOf(this.need(POSITIONS)[0], /^m$/i.test(own));
    if (type === 4) return compositeOf(4, this.list(() => this.points(positions)).flat());
    if (type in MEMBER_TYPES)
      return compositeOf(
        type,
        this.list(() => this.geometry(depth + 1, MEMBER_TYPES[type], own)),
      );
    const path = (): Positions => this.list(positions)[0] ?? { xy: [] };
    const paths = type === 2 || type === 1 || type === CIRCULAR_STRING ? [path()] : this.list(path);
    if (type === 1 && paths[0].xy.length > 2) throw new BadGeometry();
    return simple(type, paths, this);
  }

  need(pattern: RegExp): RegExpExecArray {
    const found = this.take(pattern);
    if (!found) throw new BadGeometry();
    return found;
  }

  /** The points of a multipoint may each have brackets, or none. */
  private points(positions: () => Positions): (Geometry | undefined)[] {
    const start = this.at;
    const isBracketed = this.take(OPEN) ?? this.take(EMPTY);
    this.at = start;
    return (isBracketed ? this.list(positions) : [positions()]).flatMap(({ xy, zm }) =>
      Array.from({ length: xy.length / 2 }, (_, point) =>
        simple(
          1,
          [{ xy: xy.slice(2 * point, 2 * point + 2), zm: zm?.slice(2 * point, 2 * point + 2) }],
          this,
        ),
      ),
    );
  }

  private list<Item>(item: () => Item): Item[] {
    if (this.take(EMPTY)) return [];
    this.need(OPEN);
    const items = [item()];
    while (this.take(COMMA)) items.push(item());
    this.need(CLOSE);
    return items;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }
}

/** A comma stands between any two, however they are grouped. */
function hasTooManyVertices(text: string): boolean {
  if (text.length < MAX_VERTICES) return false;
  let vertices = 1;
  for (let at = 0; (at = text.indexOf(',', at) + 1) > 0;) vertices++;
  return vertices > MAX_VERTICES;
}

/** Also takes what PostGIS exports: a leading `SRID=…;`, or WKB in hexadecimal. */
export function readWkt(text: string): Geometry | undefined {
  if (/^0[01][\da-f]+$/i.test(text)) return readWkb(Buffer.from(text, 'hex'));
  if (hasTooManyVertices(text)) throw new BadGeometry('too_many_vertices');
  const reader = new WktReader(text.replace(/^SRID=\d+;/i, ''));
  const geometry = reader.geometry(0);
  reader.need(END);
  return geometry;
}

function pathText(path: Path): string {
  let text = `(${path[0]} ${path[1]}`;
  for (let at = 2; at < path.length; at += 2) text += `, ${path[at]} ${path[at + 1]}`;
  return `${text})`;
}

function pathTextWith(zm: Path, path: Path, { hasZ, hasM }: Geometry): string {
  const positions: string[] = [];
  for (let at = 0; at < path.length; at += 2)
    positions.push(`${path[at]} ${path[at + 1]}${hasZ ? ` ${zm[at]}` : ''}${hasM ? ` ${zm[at + 1]}` : ''}`);
  return `(${positions.join(', ')})`;
}

export function writeWkt(geometry: Geometry): string {
  const { zm } = geometry;
  const parts = geometry.parts.map((part, number) => {
    const paths = part.map((path, ring) =>
      zm ? pathTextWith(zm[number][ring], path, geometry) : pathText(path),
    );
    return geometry.dimension === 2 ? `(${paths.join(', ')})` : paths[0];
  });
  const type = typeName(geometry).toUpperCase() + ORDINATE_NAMES[ordinatesNumber(geometry)];
  return `${type} ${geometry.isMulti ? `(${parts.join(', ')})` : parts[0]}`;
}
