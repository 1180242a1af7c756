import { inputError } from '../../errors.js';
import { MAX_COLUMNS } from '../limits.js';
import type { ColumnTypes } from './column-types.js';
import type { Merge } from './merges.js';
import { type NumberStyle, numberText, type Spelling } from './numbers.js';

// What xlsx, xls and HTML have in common: sheets, which hand over their cells row by row.

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** Gives its cells, and pauses now and then so that the finished rows can be taken. */
  read(cells: SheetCells): AsyncIterable<unknown> | Iterable<unknown>;
}

export interface Workbook {
  readonly name: string;
  readonly sheets: readonly Sheet[];
  readonly spelling: Spelling;
  /** The most that its sheets may come to as text, since cells can share one long text. */
  readonly mostBytes: number;
  readonly zone?: string;
  readonly crs?: string;
}

/** Cells can share one long text, so a few bytes of a file may stand for any amount. */
const MAX_HELD_CHARACTERS = 2 ** 27;

/** Gathers a sheet's cells. Rows are numbered from 1 and come in order. Columns are numbered from 0. */
export class SheetCells {
  /** The finished rows that have something in them. */
  readonly rows: { number: number; cells: string[] }[] = [];
  /** The characters in `rows`. */
  held = 0;
  /** Those of several rows. */
  readonly merges: Merge[] = [];
  /** By column, the last row with a formula that was saved without its result. */
  readonly uncomputed = new Map<number, number>();
  /** The rows have turned out to be lines of text. */
  isLines = false;
  private cells: string[] = [];
  private row = 0;

  constructor(
    private readonly book: Workbook,
    private readonly decimalComma: boolean,
    readonly types?: ColumnTypes,
  ) {}

  startRow(row: number): void {
    if (!(Number.isInteger(row) && row > this.row)) throw this.damaged();
    this.endRow();
    this.row = row;
  }

  endRow(): void {
    if (this.cells.length === 0) return;
    this.rows.push({ number: this.row, cells: this.cells });
    this.cells = [];
  }

  addText(column: number, text: string, isNumber = false): void {
    if (column < 0 || column >= MAX_COLUMNS) throw this.damaged();
    if ((this.held += text.length) > MAX_HELD_CHARACTERS)
      throw inputError(
        `${this.book.name}: the rows up to row ${this.row} are too long to read. Save the sheet as CSV.`,
      );
    if (text === '') return;
    this.cells[column] = text;
    this.types?.note(this.row, column, text, isNumber);
  }

  addNumber(column: number, stored: string, style: NumberStyle = 0): void {
    const text = numberText(stored, style, this.book.spelling);
    this.addText(column, this.decimalComma && !text.includes(':') ? text.replace('.', ',') : text, true);
  }

  addMerge(column: number, firstRow: number, lastRow: number): void {
    if (firstRow > 0 && lastRow > firstRow) this.merges.push({ column, firstRow, lastRow });
  }

  damaged(): Error {
    return inputError(`${this.book.name}: the sheet is damaged near row ${this.row}. Save it again.`);
  }
}
