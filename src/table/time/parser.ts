import { ByteBuffer, sameBytes, textOf, utf8, viewOf } from '../../columns/bytes.js';
import { DAY, SECOND } from '../units.js';
import { midnight, timeOfDay } from './calendar.js';
import { Clock } from './clock.js';
import { clockOf, dateOf, EPOCHS, offsetOf, type Parts, patternsFor } from './spellings.js';

/** How the times of one file are to be read. */
export interface TimePlan {
  readonly format?: string;
  readonly zone?: string;
  /** Reads `01/02/2018` as January. */
  readonly monthFirst?: boolean;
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
const [ZERO, COLON, SPACE, LETTER_T] = utf8('0: T');
const [EARLIEST, LATEST] = [midnight(1000, 1, 1), midnight(9999, 12, 31)];

const digit = (byte: number): number => (byte >= ZERO && byte <= ZERO + 9 ? byte - ZERO : NaN);
const pair = (bytes: Uint8Array, at: number): number => digit(bytes[at]) * 10 + digit(bytes[at + 1]);

/**
 * Reads times from bytes as microseconds. Patterns define the spellings; to spare them, the parser
 * remembers the text around the last `HH:MM:SS`, which in a log seldom changes from row to row.
 */
export class TimeParser {
  readonly evidence = noEvidence();
  /** The offset that the last time was written with, or NaN. */
  offset = NaN;
  private readonly clock: Clock;
  private readonly patterns: RegExp[];
  private readonly dates = new Map<string, { date: number; offset: number }>();
  private readonly last = new ByteBuffer();
  private lastWall = NaN;
  /** Where `HH:MM:SS` stands in the last text, or -1. */
  private clockAt = -1;
  private fractionEnd = 0;
  private lastDate = NaN;
  private lastOffset = NaN;

  constructor(private readonly plan: TimePlan) {
    this.clock = new Clock(plan.zone);
    this.patterns = patternsFor(plan.format);
  }

  /** NaN if the bytes are not a time. */
  parse(bytes: Uint8Array, view: DataView, start: number, end: number): number {
    let wall = end - start === this.last.length ? this.likeLast(bytes, view, start, end) : NaN;
    if (Number.isNaN(wall)) {
      if (end === start || end - start > LONGEST_TIME) return NaN;
      this.last.length = 0;
      this.last.append(view, start, end);
      wall = this.lastWall = this.read(textOf(bytes, start, end));
    }
    const offset = (this.offset = this.lastOffset);
    if (!Number.isNaN(offset)) return wall - offset;
    return this.plan.zone === undefined || Number.isNaN(wall) ? wall : this.clock.instant(wall);
  }

  parseText(text: string): number {
    const bytes = utf8(text.trim());
    return this.parse(bytes, viewOf(bytes), 0, bytes.length);
  }

  private likeLast(bytes: Uint8Array, view: DataView, start: number, end: number): number {
    const { clockAt, fractionEnd } = this;
    const last = this.last.view;
    if (clockAt < 0) return sameBytes(view, start, last, 0, end - start) ? this.lastWall : NaN;
    const at = start + clockAt;
    if (!sameBytes(view, start, last, 0, clockAt) || bytes[at + 2] !== COLON || bytes[at + 5] !== COLON) {
      return NaN;
    }
    const wall = this.lastDate + timeOfDay(pair(bytes, at), pair(bytes, at + 3), pair(bytes, at + 6));
    if (at + 8 === end) return wall;
    if (!sameBytes(view, start + fractionEnd, last, fractionEnd, end - start - fractionEnd)) return NaN;
    if (fractionEnd === clockAt + 8) return wall;
    let fraction = bytes[at + 8] === last.getUint8(clockAt + 8) ? 0 : NaN;
    for (let i = at + 9, unit = SECOND / 10; i < start + fractionEnd; i++, unit = Math.floor(unit / 10)) {
      fraction += digit(bytes[i]) * unit;
    }
    return wall + fraction;
  }

  /** The wall time of a text, with its offset left in `lastOffset`. */
  private read(text: string): number {
    this.clockAt = -1;
    const { format = '' } = this.plan;
    if (Object.hasOwn(EPOCHS, format)) return this.readNumber(text, EPOCHS[format]);
    const plain = this.patterns.length > 1 && /^(.+[ T])(\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-][\d:]+)?$/.exec(text);
    if (!plain) return this.readByPattern(text);

    // Files in no time order change date on every row, so dates are remembered too.
    const [, date, clock, fraction = '', zone = ''] = plain;
    let known = this.dates.get(date + zone);
    if (!known) {
      known = { date: this.readByPattern(`${date}00:00:00${zone}`), offset: this.lastOffset };
      if (this.dates.size < 100_000) this.dates.set(date + zone, known);
    }
    const { bytes, view, length } = this.last;
    const clockAt = length - zone.length - fraction.length - clock.length;
    const before = bytes[clockAt - 1];
    if (/[午晨上]/.test(date) || (before !== SPACE && before !== LETTER_T)) return this.readByPattern(text);
    [this.lastDate, this.lastOffset] = [known.date, known.offset];
    [this.clockAt, this.fractionEnd] = [clockAt, length - zone.length];
    return this.likeLast(bytes, view, 0, length);
  }

  private readByPattern(text: string): number {
    const folded = text.normalize('NFKC');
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

  private readNumber(text: string, { unit, zero, utc }: (typeof EPOCHS)[string]): number {
    const exact = /^-?\d+([.,]\d+)?$/.test(text) ? Number(text.replace(',', '.')) * unit : NaN;
    // Fractions of a day are too coarse for anything finer than a second.
    const step = unit === DAY ? SECOND : 1;
    const wall = Math.round(exact / step) * step + zero;
    return this.note(wall >= EARLIEST && wall <= LATEST ? wall : NaN, utc ? 0 : NaN, true);
  }

  private note(wall: number, offset: number, hasTimeOfDay: boolean): number {
    this.lastOffset = offset;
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
