import { Clock } from '../../columns/time/clock.js';
import { inputError } from '../../errors.js';
import type { Chunks } from '../../io/chunks.js';
import { CsvLines } from '../delimited/csv-lines.js';
import { MAX_COLUMNS } from '../limits.js';
import { readXml, type XmlReader } from '../xml.js';
import type { ColumnTypes } from './column-types.js';
import { MAX_ROWS, unescapeCell } from './format.js';
import type { Merge } from './merges.js';
import { numberText, type Spelling } from './numbers.js';
import { RichText, type Sheet, type Workbook } from './workbook.js';

export interface SheetOptions {
  /** A lone column is lines of text, and no table. */
  readonly mayBeLines: boolean;
  readonly decimalComma: boolean;
  readonly onOneLine?: boolean;
  /** Cells to the right of the table must not be dropped. */
  readonly wholeRows?: boolean;
  /** Is told of every cell. */
  readonly types?: ColumnTypes;
  /** Stops after the first rows. */
  readonly onlyHead?: boolean;
}

/** What a sheet has shown of itself, once it has been read. */
export class SheetFindings {
  /** The rows are lines of text. */
  isLines = false;
  /** Those of several rows. */
  readonly merges: Merge[] = [];
  /** By column, the last row with a formula that was saved without its result. */
  readonly uncomputed = new Map<number, number>();
}

/** The widest of so many rows sets the width of the table. */
const HEAD_ROWS = 250;
/** Cells can share one long text, so a few bytes of XML may stand for any amount. */
const MAX_HELD_CHARACTERS = 2 ** 27;

const withoutBreaks = (text: string): string => text.replace(/[\r\n]+/g, ' ');

/** The column of a reference such as `AB12`, from 0. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = 26 * column + (reference.charCodeAt(at) & 31);
  return column - 1;
}

/** Gathers the rows that have something in them, with their numbers. */
class SheetReader implements XmlReader {
  readonly rows: { number: number; cells: string[] }[] = [];
  /** The characters in `rows`. */
  held = 0;
  private readonly rich = new RichText();
  private readonly spelling: Spelling;
  private cells: string[] = [];
  private cell: Record<string, string> = {};
  private value = '';
  private isFormula = false;
  private row = 0;
  private column = -1;

  constructor(
    private readonly book: Workbook,
    private readonly options: SheetOptions,
    private readonly findings: SheetFindings,
  ) {
    const { timezone } = book.noted;
    this.spelling = {
      countsFrom1904: book.countsFrom1904,
      clock: timezone ? new Clock(timezone) : undefined,
    };
  }

  open(tag: string, attributes: Record<string, string>): void {
    if (tag === 'c') {
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
      if (this.column < 0 || this.column >= MAX_COLUMNS) throw this.damaged();
      this.cell = attributes;
      this.value = '';
      this.isFormula = false;
    } else if (tag === 'row') {
      const row = attributes.r ? Number(attributes.r) : this.row + 1;
      if (!(Number.isInteger(row) && row > this.row && row <= MAX_ROWS)) throw this.damaged();
      [this.row, this.column, this.cells] = [row, -1, []];
    } else if (tag === 'f') this.isFormula = true;
    else if (tag === 'mergeCell') this.noteMerge(attributes.ref ?? '');
    else this.rich.open(tag);
  }

  private noteMerge(range: string): void {
    const [firstRow, lastRow] = Array.from(range.matchAll(/\d+/g), Number);
    if (firstRow > 0 && lastRow > firstRow)
      this.findings.merges.push({ column: columnOf(range), firstRow, lastRow });
  }

  close(tag: string, text: string): void {
    if (tag === 'v') this.value = text;
    else if (tag === 'c') {
      const cell = this.cellText();
      if ((this.held += cell.length) > MAX_HELD_CHARACTERS)
        throw inputError(
          `${this.book.name}: the rows up to row ${this.row} are too long to read. Save the sheet as CSV.`,
        );
      if (cell !== '') {
        this.cells[this.column] = cell;
        this.options.types?.note(this.row, this.column, cell, (this.cell.t ?? 'n') === 'n');
      } else if (this.isFormula && this.cell.t !== 'str' && this.cell.t !== 'e')
        this.findings.uncomputed.set(this.column, this.row);
    } else if (tag === 'row' && this.cells.length > 0)
      this.rows.push({ number: this.row, cells: this.cells });
    else this.rich.close(tag, text);
  }

  private cellText(): string {
    const { value, book } = this;
    const { t: type = 'n', s: style = 0 } = this.cell;
    if (type === 'inlineStr') return this.rich.take();
    // As an id, `#N/A` would make different people one.
    if (value === '' || type === 'e') return '';
    if (type === 's') {
      if (book.strings.starts[Number(value) + 1] === undefined || Number(value) < 0) throw this.damaged();
      return book.strings.string(Number(value));
    }
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    if (type !== 'n') return unescapeCell(value);
    const text = numberText(value.trim(), book.styles[Number(style)] ?? 0, this.spelling);
    return this.options.decimalComma && !text.includes(':') ? text.replace('.', ',') : text;
  }

  private damaged(): Error {
    return inputError(`${this.book.name}: the sheet is damaged near row ${this.row}. Save it again.`);
  }
}

/** A sheet as CSV with a record for each of its rows, empty ones too, so that rows keep their numbers. */
export async function* sheetAsCsv(
  book: Workbook,
  sheet: Sheet,
  options: SheetOptions,
  findings: SheetFindings,
): Chunks {
  const [reader, lines] = [new SheetReader(book, options, findings), new CsvLines()];
  const { rows } = reader;
  let [width, written, isLines] = [0, 0, false];
  function* take(): Generator<Uint8Array> {
    if (width === 0) {
      const head = rows.slice(0, HEAD_ROWS);
      width = Math.max(...head.map(({ cells }) => cells.length), 1);
      // Delimited text that a spreadsheet did not split lies in one column.
      isLines = width === 1 && (options.mayBeLines || head.every(({ cells }) => /[,;\t|]/.test(cells[0])));
      findings.isLines = isLines;
    }
    // A late note in the margin does not spoil its row.
    const mayWiden = isLines || options.mayBeLines || options.wholeRows;
    reader.held = 0;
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
  for await (const _ of readXml(book.name, sheet.read(), reader)) {
    if (width === 0 && rows.length < HEAD_ROWS) continue;
    yield* take();
    if (options.onlyHead) return;
  }
  yield* take();
}
