import { readFileSync } from 'node:fs';
import { ByteBuffer, viewOf } from '../../columns/bytes.js';
import { inputError } from '../../errors.js';
import { BadGeometry, type Geometry, geometryOf, MAX_VERTICES, type Path } from '../../geo/geometry.js';
import { nest } from '../../geo/overlay/nest.js';
import { encodingNamed } from '../../io/encoding.js';
import { isRemote } from '../../io/remote.js';
import { seekable } from '../../io/spool.js';
import { cellOrFault, chunksOfRows, type Row } from '../features/records.js';
import { crsBeside, sidecarsOf } from '../features/sidecars.js';
import { damaged, type Reader, type VectorOptions, type VectorSource } from '../features/source.js';
import { FileWindow } from '../features/window.js';
import { encodingOfCpg } from './code-pages.js';
import { Dbf } from './read-dbf.js';

const HEADER_BYTES = 100;
const FILE_CODE = 9994;
/** With Z they are 10 more, and with M 20. */
const [POINT, LINES, POLYGONS, POINTS] = [1, 3, 5, 8];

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
  if (![POINT, LINES, POLYGONS, POINTS].includes(kind)) throw new BadGeometry();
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
  const ordinates = zm && new Map<Path, Path>();
  for (let part = 0; part < count; part++) {
    const [start, end] = [startOf(part), startOf(part + 1)];
    if (end < start || end > vertices) throw new BadGeometry();
    if (end === start) continue;
    paths.push(pathAt(view, first + 16 * start, end - start));
    ordinates?.set(paths.at(-1)!, zm!.slice(2 * start, 2 * end));
  }
  const isNested = kind === POLYGONS && paths.length > 1 && paths.every((path) => path.length > 2);
  const parts = isNested ? nest(paths) : paths.map((path) => [path]);
  return geometryOf(
    (hasParts ? (kind + 1) / 2 : 1) + (kind === POINTS || parts.length > 1 ? 3 : 0),
    parts,
    ordinates && parts.map((part) => part.map((path) => ordinates.get(path)!)),
  );
}

/** The start of a little-endian WKB polygon of one ring. */
const ONE_RING = Buffer.from([1, 3, 0, 0, 0, 1, 0, 0, 0]);
const wkb = new ByteBuffer();

/** Most shapes are one ring, whose positions are already as WKB has them. */
function cellOfOneRing(shape: Buffer, keepsZm: boolean): string | undefined {
  const type = shape.length < 48 ? 0 : shape.readInt32LE(0);
  if (type !== POLYGONS && (keepsZm || (type !== POLYGONS + 10 && type !== POLYGONS + 20))) return undefined;
  const vertices = shape.readUInt32LE(40);
  if (shape.readUInt32LE(36) !== 1 || shape.readUInt32LE(44) !== 0) return undefined;
  if (vertices === 0 || vertices > MAX_VERTICES || 48 + 16 * vertices > shape.length) return undefined;
  wkb.length = 0;
  wkb.extend(13 + 16 * vertices);
  wkb.bytes.set(ONE_RING);
  wkb.view.setUint32(9, vertices, true);
  shape.copy(wkb.bytes, 13, 48, 48 + 16 * vertices);
  return wkb.asBuffer().toString('base64', 0, wkb.length);
}

const statedSize = (file: FileWindow): number => 2 * file.read(24, 4).readUInt32BE();

function* recordsOf(
  shapes: FileWindow,
  index: FileWindow | undefined,
  table: Dbf | undefined,
  keepsZm: boolean,
): Generator<Row> {
  // Editing in place leaves gaps between the shapes, which only the index knows of.
  const count = index && Math.floor((index.size - HEADER_BYTES) / 8);
  const end = statedSize(shapes);
  let row = 0;
  for (let at = HEADER_BYTES; count === undefined ? at < end : row < count; row++) {
    if (index) at = 2 * index.read(HEADER_BYTES + 8 * row, 4).readUInt32BE();
    const shape = shapes.read(at + 8, 2 * shapes.read(at + 4, 4).readUInt32BE());
    at += 8 + shape.length;
    if (row === table?.count) break;
    const values = table ? table.row(row) : [];
    if (values)
      yield [
        row + 1,
        cellOfOneRing(shape, keepsZm) ?? cellOrFault(() => geometryOfShape(viewOf(shape), keepsZm)),
        values,
      ];
  }
  if (table && (count ?? row) !== table.count)
    throw inputError(
      `${shapes.name}: its .dbf has another number of rows than it has shapes. Copy or export all its files again.`,
    );
}

/** `parts` has the path of each file by its extension. */
export function openShapefile(
  name: string,
  parts: Record<string, string | undefined>,
  { encoding, assumedEncoding, keepsZm = false }: VectorOptions,
  notes: string[],
): VectorSource {
  const open = (extension: string): FileWindow | undefined =>
    parts[extension] === undefined
      ? undefined
      : new FileWindow(parts[extension], name.replace(/shp$/i, extension), 'Shapefile');
  const [shapes, index, dbf] = [open('shp')!, open('shx'), open('dbf')];
  if (shapes.read(0, HEADER_BYTES).readInt32BE() !== FILE_CODE) throw damaged(name, 'Shapefile');
  for (const file of [shapes, index])
    if (file && file.size < statedSize(file)) throw damaged(file.name, 'Shapefile');
  const named =
    encoding === undefined
      ? parts.cpg && encodingOfCpg(readFileSync(parts.cpg, 'utf8'))
      : encodingNamed(encoding);
  const table = dbf && new Dbf(dbf, named, assumedEncoding && encodingNamed(assumedEncoding));
  if (!table) notes.push(`${name} has no .dbf file beside it, so its features have no attributes.`);
  return {
    name,
    fields: table?.columns.map(({ name, type }) => ({ name, type })) ?? [],
    crs: crsBeside(parts),
    estimatedSize: Math.ceil((4 / 3) * shapes.size),
    content: () => chunksOfRows(recordsOf(shapes, index, table, keepsZm)),
  };
}

export const readShapefile: Reader = async (context, file, options) => {
  if (isRemote(file.name) && !file.neighbours)
    throw inputError(
      `${file.name}: a Shapefile on a cluster must be one file. Zip it with its other parts, or use GeoParquet.`,
    );
  return [
    openShapefile(
      file.name,
      { ...(await sidecarsOf(context, file)), shp: await seekable(context, file) },
      options,
      context.notes,
    ),
  ];
};
