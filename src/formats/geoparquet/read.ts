import { sum } from '../../columns/sort.js';
import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, WGS84 } from '../../geo/crs.js';
import { TYPE_NAMES, type TypeName } from '../../geo/geometry.js';
import { listSome, printable } from '../../wording.js';
import type { ReadOptions } from '../context.js';
import { type Field, GEOMETRY_NAMES } from '../features/layer.js';
import type { LayerReader } from '../format.js';
import { openParquet, type ParquetFile } from '../parquet/read/footer.js';
import { damaged } from '../parquet/read/page-header.js';
import { type Column, isFlat, type Kind } from '../parquet/read/schema.js';
import { type ParquetReading, splitsOf, stretchesOf } from '../parquet/read/stretches.js';
import { type LayerPart, opener } from './decode.js';

interface GeoColumn {
  encoding?: string;
  crs?: null | string | object;
  covering?: { bbox?: { xmin?: string[] } };
}

interface GeoMetadata {
  primary_column?: string;
  columns?: Record<string, GeoColumn>;
}

function geoMetadataOf({ name, metadata }: ParquetFile): GeoMetadata {
  try {
    return (JSON.parse(metadata.get('geo') ?? '{}') as GeoMetadata | null) ?? {};
  } catch (error) {
    throw damaged(name, error);
  }
}

const crsOfColumn = ({ crs }: GeoColumn): Crs | undefined =>
  crs === undefined ? WGS84 : crsOf(typeof crs === 'string' ? crs : JSON.stringify(crs));

/** Parquet's own GEOMETRY and GEOGRAPHY types hold a code, a definition, or the key under which the file has one. */
function crsOfType({ metadata }: ParquetFile, { crs: stated }: Column): Crs | undefined {
  if (!stated) return stated === '' ? WGS84 : undefined;
  const key = /^projjson:(.*)/s.exec(stated)?.[1];
  return crsOf(key === undefined ? stated : (metadata.get(key) ?? ''));
}

const TYPES: Partial<Record<Kind, Field['type']>> = {
  integer: 'integer',
  float: 'decimal',
  decimal: 'decimal',
  boolean: 'boolean',
  date: 'date',
};

const kindOf = (column: Column): Kind | undefined => (isFlat(column) ? column.leaves.at(0)?.kind : undefined);

/** The columns of a table as those of a layer. The first of `cells` is the geometry. */
export function layerColumns(
  name: string,
  columns: readonly Column[],
  meta: GeoMetadata,
  map: ReadOptions['map'],
): { cells: number[]; fields: Field[]; described?: GeoColumn; arrowType?: TypeName } {
  const names = columns.map((column) => column.name);
  const wanted = map?.geometry === undefined ? meta.primary_column : String(map.geometry);
  const at =
    wanted === undefined
      ? names.findIndex((column) => GEOMETRY_NAMES.includes(column.toLowerCase()))
      : names.indexOf(wanted);
  if (at < 0)
    throw inputError(
      `${name}: no geometry column. The columns are: ${listSome(names, 40)}.\nName it with --map geometry=COLUMN`,
    );
  const [geometry, described] = [columns[at], meta.columns?.[names[at]]];
  const arrowType = TYPE_NAMES.find((type) => type.toLowerCase() === described?.encoding);
  if (arrowType ? isFlat(geometry) : !['binary', 'text'].includes(kindOf(geometry)!))
    throw inputError(
      `${name}: its column ${printable(names[at])} is neither WKB, WKT nor GeoArrow that the file describes. ` +
        'Export it as GeoParquet, or name another with --map geometry=COLUMN',
    );
  const kept = [...names.keys()].filter(
    (cell) => cell !== at && names[cell] !== described?.covering?.bbox?.xmin?.[0],
  );
  const fields = kept.map((cell) => ({
    name: names[cell],
    type: TYPES[kindOf(columns[cell])!] ?? 'text',
  }));
  return { cells: [at, ...kept], fields, described, arrowType };
}

export const readGeoParquet: LayerReader = async (context, input, { map }) => {
  const [{ name }, file] = [input, await openParquet(context, input)];
  const { cells, fields, described, arrowType } = layerColumns(name, file.columns, geoMetadataOf(file), map);
  const [rows, estimatedSize] = (['num_rows', 'total_byte_size'] as const).map((key) =>
    sum(file.groups.map((group) => Math.max(0, Number(group[key])))),
  );
  // A dictionary lets a few bytes stand for any number of rows.
  const rowBytes = Math.max(estimatedSize / (rows + 1), 8 * file.columns.length);
  const readingOf = (size: number): ParquetReading => ({
    ...{ columns: cells, rows: Math.ceil(size / rowBytes), rowBytes },
    ...{ opener, more: { arrowType } satisfies Partial<LayerPart> },
  });
  return [
    {
      ...{ name, fields, estimatedSize: Math.ceil(rows * rowBytes) },
      crs: described ? crsOfColumn(described) : crsOfType(file, file.columns[cells[0]]),
      splits: (size) => splitsOf(file, readingOf(size)),
      remoteSplits: (size) => stretchesOf(file, readingOf(size)),
    },
  ];
};
