import type { Chunks } from '../../io/chunks.js';
import { CsvLines } from '../delimited/csv-lines.js';
import type { TableRequest } from '../format.js';
import type { Sheet, SheetCells } from './cells.js';

/** The widest of so many rows sets the width of the table. */
const HEAD_ROWS = 250;

const withoutBreaks = (text: string): string => text.replace(/[\r\n]+/g, ' ');

/** A sheet as CSV with a record for each of its rows, empty ones too, so that rows keep their numbers. */
export async function* sheetAsCsv(sheet: Sheet, gathered: SheetCells, options: TableRequest): Chunks {
  const [{ rows }, lines] = [gathered, new CsvLines()];
  let [width, written, isLines] = [0, 0, false];
  function* take(): Generator<Uint8Array> {
    if (width === 0) {
      const head = rows.slice(0, HEAD_ROWS);
      width = Math.max(...head.map(({ cells }) => cells.length), 1);
      // Delimited text that a spreadsheet did not split lies in one column.
      isLines =
        width === 1 && (options.mayBeLines === true || head.every(({ cells }) => /[,;\t|]/.test(cells[0])));
      gathered.isLines = isLines;
    }
    // A late note in the margin does not spoil its row.
    const mayWiden = isLines || options.mayBeLines || options.wholeRows;
    gathered.held = 0;
    for (const { number, cells } of rows.splice(0)) {
      while (++written < number) lines.addLine('');
      const texts = options.onOneLine ? cells.map(withoutBreaks) : cells;
      if (isLines && cells.length === 1) lines.addLine(withoutBreaks(cells[0]));
      else
        lines.add(
          Array.from({ length: Math.max(width, mayWiden ? cells.length : 0) }, (_, column) => texts[column]),
        );
      if (lines.length > 2 ** 16) yield lines.take();
    }
    yield lines.take();
  }
  for await (const _ of sheet.read(gathered)) {
    if (width === 0 && rows.length < HEAD_ROWS) continue;
    yield* take();
    if (options.onlyHeads) return;
  }
  gathered.endRow();
  yield* take();
}
