import { formatCount } from '../../wording.js';
import type { OpenContext } from '../context.js';
import type { LayerReader, TableReader, TableRequest } from '../format.js';
import { opener } from '../geoparquet/decode.js';
import { layerColumns } from '../geoparquet/read.js';
import { ROWS_OPENER } from '../parquet/read/rows.js';
import { headOf } from '../parquet/read/table.js';
import type { Text } from '../source.js';
import { type CellSelection, TYPED_TEXT } from '../typed-table.js';
import { datedPartitions, meets } from './dates.js';
import { type Pruning, type Reading, SparkTable } from './table.js';

const HEAD_BYTES = 2 ** 17;

/** The partitions that `--from` and `--to` rule out, if the first rows show that their dates are those of the rows. */
function pruningOf(
  { notes }: OpenContext,
  { name, partitions }: SparkTable,
  text: Text,
  { periodOf }: TableRequest,
): Pruning | undefined {
  const dated = datedPartitions(partitions);
  const period = dated && periodOf?.(text, dated.columns);
  if (!dated || !period?.sample.length) return undefined;
  const { columns, spans } = dated;
  const strays = period.sample.filter(({ partition, time }) => {
    const span = spans.get(partition);
    return span && !meets(span, [time, time]);
  });
  if (strays.length > period.sample.length / 10) {
    notes.push(`Read all of ${name}, since its rows are not of the dates in ${columns.join(', ')}.`);
    return undefined;
  }
  const without = [...spans].flatMap(([value, span]) => (meets(span, period.span) ? [] : value));
  if (without.length === 0) return undefined;
  notes.push(
    `Passed over ${formatCount(without.length)} of the ${formatCount(spans.size)} dates in ${columns.join(', ')} of ${name}, which lie more than a day outside --from and --to.`,
  );
  return { columns, without };
}

const readingOf = ({ cells, skip }: Pick<CellSelection, 'cells' | 'skip'>): Reading => ({
  cells,
  opener: ROWS_OPENER,
  more: { skip },
});

export const readSparkTable: TableReader = async (context, input, request) => {
  const table = await SparkTable.open(context.remote!, input);
  const all = readingOf({ cells: [...table.columns.keys()], skip: 0 });
  const { head, rowBytes } = await headOf(table.columns, table.splits(all, HEAD_BYTES));
  const content: Text['content'] = {
    splits: (selection) => table.splits(readingOf(selection), selection.size),
    scan: (selection) => table.scan(readingOf(selection), selection.size, rowBytes),
  };
  const text = { ...TYPED_TEXT, name: input.name, head, content, estimatedSize: 0 };
  const rows = await table.count(pruningOf(context, table, text, request));
  return [{ ...text, estimatedSize: Math.ceil(rows * rowBytes) }];
};

export const readSparkLayer: LayerReader = async (context, input, { map }) => {
  const table = await SparkTable.open(context.remote!, input);
  const { cells, fields } = layerColumns(input.name, table.columns, {}, map);
  const reading = { cells, opener, more: {} };
  const first = await table.splits(reading, HEAD_BYTES).next();
  const rowBytes = first.done ? 1 : first.value.size! / first.value.part.rows;
  return [
    {
      ...{ name: input.name, fields, estimatedSize: Math.ceil((await table.count()) * rowBytes) },
      splits: (size) => table.splits(reading, size),
      scan: (size) => table.scan(reading, size, rowBytes),
    },
  ];
};
