import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import type { Database } from 'node-sqlite3-wasm';
import { fileError, inputError } from '../../errors.js';
import type { RowChunks } from '../../io/chunks.js';
import type { WorkContext } from '../context.js';
import type { Field, Layer } from '../features/layer.js';
import { LEAD_BYTES, NULL, RecordReader, TEXT } from '../features/records.js';
import { makeRoomFor, systemNumber } from './catalogue.js';
import { sqlite, sqlName } from './sqlite.js';
import { PAGE_BYTES, TableWriter } from './table-writer.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';
import { geoPackageDraft } from './draft.js';
import { chunksAt } from '../../io/read-at.js';

const TYPES: Record<Field['type'], string> = {
  text: 'TEXT',
  list: 'TEXT',
  integer: 'INTEGER',
  decimal: 'REAL',
  boolean: 'BOOLEAN',
  date: 'DATE',
};
/** `GP`, version 1, little-endian and no envelope. The system's number and the WKB follow. */
const GEOMETRY_START = 0x47500001;

/** The database is a temporary one, so nothing need be undone. Keys are off, or a dropped table would take rows of others along. */
const SETTINGS = `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF`;

/** Makes the layer's table, and returns the number of its system. */
function addLayer(
  database: Database,
  name: string,
  { fields, crs, geometry = 'Geometry' as never }: Layer,
): number {
  const unused = (column: string): string =>
    fields.some((field) => field.name.toLowerCase() === column) ? unused(`${column}_`) : column;
  const [type, system] = [geometry.toUpperCase(), systemNumber(database, crs)];
  const columns = [
    `${unused('fid')} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL`,
    `${unused('geom')} ${type}`,
    ...fields.map((field) => `${sqlName(field.name)} ${TYPES[field.type]}`),
  ];
  database.exec(`CREATE TABLE ${sqlName(name)} (${columns.join(', ')})`);
  // No two layers may have one title.
  database.run(
    `INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?1, 'features',
      (SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM gpkg_contents WHERE identifier = ?1)), ?2)`,
    [name, system],
  );
  database.run('INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, 0, 0)', [
    name,
    unused('geom'),
    type,
    system,
  ]);
  return system;
}

/** Does some work in one transaction. */
function inDatabase<Result>(path: string, work: (database: Database) => Result, attached?: string): Result {
  const database = new sqlite.Database(path);
  try {
    // Only so can this SQLite open a file that keeps a write-ahead log.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    const keepsLog = database.get('PRAGMA journal_mode')!.journal_mode === 'wal';
    if (attached !== undefined) database.run('ATTACH ? AS attached', [attached]);
    database.exec(`${SETTINGS}; BEGIN`);
    const result = work(database);
    database.exec(keepsLog ? 'COMMIT; PRAGMA main.journal_mode = WAL' : 'COMMIT');
    return result;
  } finally {
    database.close();
  }
}

const schemaOf = (database: Database, name: string): { sql: string; rootpage: number } =>
  database.get('SELECT sql, rootpage FROM sqlite_schema WHERE name = ?', [name]) as never;

function addRow(
  table: TableWriter,
  record: RecordReader,
  types: readonly Field['type'][],
  system: number,
): void {
  const { body } = table;
  const { bytes, view, geometryAt, valuesAt, end } = record;
  // The key is the row's number, which its cell does not repeat.
  table.empty();
  if (bytes[geometryAt] === NULL) table.empty();
  else {
    body.extend(8);
    body.view.setUint32(0, GEOMETRY_START);
    body.view.setInt32(4, system, true);
    body.append(view, geometryAt + LEAD_BYTES, valuesAt);
    table.blob(0);
  }
  for (let column = 0, at = valuesAt, next; at < end; column++, at = next) {
    next = record.after(at);
    const [type, start] = [types[column], body.length];
    if (bytes[at] === TEXT && type !== 'integer') {
      body.append(view, at + LEAD_BYTES, next);
      table.text(start);
      continue;
    }
    const value = record.valueAt(at);
    if (value === null) table.empty();
    else if (type === 'decimal') table.real(value as number);
    else if (type === 'integer') table.integer(typeof value === 'string' ? BigInt(value) : (value as number));
    else if (type === 'boolean') table.integer(Number(value));
    else {
      body.appendText(String(value));
      table.text(start);
    }
  }
  table.endRow();
}

/** Writes a layer into the database at `path`, which stands for `file`. If there is one already, it may have other layers. */
async function writeGeoPackage(
  { temp }: WorkContext,
  { path, file }: { path: string; file: string },
  given: string,
  layer: Layer,
  records: RowChunks,
): Promise<void> {
  const name = given.replace(/^(?=gpkg|sqlite_)/i, 'layer_');
  // Pages are written only into a new file, from which SQLite takes the rows to an old one.
  const fresh = existsSync(path) ? temp.newFile('.gpkg') : path;
  try {
    const { system, schema } = inDatabase(path, (database) => {
      makeRoomFor(database, name, file);
      return { system: addLayer(database, name, layer), schema: schemaOf(database, name) };
    });
    const { rootpage } =
      fresh === path
        ? schema
        : inDatabase(fresh, (database) => {
            database.exec(schema.sql);
            return schemaOf(database, name);
          });
    const [table, types] = [new TableWriter(fresh, rootpage), layer.fields.map(({ type }) => type)];
    // As bits: whether some geometry has Z or M, and whether all have.
    let [some, all] = [0, 3];
    try {
      for await (const chunk of records) {
        for (const record = new RecordReader(chunk); record.next();) {
          addRow(table, record, types, system);
          const ordinates = record.wkbType / 1000;
          some |= ordinates;
          if (ordinates > 0) all &= ordinates;
        }
      }
      table.finish();
    } finally {
      table.close();
    }
    const complete = (database: Database): void => {
      if (fresh === path) database.run('INSERT INTO sqlite_sequence VALUES (?, ?)', [name, table.rows]);
      else database.exec(`INSERT INTO main.${sqlName(name)} SELECT * FROM attached.${sqlName(name)}`);
      // None has it, all have, or some.
      const [z, m] = [1, 2].map((bit) => (some & bit ? (all & bit ? 1 : 2) : 0));
      database.run('UPDATE gpkg_geometry_columns SET z = ?, m = ? WHERE table_name = ?', [z, m, name]);
    };
    inDatabase(path, complete, fresh === path ? undefined : fresh);
  } catch (error) {
    if (!(error instanceof sqlite.SQLite3Error)) throw fileError(`The temporary folder ${temp.path}`, error);
    const remedy = /columns|variables/.test(error.message)
      ? 'Choose another format.'
      : /malformed|not a database|no such/.test(error.message)
        ? 'The file that is there is damaged: remove it, or write to another.'
        : 'Check that the disk of --temp has room.';
    throw inputError(`${file}: the GeoPackage cannot be written (${error.message}). ${remedy}`, error);
  }
}

export const geoPackageSink: Writer = (context, file) => {
  const draft = geoPackageDraft(context, file);
  return layerSink(
    () => ({ has64Bits: file.name }),
    async (layer, records) => {
      const path = await draft();
      await writeGeoPackage(context, { path, file: file.name }, parse(file.name).name, layer, records);
      await file.write(chunksAt(path), context.signal);
    },
  );
};
