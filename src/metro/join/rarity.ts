import { combine, mix } from '../../columns/bytes.js';
import { clamp, powerOfTwoAtLeast } from '../../columns/sort.js';
import { MINUTE } from '../../table/units.js';
import type { Rides } from './rides.js';

// How busy a ride is: the rides on its route in its quarter of an hour, on any date. The counts
// share a hashed table. They only choose which rides to index, so a collision costs time, never a pair.

const QUARTER = 15 * MINUTE;

export const counterCount = (rides: number): number => powerOfTwoAtLeast(clamp(rides / 2, 2 ** 10, 2 ** 21));

export function counterOf({ routes, entries, exits }: Rides, ride: number, counters: Int32Array): number {
  const time = Number.isNaN(entries[ride]) ? exits[ride] : entries[ride];
  return mix(combine(mix(routes[ride]), (Math.floor(time / QUARTER) | 0) % 96)) & (counters.length - 1);
}

export function countRides(rides: Rides, counters: Int32Array): void {
  for (let ride = 0; ride < rides.routes.length; ride++) counters[counterOf(rides, ride, counters)]++;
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
    keys[i] = Math.min(counters[counterOf(rides, start + i, counters)], 2 ** 25) * PLACES + i;
  }
  if (wanted > 24) return void keys.subarray(0, size).sort();
  for (let i = 1; i < size; i++) {
    const key = keys[i];
    let at = Math.min(i, wanted);
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}
