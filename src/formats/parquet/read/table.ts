import type { RowGroup } from 'hyparquet';
import { compareText, textOf } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import type { Split } from '../../../engine/engine.js';
import { bytesOf } from '../../../engine/splits.js';
import { CsvLines } from '../../delimited/csv-lines.js';
import type { TableReader } from '../../format.js';
import { type CellSelection, TYPED_TEXT } from '../../typed-table.js';
import { FORMAT_KEY, ZONE_KEY } from '../keys.js';
import { type ParquetFile, openParquet } from './footer.js';
import type { ParquetPart } from './part.js';
import { openPart, ROWS_OPENER, type TablePart } from './rows.js';
import type { Column } from './schema.js';
import { splitParquet } from './splits.js';
import { type ParquetReading, splitsOf, stretchesOf } from './stretches.js';

const [HEAD_ROWS, HEAD_BYTES] = [200, 2 ** 18];

/** The names and the first rows as CSV, from which roles are found as in any table. */
export async function headOf(
  columns: readonly Column[],
  splits: Iterable<Split & { part: ParquetPart }> | AsyncIterable<Split & { part: ParquetPart }>,
): Promise<{ head: Uint8Array; rowBytes: number }> {
  const csv = new CsvLines();
  csv.add(columns.map(({ name }) => name));
  const namesBytes = csv.length;
  let [count, lines] = [0, 0];
  for await (const { content, part } of splits) {
    const rows = (await openPart({ ...part, skip: 0, size: 0 }))(bytesOf(content), true);
    while (count < HEAD_ROWS && csv.length < HEAD_BYTES && rows.next()) {
      for (let row = 0; row < rows.count && count < HEAD_ROWS && csv.length < HEAD_BYTES; row++, count++) {
        // Empty rows keep their places, so that those above a header can be counted.
        const gap = '\n'.repeat(part.firstRow + rows.lines[row] - lines);
        csv.addLine(gap + textOf(rows.bytes, rows.rowStarts[row], rows.rowEnds[row]));
        lines += gap.length + 1;
      }
    }
    if (count > 0) break;
  }
  const head = csv.take();
  return { head, rowBytes: (head.length - namesBytes) / Math.max(1, count) };
}

function mayHold(
  { columns }: ParquetFile,
  group: RowGroup,
  { cell, texts }: NonNullable<CellSelection['only']>,
): boolean {
  const { min_value: least, max_value: most } =
    group.columns[columns[cell].leaves[0].number].meta_data?.statistics ?? {};
  if (typeof least !== 'string' || typeof most !== 'string' || `${least}${most}`.includes('\ufffd'))
    return true;
  return texts.some((text) => compareText(least, text) <= 0 && compareText(text, most) <= 0);
}

export const readParquet: TableReader = async (context, input) => {
  const file = await openParquet(context, input);
  const first = splitParquet(file, { columns: [...file.columns.keys()], rows: 4 * HEAD_ROWS });
  const { head, rowBytes: sampled } = await headOf(file.columns, first);
  const rows = sum(file.groups.map((group) => Number(group.num_rows)));
  // The first rows may be far shorter than the others.
  const rowBytes = Math.max(
    sampled,
    sum(file.groups.map((group) => Number(group.total_byte_size))) / (rows + 1),
    1,
  );
  const readingOf = ({ cells, size, skip, only }: CellSelection): ParquetReading => ({
    columns: cells,
    rows: Math.ceil(size / rowBytes),
    groups: only && file.groups.filter((group) => mayHold(file, group, only)),
    ...{ rowBytes, opener: ROWS_OPENER, more: { skip, only } satisfies Partial<TablePart> },
  });
  return [
    {
      name: input.name,
      folderColumns: input.folderColumns,
      content: {
        splits: (selection) => splitsOf(file, readingOf(selection)),
        remoteSplits: (selection) => stretchesOf(file, readingOf(selection)),
        ownRows: file.metadata.get(FORMAT_KEY) === '1' ? rows : undefined,
      },
      estimatedSize: Math.ceil(rows * rowBytes),
      holdsFeatures: file.metadata.has('geo') || file.columns.some(({ crs }) => crs !== undefined),
      zone: file.metadata.get(ZONE_KEY),
      head,
      ...TYPED_TEXT,
    },
  ];
};
