import type { FolderColumns } from '../../io/partitions.js';
import type { WorkContext } from '../context.js';
import { convertedText, type Text } from '../source.js';
import { copyToCsv, describeParquet, instantColumns, sqlName, sqlParquet, withDuckDb } from './parquet.js';

/** Spares a job the rows that cannot matter to it, in Parquet that we wrote with these columns. */
export interface Narrowing {
  readonly columns: readonly string[];
  readonly key: string;
  /** A query for the values of the key whose rows are to be read. */
  readonly keys: (table: string) => string;
}

/** Which of a file's columns are to be read, or undefined for all. */
export type Needs = (columns: string[], isText: (cell: number) => boolean) => number[] | undefined;

export interface ParquetOptions {
  readonly narrow?: Narrowing;
  /** Gives only the first rows. */
  readonly onlyHeads?: boolean;
  readonly folderColumns?: FolderColumns;
}

/** From here on, a whole number stands for its neighbours too. */
const FIRST_ROUNDED: Record<string, number | undefined> = { FLOAT: 2 ** 24, DOUBLE: 2 ** 53 };

/**
 * Older Hive and Impala write text as plain bytes, and pandas turns ids into floats once one is missing. One that
 * may have lost digits is spelled in a way that `ids.ts` knows as rounded.
 */
function asText(column: string, type: string): string {
  if (type === 'BLOB') return `coalesce(try(decode(${column})), ${column}::VARCHAR)`;
  if (type === 'INT96') return `${column}::TIMESTAMPTZ`;
  const limit = FIRST_ROUNDED[type];
  if (limit === undefined) return column;
  const rounded =
    type === 'FLOAT'
      ? `regexp_replace(printf('%.8E', ${column}::VARCHAR::DOUBLE), '\\.?0*E', 'E')`
      : `${column}::VARCHAR`;
  return (
    `CASE WHEN ${column} <> trunc(${column}) OR NOT isfinite(${column}) THEN ${column}::VARCHAR ` +
    `WHEN abs(${column}) < ${limit} THEN ${column}::BIGINT::VARCHAR ELSE ${rounded} END`
  );
}

/** Parquet as CSV in the temporary folder, with empty cells in the columns that no role needs. */
export function parquetAsText(
  context: WorkContext,
  name: string,
  path: string,
  needs: Needs,
  { narrow, onlyHeads, folderColumns }: ParquetOptions,
): Promise<Text> {
  return withDuckDb(name, context, async (database) => {
    const { columns, types, zone, isOurs } = await describeParquet(database, path);
    const instants = types.includes('TIMESTAMP') ? await instantColumns(database, path) : undefined;
    const typeOf = (cell: number): string =>
      types[cell] === 'TIMESTAMP' && instants?.has(columns[cell]) ? 'INT96' : types[cell];
    const needed = needs(columns, (cell) => /VARCHAR|BLOB|ENUM/.test(types[cell]));
    const selected = columns.map((column, cell) =>
      !needed || needed.includes(cell)
        ? `${asText(sqlName(column), typeOf(cell))} AS ${sqlName(column)}`
        : `NULL AS ${sqlName(column)}`,
    );
    const [table, csv] = [sqlParquet(path), context.temp.newFile('.csv')];
    const narrows = narrow && isOurs && narrow.columns.join() === columns.join();
    const filter = narrows ? `WHERE ${sqlName(narrow.key)} IN (${narrow.keys(table)})` : '';
    const read = await copyToCsv(
      database,
      `SELECT ${selected.join(', ')} FROM ${table} ${filter} ${onlyHeads ? 'LIMIT 1000' : ''}`,
      csv,
    );
    const all = narrows
      ? Number((await database.runAndReadAll(`SELECT count(*) FROM ${table}`)).getRows()[0][0])
      : read;
    return { ...(await convertedText(name, csv)), zone, folderColumns, unread: all - read };
  });
}
