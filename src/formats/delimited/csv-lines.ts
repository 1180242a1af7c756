import { utf8 } from '../../columns/bytes.js';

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
    const quoted = cells.map((cell = '') =>
      /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
    );
    this.addLine(quoted.join(','));
  }

  /** The rows added since the last call. */
  take(): Uint8Array {
    const bytes = utf8(this.text);
    this.text = '';
    return bytes;
  }
}
