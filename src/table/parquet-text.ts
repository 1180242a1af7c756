import { mayHoldHemispheres } from './angle-columns.js';
import type { Wanted } from './header.js';
import {
  copyToCsv,
  describeParquet,
  type ParquetContext,
  sqlName,
  sqlParquet,
  withDuckDb,
} from './parquet.js';
import { bestMatch } from './roles.js';
import { convertedText, type Text } from './source.js';

/** Spares a job the rows that cannot matter to it, in Parquet that we wrote with these columns. */
export interface Narrowing {
  readonly columns: readonly string[];
  readonly key: string;
  /** A query for the values of the key whose rows are to be read. */
  readonly keys: (table: string) => string;
}

export interface ParquetOptions {
  readonly allColumns?: boolean;
  readonly narrow?: Narrowing;
  /** Gives only the first rows. */
  readonly onlyHeads?: boolean;
}

/** Older Hive and Impala write text as plain bytes, and pandas turns ids into doubles once one is missing. */
function asText(column: string, type: string): string {
  if (type === 'BLOB') return `coalesce(try(decode(${column})), ${column}::VARCHAR)`;
  if (type === 'DOUBLE')
    return `CASE WHEN ${column} = trunc(${column}) AND abs(${column}) < 1e18 THEN ${column}::BIGINT::VARCHAR ELSE ${column}::VARCHAR END`;
  return column;
}

/** Parquet as CSV in the temporary folder, with empty cells in the columns that no role needs. */
export function parquetAsText(
  context: ParquetContext,
  name: string,
  path: string,
  { spec, map, layout }: Wanted,
  { allColumns, narrow, onlyHeads }: ParquetOptions,
): Promise<Text> {
  return withDuckDb(name, context, async (database) => {
    const { columns, types, zone, isOurs } = await describeParquet(database, path);
    const { shape, cells, missing } = bestMatch(columns, spec.shapes, map);
    const lacksRole = Object.entries(shape.roles).some(([role, { sought }]) => sought && !(role in cells));
    const hemispheres = mayHoldHemispheres({ shape, cells, header: columns }).filter((cell) =>
      /VARCHAR|BLOB|ENUM/.test(types[cell]),
    );
    const needsAll = allColumns || lacksRole || layout !== undefined || missing.length > 0;
    const selected = columns.map((column, cell) =>
      needsAll || [...Object.values(cells), ...hemispheres].includes(cell)
        ? `${asText(sqlName(column), types[cell])} AS ${sqlName(column)}`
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
    return { ...(await convertedText(name, csv)), zone, unread: all - read };
  });
}
