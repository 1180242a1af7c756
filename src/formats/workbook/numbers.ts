import { isoOffset, twoDigits } from '../../columns/time/calendar.js';
import type { Clock } from '../../columns/time/clock.js';
import { DAY } from '../../columns/time/units.js';
import { EPOCH, FIRST_TRUE_DAY } from '../xlsx/format.js';

// A cell holds a number, and only its format says whether that is a date. This spells each as text.

/** A number is the width to which zeros pad it. */
export type NumberStyle = 'date' | 'time' | 'duration' | 'scientific' | number;

/** The formats that a workbook need not spell out. Those from 27 to 36 and 50 to 58 are East Asian. */
const BUILT_IN: [NumberStyle, number[]][] = [
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58]],
  ['time', [18, 19, 20, 21, 22, 32, 33, 34, 35, 45, 47, 55, 56]],
  ['duration', [46]],
  ['scientific', [11, 48]],
];

const DAYS_TO_1904 = 1462;
const LAST_DAY = 2_958_466;
const DAY_MILLISECONDS = DAY / 1000;

export function styleOf(id: number, code?: string): NumberStyle {
  if (code === undefined) return BUILT_IN.find(([, ids]) => ids.includes(id))?.[0] ?? 0;
  const marks = code
    .slice(0, 255)
    .replace(/"[^"]*"|[\\_*].|\[(?!h+\]|m+\]|s+\])[^\]]*\]|general|g\/通用格式/gi, '');
  if (marks.includes('[')) return 'duration';
  if (/e[+-]/i.test(marks)) return 'scientific';
  if (/[hs]/i.test(marks)) return 'time';
  if (/[ymd]/i.test(marks)) return 'date';
  return /^0+$/.test(marks) ? marks.length : 0;
}

function clockText(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].map(twoDigits);
  return parts.join(':') + (milliseconds % 1000 ? `.${String(milliseconds % 1000).padStart(3, '0')}` : '');
}

export interface Spelling {
  readonly countsFrom1904: boolean;
  /** That of the zone which the workbook notes. */
  readonly clock?: Clock;
}

function dateText(days: number, style: NumberStyle, { countsFrom1904, clock }: Spelling): string {
  // A spreadsheet keeps times to the millisecond.
  const milliseconds = Math.round(days * DAY_MILLISECONDS);
  if (style === 'duration' || days < (style === 'time' ? 2 : 1)) return clockText(milliseconds);
  const shift = countsFrom1904 ? DAYS_TO_1904 : Number(days < FIRST_TRUE_DAY - 1);
  const wall = EPOCH / 1000 + milliseconds + shift * DAY_MILLISECONDS;
  const date = new Date(wall).toISOString().slice(0, -14);
  if (style === 'date' && milliseconds % DAY_MILLISECONDS === 0) return date;
  const offset = clock ? isoOffset(1000 * wall - clock.instant(1000 * wall)) : '';
  return `${date}T${clockText(milliseconds % DAY_MILLISECONDS)}${offset}`;
}

/** A whole number that has lost its last digits is spelled as a spreadsheet shows it, so that it is noticed. */
export function numberText(stored: string, style: NumberStyle, spelling: Spelling): string {
  const value = Number(stored);
  if (stored === '' || !Number.isFinite(value)) return stored;
  if (typeof style === 'string' && style !== 'scientific' && value >= 0 && value < LAST_DAY)
    return dateText(value, style, spelling);
  if (!Number.isInteger(value)) return String(value);
  const digits = /^-?\d+$/.test(stored) ? stored : BigInt(value).toString();
  const mayBeCut = style === 'scientific' ? value >= 1e6 : value >= 1e15;
  const kept = digits === stored ? stored.replace(/0+$/, '').length : value.toExponential().indexOf('e') - 1;
  if (mayBeCut && ((digits !== stored && value >= 2 ** 53) || kept <= (value >= 1e15 ? 15 : 6)))
    return value.toExponential().replace(/e\+(\d+)/, (_, power: string) => `E+${power.padStart(2, '0')}`);
  return typeof style === 'number' && value >= 0 ? digits.padStart(style, '0') : digits;
}
