import { createReadStream } from 'node:fs';
import { parse } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Database } from 'node-sqlite3-wasm';
import { fileError, inputError } from '../../errors.js';
import type { RowChunks } from '../../io/chunks.js';
import type { TempFolder } from '../../io/temp.js';
import type { WorkContext } from '../context.js';
import type { Field, Layer } from '../features/layer.js';
import { makeRoomFor, systemNumber } from './catalogue.js';
import { sqlite, sqlName } from './sqlite.js';
import { hasPlainPages, PAGE_BYTES, TableWriter } from './table-writer.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';
import { geoPackageDraft } from './draft.js';

const TYPES: Record<Field['type'], string> = {
  text: 'TEXT',
  list: 'TEXT',
  integer: 'INTEGER',
  decimal: 'REAL',
  boolean: 'BOOLEAN',
  date: 'DATE',
};

/** The database is a draft, so nothing need be undone. Keys are off, or a dropped table would take rows of others along. */
const SETTINGS = `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF`;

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

/** Makes an empty table for the rows, and says where. Pages are written only into a file that holds nothing else. */
function tableFor(temp: TempFolder, path: string, name: string): { path: string; rootpage: number } {
  const { sql, isAlone } = inDatabase(path, (database) => {
    const other =
      "SELECT 1 FROM sqlite_schema WHERE tbl_name <> ? AND tbl_name NOT GLOB 'gpkg_*' AND tbl_name NOT GLOB 'sqlite_*'";
    const isAlone = database.get(other, [name]) === null && hasPlainPages(path);
    // The pages of the layer that it replaces would stay unused.
    if (isAlone && database.get('PRAGMA freelist_count')!.freelist_count !== 0)
      database.exec('COMMIT; VACUUM; BEGIN');
    return { ...schemaOf(database, name), isAlone };
  });
  const own = isAlone ? path : temp.newFile('.gpkg');
  return inDatabase(own, (database) => {
    if (!isAlone) database.exec(sql);
    return { path: own, rootpage: schemaOf(database, name).rootpage };
  });
}

/** Writes a layer into the database at `path`, which stands for `file`. If there is one already, it may have other layers. */
async function writeGeoPackage(
  { temp, signal }: WorkContext,
  { path, file }: { path: string; file: string },
  given: string,
  layer: Layer,
  records: RowChunks,
): Promise<void> {
  const name = given.replace(/^(?=gpkg|sqlite_)/i, 'layer_');
  try {
    const system = inDatabase(path, (database) => {
      makeRoomFor(database, name, file);
      return addLayer(database, name, layer);
    });
    const { path: filled, rootpage } = tableFor(temp, path, name);
    const table = new TableWriter(filled, rootpage);
    try {
      for await (const chunk of records) {
        signal?.throwIfAborted();
        table.add(chunk, layer.fields, system);
        // The pages are written without waiting, and a signal must be heard.
        await setImmediate();
      }
      table.finish();
    } finally {
      table.close();
    }
    const complete = (database: Database): void => {
      if (filled === path) database.run('INSERT INTO sqlite_sequence VALUES (?, ?)', [name, table.rows]);
      else database.exec(`INSERT INTO main.${sqlName(name)} SELECT * FROM attached.${sqlName(name)}`);
      // None has it, all have, or some.
      const [z, m] = [0b1010, 0b1100].map((kinds) =>
        table.kinds & kinds ? (table.kinds & ~kinds ? 2 : 1) : 0,
      );
      database.run('UPDATE gpkg_geometry_columns SET z = ?, m = ? WHERE table_name = ?', [z, m, name]);
    };
    inDatabase(path, complete, filled === path ? undefined : filled);
  } catch (error) {
    if (!(error instanceof sqlite.SQLite3Error)) throw fileError(file, error);
    const remedy = /columns|variables/.test(error.message)
      ? 'Choose another format.'
      : /malformed|not a database|no such/.test(error.message)
        ? 'The file that is there is damaged: remove it, or write to another.'
        : 'Check that its disk, and that of --temp, have room.';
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
      if (path !== file.draft) await file.write(createReadStream(path), context.signal);
    },
  );
};
