import type { ColumnMeta } from 'flatgeobuf/lib/mjs/column-meta.js';
import { magicbytes } from 'flatgeobuf/lib/mjs/constants.js';
import { ColumnType } from 'flatgeobuf/lib/mjs/flat-geobuf/column-type.js';
import { GeometryType } from 'flatgeobuf/lib/mjs/flat-geobuf/geometry-type.js';
import { buildFeature } from 'flatgeobuf/lib/mjs/generic/feature.js';
import { buildHeader } from 'flatgeobuf/lib/mjs/generic/featurecollection.js';
import type { IParsedGeometry } from 'flatgeobuf/lib/mjs/generic/geometry.js';
import type { HeaderMeta } from 'flatgeobuf/lib/mjs/header-meta.js';
import { aligned } from '../columns/block.js';
import { type Layer, WGS84_CODE } from './features.js';

const TYPES = { text: ColumnType.String, integer: ColumnType.Long, decimal: ColumnType.Double };

/** Some readers take coordinates where they lie, which must then be at a multiple of 8. */
function padded(header: Uint8Array): Buffer {
  const bytes = Buffer.concat([header], aligned(header.length));
  bytes.writeUInt32LE(bytes.length - 4);
  return bytes;
}

/** With no index and no count, so that features can be written as they come. */
export async function* encodeFlatGeobuf(layer: Layer): AsyncGenerator<Uint8Array> {
  const type = GeometryType[layer.geometry];
  const columns = layer.fields.map((field) => ({ name: field.name, type: TYPES[field.type] }) as ColumnMeta);
  const header = { geometryType: type, columns, featuresCount: 0 } as HeaderMeta;
  yield Buffer.concat([magicbytes, padded(buildHeader(header, layer.planar ? 0 : WGS84_CODE))]);
  for await (const features of layer.batches) {
    yield Buffer.concat(
      features.map(({ positions, properties }) =>
        buildFeature({ xy: positions.flat(), type } as IParsedGeometry, properties, header),
      ),
    );
  }
}
