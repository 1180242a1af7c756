import type { Database } from 'node-sqlite3-wasm';
import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { toWkt } from '../../geo/crs-text.js';
import { codeOf, nameOf, WGS84 } from '../../geo/crs.js';
import { sqlName } from './sqlite.js';

// The tables in which a GeoPackage lists its layers and their systems.

const UNDEFINED_PLANE = -1;
/** Where the numbers of systems with no EPSG code begin, by GDAL's custom. */
const OWN_SYSTEM = 100_000;

/** What version 1.2 of the standard requires of every file. */
const CATALOGUE = `
  PRAGMA application_id = 0x47504b47; PRAGMA user_version = 10200;
  CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,
    organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL,
    description TEXT);
  INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', ${WGS84.code}, 'EPSG', ${WGS84.code}, '${WGS84.definition}', NULL);
  CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL,
    identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id));`;

/** A file of tiles need not have it. */
const GEOMETRY_COLUMNS = `
  CREATE TABLE IF NOT EXISTS gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
    PRIMARY KEY (table_name, column_name))`;

/** Those that speak of a layer by its `table_name`. */
const LISTS = [
  'extensions',
  'data_columns',
  'metadata_reference',
  'ogr_contents',
  'geometry_columns',
  'contents',
];

const has = (database: Database, name: string): boolean =>
  database.get('SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE', [name]) !== null;

/** A table that refers to the layer's rows by their numbers, which the new rows would not keep. */
function dependantOf(database: Database, name: string): unknown {
  const byKey = database.get(
    `SELECT own.name FROM sqlite_schema AS own, pragma_foreign_key_list(own.name) AS key
      WHERE own.type = 'table' AND own.rootpage > 0 AND key."table" = ?1 COLLATE NOCASE AND own.name <> ?1 COLLATE NOCASE`,
    [name],
  );
  if (byKey || !has(database, 'gpkgext_relations')) return byKey?.name;
  return database.get(
    'SELECT mapping_table_name AS name FROM gpkgext_relations WHERE ? COLLATE NOCASE IN (base_table_name, related_table_name)',
    [name],
  )?.name;
}

/** This SQLite has no R-trees, so it cannot drop one in the usual way. */
function dropSpatialIndex(database: Database, index: string): void {
  if (!has(database, index)) return;
  database.exec('PRAGMA writable_schema = ON');
  database.run('DELETE FROM sqlite_schema WHERE name = ? COLLATE NOCASE', [index]);
  database.exec('PRAGMA writable_schema = RESET');
  for (const part of ['node', 'parent', 'rowid'])
    database.exec(`DROP TABLE IF EXISTS ${sqlName(`${index}_${part}`)}`);
}

/** Makes a new database a GeoPackage. From an old one it takes the layer of this name, and nothing else. */
export function makeRoomFor(database: Database, name: string, file: string): void {
  const refuse = (cause: string): never => {
    throw inputError(`${file}: ${cause}, so it was left as it is. Write to another file.`);
  };
  if (!database.get('SELECT 1 FROM sqlite_schema')) database.exec(CATALOGUE);
  if (!has(database, 'gpkg_contents')) refuse('this is a database, but no GeoPackage');
  database.exec(GEOMETRY_COLUMNS);
  if (has(database, name)) {
    const old = database.get(
      `SELECT column_name FROM gpkg_geometry_columns JOIN sqlite_schema ON name = table_name COLLATE NOCASE
        WHERE type = 'table' AND name = ? COLLATE NOCASE`,
      [name],
    );
    if (!old) refuse(`our layer would be named ${name}, as something else in it is`);
    const dependant = dependantOf(database, name) as string | undefined;
    if (dependant !== undefined) refuse(`its table ${dependant} refers to the rows of ${name}`);
    database.exec(`DROP TABLE ${sqlName(name)}`);
    dropSpatialIndex(database, `rtree_${name}_${old!.column_name as string}`);
  }
  for (const list of LISTS.filter((one) => has(database, `gpkg_${one}`)))
    database.run(`DELETE FROM gpkg_${list} WHERE table_name = ? COLLATE NOCASE`, [name]);
}

/** The number of a system in this file, which is added if need be. Other layers may have taken its usual one. */
export function systemNumber(database: Database, crs: Crs | undefined): number {
  if (!crs) return UNDEFINED_PLANE;
  const [code, definition] = [codeOf(crs), toWkt(crs)];
  const select = (condition: string, value: string | number): number | undefined =>
    database.get(`SELECT srs_id FROM gpkg_spatial_ref_sys WHERE ${condition}`, [value])?.srs_id as
      number | undefined;
  const known = code
    ? select("upper(organization) = 'EPSG' AND organization_coordsys_id = ?", code)
    : select('definition = ?', definition);
  if (known !== undefined) return known;
  let number = code ?? OWN_SYSTEM;
  while (select('srs_id = ?', number) !== undefined) number = Math.max(number + 1, OWN_SYSTEM);
  // The extension for newer WKT adds a column that must be filled.
  const isExtended = database.get(
    "SELECT 1 FROM pragma_table_info('gpkg_spatial_ref_sys') WHERE name = 'definition_12_063'",
  );
  database.run(
    `INSERT INTO gpkg_spatial_ref_sys (srs_name, srs_id, organization, organization_coordsys_id, definition${isExtended ? ', definition_12_063' : ''})
      VALUES (?, ?, ?, ?, ?${isExtended ? ", 'undefined'" : ''})`,
    [nameOf({ definition: crs.definition }), number, code ? 'EPSG' : 'NONE', code ?? number, definition],
  );
  return number;
}
