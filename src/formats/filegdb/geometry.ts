import { arcAbout, arcThrough, bezier, type Point, pointAt, withCurves } from '../../geo/curves.js';
import { BadGeometry, type Geometry, MAX_VERTICES, type Path } from '../../geo/geometry.js';
import { geometryOfPaths, type PathsKind } from '../features/paths.js';
import type { Cursor } from './cursor.js';
import type { Axis, TableLayout } from './table.js';

// A geodatabase's shapes. Positions are differences of whole numbers, and a curve replaces the edge after a vertex.

type Grid = NonNullable<TableLayout['grid']>;

/** Each kind's type numbers: flat, with Z, with M, with both, and the general one, whose high bits say what it has. */
const TYPES: [PathsKind, number[]][] = [
  ['point', [1, 9, 21, 11, 52]],
  ['points', [8, 20, 28, 18, 53]],
  ['lines', [3, 10, 23, 13, 50]],
  ['polygons', [5, 19, 25, 15, 51]],
];
const [HAS_Z, HAS_M, HAS_CURVES] = [0x80000000, 0x40000000, 0x20000000];
const MULTIPATCHES = [31, 32, 54];
/** This one byte stands for M values that are all missing. */
const NO_MEASURES = 0x42;

type Curve = (from: Point, to: Point) => Path;

const pointFrom = (shape: Cursor): Point => [shape.double(), shape.double()];

const ARC = { straight: 0x1 | 0x20 | 0x40, anticlockwise: 0x8, byPointOnIt: 0x80 };

function arcFrom(shape: Cursor): Curve {
  const [point, bits] = [pointFrom(shape), shape.integer(4)];
  return (from, to) => {
    if (bits & ARC.straight) return [];
    if (!(bits & ARC.byPointOnIt)) return arcAbout(from, to, point, (bits & ARC.anticlockwise) > 0);
    const [before, after] = arcThrough(from, point, to);
    return before.length === 0 ? [] : [...before, ...point, ...after];
  };
}

function bezierFrom(shape: Cursor): Curve {
  const [first, second] = [pointFrom(shape), pointFrom(shape)];
  return (from, to) => bezier(from, first, second, to);
}

const ELLIPSE = { straight: 0x1 | 0x40 | 0x80, hasNoCentre: 0x200 | 0x400, anticlockwise: 0x800 };

function ellipseFrom(shape: Cursor): Curve {
  const [centre, rotation, , ratio] = [pointFrom(shape), shape.double(), shape.double(), shape.double()];
  const bits = shape.integer(4);
  return (from, to) => {
    if (bits & ELLIPSE.straight) return [];
    if (bits & ELLIPSE.hasNoCentre) throw new BadGeometry('curved_geometry');
    return arcAbout(from, to, centre, (bits & ELLIPSE.anticlockwise) > 0, { rotation, ratio });
  };
}

const CURVES: Partial<Record<number, (shape: Cursor) => Curve>> = {
  1: arcFrom,
  4: bezierFrom,
  5: ellipseFrom,
};

/** By the vertex at which each begins. */
function curvesFrom(shape: Cursor, count: number): Map<number, Curve> {
  const curves = new Map<number, Curve>();
  for (let left = count; left > 0; left--) {
    const [vertex, read] = [shape.varying(), CURVES[shape.varying()]];
    if (!read) throw new BadGeometry('curved_geometry');
    curves.set(vertex, read(shape));
  }
  return curves;
}

function pathsFrom(shape: Cursor, sizes: readonly number[], { x: [left, steps], y: [bottom] }: Grid): Path[] {
  let x = 0;
  let y = 0;
  return sizes.map((size) => {
    const path: Path = [];
    for (let vertex = 0; vertex < size; vertex++)
      path.push((x += shape.signed()) / steps + left, (y += shape.signed()) / steps + bottom);
    return path;
  });
}

/** Z and M of all the vertices, in pairs. */
function ordinatesFrom(shape: Cursor, vertices: number, axes: (Axis | undefined)[]): Path {
  const zm = new Array<number>(2 * vertices).fill(NaN);
  axes.forEach((axis, place) => {
    if (!axis) return;
    if (place === 1 && (shape.at === shape.end || shape.bytes[shape.at] === NO_MEASURES))
      return void shape.skip(Math.min(1, shape.end - shape.at));
    for (let vertex = 0, value = 0; vertex < vertices; vertex++)
      zm[2 * vertex + place] = (value += shape.signed()) / axis[1] + axis[0];
  });
  return zm;
}

function lonePoint(shape: Cursor, grid: Grid, axes: (Axis | undefined)[]): Geometry | undefined {
  // These count from 1, since 0 is a missing value.
  const next = (axis?: Axis): number => (axis ? ((shape.varying() || NaN) - 1) / axis[1] + axis[0] : NaN);
  return geometryOfPaths('point', [[next(grid.x), next(grid.y)]], [axes.map(next)]);
}

/** The number of vertices in each part. The last has those that are left. */
function sizesFrom(shape: Cursor, parts: number, vertices: number): number[] {
  const sizes = [vertices];
  for (let part = 1; part < parts; part++) {
    const size = shape.varying();
    sizes.push(sizes[part - 1] - size);
    sizes[part - 1] = size;
  }
  if (sizes[sizes.length - 1] < 0) throw new BadGeometry();
  return sizes;
}

export function geometryOfShape(shape: Cursor, grid: Grid, keepsZm: boolean): Geometry | undefined {
  const word = shape.at === shape.end ? 0 : shape.varying();
  const type = word & 0xff;
  if (type === 0) return undefined;
  const [kind, types] = TYPES.find(([, numbers]) => numbers.includes(type)) ?? [];
  if (!kind) throw new BadGeometry(MULTIPATCHES.includes(type) ? 'curved_geometry' : undefined);
  const variant = types!.indexOf(type);
  const axes = [
    variant & 1 || word & HAS_Z ? grid.z : undefined,
    variant & 2 || word & HAS_M ? grid.m : undefined,
  ];
  if (kind === 'point') return lonePoint(shape, grid, keepsZm ? axes : [undefined, undefined]);

  const vertices = shape.varying();
  if (vertices === 0) return undefined;
  const parts = kind === 'points' ? 1 : shape.varying();
  const curveCount = kind !== 'points' && word & HAS_CURVES ? shape.varying() : 0;
  if (Math.max(2 * vertices, parts) > shape.end - shape.at) throw new BadGeometry();
  if (vertices > MAX_VERTICES) throw new BadGeometry('too_many_vertices');
  // Its bounding box.
  for (let number = 0; number < 4; number++) shape.varying();
  const sizes = kind === 'points' ? new Array<number>(vertices).fill(1) : sizesFrom(shape, parts, vertices);
  const paths = pathsFrom(shape, sizes, grid);
  const hasOrdinates = (axes[0] ?? axes[1]) !== undefined;
  if (curveCount === 0 && !(keepsZm && hasOrdinates)) return geometryOfPaths(kind, paths);

  const zm = hasOrdinates ? ordinatesFrom(shape, vertices, axes) : undefined;
  const [curves, room] = [curvesFrom(shape, curveCount), { vertices: MAX_VERTICES - vertices }];
  let end = 0;
  const filled = paths.map((path) => {
    const first = (end += path.length / 2) - path.length / 2;
    const curveAfter = (vertex: number): Path | undefined =>
      curves.get(first + vertex)?.(pointAt(path, vertex), pointAt(path, vertex + 1));
    return withCurves(path, keepsZm ? zm?.slice(2 * first, 2 * end) : undefined, curveAfter, room);
  });
  return geometryOfPaths(
    kind,
    filled.map(([path]) => path),
    keepsZm && zm ? filled.map(([, ordinates]) => ordinates!) : undefined,
  );
}
