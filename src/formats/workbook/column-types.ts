export type CellType = 'text' | 'integer' | 'decimal' | 'date';

function typeOfNumber(text: string): CellType {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return 'date';
  // Leading zeros, and digits that a double lacks, are those of an id.
  if (String(Number(text)) !== text) return 'text';
  return Number.isSafeInteger(Number(text)) ? 'integer' : Number.isInteger(Number(text)) ? 'text' : 'decimal';
}

/** What the cells of a sheet's columns hold. Where the header is, is known only later. */
export class ColumnTypes {
  /** For each column, the last row with each type. */
  private readonly lastRows: Partial<Record<CellType, number>>[] = [];

  note(row: number, column: number, text: string, isNumber: boolean): void {
    (this.lastRows[column] ??= {})[isNumber ? typeOfNumber(text) : 'text'] = row;
  }

  below(headerRow: number): CellType[] {
    return Array.from(this.lastRows, (rows = {}) => {
      const types = (Object.keys(rows) as CellType[]).filter((type) => rows[type]! > headerRow).sort();
      return types.length === 1 ? types[0] : types.join() === 'decimal,integer' ? 'decimal' : 'text';
    });
  }
}
