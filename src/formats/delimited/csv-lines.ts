import { utf8 } from '../../columns/bytes.js';

export const csvLine = (cells: readonly (string | undefined)[]): string =>
  cells.map((cell = '') => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(',');

/** Gathers rows as CSV. */
export class CsvLines {
  private text = '';

  get length(): number {
    return this.text.length;
  }

  addLine(line: string): void {
    this.text += `${line}\n`;
  }

  add(cells: readonly (string | undefined)[]): void {
    this.addLine(csvLine(cells));
  }

  /** The rows added since the last call. */
  take(): Uint8Array {
    const bytes = utf8(this.text);
    this.text = '';
    return bytes;
  }
}
