import { DAY, HOUR, MINUTE } from '../../columns/time/units.js';
import type { OutputColumn, RowEncoder } from '../../formats/encode/encoder.js';
import type { SortKey } from '../../formats/encode/sorted.js';

// The leading columns of `flows`. A trip's period is one number: its day or weekday in minutes, and its minute of the day.

/** A named period, or the length of an interval. */
export type Grouping = 'hour' | 'day' | 'weekday' | number;

const MINUTES = DAY / MINUTE;
const THURSDAY_1970 = 3;
const modulo = (value: number, base: number): number => value - base * Math.floor(value / base);
const weekdayOf = (day: number): number => modulo(day + THURSDAY_1970, 7) + 1;

export const hourOf = (period: number): number => Math.floor(modulo(period, MINUTES) / 60);

/** What a time of day is cut to. */
export const stepOf = (by: readonly Grouping[]): number =>
  by.find((one) => typeof one === 'number') ?? (by.includes('hour') ? HOUR : DAY);

/** Takes a time on the local clock. A day begins at `dayStart`. */
export function periodFinder(by: readonly Grouping[], dayStart = 0): (wall: number) => number {
  const [step, hasDay, hasWeekday] = [stepOf(by), by.includes('day'), by.includes('weekday')];
  return (wall) => {
    const date = Math.floor((wall - dayStart) / DAY);
    const day = hasDay ? date : hasWeekday ? modulo(date, 7) : 0;
    return day * MINUTES + Math.floor(modulo(wall, DAY) / step) * (step / MINUTE);
  };
}

/** A layer of features has its dates as text. */
export const periodColumns = (by: readonly Grouping[], isGeographic?: boolean): OutputColumn[] =>
  by.map((name) =>
    typeof name === 'number'
      ? { name: 'time', type: 'text' }
      : { name, type: name !== 'day' ? 'integer' : isGeographic ? 'text' : 'date' },
  );

export function writePeriod(by: readonly Grouping[], period: number, key: SortKey, row: RowEncoder): void {
  const [day, minute] = [Math.floor(period / MINUTES), modulo(period, MINUTES)];
  for (const name of by) {
    const value =
      name === 'day' ? day : name === 'weekday' ? weekdayOf(day) : name === 'hour' ? hourOf(period) : minute;
    key.number(value);
    if (name === 'day') row.date(day);
    else if (typeof name === 'string') row.integer(value);
    else row.string([hourOf(period), minute % 60].map((part) => String(part).padStart(2, '0')).join(':'));
  }
}
