import { combine, mix } from './bytes.js';

/** Seeded random numbers. The same seeds give the same numbers on every machine. */
export class Random {
  private state = 0;

  constructor(...seeds: number[]) {
    for (const seed of seeds) this.state = mix(combine(this.state + 1, seed));
  }

  /** In [0, 1). */
  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return (mix(this.state) >>> 0) / 2 ** 32;
  }

  /** A whole number in [0, count). */
  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Bell-shaped, and never more than three deviations from the mean. */
  around(mean: number, deviation: number): number {
    return mean + deviation * 2 * (this.next() + this.next() + this.next() - 1.5);
  }
}
