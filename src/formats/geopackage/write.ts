import type { Database } from 'node-sqlite3-wasm';
import { inputError } from '../../errors.js';
import type { RowChunks } from '../../io/chunks.js';
import type { Field, Layer } from '../features/layer.js';
import { ordinatesIn, recordsIn, wholeLines } from '../features/records.js';
import { sqlName } from '../parquet/parquet.js';
import { makeRoomFor, systemNumber } from './catalogue.js';
import { sqlite } from './sqlite.js';

const TYPES: Record<Field['type'], string> = {
  text: 'TEXT',
  list: 'TEXT',
  integer: 'INTEGER',
  decimal: 'REAL',
  boolean: 'BOOLEAN',
  date: 'DATE',
};
const HEADER_BYTES = 8;

/** The database is a temporary one, so nothing need be undone. Keys are off, or a dropped table would take rows of others along. */
const SETTINGS =
  'PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF';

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

/** Says of Z and of M whether no geometry has it (0), all have (1), or some (2). `starts` are those of their cells. */
function declareOrdinates(database: Database, name: string, starts: ReadonlySet<string>): void {
  const kinds = Array.from(starts, ordinatesIn);
  const [z, m] = [1, 2].map((bit) =>
    kinds.some((kind) => kind & bit) ? (kinds.every((kind) => kind & bit) ? 1 : 2) : 0,
  );
  database.run('UPDATE gpkg_geometry_columns SET z = ?, m = ? WHERE table_name = ?', [z, m, name]);
}

/** Writes a layer into the database at `path`, which may have others, and which stands for `file`. */
export async function writeGeoPackage(
  { path, file }: { path: string; file: string },
  given: string,
  layer: Layer,
  records: RowChunks,
): Promise<void> {
  const name = given.replace(/^(?=gpkg|sqlite_)/i, 'layer_');
  const database = new sqlite.Database(path);
  try {
    // Only so can this SQLite open a file that keeps a write-ahead log.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    const keepsLog = database.get('PRAGMA journal_mode')!.journal_mode === 'wal';
    database.exec(`${SETTINGS}; BEGIN`);
    makeRoomFor(database, name, file);
    const starts = new Set<string>();
    // A geometry is this header, with no envelope, and then WKB.
    let blob = Buffer.from('GP\0\x01\0\0\0\0');
    blob.writeInt32LE(addLayer(database, name, layer), 4);
    const insert = database.prepare(
      `INSERT INTO ${sqlName(name)} VALUES (NULL, ?${', ?'.repeat(layer.fields.length)})`,
    );
    try {
      for await (const lines of wholeLines(records)) {
        for (const [, wkb, values] of recordsIn(lines)) {
          if (blob.length < HEADER_BYTES + wkb.length)
            blob = Buffer.concat([blob], 2 * (HEADER_BYTES + wkb.length));
          const geometry = wkb
            ? blob.subarray(0, HEADER_BYTES + blob.write(wkb, HEADER_BYTES, 'base64'))
            : null;
          if (wkb) starts.add(wkb.slice(0, 4));
          insert.run([geometry, ...(JSON.parse(values) as string[])]);
        }
      }
    } finally {
      insert.finalize();
    }
    declareOrdinates(database, name, starts);
    database.exec(keepsLog ? 'COMMIT; PRAGMA journal_mode = WAL' : 'COMMIT');
  } catch (error) {
    if (!(error instanceof sqlite.SQLite3Error)) throw error;
    const remedy = /columns|variables/.test(error.message)
      ? 'Choose another format.'
      : /malformed|not a database|no such/.test(error.message)
        ? 'The file that is there is damaged: remove it, or write to another.'
        : 'Check that the disk of --temp has room.';
    throw inputError(`${file}: the GeoPackage cannot be written (${error.message}). ${remedy}`, error);
  } finally {
    database.close();
  }
}
