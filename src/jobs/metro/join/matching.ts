import { type MatchRule, type Rides, sameRide } from './rides.js';

const NONE = -1;

/**
 * The largest one-to-one matching between the rides of two cards. Taking the first free ride would
 * do for taps, but tables of trips may overlap in time and inferred trips lack one, so a ride that
 * finds its matches taken looks for an augmenting path.
 */
export class Matcher {
  /** How many pairs of cards have been matched. */
  rounds = 0;
  /** By ride of the second card: its partner, valid where `matchedIn` is this round. */
  private partners = new Int32Array(0);
  private matchedIn = new Float64Array(0);
  private seenIn = new Float64Array(0);
  private reachedFrom = new Int32Array(0);
  /** By ride of the first card. */
  private chosen = new Int32Array(0);
  private windows = new Int32Array(0);
  private queue = new Int32Array(0);
  private search = 0;

  constructor(private readonly rule: MatchRule) {}

  /** The rides that two cards share, or some number below `required` if they share fewer. */
  shared(a: Rides, cardA: number, b: Rides, cardB: number, required: number): number {
    const isSmaller = a.starts[cardA + 1] - a.starts[cardA] <= b.starts[cardB + 1] - b.starts[cardB];
    return isSmaller ? this.match(a, cardA, b, cardB, required) : this.match(b, cardB, a, cardA, required);
  }

  /** For each ride of the first card, the ride of the second that it is matched with, or -1. Both count from 0. */
  pairs(a: Rides, cardA: number, b: Rides, cardB: number): Int32Array {
    this.match(a, cardA, b, cardB, 0);
    return this.chosen.slice(0, a.starts[cardA + 1] - a.starts[cardA]);
  }

  private match(a: Rides, cardA: number, b: Rides, cardB: number, required: number): number {
    const startA = a.starts[cardA];
    const startB = b.starts[cardB];
    const sizeA = a.starts[cardA + 1] - startA;
    const sizeB = b.starts[cardB + 1] - startB;
    if (Math.max(sizeA, sizeB) > this.queue.length) this.grow(2 * Math.max(sizeA, sizeB));
    let timed = sizeB;
    while (timed > 0 && Number.isNaN(b.entries[startB + timed - 1])) timed--;
    this.rounds++;
    this.search++;
    let shared = 0;
    for (let i = 0, window = 0; i < sizeA && shared + sizeA - i >= required; i++) {
      const hasEntry = !Number.isNaN(a.entries[startA + i]);
      window = hasEntry ? this.windowStart(a, startA + i, b, startB + window, startB + timed) - startB : 0;
      this.windows[i] = window;
      this.chosen[i] = NONE;
      if (this.augment(i, a, startA, b, startB, timed, sizeB)) shared++;
    }
    return shared;
  }

  /** The first ride in `low .. high` that is not too early to match. It is usually close to `low`. */
  private windowStart(a: Rides, i: number, b: Rides, low: number, high: number): number {
    const earliest = a.entries[i] - this.rule.tolerance;
    const route = this.rule.tolerance === 0 ? a.routes[i] : -Infinity;
    for (let step = 0; low < high; step = 2 * step + 1) {
      const probe = Math.min(low + step, (low + high) >>> 1);
      if (b.entries[probe] < earliest || (b.entries[probe] === earliest && b.routes[probe] < route))
        low = probe + 1;
      else high = probe;
    }
    return low;
  }

  /** Searches breadth first from one ride. What a failed search has seen stays useless until one succeeds. */
  private augment(
    from: number,
    a: Rides,
    startA: number,
    b: Rides,
    startB: number,
    timed: number,
    sizeB: number,
  ): boolean {
    const { rule, queue, partners, matchedIn, seenIn, reachedFrom, rounds, search } = this;
    queue[0] = from;
    for (let head = 0, tail = 1; head < tail; head++) {
      const i = queue[head];
      const latest = a.entries[startA + i] + rule.tolerance;
      const route = rule.tolerance === 0 ? a.routes[startA + i] : Infinity;
      for (let j = this.windows[i]; j < sizeB; j++) {
        const entry = b.entries[startB + j];
        // Past the window, only the rides with no entry are left.
        if (entry > latest || (entry === latest && b.routes[startB + j] > route)) j = timed - 1;
        else if (seenIn[j] !== search && sameRide(rule, a, startA + i, b, startB + j)) {
          seenIn[j] = search;
          reachedFrom[j] = i;
          if (matchedIn[j] !== rounds) return this.flip(j);
          queue[tail++] = partners[j];
        }
      }
    }
    return false;
  }

  private flip(free: number): true {
    this.matchedIn[free] = this.rounds;
    for (let j = free; j !== NONE;) {
      const i = (this.partners[j] = this.reachedFrom[j]);
      const released = this.chosen[i];
      this.chosen[i] = j;
      j = released;
    }
    this.search++;
    return true;
  }

  private grow(size: number): void {
    [this.matchedIn, this.seenIn] = [new Float64Array(size), new Float64Array(size)];
    [this.partners, this.reachedFrom] = [0, 0].map(() => new Int32Array(size));
    [this.chosen, this.windows, this.queue] = [0, 0, 0].map(() => new Int32Array(size));
  }
}
