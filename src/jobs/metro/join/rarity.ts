import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { clamp, powerOfTwoAtLeast } from '../../../columns/sort.js';
import { MINUTE } from '../../../columns/time/units.js';
import type { Rides } from './rides.js';

// How busy a ride is: the rides on its route in its quarter of an hour, on any date. The counts
// share a hashed table. They only choose which rides to index, so a collision costs time, never a pair.

const PER_QUARTER = 1 / (15 * MINUTE);

/** The table fits the cache, and a sample of the cards is enough to fill it. */
const MAX_COUNTERS = 2 ** 18;
const ROWS_TO_COUNT = 6e6;

export interface Counting {
  readonly size: number;
  /** One card in so many is counted. */
  readonly every: number;
}

export const planCounting = (rows: number): Counting => ({
  size: powerOfTwoAtLeast(clamp(rows, 2 ** 10, MAX_COUNTERS)),
  every: Math.ceil(rows / ROWS_TO_COUNT),
});

function counterOf({ routes, entries, exits }: Rides, ride: number, size: number): number {
  const time = Number.isNaN(entries[ride]) ? exits[ride] : entries[ride];
  return mix(Math.imul(routes[ride], 97) + (((time * PER_QUARTER) | 0) % 96)) & (size - 1);
}

/** The counter of each ride of the sampled cards. */
export function sampleRides(rides: Rides, { size, every }: Counting): Int32Array {
  const { cards, starts } = rides;
  const sample = new IntList();
  for (let card = 0; card < cards.count; card++) {
    if (cards.hash(card) % every !== 0) continue;
    for (let ride = starts[card]; ride < starts[card + 1]; ride++) sample.push(counterOf(rides, ride, size));
  }
  return sample.contents();
}

/** Busyness and place in one number, so that plain sorting puts the rarest rides first. */
const PLACES = 2 ** 27;
export const busynessOf = (key: number): number => Math.floor(key / PLACES);
export const placeOf = (key: number): number => key - busynessOf(key) * PLACES;

/** Leaves the `wanted` rarest of a card's rides at the front of `keys`, rarest first. */
export function pickRarest(
  rides: Rides,
  card: number,
  counters: Int32Array,
  wanted: number,
  keys: Float64Array,
): void {
  const start = rides.starts[card];
  const size = rides.starts[card + 1] - start;
  for (let i = 0; i < size; i++) {
    keys[i] = Math.min(counters[counterOf(rides, start + i, counters.length)], 2 ** 25) * PLACES + i;
  }
  if (wanted > 24) return void keys.subarray(0, size).sort();
  for (let i = 1; i < size; i++) {
    const key = keys[i];
    if (i >= wanted && key > keys[wanted - 1]) continue;
    let at = Math.min(i, wanted);
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}
