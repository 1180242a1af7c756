import { midnight, parseOffset, timeOfDay } from '../../columns/time/calendar.js';
import { DAY, SECOND, SHEET_EPOCH } from '../../columns/time/units.js';
import { usageError } from '../../errors.js';

// Every spelling of a date, as a pattern whose groups are named for the parts of a time.
// `first` and `next` are a day and a month whose order the spelling does not tell.

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const NAME = `(?<name>${MONTHS.join('|')})[a-z]*\\.?`;
const MORNING = 'a\\.?m\\.?|上午|凌晨|清晨|早[上晨]?';
const EVENING = '傍晚|晚[上间間]?|深夜|夜[里裡间間晚]?';
/** The words that say which half of the day a clock is in. */
export const HALF = `${MORNING}|中午|p\\.?m\\.?|下午|${EVENING}`;
const ZONE = '(?<zone>z|utc|gmt|(?:utc|gmt)?[+-]\\d\\d?(?::?\\d\\d){0,2})';
const FRACTION = '(?:[.,](?<fraction>\\d+))?';
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\\s+)?';
const CHINESE_WEEKDAY = '(?:\\s*\\(?(?:星期|周|週)[一二三四五六日天]\\)?)?';
/** `35:12.0` is no clock: it is the minutes and seconds that a spreadsheet has left of one. */
const NOT_CUT = '(?!\\d+:\\d+\\.\\d(?![\\d.]))';
const CLOCK =
  `${CHINESE_WEEKDAY}(?:(?:t|,?\\s+|[_-]|(?<=[日号號一二三四五六天)])|(?=${HALF}))(?<lead>${HALF})?\\s*${NOT_CUT}(?<hour>\\d\\d?)` +
  `(?:[时時点點](?:[整钟鐘]|(?<halfPast>半))?|(?:[:.]|\\s*[时時点點]\\s*)(?<minute>\\d\\d?)` +
  `(?:分|(?:[:.]|\\s*分\\s*)(?<second>\\d\\d?)${FRACTION}\\s*秒?)?)\\s*(?<half>${HALF})?\\s*${ZONE}?)?`;

const anchored = (pattern: string): RegExp => new RegExp(`^${pattern}$`, 'i');

const USUAL = [
  `(?<year>\\d{4})\\s*[-/.年]\\s*(?<month>\\d\\d?)\\s*[-/.月]\\s*(?<day>\\d\\d?)(?:\\s*[日号號])?${CLOCK}`,
  `(?<year>(?:19|20)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)[t _-]?(?<hour>\\d\\d)(?<minute>\\d\\d)` +
    `(?:(?<second>\\d\\d)(?:\\.?(?<fraction>\\d+))?)?\\s*${ZONE}?`,
  `(?<year>(?:19|20)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)${CLOCK}`,
  `(?<first>\\d\\d?)[-/.](?<next>\\d\\d?)[-/.](?<year>\\d{4})${CLOCK}`,
  `${WEEKDAY}(?<day>\\d\\d?)[-\\s]?${NAME}[-\\s,]*(?<year>\\d{4})${CLOCK}`,
  `${WEEKDAY}${NAME}\\s(?<day>\\d\\d?),?\\s(?<year>\\d{4})${CLOCK}`,
].map(anchored);

/** `strftime` directives, and the letters that Java and spreadsheets use for the same. */
const DIRECTIVES: [RegExp, string][] = [
  [/^(%Y|yyyy|YYYY)/, '(?<year>\\d{4})'],
  [/^(%y|yy|YY)/, '(?<shortYear>\\d\\d)'],
  [/^(%[bB]|MMMM?)/, NAME],
  [/^(%-?m|MM?)/, '(?<month>\\d\\d?)'],
  [/^(%-?d|%e|dd?|DD?)/, '(?<day>\\d\\d?)'],
  [/^(%-?[HI]|HH?|hh?)/, '(?<hour>\\d\\d?)'],
  [/^(%M|mm?)/, '(?<minute>\\d\\d?)'],
  [/^(%S|ss?)/, '(?<second>\\d\\d?)'],
  [/^(%f|S+)/, '(?<fraction>\\d+)'],
  [/^(%p|a|A)/, `(?<half>${HALF})`],
  [/^(%z|X+|Z)/, ZONE],
  [/^%[aA]/, '[a-z]+'],
  [/^\s+/, '\\s+'],
];

/** Numbers that count from an epoch: the unit, the epoch, and whether they are instants. */
export const EPOCHS: Record<string, { unit: number; zero: number; utc: boolean }> = {
  unix: { unit: SECOND, zero: 0, utc: true },
  'unix-ms': { unit: 1000, zero: 0, utc: true },
  seconds: { unit: SECOND, zero: 0, utc: false },
  excel: { unit: DAY, zero: SHEET_EPOCH, utc: false },
};

const LONGEST_FORMAT = 200;

/** The patterns to try under a `--time-format`, or the usual ones without it. */
export function patternsFor(format?: string): RegExp[] {
  if (format === undefined || format === 'dmy' || format === 'mdy') return USUAL;
  if (Object.hasOwn(EPOCHS, format)) return [];
  const used = new Set<string>();
  let pattern = '';
  for (let rest = format.length > LONGEST_FORMAT ? '' : format.replaceAll("'", ''); rest !== '';) {
    const [token, group] = DIRECTIVES.find(([directive]) => directive.test(rest)) ?? [];
    if (group?.startsWith('(') && used.has(group)) break;
    if (group) used.add(group);
    pattern += group ?? rest[0].replace(/[^\p{L}\d]/u, '\\$&');
    rest = rest.slice(token?.exec(rest)![0].length ?? 1);
    if (rest === '' && [/year>/i, /<(month|name)>/, /<day>/].every((part) => part.test(pattern))) {
      return [anchored(pattern)];
    }
  }
  throw usageError(
    `--time-format ${format}: give a year, month and day once each, as in "%d/%m/%Y %H:%M:%S", ` +
      `or one of dmy, mdy, ${Object.keys(EPOCHS).join(', ')}.`,
  );
}

export type Parts = Record<string, string | undefined>;

export function dateOf(parts: Parts, monthFirst: boolean): number {
  const { year, shortYear, month, name, day, first, next } = parts;
  const fullYear = year ? Number(year) : Number(shortYear) + (Number(shortYear) < 69 ? 2000 : 1900);
  if (first) return midnight(fullYear, Number(monthFirst ? first : next), Number(monthFirst ? next : first));
  return midnight(fullYear, name ? MONTHS.indexOf(name.toLowerCase()) + 1 : Number(month), Number(day));
}

const [IS_MORNING, IS_EVENING] = [MORNING, EVENING].map((words) => anchored(`(?:${words})`));

/** The hour counted from the date's midnight. */
function hourOf(hour: number, half?: string): number {
  if (half === undefined || hour > 12) return hour;
  if (IS_MORNING.test(half)) return hour % 12;
  if (half === '中午') return hour < 10 ? hour + 12 : hour;
  // Twelve at night ends its date. The small hours of a night are written with either of its two dates.
  if (IS_EVENING.test(half)) return hour < 5 ? NaN : hour + 12;
  return (hour % 12) + 12;
}

export function clockOf(parts: Parts): number {
  const { minute = parts.halfPast ? 30 : 0, second = 0, fraction = '' } = parts;
  const hour = hourOf(Number(parts.hour ?? 0), parts.half ?? parts.lead);
  return timeOfDay(hour, Number(minute), Number(second)) + Number(fraction.slice(0, 6).padEnd(6, '0'));
}

/** The offset that a time was written with: undefined if none, NaN if impossible. */
export const offsetOf = ({ zone }: Parts): number | undefined =>
  zone === undefined ? undefined : parseOffset(zone);

export const TIME_OF_DAY = new RegExp(`^(\\d{1,6}$|\\d\\d?\\s*[:时時点點]|${HALF})`, 'i');
