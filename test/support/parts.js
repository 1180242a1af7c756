import { DuckDBInstance } from '@duckdb/node-api';

let database;

export async function duckdb(statement) {
  database ??= DuckDBInstance.create().then((instance) => instance.connect());
  return (await (await database).runAndReadAll(statement)).getRowsJson();
}

/** The rows of a Parquet file, or of a folder's parts in the order of their names, as DuckDB reads them. */
export async function rowsOfParts(path) {
  const files = path.endsWith('/') ? `${path}part-*.parquet` : path;
  return (await duckdb(`FROM read_parquet('${files}')`)).map((row) => JSON.stringify(row)).join('\n');
}
