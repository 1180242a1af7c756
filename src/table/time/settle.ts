import { inputError, usageError } from '../../errors.js';
import { isoOffset } from './calendar.js';
import { noEvidence, type TimeEvidence, TimeParser, type TimePlan } from './parser.js';
import { patternsFor } from './spellings.js';

export interface TimeOptions {
  /** For spellings that are ambiguous or rare: a pattern such as `%d/%m/%Y %H:%M`, `dmy`, `mdy`, `unix`, `unix-ms` or `excel`. */
  timeFormat?: string;
  /** The zone of times that have no offset, of output, and of days and hours: `Asia/Shanghai`, `+08:00`. */
  timezone?: string;
  /** Keeps rows from this time. */
  from?: string;
  /** Keeps rows before this time. */
  to?: string;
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

export function parsePeriod({ from, to, timezone, timeFormat }: TimeOptions): Period {
  patternsFor(timeFormat);
  const parser = new TimeParser({ zone: timezone });
  const bound = (flag: string, text: string | undefined, otherwise: number): Bound => {
    if (text === undefined) return { time: otherwise, onWall: true };
    const time = parser.parseText(text);
    if (Number.isNaN(time) || parser.evidence.eitherFirst) {
      throw usageError(`${flag} ${text}: give the year first, as in 2018-09-01 or "2018-09-01 08:00".`);
    }
    return { time, onWall: timezone === undefined && Number.isNaN(parser.offset) };
  };
  const period = { from: bound('--from', from, -Infinity), to: bound('--to', to, Infinity) };
  if (period.from.onWall === period.to.onWall && period.from.time >= period.to.time) {
    throw usageError(`--from ${from} is not before --to ${to}. Rows are kept from the one until the other.`);
  }
  return period;
}

/** How to read a file's times, judged from the first few. */
export function planTimes(samples: string[], { timeFormat, timezone }: TimeOptions): TimePlan {
  const most = (pattern: RegExp): boolean =>
    2 * samples.filter((sample) => pattern.test(sample)).length > samples.length;
  const unix = most(/^(1\d|[3-9])\d{8}([.,]\d+)?$/) ? 'unix' : most(/^1[0-8]\d{11}$/) ? 'unix-ms' : undefined;
  const plan = { format: timeFormat ?? unix, zone: timezone, monthFirst: timeFormat === 'mdy' };
  if (plan.format !== undefined || !samples.some((sample) => /^\d\d?\D/.test(sample))) return plan;
  const parser = new TimeParser(plan);
  for (const sample of samples) parser.parseText(sample);
  return { ...plan, monthFirst: parser.evidence.monthFirst !== undefined };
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

/** The zone of the local clock, or undefined where times are wall times as written. */
export function settleLocalZone(evidence: TimeEvidence, period: Period, given?: string): string | undefined {
  if (given !== undefined) return given;
  const { withoutOffset, offsets } = evidence;
  const ask = (cause: string): never => {
    throw inputError(`${cause} Name the local zone, as in --timezone Asia/Shanghai.`);
  };
  if (withoutOffset && offsets.length > 0) ask('Some times have an offset from UTC, and some have none.');
  if (withoutOffset && !(period.from.onWall && period.to.onWall)) {
    ask('--from or --to has an offset from UTC, but the times in the input have none.');
  }
  if (offsets.length > 1) ask(`The times have several offsets (${offsets.map(isoOffset).join(', ')}).`);
  if (offsets[0] === 0) ask('The times are in UTC, but days and hours need the local clock.');
  return offsets.length > 0 ? isoOffset(offsets[0]) : undefined;
}
