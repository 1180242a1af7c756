import { createReadStream } from 'node:fs';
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
import { toWkt } from '../../geo/crs-text.js';
import { codeOf } from '../../geo/crs.js';
import { type Geometry, TYPE_NAMES, typeNumber } from '../../geo/geometry.js';
import type { Chunks } from '../../io/chunks.js';
import type { Field, Layer, Value } from '../features/layer.js';
import { featureIn, recordsIn, wholeLines } from '../features/records.js';
import type { Survey } from '../features/survey.js';

const TYPES: Partial<Record<Field['type'], ColumnType>> = {
  integer: ColumnType.Long,
  decimal: ColumnType.Double,
  boolean: ColumnType.Bool,
};

/** With no index. The count lets a reader tell a file that was cut short. */
function headerOf(name: string, { fields, crs, geometry }: Layer, { count, hasZ, hasM }: Survey): Buffer {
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
  Header.addHasZ(builder, hasZ);
  Header.addHasM(builder, hasM);
  Header.addFeaturesCount(builder, BigInt(count));
  Header.addIndexNodeSize(builder, 0);
  if (system) Header.addCrs(builder, system);
  builder.finishSizePrefixed(Header.endHeader(builder));
  // Some readers take coordinates where they lie, which must then be at a multiple of 8.
  const padded = Buffer.concat([builder.asUint8Array()], aligned(builder.asUint8Array().length));
  padded.writeUInt32LE(padded.length - 4);
  return padded;
}

function addGeometry(builder: Builder, geometry: Geometry, survey: Survey): number {
  const type = typeNumber(geometry);
  if (type === 6) {
    const polygons = geometry.parts.map((part, at) =>
      addGeometry(
        builder,
        { dimension: 2, isMulti: false, parts: [part], zm: geometry.zm?.slice(at, at + 1) },
        survey,
      ),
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
  const positions = paths.length === 1 ? paths[0] : paths.flat();
  const xy = GeometryTable.createXyVector(builder, positions);
  // Every feature must have the ordinates that the header names.
  const zm = geometry.zm?.flat(2);
  const axis = (offset: number): number[] =>
    Array.from({ length: positions.length / 2 }, (_, at) => zm?.[2 * at + offset] ?? NaN);
  const z = survey.hasZ ? GeometryTable.createZVector(builder, axis(0)) : 0;
  const m = survey.hasM ? GeometryTable.createMVector(builder, axis(1)) : 0;
  return GeometryTable.createGeometry(builder, ends, xy, z, m, 0, 0, type, 0);
}

function addValue(out: ByteBuffer, { type }: Field, value: Value): void {
  if (type === 'boolean') return out.push(Number(value));
  const at = out.extend(type in TYPES ? 8 : 4);
  if (type === 'decimal') out.view.setFloat64(at, Number(value), true);
  else if (type === 'integer') out.view.setBigInt64(at, BigInt(value as number | string), true);
  else {
    out.appendText(String(value));
    out.view.setUint32(at, out.length - at - 4, true);
  }
}

export async function* encodeFlatGeobuf(name: string, layer: Layer, survey: Survey): Chunks {
  yield Buffer.concat([magicbytes, headerOf(name, layer, survey)]);
  const [builder, properties, out] = [new Builder(), new ByteBuffer(), new ByteBuffer()];
  for await (const lines of wholeLines(createReadStream(survey.path))) {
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
      const shape = geometry ? addGeometry(builder, geometry, survey) : 0;
      builder.finishSizePrefixed(
        Feature.createFeature(builder, shape, builder.createByteVector(properties.contents()), 0),
      );
      out.appendAll(builder.asUint8Array());
    }
    yield out.contents();
    out.length = 0;
  }
}
