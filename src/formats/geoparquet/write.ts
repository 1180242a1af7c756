import { clamp } from '../../columns/sort.js';
import { toProjJson } from '../../geo/crs-text.js';
import { codeOf, WGS84 } from '../../geo/crs.js';
import type { RowChunks } from '../../io/chunks.js';
import type { OutputFile } from '../../io/output-file.js';
import type { WorkContext } from '../context.js';
import type { Field, Layer } from '../features/layer.js';
import { surveyed } from '../features/survey.js';
import { sqlCsv, sqlName, sqlText, withDuckDb } from '../parquet/parquet.js';

const TYPES: Record<Field['type'], string> = {
  text: 'VARCHAR',
  list: 'VARCHAR',
  integer: 'BIGINT',
  decimal: 'DOUBLE',
  boolean: 'BOOLEAN',
  date: 'DATE',
};

/** Writers and readers hold a row group whole, and DuckDB's usual 122,880 rows of polygons take 70 MB. */
const GROUP_BYTES = 8e6;
/** Enough for such groups. It comes on top of the memory that the run holds. */
const LEAST_MEMORY = 128e6;

export async function writeGeoParquet(
  context: WorkContext,
  file: OutputFile,
  { fields, crs, geometry }: Layer,
  records: RowChunks,
): Promise<void> {
  const { path, count, size, longest, hasZ, lacksZ } = await surveyed(context, records);
  const types = geometry ? [...(lacksZ || !hasZ ? [geometry] : []), ...(hasZ ? [`${geometry} Z`] : [])] : [];
  // With no system named, the standard means WGS 84.
  const system = crs && codeOf(crs) === WGS84.code ? {} : { crs: crs ? toProjJson(crs) : null };
  const geo = {
    version: '1.1.0',
    primary_column: 'geometry',
    columns: { geometry: { encoding: 'WKB', geometry_types: types, ...system } },
  };
  const values = fields.map(({ name, type }, at) => `cells[${at + 1}]::${TYPES[type]} AS ${sqlName(name)}, `);
  const columns = `columns = {label: 'VARCHAR', wkb: 'VARCHAR', json: 'VARCHAR'}`;
  const lines = sqlCsv(path, `header = false, delim = '\t', quote = '', escape = '', ${columns}`, longest);
  const groupRows = Math.floor(clamp((count * GROUP_BYTES) / (size + 1), 2048, 122_880));
  await withDuckDb(
    file.name,
    context,
    (database) =>
      database.run(
        `COPY (SELECT ${values.join('')}from_base64(wkb) AS geometry FROM (SELECT wkb, json->>'$[*]' AS cells FROM ${lines})) ` +
          `TO ${sqlText(file.draft)} (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE ${groupRows}, KV_METADATA {geo: ${sqlText(JSON.stringify(geo))}})`,
      ),
    LEAST_MEMORY,
  );
}
