import { isUtf8 } from 'node:buffer';
import { mapped } from '../../columns/arrays.js';
import { bufferOf } from '../../columns/bytes.js';
import { openerOf } from '../../engine/splits.js';
import { readGeoJson } from '../../geo/geojson.js';
import type { Geometry, TypeName } from '../../geo/geometry.js';
import { readWkb } from '../../geo/wkb.js';
import { readWkt } from '../../geo/wkt.js';
import { type Decode, decodedFeature } from '../features/decoder.js';
import type { Value } from '../features/layer.js';
import { pageLoader, type PagesOf } from '../parquet/read/pages.js';
import type { ParquetPart } from '../parquet/read/part.js';
import { columnReader, type Nested, nestedText, spellWithin } from '../parquet/read/records.js';
import { type Column, isFlat, type Leaf } from '../parquet/read/schema.js';
import type { Scalar } from '../parquet/read/spelling.js';

/** Its first column is the geometry, and the others are the fields. */
export interface LayerPart extends ParquetPart {
  /** Of GeoArrow's nested lists. Otherwise the geometry is WKB or WKT. */
  readonly arrowType?: TypeName;
}

function valueOf({ kind, type }: Leaf, value: Scalar): Exclude<Scalar, Uint8Array> {
  if (value instanceof Uint8Array) return bufferOf(value).toString(isUtf8(value) ? 'utf8' : 'hex');
  // INT96 does not say that it is in UTC.
  if (type === 'INT96') return (value as string).slice(0, -'+00'.length);
  return kind === 'decimal' ? Number(value) : value;
}

function valueReader(column: Column, pagesOf: PagesOf): () => Value {
  if (isFlat(column)) return columnReader(column, pagesOf, valueOf) as () => Value;
  const read = columnReader(column, pagesOf, spellWithin);
  return () => {
    const nested = read();
    return nested === null ? null : nestedText(nested);
  };
}

/** GeoArrow nests its lists as GeoJSON does, but a position is a struct. */
function coordinatesOf(nested: Nested): unknown {
  if (Array.isArray(nested)) return mapped(nested, coordinatesOf);
  if (nested === null || typeof nested !== 'object') return nested;
  const { x, y, z, m } = nested as Record<string, Nested | undefined>;
  return z === undefined && m === undefined ? [x, y] : [x, y, z, m];
}

function geometryOf(cell: Nested, arrowType: TypeName | undefined): Geometry | undefined {
  if (cell === null) return undefined;
  if (arrowType) return readGeoJson({ type: arrowType, coordinates: coordinatesOf(cell) });
  const encoded = cell as string | Uint8Array;
  if (encoded.length === 0) return undefined;
  return typeof encoded === 'string' ? readWkt(encoded) : readWkb(encoded);
}

export const opener = openerOf(import.meta.url);

export async function openPart(part: LayerPart): Promise<Decode> {
  const [load, [geometry, ...fields]] = [await pageLoader(part), part.columns.values()];
  return function* (bytes) {
    const pagesOf = load(bytes);
    const readGeometry = columnReader(geometry, pagesOf, (_, value) => value);
    const readers = fields.map((column) => valueReader(column, pagesOf));
    for (let row = part.firstRow + 1; row <= part.firstRow + part.rows; row++) {
      const [values, cell] = [mapped(readers, (read) => read()), readGeometry()];
      const wkt = typeof cell === 'string' && cell !== '' ? cell : undefined;
      yield decodedFeature(
        row,
        () => geometryOf(cell, part.arrowType),
        () => values,
        wkt,
      );
    }
  };
}
