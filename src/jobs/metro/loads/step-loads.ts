import type { Intervals } from '../../../columns/time/intervals.js';
import { MINUTE } from '../../../columns/time/units.js';

const REMEMBERED_MINUTES = 2 ** 14;
const NO_MINUTE = -(2 ** 31);

/** The parts of passengers on each step of a network, in a row for each interval. */
export class StepLoads {
  private parts = new Float64Array(0);
  /** By the minute at which its interval starts, where each row begins. */
  private readonly rows = new Map<number, number>();
  /** By the low bits of a minute: the latest that had them, and its row. */
  private readonly remembered = new Int32Array(2 * REMEMBERED_MINUTES).fill(NO_MINUTE);

  constructor(
    private readonly width: number,
    private readonly intervals: Intervals,
  ) {}

  get bytes(): number {
    return 8 * this.width * this.rows.size;
  }

  /** `steps` has each step, and then the seconds from its start to the exit, which count `pace` times. */
  add(steps: Int32Array, first: number, end: number, amount: number, exited: number, pace: number): void {
    const { remembered } = this;
    let { parts } = this;
    for (let at = first; at < end; at += 2) {
      const minute = Math.floor((exited - pace * steps[at + 1]) / 60) | 0;
      const slot = 2 * (minute & (REMEMBERED_MINUTES - 1));
      if (remembered[slot] !== minute) parts = this.remember(slot, minute);
      parts[remembered[slot + 1] + steps[at]] += amount;
    }
  }

  /** Gives each row, which is good until `clear`. */
  forEach(visit: (minute: number, parts: Float64Array) => void): void {
    for (const [minute, row] of this.rows) visit(minute, this.parts.subarray(row, row + this.width));
  }

  clear(): void {
    this.parts.fill(0, 0, this.width * this.rows.size);
    this.rows.clear();
    this.remembered.fill(NO_MINUTE);
  }

  private remember(slot: number, minute: number): Float64Array<ArrayBuffer> {
    const [{ rows, width, parts }, start] = [
      this,
      Math.round(this.intervals.startOf(minute * MINUTE) / MINUTE),
    ];
    if (!rows.has(start)) rows.set(start, width * rows.size);
    if (width * rows.size > parts.length) (this.parts = new Float64Array(2 * width * rows.size)).set(parts);
    this.remembered[slot] = minute;
    this.remembered[slot + 1] = rows.get(start)!;
    return this.parts;
  }
}
