import { ByteBuffer } from 'flatbuffers';
import { ColumnType } from 'flatgeobuf/lib/mjs/flat-geobuf/column-type.js';
import { Feature } from 'flatgeobuf/lib/mjs/flat-geobuf/feature.js';
import type { Geometry as Table } from 'flatgeobuf/lib/mjs/flat-geobuf/geometry.js';
import { Header } from 'flatgeobuf/lib/mjs/flat-geobuf/header.js';
import { fromByteBuffer, type HeaderMeta } from 'flatgeobuf/lib/mjs/header-meta.js';
import { calcTreeSize } from 'flatgeobuf/lib/mjs/packedrtree.js';
import { bufferOf } from '../../columns/bytes.js';
import { CitytraceError } from '../../errors.js';
import { crsOf, crsOfCode } from '../../geo/crs.js';
import { CIRCULAR_STRING, compositeOf, MEMBER_TYPES, simpleOf, TIN, TRIANGLE } from '../../geo/composite.js';
import {
  BadGeometry,
  type Geometry,
  geometryOf,
  MAX_NESTING,
  MAX_VERTICES,
  type Path,
} from '../../geo/geometry.js';
import type { Field, Value } from '../features/layer.js';
import { cellOrFault, chunksOfRows, type Row } from '../features/records.js';
import { seekable } from '../../io/spool.js';
import { damaged, type Reader } from '../features/source.js';
import { FileWindow } from '../features/window.js';

const MAGIC_BYTES = 8;
const exact = (value: bigint): Value => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value));

/** The number that a 32-bit float was written for. */
const shortest = (float: number): number =>
  [7, 8].map((digits) => Number(float.toPrecision(digits))).find((number) => Math.fround(number) === float) ??
  float;

/** The columns of fixed width. The library's own reader would round long integers. */
const NUMBERS: Partial<
  Record<ColumnType, [Field['type'], bytes: number, read: (bytes: Buffer, at: number) => Value]>
> = {
  [ColumnType.Bool]: ['boolean', 1, (bytes, at) => bytes[at] !== 0],
  [ColumnType.Byte]: ['integer', 1, (bytes, at) => bytes.readInt8(at)],
  [ColumnType.UByte]: ['integer', 1, (bytes, at) => bytes[at]],
  [ColumnType.Short]: ['integer', 2, (bytes, at) => bytes.readInt16LE(at)],
  [ColumnType.UShort]: ['integer', 2, (bytes, at) => bytes.readUInt16LE(at)],
  [ColumnType.Int]: ['integer', 4, (bytes, at) => bytes.readInt32LE(at)],
  [ColumnType.UInt]: ['integer', 4, (bytes, at) => bytes.readUInt32LE(at)],
  [ColumnType.Long]: ['integer', 8, (bytes, at) => exact(bytes.readBigInt64LE(at))],
  [ColumnType.ULong]: ['integer', 8, (bytes, at) => exact(bytes.readBigUInt64LE(at))],
  [ColumnType.Float]: ['decimal', 4, (bytes, at) => shortest(bytes.readFloatLE(at))],
  [ColumnType.Double]: ['decimal', 8, (bytes, at) => bytes.readDoubleLE(at)],
};

function valuesOf(feature: Feature, types: readonly ColumnType[]): Value[] {
  const values = types.map((): Value => null);
  const bytes = bufferOf(feature.propertiesArray() ?? new Uint8Array(0));
  for (let at = 0; at + 2 < bytes.length;) {
    const column = bytes.readUInt16LE(at);
    if (column >= types.length) throw new RangeError('No such column');
    const [, width = 4 + bytes.readUInt32LE(at + 2), read] = NUMBERS[types[column]] ?? [];
    values[column] = read
      ? read(bytes, at + 2)
      : bytes.toString(types[column] === ColumnType.Binary ? 'hex' : 'utf8', at + 6, at + 2 + width);
    at += 2 + width;
  }
  return values;
}

/** `room` is what the feature may yet have. Damaged tables can point to one part many times, so its bytes are counted too. */
function geometryOfTable(
  table: Table,
  declared: number,
  room: { bytes: number; vertices: number },
  depth = 0,
): Geometry | undefined {
  const type = declared || Number(table.type());
  const [parts, numbers, rings] = [table.partsLength(), table.xyLength(), table.endsLength()];
  room.bytes -= 4 * parts + 8 * numbers + 4 * rings;
  if (
    type === 0 ||
    depth > MAX_NESTING ||
    Math.min(parts, numbers, rings, room.bytes) < 0 ||
    numbers % 2 === 1
  )
    throw new BadGeometry();
  if ((room.vertices -= numbers / 2) < 0) throw new BadGeometry('too_many_vertices');
  // Up to MultiLineString, and in a TIN, the members share one list of positions.
  if (type in MEMBER_TYPES && type > 5 && type !== TIN)
    return compositeOf(
      type,
      Array.from({ length: parts }, (_, number) => {
        const part = table.parts(number)!;
        return geometryOfTable(
          part,
          type === 6 ? 3 : Number(part.type()) || MEMBER_TYPES[type]!,
          room,
          depth + 1,
        );
      }),
    );
  const xy: Path = [];
  for (const value of table.xyArray() ?? []) xy.push(value);
  const [z, m] = [table.zArray(), table.mArray()];
  const zm = (z ?? m) ? xy.map((_, at) => (at % 2 ? m : z)?.[at >> 1] ?? NaN) : undefined;
  const ends =
    type === 4
      ? Array.from({ length: xy.length / 2 }, (_, point) => point + 1)
      : [...(table.endsArray() ?? [])];
  if (ends.some((end, at) => end < ends[at - 1])) throw new BadGeometry();
  const cut = (all: Path): Path[] =>
    ends.length > 1 ? ends.map((end, at) => all.slice(2 * (ends[at - 1] ?? 0), 2 * end)) : [all];
  const [paths, ordinates] = [cut(xy), zm && cut(zm)];
  if (type === 3 || type === TRIANGLE || type === CIRCULAR_STRING) return simpleOf(type, paths, ordinates);
  if (type === TIN)
    return compositeOf(
      type,
      paths.map((path, at) => simpleOf(TRIANGLE, [path], ordinates?.slice(at, at + 1))),
    );
  if (type > 5) throw new BadGeometry();
  return geometryOf(
    type,
    paths.map((path) => [path]),
    ordinates?.map((path) => [path]),
  );
}

/** A table with its size in front, copied to where its numbers are aligned. */
const tableAt = (file: FileWindow, offset: number): Uint8Array =>
  new Uint8Array(file.read(offset, 4 + file.read(offset, 4).readUInt32LE()));

function* recordsOf(
  file: FileWindow,
  start: number,
  { geometryType, columns, featuresCount }: HeaderMeta,
): Generator<Row> {
  const types = columns?.map(({ type }) => type) ?? [];
  let row = 0;
  for (let at = start; at < file.size;) {
    const bytes = tableAt(file, at);
    at += bytes.length;
    const feature = Feature.getSizePrefixedRootAsFeature(new ByteBuffer(bytes));
    let values: Value[] = [];
    const geometry = cellOrFault(() => {
      values = valuesOf(feature, types);
      const table = feature.geometry();
      return table
        ? geometryOfTable(table, geometryType, { bytes: bytes.length, vertices: MAX_VERTICES })
        : undefined;
    });
    yield [++row, geometry, values];
  }
  if (row < featuresCount) throw damaged(file.name, 'FlatGeobuf file');
}

export const readFlatGeobuf: Reader = async (context, input) => {
  const file = new FileWindow(await seekable(context, input), input.name, 'FlatGeobuf file');
  try {
    const bytes = tableAt(file, MAGIC_BYTES);
    // The library would believe a damaged count, and make as many.
    if (4 * Header.getSizePrefixedRootAsHeader(new ByteBuffer(bytes)).columnsLength() > bytes.length)
      throw damaged(input.name, 'FlatGeobuf file');
    const header = fromByteBuffer(new ByteBuffer(bytes));
    const { columns, crs, featuresCount, indexNodeSize } = header;
    const index = indexNodeSize > 0 && featuresCount > 0 ? calcTreeSize(featuresCount, indexNodeSize) : 0;
    if (MAGIC_BYTES + bytes.length + index > file.size) throw damaged(input.name, 'FlatGeobuf file');
    const code = crs?.code && /^epsg$/i.test(crs.org ?? 'EPSG') ? crs.code : undefined;
    return [
      {
        name: input.name,
        fields: columns?.map(({ name, type }) => ({ name, type: NUMBERS[type]?.[0] ?? 'text' })) ?? [],
        crs: code ? crsOfCode(code) : crs?.wkt ? crsOf(crs.wkt) : undefined,
        estimatedSize: Math.ceil((4 / 3) * file.size),
        content: () => chunksOfRows(recordsOf(file, MAGIC_BYTES + bytes.length + index, header)),
      },
    ];
  } catch (error) {
    throw error instanceof CitytraceError ? error : damaged(input.name, 'FlatGeobuf file');
  }
};
