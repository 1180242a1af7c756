// Hive's default text has the byte 1 between cells and `\N` for null, and quotes nothing. `assembly/cells.ts` reads it.

export const HIVE_DELIMITER = 0x01;

/** Most of the first lines have the delimiter, which a stray byte in other text does not bring about. */
export function isHiveText(start: string): boolean {
  if (!start.includes('\x01') || start.includes('\0')) return false;
  const lines = start.split(/[\r\n]+/, 20).filter((line) => line.trim() !== '');
  // Below the header of another table, the byte is part of a cell.
  if (!lines[0].includes('\x01') && /([,\t;|]).*\1/.test(lines[0])) return false;
  return 2 * lines.filter((line) => line.includes('\x01')).length > lines.length;
}

/** The items of a cell that holds an array, which has the byte 2 between them. */
export const hiveItems = (cell: string): string[] => cell.split('\x02').filter(Boolean);
