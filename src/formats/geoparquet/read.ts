import { statSync } from 'node:fs';
import type { DuckDBConnection } from '@duckdb/node-api';
import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, WGS84 } from '../../geo/crs.js';
import type { Chunks } from '../../io/chunks.js';
import type { InputFile } from '../../io/files.js';
import { seekable } from '../../io/spool.js';
import { listSome } from '../../wording.js';
import type { OpenContext } from '../context.js';
import { type Field, GEOMETRY_NAMES } from '../features/layer.js';
import { MAX_WKB_BYTES } from '../features/records.js';
import { chunksOf, type Reader, type VectorOptions, type VectorSource } from '../features/source.js';
import { MAX_FEATURE_BYTES } from '../geojson/feature-splitter.js';
import { describeParquet, sqlName, sqlParquet, sqlPath, sqlText, withDuckDb } from '../parquet/parquet.js';
import { recordSql, withSchemaOf } from './cluster.js';

interface GeoColumn {
  encoding?: string;
  crs?: null | string | object;
  covering?: { bbox?: { xmin?: string[] } };
}

const crsOfColumn = ({ crs }: GeoColumn): Crs | undefined =>
  crs === undefined ? WGS84 : crsOf(typeof crs === 'string' ? crs : JSON.stringify(crs));

/** Parquet's own GEOMETRY and GEOGRAPHY types hold a code, a definition, or the key under which the file has one. */
async function crsOfType(database: DuckDBConnection, path: string, column: string): Promise<Crs | undefined> {
  const first = async (query: string): Promise<string> =>
    ((await database.runAndReadAll(query)).getRowsJS()[0]?.[0] as string | undefined) ?? '';
  const type = await first(
    `SELECT logical_type FROM parquet_schema(${sqlPath(path)}) WHERE name = ${sqlText(column)} AND logical_type LIKE 'Geo%'`,
  );
  const stated = /^Geo\w+\(crs=(.*?)(, algorithm=[^,]*)?\)$/s.exec(type)?.[1];
  if (stated === undefined) return undefined;
  if (stated === '' || stated === '<null>') return WGS84;
  const key = /^projjson:(.*)/s.exec(stated)?.[1];
  if (key === undefined) return crsOf(stated);
  return crsOf(
    await first(
      `SELECT decode(value) FROM parquet_kv_metadata(${sqlPath(path)}) WHERE key = encode(${sqlText(key)})`,
    ),
  );
}

function typeOf(declared: string): Field['type'] {
  if (/^U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$/.test(declared)) return 'integer';
  if (/^(FLOAT|DOUBLE|DECIMAL\([\d,]+\))$/.test(declared)) return 'decimal';
  return declared === 'BOOLEAN' ? 'boolean' : declared === 'DATE' ? 'date' : 'text';
}

function valueSql({ name, type }: Field, declared: string): string {
  const column = sqlName(name);
  if (type === 'integer')
    return `CASE WHEN ${column} BETWEEN -${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN to_json(${column}) ELSE to_json(${column}::VARCHAR) END`;
  if (type === 'decimal') return `CASE WHEN isfinite(${column}::DOUBLE) THEN ${column}::VARCHAR::DOUBLE END`;
  if (declared === 'BLOB') return `coalesce(try(decode(${column})), lower(hex(${column})))`;
  return type === 'boolean' ? column : `${column}::VARCHAR`;
}

export const readGeoParquet: Reader = (context, file, options) =>
  open(context, file, options, context.remote !== undefined && file.size !== undefined && !file.isPacked);

async function open(
  context: OpenContext,
  file: InputFile,
  options: VectorOptions,
  onCluster: boolean,
): Promise<VectorSource[]> {
  const { map } = options;
  const { name } = file;
  const path = await (onCluster ? withSchemaOf : seekable)(context, file);
  return withDuckDb(name, context, async (database) => {
    // Its conversion would stop at the first bad geometry.
    await database.run('SET enable_geoparquet_conversion = false');
    const { columns, types, geo } = await describeParquet(database, path);
    const meta = JSON.parse(geo ?? '{}') as { primary_column?: string; columns?: Record<string, GeoColumn> };
    const wanted = map?.geometry === undefined ? meta.primary_column : String(map.geometry);
    const at =
      wanted === undefined
        ? columns.findIndex((column) => GEOMETRY_NAMES.includes(column.toLowerCase()))
        : columns.indexOf(wanted);
    if (at < 0)
      throw inputError(
        `${name}: no geometry column. The columns are: ${listSome(columns, 40)}.\nName it with --map geometry=COLUMN`,
      );
    const described = meta.columns?.[columns[at]];
    if (!/^(BLOB|VARCHAR|GEOMETRY)/.test(types[at]))
      throw inputError(
        `${name}: its geometry is encoded as ${described?.encoding ?? types[at]}. Export it with WKB, the usual encoding.`,
      );
    const kept = [...columns.keys()].filter(
      (cell) => cell !== at && columns[cell] !== described?.covering?.bbox?.xmin?.[0],
    );
    const fields = kept.map((cell) => ({ name: columns[cell], type: typeOf(types[cell]) }));
    const crs = described ? crsOfColumn(described) : await crsOfType(database, path, columns[at]);
    const layer = { name, fields, crs };
    if (onCluster) {
      const line = recordSql(types, at, kept);
      const here = (): Promise<VectorSource[]> => open(context, file, options, false);
      if (!line) {
        context.notes.push(
          `${name} has a column of a type that Spark would spell differently, so it was read on this machine.`,
        );
        return here();
      }
      const parquetFile = {
        path: name,
        size: file.size!,
        schema: JSON.stringify([columns, types, line]),
        line,
      };
      const content = async function* (): Chunks {
        yield* chunksOf((await here())[0]);
      };
      return [{ ...layer, content, parquetFile, estimatedSize: 2 * file.size! }];
    }
    const column = sqlName(columns[at]);
    const wkb = types[at] === 'BLOB' ? column : `ST_AsWKB(${column})`;
    const [isTooLong, cell] =
      types[at] === 'VARCHAR'
        ? [
            `strlen(${column}) > ${MAX_FEATURE_BYTES}`,
            `'~' || regexp_replace(nullif(${column}, ''), '[\\t\\r\\n]', ' ', 'g')`,
          ]
        : [`octet_length(${wkb}) > ${MAX_WKB_BYTES}`, `base64(${wkb})`];
    const geometry = `CASE WHEN ${isTooLong} THEN '!too_many_vertices' ELSE ${cell} END`;
    const values = `json_array(${fields.map((field, number) => valueSql(field, types[kept[number]])).join()})`;
    const records = context.temp.newFile('.tmp');
    await database.run(
      `COPY (SELECT row_number() OVER (), coalesce(${geometry}, ''), ${values} FROM ${sqlParquet(path)}) TO ${sqlText(records)} ` +
        `(FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '', ESCAPE '')`,
    );
    const { size } = statSync(records);
    return [{ ...layer, content: { path: records, size }, estimatedSize: size }];
  });
}
