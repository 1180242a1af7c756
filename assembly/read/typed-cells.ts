import { markEdges, mayNeedCleaning, trim } from '../cells';
import { intern } from '../dictionary';
import { byteAt, copyText, item, setItem } from '../memory';
import { powerOfTen } from '../numbers';

// From a decoded page to a batch. A page is a list of values and, unless each row has its own, a code for each
// row: the number of its value, or -1 for a null. `choose` says which rows the next routine is to take.

const INT32 = 0;
const INT64 = 1;
const DOUBLE = 2;
const CELL = <i32>memory.data(8);

/** Room for the codes of the largest batch. */
const GATHERED = <i32>memory.data(4 * 2048);

let chosen: i32 = 0;
let chosenCount: i32 = 0;
/** The rows have the values that follow the first one's. */
let isRun = false;

export function numberLines(lines: i32, first: i32, count: i32): void {
  let numbers = i32x4.add(i32x4.splat(first), i32x4(0, 1, 2, 3));
  let row: i32 = 0;
  for (const step = i32x4.splat(4); row + 4 <= count; row += 4, numbers = i32x4.add(numbers, step))
    v128.store(lines + 4 * row, numbers);
  for (; row < count; row++) setItem(lines, row, first + row);
}

export function choose(lines: i32, count: i32, first: i32, codes: i32): void {
  const slot = item(lines, 0) - first;
  const hasNoGap = item(lines, count - 1) - item(lines, 0) == count - 1;
  chosen = hasNoGap && codes != 0 ? codes + 4 * slot : GATHERED;
  chosenCount = count;
  isRun = hasNoGap && codes == 0;
  if (isRun) numberLines(GATHERED, slot, count);
  for (let row: i32 = 0; row < count && !hasNoGap; row++)
    setItem(GATHERED, row, codes == 0 ? item(lines, row) - first : item(codes, item(lines, row) - first));
}

export function trimTexts(starts: i32, ends: i32, count: i32): void {
  markEdges(0);
  for (let i: i32 = 0; i < count; i++) {
    if (!inline.always(mayNeedCleaning(item(starts, i), item(ends, i)))) continue;
    setItem(CELL, 0, item(starts, i));
    setItem(CELL, 1, item(ends, i));
    trim(CELL);
    setItem(starts, i, item(CELL, 0));
    setItem(ends, i, item(CELL, 1));
  }
}

/** Each of the two lists has an item for each value, and one before those for the nulls. */
export function pickTexts(valueStarts: i32, valueEnds: i32, starts: i32, ends: i32): void {
  const codes = chosen;
  if (isRun) {
    memory.copy(starts, valueStarts + 4 * item(codes, 0), 4 * chosenCount);
    memory.copy(ends, valueEnds + 4 * item(codes, 0), 4 * chosenCount);
    return;
  }
  for (let at: i32 = 0, end = 4 * chosenCount; at < end; at += 4) {
    const value = 4 * load<i32>(codes + at);
    store<i32>(starts + at, load<i32>(valueStarts + value));
    store<i32>(ends + at, load<i32>(valueEnds + value));
  }
}

/** Gives each row that is not null a cell of one byte, and the others an empty one. */
export function pickPresence(starts: i32, ends: i32): void {
  const place = i32x4.splat(starts);
  const none = i32x4.splat(-1);
  let row: i32 = 0;
  for (const codes = chosen; row + 4 <= chosenCount; row += 4) {
    v128.store(starts + 4 * row, place);
    v128.store(ends + 4 * row, i32x4.sub(place, i32x4.gt_s(v128.load(codes + 4 * row), none)));
  }
  for (; row < chosenCount; row++) {
    setItem(starts, row, starts);
    setItem(ends, row, starts + <i32>(item(chosen, row) >= 0));
  }
}

/** Whether all the numbers lie between two others. NaN does not. */
export function areBetween(values: i32, count: i32, low: f64, high: f64): bool {
  const lows = f64x2.splat(low);
  const highs = f64x2.splat(high);
  let all = i32x4.splat(-1);
  for (let at = values, last = values + 8 * (count - 1); at < last; at += 16)
    all = v128.and(all, v128.and(f64x2.gt(v128.load(at), lows), f64x2.lt(v128.load(at), highs)));
  const last = load<f64>(values + 8 * (count - 1));
  return count == 0 || (i64x2.all_true(all) && last > low && last < high);
}

/** Each value times `factor` over `divisor`, or NaN. With `floors`, the quotient is rounded down. */
export function pickNumbers(values: i32, type: i32, factor: f64, divisor: f64, floors: bool, out: i32): void {
  const codes = chosen;
  if (type == INT64 && divisor == 1) {
    for (let row: i32 = 0, count = chosenCount; row < count; row++) {
      const code = item(codes, row);
      store<f64>(out + 8 * row, code < 0 ? NaN : <f64>load<i64>(values + 8 * code) * factor);
    }
    return;
  }
  for (let row: i32 = 0, count = chosenCount; row < count; row++) {
    const code = item(codes, row);
    let value: f64;
    if (type == DOUBLE) value = load<f64>(values + 8 * code);
    else {
      let whole: i64 = type == INT32 ? item(values, code) : load<i64>(values + 8 * code);
      if (floors) whole = (whole - select<i64>(<i64>divisor - 1, 0, whole < 0)) / <i64>divisor;
      // A quotient of more digits than a double has would be rounded twice.
      value =
        divisor == 1 || floors ? <f64>whole * factor : abs(whole) >> 53 == 0 ? <f64>whole / divisor : NaN;
    }
    // Infinities become NaN, and -0 becomes 0.
    store<f64>(out + 8 * row, select<f64>(NaN, value + (value - value), code < 0));
  }
}

/** Writes each whole number's digits to 24 bytes of `to`. */
export function pickDigits(values: i32, type: i32, to: i32, starts: i32, ends: i32): void {
  for (let row: i32 = 0; row < chosenCount; row++) {
    const code = item(chosen, row);
    const whole: i64 = type == INT64 ? load<i64>(values + 8 * code) : item(values, code);
    let at = (to += 24);
    if (code >= 0) {
      let rest = <u64>abs(whole);
      do {
        const quotient = rest >> 32 == 0 ? (rest * 0xcccccccd) >> 35 : rest / 10;
        store<u8>(--at, 0x30 + rest - 10 * quotient);
        rest = quotient;
      } while (rest > 0);
      if (whole < 0) store<u8>(--at, 0x2d);
    }
    setItem(starts, row, at);
    setItem(ends, row, to);
  }
}

/** Like `internCells`, but each value is looked up once. `known` has its number plus one, or 0. */
export function internCoded(dictionary: i32, starts: i32, ends: i32, kept: i32, known: i32, out: i32): void {
  const codes = chosen;
  for (let row: i32 = 0, count = chosenCount; row < count; row++) {
    if (byteAt(kept + row) == 0) continue;
    const code = item(codes, row);
    if (item(known, code) == 0)
      setItem(known, code, 1 + intern(dictionary, item(starts, row), item(ends, row) - item(starts, row)));
    setItem(out, row, item(known, code) - 1);
  }
}

export function bytesOfCells(starts: i32, ends: i32, count: i32): i32 {
  let total: i32 = 0;
  for (let row: i32 = 0; row < count; row++) total += item(ends, row) - item(starts, row);
  return total;
}

/** It may also say so for one of the three cells after the last. */
export function mayHaveEmptyCell(starts: i32, ends: i32, count: i32): bool {
  let any = i32x4.splat(0);
  for (let at: i32 = 0; at < 4 * count; at += 16)
    any = v128.or(any, i32x4.eq(v128.load(starts + at), v128.load(ends + at)));
  return v128.any_true(any);
}

/** Writes each row as a line of CSV. `cells` has the starts and the ends of each column. */
export function joinCells(cells: i32, width: i32, count: i32, to: i32, starts: i32, ends: i32): void {
  for (let row: i32 = 0; row < count; row++) {
    setItem(starts, row, to);
    for (let cell = cells; cell < cells + 8 * width; cell += 8) {
      const start = item(item(cell, 0), row);
      const end = item(item(cell, 1), row);
      let isPlain = true;
      for (let at = start; at < end && isPlain; at++) {
        const byte = byteAt(at);
        isPlain = byte > 0x2c || (byte != 0x2c && byte != 0x22 && byte != 0x0a && byte != 0x0d);
      }
      if (isPlain) to = copyText(to, start, end - start);
      else {
        store<u8>(to++, 0x22);
        for (let at = start; at < end; at++) {
          if (byteAt(at) == 0x22) store<u8>(to++, 0x22);
          store<u8>(to++, byteAt(at));
        }
        store<u8>(to++, 0x22);
      }
      store<u8>(to++, 0x2c);
    }
    setItem(ends, row, --to);
  }
}

/** INT96 has the nanoseconds of a day, then its Julian number. */
export function pickInstants(values: i32, out: i32): void {
  for (let row: i32 = 0; row < chosenCount; row++) {
    const code = item(chosen, row);
    const days = <f64>load<i32>(values + 12 * code, 8) - 2440588;
    const micros = days * 86400e6 + <f64>(load<u64>(values + 12 * code) / 1000);
    store<f64>(out + 8 * row, select<f64>(NaN, micros, code < 0));
  }
}

/** Each float as the double with the fewest digits that stands for it. Those of unusual sizes are left as NaN. */
export function pickFloats(values: i32, out: i32): void {
  for (let row: i32 = 0; row < chosenCount; row++) {
    const code = item(chosen, row);
    const value = load<f32>(values + 4 * code);
    let found: f64 = NaN;
    for (
      let places: i32 = 0;
      places <= 18 && code >= 0 && abs(value) < 16777216 && found != found;
      places++
    ) {
      const near = floor(<f64>value * powerOfTen(places) + 0.5) / powerOfTen(places);
      if (<f32>near == value) found = near;
    }
    store<f64>(out + 8 * row, found);
  }
}
