import sqlite from 'node-sqlite3-wasm';
import { type Layer, type Position, WGS84_CODE } from './features.js';

const TYPES = { text: 'TEXT', integer: 'INTEGER', decimal: 'REAL' };
const UNDEFINED_PLANE = -1;
const WGS84_DEFINITION =
  'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],' +
  'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]';

/** What version 1.2 of the standard requires. */
const CATALOGUE = `
  PRAGMA application_id = 0x47504b47; PRAGMA user_version = 10200;
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
  BEGIN;
  CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,
    organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL,
    description TEXT);
  INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', ${WGS84_CODE}, 'EPSG', ${WGS84_CODE}, '${WGS84_DEFINITION}', NULL);
  CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL,
    identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id));
  CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
    PRIMARY KEY (table_name, column_name));`;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** A header with no envelope, then little-endian WKB. */
function geometryBlob(positions: Position[], isPoint: boolean, system: number): Buffer {
  const blob = Buffer.alloc((isPoint ? 13 : 17) + 16 * positions.length);
  blob.write('GP\0\x01');
  let at = blob.writeUInt32LE(isPoint ? 1 : 2, blob.writeUInt8(1, blob.writeInt32LE(system, 4)));
  if (!isPoint) at = blob.writeUInt32LE(positions.length, at);
  for (const [x, y] of positions) at = blob.writeDoubleLE(y, blob.writeDoubleLE(x, at));
  return blob;
}

export async function writeGeoPackage(path: string, layer: Layer): Promise<void> {
  const { fields } = layer;
  const name = layer.name.replace(/^(?=gpkg|sqlite_)/i, 'layer_');
  const unused = (column: string): string =>
    fields.some((field) => field.name.toLowerCase() === column) ? unused(`${column}_`) : column;
  const [type, system] = [layer.geometry.toUpperCase(), layer.planar ? UNDEFINED_PLANE : WGS84_CODE];
  const columns = [
    `${unused('fid')} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL`,
    `${unused('geom')} ${type}`,
    ...fields.map((field) => `${quoted(field.name)} ${TYPES[field.type]}`),
  ];
  const database = new sqlite.Database(path);
  try {
    database.exec(`${CATALOGUE} CREATE TABLE ${quoted(name)} (${columns.join(', ')})`);
    database.run(
      "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)",
      [name, name, system],
    );
    database.run('INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, 0, 0)', [
      name,
      unused('geom'),
      type,
      system,
    ]);
    const insert = database.prepare(
      `INSERT INTO ${quoted(name)} VALUES (NULL, ?${', ?'.repeat(fields.length)})`,
    );
    try {
      for await (const features of layer.batches) {
        for (const { positions, properties } of features) {
          const values = fields.map((field) => properties[field.name]);
          insert.run([geometryBlob(positions, type === 'POINT', system), ...values]);
        }
      }
    } finally {
      insert.finalize();
    }
    database.exec('COMMIT');
  } finally {
    database.close();
  }
}
