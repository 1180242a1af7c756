import { sum } from '../../columns/sort.js';
import type { Split } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, WGS84 } from '../../geo/crs.js';
import { TYPE_NAMES } from '../../geo/geometry.js';
import { seekable } from '../../io/spool.js';
import { listSome, printable } from '../../wording.js';
import { type Field, GEOMETRY_NAMES } from '../features/layer.js';
import type { LayerReader } from '../format.js';
import { type ParquetFile, readFooter } from '../parquet/read/footer.js';
import { damaged } from '../parquet/read/page-header.js';
import { type Column, isFlat, type Kind } from '../parquet/read/schema.js';
import { splitParquet } from '../parquet/read/splits.js';
import { onCluster, withSchemaOf } from './cluster.js';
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

export const readGeoParquet: LayerReader = async (context, input, { map }) => {
  const { name } = input;
  const isShared = context.remote !== undefined && input.size !== undefined;
  const file = readFooter(name, await (isShared ? withSchemaOf : seekable)(context, input));
  const [names, meta] = [file.columns.map((column) => column.name), geoMetadataOf(file)];
  const wanted = map?.geometry === undefined ? meta.primary_column : String(map.geometry);
  const at =
    wanted === undefined
      ? names.findIndex((column) => GEOMETRY_NAMES.includes(column.toLowerCase()))
      : names.indexOf(wanted);
  if (at < 0)
    throw inputError(
      `${name}: no geometry column. The columns are: ${listSome(names, 40)}.\nName it with --map geometry=COLUMN`,
    );
  const [geometry, described] = [file.columns[at], meta.columns?.[names[at]]];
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
    type: TYPES[kindOf(file.columns[cell])!] ?? 'text',
  }));
  const [rows, estimatedSize] = (['num_rows', 'total_byte_size'] as const).map((key) =>
    sum(file.groups.map((group) => Math.max(0, Number(group[key])))),
  );
  // A dictionary lets a few bytes stand for any number of rows.
  const rowBytes = Math.max(estimatedSize / (rows + 1), 8 * names.length);
  async function* splits(size: number): AsyncGenerator<Split> {
    const whole = isShared ? readFooter(name, await seekable(context, input)) : file;
    const selection = { columns: [at, ...kept], rows: Math.ceil(size / rowBytes) };
    for (const { content, part } of splitParquet(whole, selection))
      yield { content, opener, size: part.rows * rowBytes, part: { ...part, arrowType } satisfies LayerPart };
  }
  const parquetFile = isShared ? onCluster(input, file.columns, at, kept) : undefined;
  if (isShared && !parquetFile)
    context.notes.push(
      `${name} has a column of a type that Spark would spell differently, so it was read on this machine.`,
    );
  const crs = described ? crsOfColumn(described) : crsOfType(file, geometry);
  return [{ name, fields, crs, estimatedSize: Math.ceil(rows * rowBytes), splits, parquetFile }];
};
