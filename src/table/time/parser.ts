import { midnight } from '../../columns/time/calendar.js';
import { Clock } from '../../columns/time/clock.js';
import { DAY, HOUR, SECOND } from '../../columns/time/units.js';
import { inputError } from '../../errors.js';
import { clockOf, dateOf, EPOCHS, offsetOf, type Parts, patternsFor } from './spellings.js';

/** How the times of one file are to be read. */
export interface TimePlan {
  readonly format?: string;
  /** The file, if the size of its first numbers chose the format and the user did not. */
  readonly judgedFrom?: string;
  readonly zone?: string;
  /** Whole numbers beside a date are seconds since its midnight, and not HHMMSS. */
  readonly secondsOfDay?: boolean;
  /** Reads `01/02/2018` as January. */
  readonly monthFirst?: boolean;
  /** The first dates end in their year, and `settled` if one of them shows the order of day and month. */
  readonly yearLast?: 'open' | 'settled';
}

/** What the times read so far have shown. Each text is the first example of its kind. */
export interface TimeEvidence {
  withoutOffset: boolean;
  /** The first two distinct offsets. */
  offsets: number[];
  timeOfDay: boolean;
  dayFirst?: string;
  monthFirst?: string;
  eitherFirst?: string;
}

export const noEvidence = (): TimeEvidence => ({ withoutOffset: false, offsets: [], timeOfDay: false });

const LONGEST_TIME = 64;
const [EARLIEST, LATEST] = [midnight(1000, 1, 1), midnight(9999, 12, 31) + DAY - 1];
/** Unix times are known by their size from 1979 on, and no simulation runs for so long. */
const LEAST_UNIX_TIME = 3e8 * SECOND;
/** What systems write for no time: the zeros of Unix (also on China's clock), of spreadsheets and of databases. */
const ZEROS = [0, 8 * HOUR, midnight(1899, 12, 30), midnight(1900, 1, 1), midnight(1753, 1, 1)];
const END_OF_TIME = midnight(9999, 12, 31);
/** No placeholder lies between these. */
export const ORDINARY_TIMES = [DAY, END_OF_TIME] as const;

/** Why a time that can be read cannot be used. */
export type TimeFault = 'placeholder_time' | 'ambiguous_time' | 'nonexistent_time';

/** Reads times from text as microseconds, and gathers evidence on them. */
export class TimeParser {
  readonly evidence = noEvidence();
  readonly clock: Clock;
  /** Whether a time may be read as a plain clock, added to what the text around it means. */
  readonly allowsSplitting: boolean;
  /** How times that are numbers count. */
  readonly epoch?: (typeof EPOCHS)[string];
  /** The offset that the last time was written with, or NaN. */
  offset = NaN;
  private readonly patterns: RegExp[];

  constructor(readonly plan: TimePlan) {
    this.clock = new Clock(plan.zone);
    this.patterns = patternsFor(plan.format);
    if (Object.hasOwn(EPOCHS, plan.format ?? '')) this.epoch = EPOCHS[plan.format!];
    this.allowsSplitting = this.patterns === patternsFor();
  }

  /** The time as it is stored, or NaN. */
  parseText(text: string): number {
    return this.stored(this.wall(text.trim()), this.offset);
  }

  stored(wall: number, offset: number): number {
    if (!(wall > DAY && wall < END_OF_TIME) && (Number.isNaN(wall) || this.isPlaceholder(wall, offset)))
      return NaN;
    if (!Number.isNaN(offset)) return wall - offset;
    return this.plan.zone === undefined ? wall : this.clock.onlyInstant(wall);
  }

  /** For a wall time that `stored` refuses. */
  faultOf(wall: number, offset: number): TimeFault {
    if (this.isPlaceholder(wall, offset)) return 'placeholder_time';
    return this.clock.instants(wall).length > 1 ? 'ambiguous_time' : 'nonexistent_time';
  }

  /** The time as it is written, or NaN. Its offset is left in `offset`. */
  wall(text: string): number {
    if (text === '' || text.length > LONGEST_TIME) return NaN;
    const folded = text.normalize('NFKC');
    if (this.epoch) return this.wallOfNumber(this.numberIn(folded));
    for (const pattern of this.patterns) {
      const parts = pattern.exec(folded)?.groups;
      if (!parts) continue;
      const offset = offsetOf(parts);
      if (Number.isNaN(offset)) return NaN;
      if (parts.first) this.noteOrder(parts, text);
      const wall = dateOf(parts, this.plan.monthFirst ?? false) + clockOf(parts);
      return this.note(wall, offset ?? NaN, parts.hour !== undefined);
    }
    return NaN;
  }

  /** Like `wall`, for a number that counts from the epoch. */
  wallOfNumber(count: number): number {
    const { unit, zero, utc } = this.epoch!;
    const exact = count * unit;
    // Fractions of a day are too coarse for anything finer than a second.
    const step = unit === DAY ? SECOND : 1;
    const wall = Math.round(exact / step) * step + zero;
    const { judgedFrom } = this.plan;
    if (judgedFrom !== undefined && wall !== 0 && utc !== wall >= LEAST_UNIX_TIME) {
      // Among Unix times, a small number is in another unit, or from a clock that was never set.
      if (utc || Number.isNaN(wall)) return NaN;
      throw inputError(
        `${judgedFrom}: the first times look like seconds of a simulation, but ${count} like a Unix time. ` +
          `Say which with --time-format ${count < 1e11 ? 'unix' : 'unix-ms'} or --time-format seconds.`,
      );
    }
    return this.note(wall >= EARLIEST && wall <= LATEST ? wall : NaN, utc ? 0 : NaN, true);
  }

  private isPlaceholder(wall: number, offset: number): boolean {
    if (this.epoch === EPOCHS.seconds) return false;
    if (Number.isNaN(offset) ? wall === this.clock.local(0) : wall === offset) return true;
    return wall >= END_OF_TIME || ZEROS.includes(wall);
  }

  private numberIn(text: string): number {
    if (/^-?\d+([.,]\d+)?$/.test(text)) return Number(text.replace(',', '.'));
    // SUMO can write its seconds as a clock, with days in front.
    const clock =
      this.epoch === EPOCHS.seconds &&
      /^(?:(\d+):(?=.*:.*:))?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/.exec(text);
    if (!clock) return NaN;
    const [days, hours, minutes, seconds] = clock.slice(1).map((part) => Number(part ?? 0));
    return ((24 * days + hours) * 60 + minutes) * 60 + seconds;
  }

  private note(wall: number, offset: number, hasTimeOfDay: boolean): number {
    this.offset = offset;
    if (Number.isNaN(wall)) return NaN;
    const { evidence } = this;
    evidence.timeOfDay ||= hasTimeOfDay;
    if (Number.isNaN(offset)) evidence.withoutOffset = true;
    else if (evidence.offsets.length < 2 && !evidence.offsets.includes(offset)) evidence.offsets.push(offset);
    return wall;
  }

  private noteOrder(parts: Parts, text: string): void {
    const [dayFirst, monthFirst] = [dateOf(parts, false), dateOf(parts, true)];
    if (Object.is(dayFirst, monthFirst)) return;
    const kind = Number.isNaN(monthFirst)
      ? 'dayFirst'
      : Number.isNaN(dayFirst)
        ? 'monthFirst'
        : 'eitherFirst';
    this.evidence[kind] ??= text.split(/[ T]/)[0];
  }
}
