import { constants, copyFileSync, existsSync, statSync } from 'node:fs';
import type { Database } from 'node-sqlite3-wasm';
import { bufferOf } from '../../columns/bytes.js';
import { CitytraceError, fileError, inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, crsOfCode } from '../../geo/crs.js';
import { boundedBy, mostExpanded } from '../../io/expansion.js';
import { seekable, spool } from '../../io/spool.js';
import type { Field, Value } from '../features/layer.js';
import { chunksOfRows, type Row, wkbCell } from '../features/records.js';
import { chooseLayer, damaged, type Reader } from '../features/source.js';
import { sqlName } from '../parquet/parquet.js';
import { sqlite } from './sqlite.js';

const ENVELOPE_BYTES = [0, 32, 48, 48, 64];

function typeOf(declared: string): Field['type'] {
  if (/INT/i.test(declared)) return 'integer';
  if (/REAL|FLOAT|DOUBLE/i.test(declared)) return 'decimal';
  return /^BOOL/i.test(declared) ? 'boolean' : /^DATE$/i.test(declared) ? 'date' : 'text';
}

function valueOf(cell: unknown, { type }: Field): Value {
  if (cell instanceof Uint8Array) return bufferOf(cell).toString('hex');
  if (typeof cell === 'bigint') return String(cell);
  return type === 'boolean' && cell !== null ? Boolean(cell) : (cell as Value);
}

function cellOf(blob: unknown): string {
  if (blob === null) return '';
  const envelope =
    blob instanceof Uint8Array && blob[0] === 0x47 ? ENVELOPE_BYTES.at((blob[3] >> 1) & 7) : undefined;
  return envelope === undefined ? '!bad_geometry' : wkbCell((blob as Uint8Array).subarray(8 + envelope));
}

function systemOf(database: Database, id: number): Crs | undefined {
  const row = database.get('SELECT * FROM gpkg_spatial_ref_sys WHERE srs_id = ?', [id]);
  if (!row || id <= 0) return undefined;
  const code = /^epsg$/i.test(row.organization as string) ? Number(row.organization_coordsys_id) : undefined;
  const crs = [row.definition, row.definition_12_063]
    .map((text) => (typeof text === 'string' ? crsOf(text) : undefined))
    .find(Boolean);
  return crs ? { ...crs, code } : code ? crsOfCode(code) : undefined;
}

export const readGeoPackage: Reader = async (context, file, options) => {
  const [path, copy] = [await seekable(context, file), context.temp.newFile('.gpkg')];
  let database: Database | undefined;
  try {
    // SQLite here locks by making a folder beside the file, and an open editor keeps its latest changes in a log.
    for (const suffix of ['', '-wal'].filter((one) => existsSync(path + one)))
      copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
    database = new sqlite.Database(copy, { readOnly: true });
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    const layers = database.all('SELECT * FROM gpkg_geometry_columns ORDER BY table_name');
    // SQLite would fill a last page that is cut short with zeros.
    if (statSync(copy).size % Number(database.get('PRAGMA page_size')!.page_size) !== 0)
      throw damaged(file.name, 'GeoPackage');
    if (layers.some((layer) => typeof layer.table_name !== 'string' || typeof layer.column_name !== 'string'))
      throw damaged(file.name, 'GeoPackage');
    const table = chooseLayer(
      file.name,
      layers.map((layer) => layer.table_name as string),
      options,
    );
    const { column_name: geometry, srs_id: system } = layers.find((layer) => layer.table_name === table)!;
    const columns = database.all('SELECT * FROM pragma_table_info(?)', [table]) as {
      name: string;
      type: string;
      pk: number;
    }[];
    // A key that only numbers the rows is no attribute, unless it is asked for.
    const isRowNumber = (name: string): boolean =>
      /^fid_*$/i.test(name) &&
      name.toLowerCase() !== options.id?.toLowerCase() &&
      database!.get(`SELECT coalesce(max(${sqlName(name)}), 0) = count(*) AS counts FROM ${sqlName(table)}`)!
        .counts === 1;
    const fields = columns
      .filter(
        ({ name, pk }) =>
          name.toLowerCase() !== (geometry as string).toLowerCase() && !(pk && isRowNumber(name)),
      )
      .map(({ name, type }) => ({ name, type: typeOf(type) }));
    const selected = [geometry as string, ...fields.map(({ name }) => name)].map(
      (name, at) => `${sqlName(name)} AS c${at}`,
    );
    const query = database.prepare(`SELECT ${selected.join()} FROM ${sqlName(table)}`);
    function* records(): Generator<Row> {
      let number = 0;
      for (const row of query.iterate())
        yield [++number, cellOf(row.c0), fields.map((field, at) => valueOf(row[`c${at + 1}`], field))];
    }
    // A layer may be a view, whose rows need have no end.
    const bounded = boundedBy(mostExpanded(statSync(copy).size), () =>
      inputError(
        `${file.name}: the layer is a view that gives far more than the file holds. Export it as a table.`,
      ),
    );
    const content = await spool(context, bounded(chunksOfRows(records()))).finally(() => query.finalize());
    return [
      {
        name: file.name,
        fields,
        crs: systemOf(database, Number(system)),
        content,
        estimatedSize: content.size,
      },
    ];
  } catch (error) {
    if (error instanceof CitytraceError) throw error;
    throw error instanceof sqlite.SQLite3Error
      ? damaged(file.name, 'GeoPackage')
      : fileError(file.name, error);
  } finally {
    database?.close();
  }
};
