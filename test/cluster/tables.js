import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder } from '../support/files.js';
import { duckdb } from '../support/parts.js';

/**
 * The rows of a CSV file as folders of text and of Parquet, in two partitions that keep their order. `statement` makes
 * an ORC table of them. Columns are text, unless `types` says otherwise.
 */
export async function inEveryForm(name, csv, types = {}) {
  const folder = newFolder();
  const casts = Object.entries(types).map(
    ([column, type]) => `try_cast("${column}" AS ${type}) AS "${column}"`,
  );
  await duckdb(
    `CREATE OR REPLACE TABLE rows AS SELECT * ${casts.length > 0 ? `REPLACE (${casts})` : ''} ` +
      `FROM read_csv('${csv}', all_varchar = true, ignore_errors = true)`,
  );
  for (const [half, test] of Object.entries({ first: '<', second: '>=' })) {
    for (const [form, options] of Object.entries({ csv: 'HEADER', parquet: 'ROW_GROUP_SIZE 8192' })) {
      mkdirSync(join(folder, form, `half=${half}`), { recursive: true });
      const path = join(folder, form, `half=${half}`, `rows.${form}`);
      await duckdb(
        `COPY (FROM rows WHERE rowid ${test} (SELECT count(*) / 2 FROM rows)) TO '${path}' (${options})`,
      );
    }
  }
  const [text, parquet] = ['csv', 'parquet'].map((form) => join(folder, form));
  const statement =
    `CREATE TABLE city.${name} USING orc PARTITIONED BY (half) ` +
    `AS SELECT * FROM parquet.\`file://${parquet}\``;
  return { text, parquet, table: `table:city.${name}`, statement };
}
