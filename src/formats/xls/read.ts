import { buffer } from 'node:stream/consumers';
import { inputError } from '../../errors.js';
import { boundedBy, mostExpanded } from '../../io/expansion.js';
import type { TableReader } from '../format.js';
import type { Sheet, SheetCells, Workbook } from '../workbook/cells.js';
import { type NumberStyle, styleOf } from '../workbook/numbers.js';
import { sheetsAsTexts } from '../workbook/sheets.js';
import { streamsOf } from './compound-file.js';
import { type BiffRecord, RECORD, recordsFrom } from './records.js';

/** The file is read whole, since its sectors lie in any order. */
const MAX_FILE_BYTES = 512e6;
const EXCEL_97 = 0x600;
const WORKSHEET = 0;
const ROWS_AT_A_TIME = 256;

/** What the cells of all sheets refer to. */
interface Shared {
  readonly strings: string[];
  readonly styles: NumberStyle[];
}

type Cell = string | { value: number; style?: NumberStyle };

const scratch = Buffer.alloc(8);

/** A number in four bytes: a whole one or the start of a double, and perhaps in hundredths. */
function shortNumber(bits: number): number {
  scratch.writeInt32LE(bits & ~3, 4);
  return (bits & 2 ? bits >> 2 : scratch.readDoubleLE()) / (bits & 1 ? 100 : 1);
}

const booleanText = (byte: number): string => (byte ? 'TRUE' : 'FALSE');

/** The cells that a record gives, from its column on. An error such as `#N/A` is empty. */
function cellsOf(record: BiffRecord, { strings, styles }: Shared): Cell[] {
  const { type, data } = record;
  const numberCell = (value: number, at = 4): Cell => ({ value, style: styles[data.readUInt16LE(at)] });
  if (type === RECORD.number) return [numberCell(data.readDoubleLE(6))];
  if (type === RECORD.shortNumber || type === RECORD.shortNumbers)
    return Array.from({ length: Math.floor((data.length - 4) / 6) }, (_, number) =>
      numberCell(shortNumber(data.readInt32LE(6 + 6 * number)), 4 + 6 * number),
    );
  if (type === RECORD.text || type === RECORD.richText) return [record.skip(6).text()];
  if (type === RECORD.booleanOrError) return [data.readUInt8(7) ? '' : booleanText(data[6])];
  if (type === RECORD.formula) {
    // A result that is no number has its kind in its first byte. A text follows in a record of its own.
    if (data.readUInt16LE(12) !== 0xffff) return [numberCell(data.readDoubleLE(6))];
    return [data[6] === 1 ? booleanText(data[8]) : ''];
  }
  if (type !== RECORD.sharedText) return [];
  const text = strings.at(data.readUInt32LE(6));
  if (text === undefined) throw new RangeError('no such text');
  return [text];
}

/** A program that cannot compute a formula saves an empty text as its result. */
const hasEmptyResult = ({ data }: BiffRecord): boolean => data.readUInt16LE(12) === 0xffff && data[6] === 3;

/** Cells may come in any order, so a sheet is gathered whole. It has at most 65,536 rows. */
function gridOf(records: Iterable<BiffRecord>, shared: Shared, out: SheetCells): Cell[][] {
  const grid: Cell[][] = [];
  let [row, column, wasComputed] = [0, 0, false];
  for (const record of records) {
    const { type, data } = record;
    if (type === RECORD.formulaText) (grid[row] ??= [])[column] = record.text();
    for (let at = 2; type === RECORD.merges && at < data.length; at += 8)
      out.addMerge(data.readUInt16LE(at + 4), data.readUInt16LE(at) + 1, data.readUInt16LE(at + 2) + 1);
    for (const [number, cell] of cellsOf(record, shared).entries()) {
      [row, column] = [data.readUInt16LE(0), data.readUInt16LE(2) + number];
      (grid[row] ??= [])[column] = cell;
    }
    if (type !== RECORD.formula) continue;
    if (hasEmptyResult(record)) out.uncomputed.set(column, row + 1);
    else wasComputed = true;
  }
  if (wasComputed) out.uncomputed.clear();
  return grid;
}

function* giveCells(grid: Cell[][], out: SheetCells): Generator<void> {
  for (const [row, cells = []] of grid.entries()) {
    out.startRow(row + 1);
    cells.forEach((cell, column) =>
      typeof cell === 'string'
        ? out.addText(column, cell)
        : out.addNumber(column, numberAsStored(cell.value), cell.style),
    );
    if (row % ROWS_AT_A_TIME === 0) yield;
  }
}

/** As a spreadsheet would put it in xlsx. From 2⁵³ on the last digits are not the user's, and an exponent shows that. */
const numberAsStored = (value: number): string =>
  Math.abs(value) < 2 ** 53 ? String(value) : value.toExponential();

function undamaged<Value>(name: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw inputError(`${name}: the xls workbook is truncated or damaged. Copy or save it again.`, error);
  }
}

function workbookIn(name: string, file: Buffer): Omit<Workbook, 'mostBytes'> {
  const refusal = (what: string): Error => inputError(`${name}: this is ${what}. Save it as xlsx or CSV.`);
  const locked = (): Error =>
    inputError(`${name}: the workbook has a password. Save it with none, or as CSV.`);
  const streams = streamsOf(file);
  if (streams.has('encryptedpackage')) throw locked();
  const stream = (streams.get('workbook') ?? streams.get('book'))?.();
  if (!stream)
    throw inputError(
      `${name}: this is an Office document, but no workbook. Copy its table to a spreadsheet.`,
    );
  if (stream.readUInt16LE(4) !== EXCEL_97) throw refusal('an xls workbook of Excel 95, which is not read');

  const shared: Shared = { strings: [], styles: [] };
  const [sheets, codes, formats] = [[] as Sheet[], new Map<number, string>(), [] as number[]];
  let countsFrom1904 = false;
  for (const record of recordsFrom(stream, 0)) {
    const { type, data } = record;
    if (type === RECORD.password) throw locked();
    if (type === RECORD.countsFrom1904) countsFrom1904 = data[0] === 1;
    else if (type === RECORD.numberFormat) codes.set(data.readUInt16LE(0), record.skip(2).text());
    else if (type === RECORD.cellFormat) formats.push(data.readUInt16LE(2));
    else if (type === RECORD.strings) {
      record.skip(8);
      for (let left = data.readUInt32LE(4); left > 0 && !record.isRead; left--)
        shared.strings.push(record.text());
    } else if (type === RECORD.sheet && data[5] === WORKSHEET) {
      const records = (): Iterable<BiffRecord> => recordsFrom(stream, data.readUInt32LE(0));
      sheets.push({
        name: record.skip(6).text(1),
        isHidden: (data[4] & 3) !== 0,
        read: (out) =>
          giveCells(
            undamaged(name, () => gridOf(records(), shared, out)),
            out,
          ),
      });
    }
  }
  for (const id of formats) shared.styles.push(styleOf(id, codes.get(id)));
  return { name, sheets, spelling: { countsFrom1904 } };
}

export const readXls: TableReader = async (context, file, request) => {
  const { name } = file;
  const tooLarge = (): Error =>
    inputError(`${name}: the xls workbook has over 512 MB. Save it as xlsx or CSV.`);
  const bytes = await buffer(boundedBy(MAX_FILE_BYTES, tooLarge)(file.read()));
  const book = { ...undamaged(name, () => workbookIn(name, bytes)), mostBytes: mostExpanded(bytes.length) };
  return sheetsAsTexts(context, book, file, request);
};
