import { DAY, HOUR, MINUTE, SECOND } from './units.js';

/** Midnight of a date, in microseconds from 1970, or NaN if there is no such date. */
export function midnight(year: number, month: number, day: number): number {
  if (!(year >= 1000 && year <= 9999 && month >= 1 && month <= 12 && day >= 1)) return NaN;
  const start = Date.UTC(year, month - 1, day);
  return day <= 28 || start < Date.UTC(year, month, 1) ? start * 1000 : NaN;
}

/** Microseconds after midnight, or NaN if no clock shows this. A service day's clock runs on past 24:00. */
export function timeOfDay(hour: number, minute: number, second: number): number {
  const time = hour * HOUR + minute * MINUTE + second * SECOND;
  return minute < 60 && second < 60 && time < 2 * DAY ? time : NaN;
}

/** The date of a day counted from 1970, as `2018-09-01`. */
export const isoDate = (day: number): string => new Date(day * 86_400_000).toISOString().slice(0, -14);

export const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** An offset from UTC in microseconds, as `+08:00`. */
export function isoOffset(offset: number): string {
  if (offset === 0) return 'Z';
  const seconds = Math.abs(offset) / SECOND;
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (seconds % 60 !== 0) parts.push(seconds % 60);
  return (offset < 0 ? '-' : '+') + parts.map(twoDigits).join(':');
}

/** Reads `Z`, `UTC`, `+08`, `+0800`, `+08:00` or `UTC+8`. Anything else is NaN. */
export function parseOffset(text: string): number {
  if (/^(z|utc|gmt)$/i.test(text)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^(?:utc|gmt)?\s*([+-])(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?$/i.exec(text) ?? [];
  const offset = timeOfDay(Number(hours), Number(minutes), Number(seconds));
  return offset > 18 * HOUR ? NaN : sign === '-' ? 0 - offset : offset;
}
