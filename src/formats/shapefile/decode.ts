import { bufferOf, viewOf } from '../../columns/bytes.js';
import { openerOf } from '../../engine/splits.js';
import { BadGeometry, type Geometry, MAX_VERTICES, type Path } from '../../geo/geometry.js';
import { type Decode, decodedFeature } from '../features/decoder.js';
import { geometryOfPaths, type PathsKind } from '../features/paths.js';
import { type DbfLayout, DbfReader } from './read-dbf.js';

/** What a task must know of its split, which is shapes and then their rows of the table. */
export interface ShapeRange {
  readonly firstRow: number;
  readonly count: number;
  readonly table?: DbfLayout;
  readonly keepsZm: boolean;
}

/** With Z they are 10 more, and with M 20. */
const [POINT, LINES, POLYGONS, POINTS] = [1, 3, 5, 8];
const KINDS: Partial<Record<number, PathsKind>> = {
  [POINT]: 'point',
  [LINES]: 'lines',
  [POLYGONS]: 'polygons',
  [POINTS]: 'points',
};

function pathAt(view: DataView, start: number, count: number): Path {
  const path: Path = [];
  for (let at = start; at < start + 16 * count; at += 8) path.push(view.getFloat64(at, true));
  return path;
}

/** An M below this is missing. */
const LEAST_MEASURE = -1e38;

/** The Z and M of all the vertices. They follow the positions, each after its `range`, and M may be left out. */
function ordinatesAt(view: DataView, start: number, vertices: number, range: number): Path | undefined {
  const type = view.getInt32(0, true);
  if (type < 10) return undefined;
  const z = start + range;
  const m = type < 20 ? z + 8 * vertices + range : z;
  const hasM = m + 8 * vertices <= view.byteLength;
  const zm: Path = [];
  for (let at = 0; at < 8 * vertices; at += 8) {
    const measure = hasM ? view.getFloat64(m + at, true) : NaN;
    zm.push(type < 20 ? view.getFloat64(z + at, true) : NaN, measure < LEAST_MEASURE ? NaN : measure);
  }
  return zm;
}

function geometryOfShape(view: DataView, keepsZm: boolean): Geometry | undefined {
  const type = view.getInt32(0, true);
  if (type === 0) return undefined;
  if (type > 28) throw new BadGeometry('curved_geometry');
  const kind = type % 10;
  if (!KINDS[kind]) throw new BadGeometry();
  const count = kind === POINT ? 1 : view.getUint32(36, true);
  const hasParts = kind === LINES || kind === POLYGONS;
  const vertices = hasParts ? view.getUint32(40, true) : count;
  if (Math.max(4 * count, 16 * vertices) > view.byteLength) throw new BadGeometry();
  if (vertices > MAX_VERTICES) throw new BadGeometry('too_many_vertices');
  const first = kind === POINT ? 4 : hasParts ? 44 + 4 * count : 40;
  const startOf = (part: number): number =>
    hasParts ? (part < count ? view.getUint32(44 + 4 * part, true) : vertices) : part;
  const zm = keepsZm
    ? ordinatesAt(view, first + 16 * vertices, vertices, kind === POINT ? 0 : 16)
    : undefined;
  const paths: Path[] = [];
  const ordinates = zm && ([] as Path[]);
  for (let part = 0; part < count; part++) {
    const [start, end] = [startOf(part), startOf(part + 1)];
    if (end < start || end > vertices) throw new BadGeometry();
    if (end === start) continue;
    paths.push(pathAt(view, first + 16 * start, end - start));
    ordinates?.push(zm!.slice(2 * start, 2 * end));
  }
  return geometryOfPaths(KINDS[kind], paths, ordinates);
}

export const opener = openerOf(import.meta.url);

export const openPart = ({ firstRow, count, table, keepsZm }: ShapeRange): Decode =>
  function* (bytes) {
    const [view, buffer, reader] = [viewOf(bytes), bufferOf(bytes), table && new DbfReader(table)];
    for (let at = 0, number = 0; number < count; number++) {
      const shape = new DataView(bytes.buffer, bytes.byteOffset + at + 8, 2 * view.getUint32(at + 4));
      at += 8 + shape.byteLength;
      // Every row is decoded, since one that no patch meets may be the one that shows a wrong encoding.
      const values = table ? reader!.row(buffer, bytes.length - (count - number) * table.rowBytes) : [];
      if (values)
        yield decodedFeature(
          firstRow + number,
          () => geometryOfShape(shape, keepsZm),
          () => values,
        );
    }
  };
