import { usageError } from '../../errors.js';
import { firstWhere } from '../sort.js';
import { parseOffset } from './calendar.js';
import { DAY, SECOND } from './units.js';

interface DayOffsets {
  readonly before: number;
  readonly change: number;
  readonly after: number;
}

/**
 * Converts between stored times and what a clock on the wall showed. With a zone, stored times are
 * instants. Without one they are the wall's times as written, and nothing is converted.
 */
export class Clock {
  /** NaN where the offset changes through the year. */
  private readonly fixed: number;
  private readonly format?: Intl.DateTimeFormat;
  private readonly days = new Map<number, DayOffsets>();

  constructor(readonly zone?: string) {
    this.fixed = zone === undefined ? 0 : parseOffset(zone);
    if (!Number.isNaN(this.fixed)) return;
    try {
      this.format = new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' });
    } catch {
      throw usageError(`--timezone ${zone}: give a zone such as Asia/Shanghai, UTC or +08:00.`);
    }
  }

  offsetAt(instant: number): number {
    if (!this.format) return this.fixed;
    const day = Math.floor(instant / DAY);
    const { before, change, after } = this.days.get(day) ?? this.learn(day);
    return instant < change ? before : after;
  }

  local(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** The one instant at which the wall showed this. NaN in an hour that the clocks repeat or skip. */
  onlyInstant(wall: number): number {
    if (!this.format) return wall - this.fixed;
    const before = this.offsetAt(wall - DAY);
    if (before === this.offsetAt(wall + DAY)) return wall - before;
    const instants = this.instants(wall);
    return instants.length === 1 ? instants[0] : NaN;
  }

  /** Each instant at which the wall showed this, in order. */
  instants(wall: number): number[] {
    const offsets = new Set([this.offsetAt(wall - DAY), this.offsetAt(wall + DAY)]);
    return [...offsets].map((offset) => wall - offset).filter((instant) => this.local(instant) === wall);
  }

  /** When the wall first showed this, or jumped past it. */
  instant(wall: number): number {
    const instant = this.onlyInstant(wall);
    if (!Number.isNaN(instant)) return instant;
    const start = Math.floor((wall - DAY) / SECOND);
    const hasPassed = (second: number): boolean => this.local(second * SECOND) >= wall;
    return this.instants(wall).at(0) ?? firstWhere(start, start + 2 * 86_400, hasPassed) * SECOND;
  }

  private learn(day: number): DayOffsets {
    const ask = (second: number): number =>
      parseOffset(
        this.format!.format(second * 1000)
          .split(' ')
          .at(-1)!,
      );
    const [first, last] = [day * 86_400, (day + 1) * 86_400];
    const [before, after] = [ask(first), ask(last)];
    const change = before === after ? last : firstWhere(first, last, (second) => ask(second) === after);
    const offsets = { before, change: change * SECOND, after };
    this.days.set(day, offsets);
    return offsets;
  }
}
