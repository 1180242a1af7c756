import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { CitytraceError, errorMessage, inputError } from '../../errors.js';
import { printable } from '../../wording.js';
import type { WorkContext } from '../context.js';

/** Our files are marked under this key, and note their zone, since Parquet keeps only instants. */
const FORMAT_KEY = 'citytrace.format';
const ZONE_KEY = 'citytrace.timezone';

export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
/** DuckDB reads every path as a glob. */
export const sqlPath = (path: string): string => sqlText(resolve(path).replace(/[[*?]/g, '[$&]'));
export const sqlParquet = (path: string): string =>
  `read_parquet(${sqlPath(path)}, hive_partitioning = false)`;

/** DuckDB's own limit on a line, and its buffer. Left to itself, it would make the buffer hold 16 of the longest. */
const [LINE_BYTES, BUFFER_BYTES] = [2e6, 4e6];

/** Reads delimited text of our own. DuckDB would fill a column from any folder on the path named `COLUMN=VALUE`. */
export const sqlCsv = (path: string, settings: string, longestLine: number): string =>
  `read_csv(${sqlPath(path)}, ${settings}, auto_detect = false, hive_partitioning = false, new_line = '\\n', ` +
  `max_line_size = ${Math.max(LINE_BYTES, longestLine)}, buffer_size = ${Math.max(BUFFER_BYTES, longestLine)})`;

export async function withDuckDb<T>(
  name: string,
  { limits, temp, signal }: WorkContext,
  work: (database: DuckDBConnection) => Promise<T>,
  leastMemory = 256e6,
): Promise<T> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    threads: String(Math.min(limits.threads, availableParallelism())),
    memory_limit: `${Math.max(leastMemory, limits.taskMemory + limits.broadcastMemory)}B`,
    temp_directory: temp.newFile('.duckdb'),
  });
  const database = await instance.connect();
  const interrupt = (): void => database.interrupt();
  signal?.addEventListener('abort', interrupt);
  try {
    await database.run("SET TimeZone = 'UTC'; SET enable_external_file_cache = false");
    return await work(database);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof CitytraceError) throw error;
    const message = printable(errorMessage(error).split('\n')[0]);
    // The cause comes last, after paths that may hold any word.
    const remedy = /no space left|not enough space|file too large|quota exceeded/i.test(errorMessage(error))
      ? 'The disk is full: free some space, or choose another with -o or --temp.'
      : /memory/i.test(message)
        ? 'Give it more --memory.'
        : 'Check that the file is whole Parquet.';
    throw inputError(`${name}: ${message}. ${remedy}`, error);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    database.closeSync();
    instance.closeSync();
  }
}

export async function describeParquet(
  database: DuckDBConnection,
  path: string,
): Promise<{ columns: string[]; types: string[]; isOurs: boolean; zone?: string; geo?: string }> {
  const empty = await database.runAndReadAll(`FROM ${sqlParquet(path)} LIMIT 0`);
  const query = `SELECT key::VARCHAR, decode(value) FROM parquet_kv_metadata(${sqlPath(path)}) WHERE key::VARCHAR LIKE 'citytrace.%' OR key::VARCHAR = 'geo'`;
  const noted = new Map((await database.runAndReadAll(query)).getRowsJS() as [string, string][]);
  return {
    columns: empty.columnNames(),
    types: empty.columnTypes().map(String),
    isOurs: noted.get(FORMAT_KEY) === '1',
    zone: noted.get(ZONE_KEY),
    geo: noted.get('geo'),
  };
}

/** The columns of INT96, in which Spark, Hive and Impala write instants. DuckDB takes them for times on a wall clock. */
export async function instantColumns(database: DuckDBConnection, path: string): Promise<Set<string>> {
  const query = `SELECT name FROM parquet_schema(${sqlPath(path)}) WHERE type = 'INT96'`;
  return new Set((await database.runAndReadAll(query)).getRowsJS().flat() as string[]);
}

/** Writes a query's rows as CSV with a header, for the scanner. Returns how many there were. */
export async function copyToCsv(database: DuckDBConnection, query: string, path: string): Promise<number> {
  return (await database.run(`COPY (${query}) TO ${sqlText(path)} (FORMAT csv, HEADER true)`)).rowsChanged;
}
