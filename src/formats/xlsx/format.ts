import { SHEET_EPOCH } from '../../columns/time/units.js';

// What reading and writing a workbook have in common.

export const MAX_ROWS = 2 ** 20;

/** A date is a count of days from here. Counts below 61 are off by one, as spreadsheets take 1900 for a leap year. */
export const EPOCH = SHEET_EPOCH;
export const FIRST_TRUE_DAY = 61;

/** What a workbook of ours says of itself, in its custom properties. */
export interface Noted {
  readonly timezone?: string;
  readonly crs?: string;
}

export const NOTE_PREFIX = 'citytrace.';

/** Characters that XML cannot hold are written as `_x000D_`. */
export const unescapeCell = (text: string): string =>
  text.includes('_x')
    ? text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    : text;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const escapeCell = (text: string): string =>
  text.replace(
    /[&<>]|_(?=[xX][\da-fA-F]{4})|[^\t\n -\ufffd]/g,
    (mark) => ENTITIES[mark] ?? `_x${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
