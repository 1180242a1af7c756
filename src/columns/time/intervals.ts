import type { Clock } from './clock.js';
import { DAY } from './units.js';

/** Cuts each day of the local clock into intervals of one length, from midnight. The last of a day may be shorter. */
export class Intervals {
  constructor(
    readonly length: number,
    private readonly clock: Clock,
  ) {}

  /** The time on the local clock since midnight. */
  ofDay(time: number): number {
    const wall = this.clock.local(time);
    return wall - DAY * Math.floor(wall / DAY);
  }

  startOf(time: number): number {
    const ofDay = this.ofDay(time);
    const since = ofDay - this.length * Math.floor(ofDay / this.length);
    // The clocks may have changed since it began.
    return this.clock.offsetAt(time) === this.clock.offsetAt(time - since)
      ? time - since
      : this.clock.instant(this.clock.local(time) - since);
  }
}
