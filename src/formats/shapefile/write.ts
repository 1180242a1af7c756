import { parse } from 'node:path';
import { utf8 } from '../../columns/bytes.js';
import { type CitytraceError, inputError } from '../../errors.js';
import { toPrj } from '../../geo/crs-text.js';
import {
  type Box,
  boxOf,
  type Geometry,
  joinBoxes,
  type Path,
  TYPE_NAMES,
  typeNumber,
  vertexCount,
} from '../../geo/geometry.js';
import { wound } from '../../geo/ordinates.js';
import type { RowChunks } from '../../io/chunks.js';
import type { SinkContext } from '../context.js';
import type { Layer } from '../features/layer.js';
import { type RecordReader, recordsIn } from '../features/records.js';
import { spoolRecords } from '../features/spooled.js';
import { DbfWriter } from './write-dbf.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';

const HEADER_BYTES = 100;
const MAX_FILE_BYTES = 2 ** 31;
/** By the number of the type in WKB. */
const SHAPE_TYPES = [0, 1, 3, 5, 8, 3, 5];
const [POINT, POINTS] = [1, 8];

/** An M that is missing. */
const NO_MEASURE = -1e39;

/** The least and the greatest Z and M. */
type Ranges = [minZ: number, minM: number, maxZ: number, maxM: number];

/** Whether the shapes of a file have Z, and M. It holds for all of them. */
interface Ordinates {
  readonly hasZ: boolean;
  readonly hasM: boolean;
}
const FLAT: Ordinates = { hasZ: false, hasM: false };
const ONE_AXIS: Ordinates = { hasZ: true, hasM: false };

const shapeType = (type: number, { hasZ, hasM }: Ordinates): number => type + (hasZ ? 10 : hasM ? 20 : 0);

function shapeBytes(geometry: Geometry | undefined, { hasZ, hasM }: Ordinates): number {
  if (!geometry) return 4;
  const [type, axes] = [SHAPE_TYPES[typeNumber(geometry)], Number(hasZ) + Number(hasM)];
  if (type === POINT) return 20 + 8 * axes;
  const parts = type === POINTS ? 0 : 4 + 4 * geometry.parts.flat().length;
  return 40 + parts + 16 * axes + (16 + 8 * axes) * vertexCount(geometry.parts);
}

function rangesOf(zm: Path, ranges: Ranges = [Infinity, Infinity, -Infinity, -Infinity]): Ranges {
  zm.forEach((value, at) => {
    if (value < ranges[at % 2]) ranges[at % 2] = value;
    if (value > ranges[2 + (at % 2)]) ranges[2 + (at % 2)] = value;
  });
  return ranges;
}

const writeOrdinate = (bytes: Buffer, value: number | undefined, at: number): number =>
  bytes.writeDoubleLE(Number.isFinite(value) ? value! : NO_MEASURE, at);

function shapeOf(number: number, given: Geometry | undefined, file: Ordinates): Buffer {
  const bytes = Buffer.allocUnsafe(8 + shapeBytes(given, file));
  const type = given ? SHAPE_TYPES[typeNumber(given)] : 0;
  let at = bytes.writeInt32BE(bytes.length / 2 - 4, bytes.writeInt32BE(number));
  at = bytes.writeInt32LE(type && shapeType(type, file), at);
  if (!given) return bytes;
  // Here shells run clockwise.
  const { parts, zm } = given.dimension === 2 ? wound(given, true) : given;
  const [paths, vertices] = [parts.flat(), vertexCount(parts)];
  if (type !== POINT) {
    for (const value of boxOf(parts)) at = bytes.writeDoubleLE(value, at);
    if (type !== POINTS) at = bytes.writeInt32LE(paths.length, at);
    at = bytes.writeInt32LE(vertices, at);
    let start = 0;
    for (const path of type === POINTS ? [] : paths)
      at = bytes.writeInt32LE((start += path.length / 2) - path.length / 2, at);
  }
  for (const path of paths) for (const value of path) at = bytes.writeDoubleLE(value, at);
  const ordinates = zm?.flat(2) ?? [];
  const ranges = rangesOf(ordinates);
  for (const axis of [0, 1].filter((one) => (one ? file.hasM : file.hasZ))) {
    if (type !== POINT) at = writeOrdinate(bytes, ranges[axis + 2], writeOrdinate(bytes, ranges[axis], at));
    for (let vertex = 0; vertex < vertices; vertex++)
      at = writeOrdinate(bytes, ordinates[2 * vertex + axis], at);
  }
  return bytes;
}

function headerOf(
  fileBytes: number,
  type: number,
  [minZ, minM, maxZ, maxM]: Ranges,
  box: Box = [0, 0, 0, 0],
): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES);
  bytes.writeInt32BE(9994);
  bytes.writeInt32LE(type, bytes.writeInt32LE(1000, bytes.writeInt32BE(fileBytes / 2, 24)));
  [...box, minZ, maxZ, minM, maxM].forEach((value, at) =>
    bytes.writeDoubleLE(Number.isFinite(value) ? value : 0, 36 + 8 * at),
  );
  return bytes;
}

/** The contents of each of a Shapefile's files, by extension. Their headers need totals, so the records are read twice. */
async function encodeShapefile(
  context: SinkContext,
  name: string,
  layer: Layer,
  records: RowChunks,
): Promise<Record<string, RowChunks>> {
  const refusal = (cause: string): CitytraceError =>
    inputError(`${name}: a Shapefile ${cause}. Write a .gpkg file.`);
  const table = new DbfWriter(layer.fields, refusal);
  const [types, ranges] = [new Set<number>(), rangesOf([])];
  const file = { hasZ: false, hasM: false };
  // The bytes of the positions, and what each further axis adds to them.
  let [count, flatBytes, axisBytes, lacksZ] = [0, HEADER_BYTES, 0, false];
  let box: Box | undefined;
  const size = (): number => flatBytes + axisBytes * (Number(file.hasZ) + Number(file.hasM));
  const spooled = await spoolRecords(context, records, (record) => {
    table.measure(record.values());
    const geometry = record.geometry();
    const bytes = shapeBytes(geometry, FLAT);
    [count, flatBytes] = [count + 1, flatBytes + 8 + bytes];
    if (geometry) {
      axisBytes += shapeBytes(geometry, ONE_AXIS) - bytes;
      box = joinBoxes(box, boxOf(geometry.parts));
      types.add(SHAPE_TYPES[typeNumber(geometry)]);
      const zm = geometry.zm?.flat(2);
      if (zm) rangesOf(zm, ranges);
      lacksZ ||= zm?.some((value, at) => at % 2 === 0 && !Number.isFinite(value)) ?? true;
      file.hasZ ||= geometry.hasZ === true;
      file.hasM ||= geometry.hasM === true;
    }
    if (types.size > 1) throw refusal('cannot mix points, lines and polygons');
    if (file.hasZ && lacksZ)
      throw refusal('cannot mix vertices that have a Z with those that have none, unless --drop-z is given');
    if (Math.max(size(), table.fileBytes) >= MAX_FILE_BYTES) throw refusal('holds 2 GB, and this is more');
  });
  context.notes.push(...table.notes(name));

  function* encoded(
    header: Buffer,
    encode: (record: RecordReader) => Buffer,
    end = '',
  ): Generator<Uint8Array> {
    yield header;
    for (const chunk of spooled.chunks()) yield Buffer.concat(Array.from(recordsIn(chunk), encode));
    if (end) yield utf8(end);
  }
  const [type = SHAPE_TYPES[TYPE_NAMES.indexOf(layer.geometry ?? 'Polygon') + 1]] = types;
  let [number, offset] = [0, HEADER_BYTES];
  const indexEntry = (record: RecordReader): Buffer => {
    const [entry, geometry] = [Buffer.allocUnsafe(8), record.geometry()];
    entry.writeInt32BE(shapeBytes(geometry, file) / 2, entry.writeInt32BE(offset / 2));
    offset += 8 + shapeBytes(geometry, file);
    return entry;
  };
  return {
    shp: encoded(headerOf(size(), shapeType(type, file), ranges, box), (record) =>
      shapeOf(++number, record.geometry(), file),
    ),
    shx: encoded(headerOf(HEADER_BYTES + 8 * count, shapeType(type, file), ranges, box), indexEntry),
    dbf: encoded(table.header(), (record) => table.row(record.values()), '\x1a'),
    cpg: [utf8('UTF-8')],
    ...(layer.crs && { prj: [utf8(toPrj(layer.crs))] }),
  };
}

export const shapefileSink: Writer = (context, file) => {
  // An index of the file that is replaced would hide features of the new one.
  const beside = ['shx', 'dbf', 'cpg', 'prj', 'qix', 'sbn', 'sbx'].map(
    (part) => [part, context.outputFile(file.flag, `${file.name.slice(0, -3)}${part}`)] as const,
  );
  return layerSink(
    () => ({}),
    async (layer, records) => {
      const parts = await encodeShapefile(context, file.name, layer, records);
      for (const [part, target] of [['shp', file] as const, ...beside]) {
        if (part in parts) await target.write(parts[part], context.signal);
        else target.isObsolete = true;
      }
    },
  );
};

export const zippedShapefileSink: Writer = (context, file) =>
  layerSink(
    () => ({}),
    async (layer, records) => {
      const name = parse(file.name).name.replace(/\.shp$/i, '');
      const parts = Object.entries(await encodeShapefile(context, file.name, layer, records));
      const { zipOf } = await import('../../io/archives/zip.js');
      await file.write(
        zipOf(Object.fromEntries(parts.map(([part, chunks]) => [`${name}.${part}`, chunks]))),
        context.signal,
      );
    },
  );
