import type { Texts } from '../../columns/texts.js';
import type { SheetCells } from '../workbook/cells.js';
import type { NumberStyle } from '../workbook/numbers.js';
import type { XmlReader } from '../xml.js';
import { MAX_ROWS, unescapeCell } from './format.js';

/** Gathers a cell's text from its runs, without the readings that may be set above them. */
export class RichText implements XmlReader {
  private text = '';
  private inReading = false;

  open(tag: string): void {
    if (tag === 'rPh') this.inReading = true;
  }

  close(tag: string, text: string): void {
    if (tag === 'rPh') this.inReading = false;
    else if (tag === 't' && !this.inReading && this.text.length < 2 ** 24) this.text += text;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return unescapeCell(text);
  }
}

/** The column of a reference such as `AB12`, from 0. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = 26 * column + (reference.charCodeAt(at) & 31);
  return column - 1;
}

/** Reads the XML of a sheet, whose cells refer to the workbook's strings and styles. */
export class SheetReader implements XmlReader {
  private readonly rich = new RichText();
  private cell: Record<string, string> = {};
  private value = '';
  private isFormula = false;
  private row = 0;
  private column = -1;

  constructor(
    private readonly cells: SheetCells,
    private readonly strings: Texts,
    private readonly styles: readonly NumberStyle[],
  ) {}

  open(tag: string, attributes: Record<string, string>): void {
    if (tag === 'c') {
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
      this.cell = attributes;
      this.value = '';
      this.isFormula = false;
    } else if (tag === 'row') {
      [this.row, this.column] = [attributes.r ? Number(attributes.r) : this.row + 1, -1];
      if (this.row > MAX_ROWS) throw this.cells.damaged();
      this.cells.startRow(this.row);
    } else if (tag === 'f') this.isFormula = true;
    else if (tag === 'mergeCell') {
      const { ref = '' } = attributes;
      const [firstRow, lastRow] = Array.from(ref.matchAll(/\d+/g), Number);
      this.cells.addMerge(columnOf(ref), firstRow, lastRow);
    } else this.rich.open(tag);
  }

  close(tag: string, text: string): void {
    if (tag === 'v') this.value = text;
    else if (tag === 'c') this.addCell();
    else this.rich.close(tag, text);
  }

  private addCell(): void {
    const { cells, column, value } = this;
    const { t: type = 'n', s: style = 0 } = this.cell;
    // As an id, `#N/A` would make different people one.
    if (type === 'e') return;
    if (type === 'n' && value.trim() !== '')
      return cells.addNumber(column, value.trim(), this.styles[Number(style)]);
    const text = this.textOf(type, value);
    cells.addText(column, text);
    if (text === '' && this.isFormula && type !== 'str') cells.uncomputed.set(column, this.row);
  }

  private textOf(type: string, value: string): string {
    if (type === 'inlineStr') return this.rich.take();
    if (value === '' || type === 'n') return '';
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    if (type !== 's') return unescapeCell(value);
    if (this.strings.starts[Number(value) + 1] === undefined || Number(value) < 0) throw this.cells.damaged();
    return this.strings.string(Number(value));
  }
}
