import { compareBytes } from './bytes.js';
import type { Texts } from './texts.js';

export function sequence(count: number): Int32Array {
  const numbers = new Int32Array(count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}

/** Sorts `values[start .. end]` in place. Short ranges, the usual kind, allocate nothing. */
export function sortRange(
  values: Int32Array,
  start: number,
  end: number,
  compare: (a: number, b: number) => number,
): void {
  if (end - start > 48) {
    values.subarray(start, end).sort(compare);
    return;
  }
  for (let i = start + 1; i < end; i++) {
    const value = values[i];
    let at = i;
    for (; at > start && compare(values[at - 1], value) > 0; at--) values[at] = values[at - 1];
    values[at] = value;
  }
}

/** Like `sortRange`, in linear time where few values are out of place. */
export function sortNearlySorted(
  values: Int32Array,
  start: number,
  end: number,
  compare: (a: number, b: number) => number,
): void {
  for (let i = start + 1, moves = 0; i < end; i++) {
    const value = values[i];
    let at = i;
    for (; at > start && compare(values[at - 1], value) > 0; at--) values[at] = values[at - 1];
    values[at] = value;
    if ((moves += i - at) > 4 * (i - start) + 256) {
      // A plain array's sort merges the runs that it finds, and calls `compare` faster.
      values.set(Array.from(values.subarray(start, end)).sort(compare), start);
      return;
    }
  }
}

/** Sorts the numbers `values[start .. end]` in place, least first. */
export function sortNumbers(values: Int32Array | Float64Array, start: number, end: number): void {
  if (end - start > 24) {
    values.subarray(start, end).sort();
    return;
  }
  for (let i = start + 1; i < end; i++) {
    const value = values[i];
    let at = i;
    for (; at > start && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
}

/** Turns counts stored at `key + 1` into the place where each key's run begins. */
export function accumulate(starts: Int32Array): void {
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
}

/** How often each key occurs. */
export function countEach(keys: Int32Array, keyCount: number): Int32Array {
  const counts = new Int32Array(keyCount);
  for (let i = 0; i < keys.length; i++) counts[keys[i]]++;
  return counts;
}

/** The values at the given indexes. */
export function pick(values: Int32Array, indexes: Int32Array): Int32Array {
  const picked = new Int32Array(indexes.length);
  for (let i = 0; i < indexes.length; i++) picked[i] = values[indexes[i]];
  return picked;
}

/** The same for records of `width` numbers each. */
export function pickRecords(values: Int32Array, width: number, indexes: Int32Array): Int32Array {
  const picked = new Int32Array(width * indexes.length);
  for (let i = 0, to = 0; i < indexes.length; i++)
    for (let from = width * indexes[i], end = from + width; from < end; from++) picked[to++] = values[from];
  return picked;
}

/** A stable counting sort: the items of key `k` are `order[starts[k] .. starts[k + 1]]`. */
export function groupByKey(keys: Int32Array, keyCount: number): { starts: Int32Array; order: Int32Array } {
  const starts = new Int32Array(keyCount + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  accumulate(starts);
  const next = starts.slice();
  const order = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) order[next[keys[i]]++] = i;
  return { starts, order };
}

/** Each key that occurs, with the indexes at which it does. */
export function* groupsOf(keys: Int32Array, keyCount: number): Generator<[key: number, indexes: Int32Array]> {
  const { starts, order } = groupByKey(keys, keyCount);
  for (let key = 0; key < keyCount; key++) {
    if (starts[key] < starts[key + 1]) yield [key, order.subarray(starts[key], starts[key + 1])];
  }
}

/** The indexes of the texts in byte order: a radix sort from the first byte. */
export function sortedOrder({ bytes, starts, count }: Texts): Int32Array {
  const order = sequence(count);
  const spare = new Int32Array(count);
  const digits = new Uint16Array(count);
  const places = new Int32Array(258);
  const pending = [0, count, 0];
  let depth = 0;
  const compareRest = (a: number, b: number): number =>
    compareBytes(bytes, starts[a] + depth, starts[a + 1], bytes, starts[b] + depth, starts[b + 1]);

  while (pending.length > 0) {
    depth = pending.pop()!;
    const end = pending.pop()!;
    const start = pending.pop()!;
    if (end - start <= 24) {
      sortRange(order, start, end, compareRest);
      continue;
    }
    places.fill(0);
    for (let i = start; i < end; i++) {
      const at = starts[order[i]] + depth;
      // Digit 0 holds the texts that have ended.
      digits[i] = at < starts[order[i] + 1] ? bytes[at] + 1 : 0;
      places[digits[i] + 1]++;
    }
    const allAlike = places[digits[start] + 1] === end - start;
    places[0] = start;
    accumulate(places);
    for (let digit = 1; digit <= 256; digit++) {
      if (places[digit + 1] - places[digit] > 1) pending.push(places[digit], places[digit + 1], depth + 1);
    }
    if (allAlike) continue;
    for (let i = start; i < end; i++) spare[places[digits[i]]++] = order[i];
    for (let i = start; i < end; i++) order[i] = spare[i];
  }
  return order;
}

/** The first whole number in `low .. high` for which a rising test holds, or `high` if none does. */
export function firstWhere(low: number, high: number, holds: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const powerOfTwoAtLeast = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, value)));

export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(high, value));

export const sum = (values: Iterable<number>): number => {
  let total = 0;
  for (const value of values) total += value;
  return total;
};

const DIGIT_BITS = 12;

/** The indexes of unsigned numbers, from the least. Equal ones keep their order, or that of `earlier`. */
export function rankedOrder(keys: Int32Array, earlier?: Int32Array): Int32Array {
  let digits = earlier ? pick(keys, earlier) : keys.slice();
  let order = earlier ? earlier.slice() : sequence(keys.length);
  let nextDigits: Int32Array = new Int32Array(keys.length);
  let nextOrder: Int32Array = new Int32Array(keys.length);
  const places = new Int32Array(2 ** DIGIT_BITS + 1);
  const mask = 2 ** DIGIT_BITS - 1;
  for (let rest = 1; rest !== 0;) {
    rest = 0;
    places.fill(0);
    for (let i = 0; i < digits.length; i++) places[(digits[i] & mask) + 1]++;
    accumulate(places);
    for (let i = 0; i < digits.length; i++) {
      const to = places[digits[i] & mask]++;
      rest |= nextDigits[to] = digits[i] >>> DIGIT_BITS;
      nextOrder[to] = order[i];
    }
    [digits, nextDigits, order, nextOrder] = [nextDigits, digits, nextOrder, order];
  }
  return order;
}

/** For each size, the number of its lot: neighbours share one until they about fill its room. */
export function inLots(sizes: Iterable<number>, room: number): Int32Array {
  let [lot, filled] = [0, 0];
  return Int32Array.from(sizes, (size) => {
    if (filled > 0 && size > 0 && filled + size / 2 > room) [lot, filled] = [lot + 1, 0];
    filled += size;
    return lot;
  });
}
