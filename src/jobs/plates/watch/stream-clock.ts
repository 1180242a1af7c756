import { DAY } from '../../../columns/time/units.js';

/** So many reads in a row that jump ahead always move the clock. */
const STREAK = 8;
/** When so many more reads have been late than not, it is the clock that is wrong. */
const LATE_MAJORITY = 1000;

/**
 * The time that a stream has reached, judged from its reads, some of which are wrongly dated. It follows
 * the latest read. A jump of over a day needs a second read to confirm it. Once a camera that runs fast has
 * made most reads late, every jump beyond the lateness needs a streak.
 */
export class StreamClock {
  now = -Infinity;
  isWary = false;
  /** A streak has just moved the clock to the least of its times, though they may be days apart. */
  hasJumped = false;
  /** The times of the latest reads, if all of them were jumps. */
  private readonly streak: number[] = [];
  private lateLead = 0;

  constructor(private readonly lateness: number) {}

  /** Whether the latest read was a jump that is yet to be confirmed. */
  get isInDoubt(): boolean {
    return this.streak.length > 0;
  }

  /** Returns whether the read is late. */
  observe(time: number): boolean {
    const { streak } = this;
    this.hasJumped = streak.length + 1 === STREAK && time - this.now > DAY;
    if (time - this.now > (this.isWary ? this.lateness : DAY)) {
      const previous = streak.at(-1) ?? NaN;
      streak.push(time);
      if (!this.isWary && Math.abs(time - previous) <= DAY) this.jumpTo(Math.max(time, previous));
      else if (streak.length === STREAK) this.jumpTo(Math.min(...streak));
    } else {
      if (streak.length > 0) streak.length = 0;
      if (time > this.now) this.now = time;
    }
    const isLate = time < this.now - this.lateness;
    this.lateLead = Math.max(0, this.lateLead + (isLate ? 1 : -1));
    if (this.lateLead >= LATE_MAJORITY) [this.now, this.isWary, this.lateLead] = [time, true, 0];
    return isLate;
  }

  private jumpTo(time: number): void {
    this.now = time;
    this.streak.length = 0;
  }
}
