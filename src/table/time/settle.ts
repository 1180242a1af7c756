import { isoOffset } from '../../columns/time/calendar.js';
import { Clock } from '../../columns/time/clock.js';
import { inputError, usageError } from '../../errors.js';
import { printable } from '../../wording.js';
import { noEvidence, type TimeEvidence, TimeParser, type TimePlan } from './parser.js';
import { patternsFor, TIME_OF_DAY } from './spellings.js';

export interface TimeOptions {
  /** For spellings that are ambiguous or rare: a pattern such as `%d/%m/%Y %H:%M`, `dmy`, `mdy`, `unix`, `unix-ms` or `excel`. */
  timeFormat?: string;
  /** The zone of times that have no offset, of output, and of days and hours: `Asia/Shanghai`, `+08:00`. */
  timezone?: string;
  /** Keeps rows from this time. */
  from?: string | number;
  /** Keeps rows before this time. */
  to?: string | number;
}

/** A `--from` or `--to`. A wall time is compared with each row's own wall time. */
export interface Bound {
  readonly time: number;
  readonly onWall: boolean;
}

export interface Period {
  readonly from: Bound;
  readonly to: Bound;
}

/** `inSeconds` says that the times are those of a simulation. */
export function parsePeriod({ from, to, timezone, timeFormat }: TimeOptions, inSeconds = false): Period {
  patternsFor(timeFormat);
  new Clock(timezone);
  const bound = (flag: string, text: string | number | undefined, otherwise: number): Bound => {
    if (text === undefined) return { time: otherwise, onWall: true };
    const parser = new TimeParser({
      zone: timezone,
      format: inSeconds ? 'seconds' : unixFormat([String(text)]),
    });
    const wall = parser.wall(String(text).trim());
    if (inSeconds && Number.isNaN(wall))
      throw usageError(
        `${flag} ${text}: the times are seconds of a simulation, so give a number, such as 28800.`,
      );
    if (Number.isNaN(wall) || parser.evidence.eitherFirst) {
      throw usageError(`${flag} ${text}: give the year first, as in 2018-09-01 or "2018-09-01 08:00".`);
    }
    const { clock, offset } = parser;
    if (!Number.isNaN(offset)) return { time: wall - offset, onWall: false };
    // The start of a repeated hour is its first round, as the start of a day is.
    const [rounds, before] = [clock.instants(wall), clock.instants(wall - 1)];
    if (rounds.length > 1 && before.length > 1) {
      const offsets = rounds.map((instant) => isoOffset(wall - instant)).join(' or ');
      throw usageError(
        `${flag} ${text}: the clocks of ${timezone} show this twice. Add its offset, ${offsets}.`,
      );
    }
    return { time: clock.instant(wall), onWall: timezone === undefined };
  };
  const period = { from: bound('--from', from, -Infinity), to: bound('--to', to, Infinity) };
  if (period.from.onWall === period.to.onWall && period.from.time >= period.to.time) {
    throw usageError(`--from ${from} is not before --to ${to}. Rows are kept from the one until the other.`);
  }
  return period;
}

const mostMatch = (samples: readonly string[], pattern: RegExp): boolean =>
  2 * samples.filter((sample) => pattern.test(sample)).length > samples.length;

function unixFormat(samples: readonly string[]): string | undefined {
  if (mostMatch(samples, /^(1\d|[3-9])\d{8}([.,]\d+)?$/)) return 'unix';
  return mostMatch(samples, /^1[0-8]\d{11}$/) ? 'unix-ms' : undefined;
}

const SERIAL_DAYS = /^[345]\d{4}[.,]\d{4,}$/;

/** Small numbers, and clocks with no date, are seconds. */
function secondsFormat(name: string, samples: readonly string[]): string | undefined {
  if (!mostMatch(samples, /^(?!(19|20)\d\d[01]\d[0-3]\d$)(-?\d{1,8}([.,]\d+)?|\d+(:\d\d){1,3}(\.\d+)?)$/))
    return undefined;
  if (!mostMatch(samples, SERIAL_DAYS)) return 'seconds';
  throw inputError(
    `${name}: a time such as ${printable(samples[0])} may be a spreadsheet's days or a simulation's seconds. ` +
      'Say which with --time-format excel or --time-format seconds.',
  );
}

/** How to read a file's times, judged from the first few. */
export function planTimes(
  name: string,
  cells: readonly string[],
  { timeFormat, timezone }: TimeOptions,
  maySeconds = false,
  dates: readonly string[] = [],
): TimePlan {
  const samples = cells.map((cell) => cell.normalize('NFKC'));
  if (timeFormat === 'seconds' && !maySeconds && samples.length > 0)
    throw usageError('--time-format seconds: this command needs dates. For Unix seconds, give unix.');
  // 0 or -1 is what a Unix time is before it is set, and so tells nothing.
  const telling = samples.filter((sample) => !/^(0+|-1)([.,]0+)?$/.test(sample));
  const isAllZeros = samples.length > 0 && telling.length === 0 && dates.length === 0;
  const format =
    timeFormat ??
    unixFormat(telling) ??
    (maySeconds ? secondsFormat(name, samples) : isAllZeros ? 'unix' : undefined);
  if (format === undefined && mostMatch(samples, SERIAL_DAYS))
    throw inputError(
      `${name}: a time such as ${printable(samples[0])} looks like a spreadsheet's days. If it is, add --time-format excel.`,
    );
  if (format === 'seconds' && timezone !== undefined)
    throw usageError(
      `--timezone does not apply to ${name}, whose times are seconds with no date. Leave it out.`,
    );
  const noClocks = samples.filter((sample) => /^\d{1,5}$/.test(sample) && /[6-9]\d(\d\d)?$/.test(sample));
  const plan = {
    format,
    judgedFrom: timeFormat === undefined ? name : undefined,
    zone: timezone,
    monthFirst: timeFormat === 'mdy',
    secondsOfDay: noClocks.length > samples.length / 10,
  };
  const dated =
    dates.length > 0 && mostMatch(samples, TIME_OF_DAY)
      ? dates.map((date) => date.normalize('NFKC'))
      : samples;
  if (format !== undefined || !dated.some((sample) => /^\d\d?[^\d:]/.test(sample))) return plan;
  const { dayFirst, monthFirst, eitherFirst } = evidenceOf(plan, dated);
  return {
    ...plan,
    monthFirst: monthFirst !== undefined,
    yearLast: dayFirst || monthFirst || !eitherFirst ? 'settled' : 'open',
  };
}

export function evidenceOf(plan: TimePlan, samples: readonly string[]): TimeEvidence {
  const parser = new TimeParser(plan);
  for (const sample of samples) parser.parseText(sample);
  return parser.evidence;
}

export function mergeEvidence(all: readonly TimeEvidence[]): TimeEvidence {
  const merged = noEvidence();
  for (const one of all) {
    merged.withoutOffset ||= one.withoutOffset;
    merged.timeOfDay ||= one.timeOfDay;
    merged.offsets = [...new Set([...merged.offsets, ...one.offsets])].slice(0, 2);
    merged.dayFirst ??= one.dayFirst;
    merged.monthFirst ??= one.monthFirst;
    merged.eitherFirst ??= one.eitherFirst;
  }
  return merged;
}

export const ORDER_REMEDY =
  'Say which with --time-format dmy (day first) or --time-format mdy (month first).';

/** Whether a whole file puts the month first. Day and month are never guessed. */
export function settleOrder(name: string, { dayFirst, monthFirst, eitherFirst }: TimeEvidence): boolean {
  if (dayFirst && monthFirst) {
    throw inputError(
      `${name}: ${dayFirst} has the day first, but ${monthFirst} the month. ${ORDER_REMEDY} ` +
        'Rows in the other order are then rejected.',
    );
  }
  if (eitherFirst && !dayFirst && !monthFirst) {
    throw inputError(
      `${name}: no date settles whether ${eitherFirst} has the day or the month first. ${ORDER_REMEDY}`,
    );
  }
  return monthFirst !== undefined;
}

function ask(cause: string): never {
  throw inputError(`${cause} Name the local zone, as in --timezone Asia/Shanghai.`);
}

/** The zone of the output, or undefined where times are wall times as written. */
export function settleZone(evidence: TimeEvidence, period: Period, given?: string): string | undefined {
  if (given !== undefined) return given;
  const { withoutOffset, offsets } = evidence;
  if (withoutOffset && offsets.length > 0) ask('Some times have an offset from UTC, and some have none.');
  if (withoutOffset && !(period.from.onWall && period.to.onWall)) {
    ask('--from or --to has an offset from UTC, but the times in the input have none.');
  }
  return offsets.length > 0 ? 'UTC' : undefined;
}

/** The same for a job that needs the local clock. */
export function settleLocalZone(evidence: TimeEvidence, period: Period, given?: string): string | undefined {
  if (settleZone(evidence, period, given) === given) return given;
  const { offsets } = evidence;
  if (offsets.length > 1) ask(`The times have several offsets (${offsets.map(isoOffset).join(', ')}).`);
  if (offsets[0] === 0) ask('The times are in UTC, but days and hours need the local clock.');
  return isoOffset(offsets[0]);
}

export function requireTimesOfDay(name: string, { timeOfDay, withoutOffset, offsets }: TimeEvidence): void {
  if (timeOfDay || !(withoutOffset || offsets.length > 0)) return;
  throw inputError(
    `${name}: the times are dates with no time of day. Name both columns with --map date=COLUMN,time=COLUMN`,
  );
}
