import { midnight } from '../../columns/time/calendar.js';
import { DAY } from '../../columns/time/units.js';
import { folderColumnsOf } from '../../io/partitions.js';

/** From the start of one day to the start of another, on the wall clock. */
export type Span = readonly [start: number, end: number];

/** A partition may hold a service day, or a day of another zone, so its rows may lie this far outside it. */
const MARGIN = DAY;

export const meets = ([start, end]: Span, [from, to]: Span): boolean =>
  start - MARGIN < to && end + MARGIN > from;

const LEVELS = [/^(\w+_)?(y|yr|year|年)$/i, /^(\w+_)?(m|mm|mon|month|月)$/i, /^(\w+_)?(d|dd|day|日)$/i];
const DATE = /^((?:19|20)\d\d)(?:[-/_](\d\d?)(?:[-/_](\d\d?)(?:[ T_-].*)?)?|(\d\d)(?:(\d\d)(?:\d\d)?)?)?$/;

function spanOf(text: string): Span | undefined {
  const [year, month, day] = (DATE.exec(text)?.slice(1) ?? []).filter(Boolean).map(Number) as (
    number | undefined
  )[];
  const start = midnight(year!, month ?? 1, day ?? 1);
  if (Number.isNaN(start)) return undefined;
  const nextMonth =
    month === undefined || month === 12 ? midnight(year! + 1, 1, 1) : midnight(year!, month + 1, 1);
  return [start, day ? start + DAY : nextMonth];
}

/** The partition columns that give a date, and the days that each of their values covers. */
export interface DatedPartitions {
  readonly columns: string[];
  /** By the values of the columns, with a `/` between them. */
  readonly spans: Map<string, Span>;
}

/** Their numbers look like those of months. */
const OTHER_PERIODS = /week|wk|quarter|qtr|周|季|旬/i;

/** A week or a month may be named by its first day, so each date reaches to the next, and the last has no end. */
function widened(spans: ReadonlyMap<string, Span>): Map<string, Span> {
  const starts = [...new Set(Array.from(spans.values(), ([start]) => start))].sort((a, b) => a - b);
  const next = new Map(starts.map((start, at) => [start, starts.at(at + 1) ?? Infinity]));
  return new Map(
    Array.from(spans, ([value, [start, end]]) => [value, [start, Math.max(end, next.get(start)!)]]),
  );
}

/** `partitions` are as Hive spells them: `year=2018/month=9`. Those without a date are in no span. */
export function datedPartitions(partitions: readonly string[]): DatedPartitions | undefined {
  const all = partitions.map((text) => new Map(folderColumnsOf(text.split('/'), Infinity)));
  const names = [...(all.at(0)?.keys() ?? [])].filter((name) => !OTHER_PERIODS.test(name));
  const levels = LEVELS.map((level) => names.find((name) => level.test(name)));
  const byLevel = levels.slice(0, levels.includes(undefined) ? levels.indexOf(undefined) : 3) as string[];
  const choices = [byLevel, ...names.map((name) => [name])].flatMap((columns) => {
    const values = all.map((partition) => columns.map((column) => partition.get(column)).join('/'));
    // Four digits alone may be a line or a gate.
    const own = values.map((value) =>
      value.length > 4 || LEVELS[0].test(columns[0]) ? spanOf(value) : undefined,
    );
    const spans = new Map(values.flatMap((value, at) => (own[at] ? [[value, own[at]] as const] : [])));
    return spans.size > 0 && spans.size >= new Set(values).size / 2 ? { columns, spans, own } : [];
  });
  const finest = choices.toSorted((a, b) => b.spans.size - a.spans.size).at(0);
  // Of two dates that differ, one may be the day of loading.
  const agree = choices.every(({ own }) =>
    own.every((span, at) => {
      const other = finest!.own[at];
      return !span || !other || (span[0] < other[1] && other[0] < span[1]);
    }),
  );
  return finest && agree ? { columns: finest.columns, spans: widened(finest.spans) } : undefined;
}
