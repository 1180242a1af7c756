import type { Chunks } from '../../io/chunks.js';
import { linesOf } from '../../io/streams.js';
import { CsvLines } from '../delimited/csv-lines.js';

// A cell that is merged down a column, as a vehicle is beside its fixes, is the value of all those rows. A sheet
// lists its merges after its rows, so they are applied to the CSV that was made of it.

/** Rows from 1, and the column from 0. */
export interface Merge {
  readonly column: number;
  readonly firstRow: number;
  readonly lastRow: number;
}

const CELL = /(?<=^|,)(?:"([^"]*(?:""[^"]*)*)"|[^,]*)/g;

const cellsOf = (record: string): string[] =>
  Array.from(record.matchAll(CELL), ([text, quoted]) => quoted?.replaceAll('""', '"') ?? text);

/** The CSV has a record for each row. Rows with nothing else in them stay empty. */
export async function* withMergesFilled(csv: Chunks, merges: readonly Merge[]): Chunks {
  const waiting = [...merges].sort((a, b) => b.firstRow - a.firstRow);
  const open = new Map<number, { lastRow: number; value: string }>();
  const out = new CsvLines();
  let [row, record, isQuoted] = [0, '', false];
  const add = (): void => {
    row++;
    for (const [column, { lastRow }] of open) if (lastRow < row) open.delete(column);
    if (open.size === 0 && waiting.at(-1)?.firstRow !== row) return out.addLine(record);
    const cells = cellsOf(record);
    while (waiting.at(-1)?.firstRow === row) {
      const { column, lastRow } = waiting.pop()!;
      if (cells[column]) open.set(column, { lastRow, value: cells[column] });
    }
    if (record !== '') for (const [column, { value }] of open) cells[column] ||= value;
    out.add(cells);
  };
  for await (const lines of linesOf(csv)) {
    for (const line of lines) {
      record = isQuoted ? `${record}\n${line}` : line;
      if (line.split('"').length % 2 === 0) isQuoted = !isQuoted;
      if (!isQuoted) add();
      if (out.length > 2 ** 16) yield out.take();
    }
  }
  yield out.take();
}
