import { midnight } from '../../columns/time/calendar.js';
import { DAY } from '../../columns/time/units.js';
import { folderColumnsOf, type FolderColumns } from '../../io/partitions.js';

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

/** `partitions` are as Hive spells them: `year=2018/month=9`. Those without a date are in no span. */
export function datedPartitions(partitions: readonly string[]): DatedPartitions | undefined {
  const all = partitions.map((text) => folderColumnsOf(text.split('/'), Infinity));
  const names = all.at(0)?.map(([name]) => name) ?? [];
  const levels = LEVELS.map((level) => names.find((name) => level.test(name)));
  const byLevel = levels.slice(0, levels.includes(undefined) ? levels.indexOf(undefined) : 3) as string[];
  const valueOf = (partition: FolderColumns, columns: string[]): string =>
    columns.map((column) => new Map(partition).get(column)).join('/');
  const choices = [byLevel, ...names.map((name) => [name])].map((columns) => {
    const values = new Set(all.map((partition) => valueOf(partition, columns)));
    const spans = new Map(
      [...values].flatMap((value) => (spanOf(value) ? [[value, spanOf(value)!] as const] : [])),
    );
    // Four digits alone may be a line or a gate.
    const isDated = [...spans.keys()].every((value) => value.length > 4 || LEVELS[0].test(columns[0]));
    return { columns, spans: isDated && spans.size >= values.size / 2 ? spans : new Map<string, Span>() };
  });
  const finest = choices.sort((a, b) => b.spans.size - a.spans.size)[0];
  return finest.spans.size > 0 ? finest : undefined;
}
