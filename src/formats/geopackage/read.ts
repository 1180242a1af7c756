import { constants, copyFileSync, existsSync, statSync } from 'node:fs';
import type { Database, Statement } from 'node-sqlite3-wasm';
import { mapped } from '../../columns/arrays.js';
import { bufferOf } from '../../columns/bytes.js';
import { fileError, inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, crsOfCode } from '../../geo/crs.js';
import type { Chunks } from '../../io/chunks.js';
import { boundedBy, mostExpanded } from '../../io/expansion.js';
import { seekable } from '../../io/spool.js';
import type { Field, Value } from '../features/layer.js';
import { chunksOfRows, type GeometryCell, type Row, splitsOfRecords } from '../features/records.js';
import { chooseLayer, damaged } from '../features/source.js';
import type { LayerReader } from '../format.js';
import { sqlite, sqlName } from './sqlite.js';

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

function cellOf(blob: unknown): GeometryCell {
  if (blob === null) return undefined;
  const envelope =
    blob instanceof Uint8Array && blob[0] === 0x47 ? ENVELOPE_BYTES.at((blob[3] >> 1) & 7) : undefined;
  return envelope === undefined ? { fault: 'bad_geometry' } : (blob as Uint8Array).subarray(8 + envelope);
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

function openCopy(path: string): Database {
  const database = new sqlite.Database(path, { readOnly: true });
  database.exec('PRAGMA locking_mode = EXCLUSIVE');
  return database;
}

function faultOf(name: string, error: unknown): Error {
  return error instanceof sqlite.SQLite3Error ? damaged(name, 'GeoPackage') : fileError(name, error);
}

/** `select` gives the geometry and then the fields, as `c0`, `c1`… */
async function* recordsOf(name: string, path: string, select: string, fields: readonly Field[]): Chunks {
  // A layer may be a view, whose rows need have no end.
  const bounded = boundedBy(mostExpanded(statSync(path).size), () =>
    inputError(`${name}: the layer is a view that gives far more than the file holds. Export it as a table.`),
  );
  const keys = fields.map((_, at) => `c${at + 1}`);
  function* rows(): Generator<Row> {
    const database = openCopy(path);
    let [number, query] = [0, undefined as Statement | undefined];
    try {
      for (const row of (query = database.prepare(select)).iterate())
        yield [[++number], cellOf(row.c0), mapped(fields, (field, at) => valueOf(row[keys[at]], field))];
    } finally {
      try {
        query?.finalize();
      } finally {
        database.close();
      }
    }
  }
  try {
    yield* bounded(chunksOfRows(rows()));
  } catch (error) {
    throw faultOf(name, error);
  }
}

export const readGeoPackage: LayerReader = async (context, file, options) => {
  const [path, copy] = [await seekable(context, file), context.temp.newFile('.gpkg')];
  let database: Database | undefined;
  try {
    // SQLite here locks by making a folder beside the file, and an open editor keeps its latest changes in a log.
    for (const suffix of ['', '-wal'].filter((one) => existsSync(path + one)))
      copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
    database = openCopy(copy);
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
    const select = `SELECT ${selected.join()} FROM ${sqlName(table)}`;
    return [
      {
        name: file.name,
        fields,
        crs: systemOf(database, Number(system)),
        estimatedSize: statSync(copy).size,
        splits: (size) => splitsOfRecords(recordsOf(file.name, copy, select, fields), size),
      },
    ];
  } catch (error) {
    throw faultOf(file.name, error);
  } finally {
    database?.close();
  }
};
