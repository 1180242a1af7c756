import { Builder } from 'flatbuffers';
import { magicbytes } from 'flatgeobuf/lib/mjs/constants.js';
import { ColumnType } from 'flatgeobuf/lib/mjs/flat-geobuf/column-type.js';
import { Column } from 'flatgeobuf/lib/mjs/flat-geobuf/column.js';
import { Crs as CrsTable } from 'flatgeobuf/lib/mjs/flat-geobuf/crs.js';
import { Feature } from 'flatgeobuf/lib/mjs/flat-geobuf/feature.js';
import { Geometry as GeometryTable } from 'flatgeobuf/lib/mjs/flat-geobuf/geometry.js';
import { Header } from 'flatgeobuf/lib/mjs/flat-geobuf/header.js';
import { aligned } from '../../columns/block.js';
import { ByteBuffer } from '../../columns/bytes.js';
import { codeOf } from '../../geo/crs.js';
import { toWkt } from '../../geo/crs-text.js';
import { type Geometry, TYPE_NAMES, typeNumber } from '../../geo/geometry.js';
import type { RowChunks } from '../../table/sink.js';
import type { Chunks } from '../../table/streams.js';
import type { Field, Layer, Value } from '../layer.js';
import { featureIn, recordsIn, wholeLines } from '../records.js';

const TYPES: Partial<Record<Field['type'], ColumnType>> = {
  integer: ColumnType.Long,
  decimal: ColumnType.Double,
  boolean: ColumnType.Bool,
};

/** With no index and no count, so that features can be written as they come. */
function headerOf(name: string, { fields, crs, geometry }: Layer): Buffer {
  const builder = new Builder();
  const columns = fields.map((field) => {
    const text = builder.createString(field.name);
    Column.startColumn(builder);
    Column.addName(builder, text);
    Column.addType(builder, TYPES[field.type] ?? ColumnType.String);
    return Column.endColumn(builder);
  });
  const [title, list] = [builder.createString(name), Header.createColumnsVector(builder, columns)];
  const code = crs && codeOf(crs);
  const system =
    crs &&
    CrsTable.createCrs(
      builder,
      code ? builder.createString('EPSG') : 0,
      code ?? 0,
      0,
      0,
      builder.createString(toWkt(crs)),
      0,
    );
  Header.startHeader(builder);
  Header.addName(builder, title);
  Header.addColumns(builder, list);
  Header.addGeometryType(builder, TYPE_NAMES.indexOf(geometry!) + 1);
  Header.addIndexNodeSize(builder, 0);
  if (system) Header.addCrs(builder, system);
  builder.finishSizePrefixed(Header.endHeader(builder));
  // Some readers take coordinates where they lie, which must then be at a multiple of 8.
  const padded = Buffer.concat([builder.asUint8Array()], aligned(builder.asUint8Array().length));
  padded.writeUInt32LE(padded.length - 4);
  return padded;
}

function addGeometry(builder: Builder, geometry: Geometry): number {
  const type = typeNumber(geometry);
  if (type === 6) {
    const polygons = geometry.parts.map((part) =>
      addGeometry(builder, { dimension: 2, isMulti: false, parts: [part] }),
    );
    return GeometryTable.createGeometry(
      builder,
      0,
      0,
      0,
      0,
      0,
      0,
      type,
      GeometryTable.createPartsVector(builder, polygons),
    );
  }
  const paths = geometry.parts.length === 1 ? geometry.parts[0] : geometry.parts.flat();
  let end = 0;
  const ends =
    paths.length > 1 && type !== 4
      ? GeometryTable.createEndsVector(
          builder,
          paths.map((path) => (end += path.length / 2)),
        )
      : 0;
  const xy = GeometryTable.createXyVector(builder, paths.length === 1 ? paths[0] : paths.flat());
  return GeometryTable.createGeometry(builder, ends, xy, 0, 0, 0, 0, type, 0);
}

function addValue(out: ByteBuffer, { type }: Field, value: Value): void {
  if (type === 'boolean') return out.push(Number(value));
  const at = out.extend(type in TYPES ? 8 : 4);
  if (type === 'decimal') out.view.setFloat64(at, Number(value), true);
  else if (type === 'integer')
    out.view.setBigInt64(at, BigInt(typeof value === 'number' ? Math.trunc(value) : (value as string)), true);
  else {
    out.appendText(String(value));
    out.view.setUint32(at, out.length - at - 4, true);
  }
}

export async function* encodeFlatGeobuf(name: string, layer: Layer, records: RowChunks): Chunks {
  yield Buffer.concat([magicbytes, headerOf(name, layer)]);
  const [builder, properties, out] = [new Builder(), new ByteBuffer(), new ByteBuffer()];
  for await (const lines of wholeLines(records)) {
    for (const record of recordsIn(lines)) {
      const { geometry, values } = featureIn(record);
      builder.clear();
      properties.length = 0;
      values.forEach((value, column) => {
        if (value === null) return;
        const at = properties.extend(2);
        properties.view.setUint16(at, column, true);
        addValue(properties, layer.fields[column], value);
      });
      const shape = geometry ? addGeometry(builder, geometry) : 0;
      builder.finishSizePrefixed(
        Feature.createFeature(builder, shape, builder.createByteVector(properties.contents()), 0),
      );
      out.appendAll(builder.asUint8Array());
    }
    yield out.contents();
    out.length = 0;
  }
}
