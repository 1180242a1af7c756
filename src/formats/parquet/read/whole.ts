import { bytesOf } from '../../../engine/splits.js';
import { readFooter } from './footer.js';
import { pageLoader } from './pages.js';
import { columnReader, type Nested } from './records.js';
import { splitParquet } from './splits.js';

/** All the rows of a small file, with those of the named columns that it has. */
export async function readRecords(path: string, names: readonly string[]): Promise<Record<string, Nested>[]> {
  const file = readFooter(path, path);
  const columns = [...file.columns.keys()].filter((at) => names.includes(file.columns[at].name));
  const records: Record<string, Nested>[] = [];
  for (const { content, part } of splitParquet(file, { columns, rows: 2 ** 16 })) {
    const pagesOf = (await pageLoader(part))(bytesOf(content));
    const fields = [...part.columns.values()].map(
      (column) => [column.name, columnReader(column, pagesOf)] as const,
    );
    for (let row = 0; row < part.rows; row++)
      records.push(Object.fromEntries(fields.map(([name, read]) => [name, read()])));
  }
  return records;
}
