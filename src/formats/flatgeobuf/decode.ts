import { mapped } from '../../columns/arrays.js';
import { viewOf } from '../../columns/bytes.js';
import { openerOf } from '../../engine/splits.js';
import { CIRCULAR_STRING, compositeOf, MEMBER_TYPES, simpleOf, TIN, TRIANGLE } from '../../geo/composite.js';
import {
  BadGeometry,
  type Geometry,
  geometryOf,
  MAX_NESTING,
  MAX_VERTICES,
  type Path,
} from '../../geo/geometry.js';
import { type Decode, decodedFeature } from '../features/decoder.js';
import type { Field, Value } from '../features/layer.js';
import { shortestFloat } from '../parquet/read/spelling.js';
import * as schema from './schema.js';
import { Table } from './table.js';

const { FEATURE, GEOMETRY } = schema;

/** What a task must know of its features. */
export interface FeatureRange {
  /** Of the columns. */
  readonly types: readonly number[];
  readonly geometryType: number;
  readonly firstRow: number;
}

const exactInteger = (value: bigint): Value =>
  Number.isSafeInteger(Number(value)) ? Number(value) : String(value);

/** The columns of fixed width. */
export const NUMBERS: Partial<
  Record<number, [Field['type'], bytes: number, read: (bytes: Buffer, at: number) => Value]>
> = {
  [schema.BOOL]: ['boolean', 1, (bytes, at) => bytes[at] !== 0],
  [schema.BYTE]: ['integer', 1, (bytes, at) => bytes.readInt8(at)],
  [schema.UBYTE]: ['integer', 1, (bytes, at) => bytes[at]],
  [schema.SHORT]: ['integer', 2, (bytes, at) => bytes.readInt16LE(at)],
  [schema.USHORT]: ['integer', 2, (bytes, at) => bytes.readUInt16LE(at)],
  [schema.INT]: ['integer', 4, (bytes, at) => bytes.readInt32LE(at)],
  [schema.UINT]: ['integer', 4, (bytes, at) => bytes.readUInt32LE(at)],
  [schema.LONG]: ['integer', 8, (bytes, at) => exactInteger(bytes.readBigInt64LE(at))],
  [schema.ULONG]: ['integer', 8, (bytes, at) => exactInteger(bytes.readBigUInt64LE(at))],
  [schema.FLOAT]: ['decimal', 4, (bytes, at) => shortestFloat(bytes.readFloatLE(at))],
  [schema.DOUBLE]: ['decimal', 8, (bytes, at) => bytes.readDoubleLE(at)],
};

function valuesOf(bytes: Buffer, types: readonly number[]): Value[] {
  const values = mapped(types, (): Value => null);
  for (let at = 0; at + 2 < bytes.length;) {
    const column = bytes.readUInt16LE(at);
    if (column >= types.length) throw new RangeError('No such column');
    const [, width = 4 + bytes.readUInt32LE(at + 2), read] = NUMBERS[types[column]] ?? [];
    values[column] = read
      ? read(bytes, at + 2)
      : bytes.toString(types[column] === schema.BINARY ? 'hex' : 'utf8', at + 6, at + 2 + width);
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
  const type = declared || table.byte(GEOMETRY.type);
  const numbers = table.vector(GEOMETRY.xy, 8)[1];
  room.bytes -= 8 * numbers + 4 * (table.vector(GEOMETRY.parts, 4)[1] + table.vector(GEOMETRY.ends, 4)[1]);
  if (type === 0 || depth > MAX_NESTING || room.bytes < 0 || numbers % 2 === 1) throw new BadGeometry();
  if ((room.vertices -= numbers / 2) < 0) throw new BadGeometry('too_many_vertices');
  // Up to MultiLineString, and in a TIN, the members share one list of positions.
  if (type in MEMBER_TYPES && type > 5 && type !== TIN) {
    const memberOf = (part: Table): Geometry | undefined =>
      geometryOfTable(
        part,
        type === 6 ? 3 : part.byte(GEOMETRY.type) || MEMBER_TYPES[type]!,
        room,
        depth + 1,
      );
    return compositeOf(type, table.tables(GEOMETRY.parts).map(memberOf));
  }
  const [xy, z, m] = [table.numbers(GEOMETRY.xy), table.numbers(GEOMETRY.z), table.numbers(GEOMETRY.m)];
  if (z.length + m.length > numbers) throw new BadGeometry();
  const zm = z.length + m.length > 0 ? xy.map((_, at) => (at % 2 ? m : z)[at >> 1] ?? NaN) : undefined;
  const ends =
    type === 4
      ? Array.from({ length: xy.length / 2 }, (_, point) => point + 1)
      : table.numbers(GEOMETRY.ends, 4);
  if (ends.some((end, at) => end < ends[at - 1])) throw new BadGeometry();
  if ((type < 3 && ends.length > 1) || (type === 1 && numbers > 2)) throw new BadGeometry();
  const cut = (all: Path): Path[] =>
    ends.length > 1 ? ends.map((end, at) => all.slice(2 * (ends[at - 1] ?? 0), 2 * end)) : [all];
  const [paths, ordinates] = [cut(xy), zm && cut(zm)];
  if (type === 3 || type === TRIANGLE || type === CIRCULAR_STRING)
    return simpleOf(type, paths, ordinates, room);
  if (type === TIN)
    return compositeOf(
      type,
      paths.map((path, at) => simpleOf(TRIANGLE, [path], ordinates?.slice(at, at + 1), room)),
    );
  if (type > 5) throw new BadGeometry();
  return geometryOf(
    type,
    paths.map((path) => [path]),
    ordinates?.map((path) => [path]),
  );
}

export const opener = openerOf(import.meta.url);

export const openPart = ({ types, geometryType, firstRow }: FeatureRange): Decode =>
  function* (bytes) {
    const all = viewOf(bytes);
    for (let at = 0, row = firstRow; at < bytes.length; row++) {
      const view = new DataView(bytes.buffer, bytes.byteOffset + at + 4, all.getUint32(at, true));
      at += 4 + view.byteLength;
      let values: Value[] = [];
      const read = (): Geometry | undefined => {
        const feature = new Table(view, 0);
        values = valuesOf(feature.bytes(FEATURE.properties), types);
        const table = feature.table(FEATURE.geometry);
        return (
          table && geometryOfTable(table, geometryType, { bytes: view.byteLength, vertices: MAX_VERTICES })
        );
      };
      yield decodedFeature(row, read, () => values);
    }
  };
