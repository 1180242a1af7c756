import { byteAt, item, setItem } from './memory';

// Reads plain decimals, rounded as `Number` rounds them. Whatever else a cell holds is left to
// `src/table/values/numbers.ts`.

const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
]);
/** So many digits always fit a signed 64-bit integer. */
const MOST_DIGITS = 18;

export function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS + 8 * exponent);
}

/** The upper half of a double's bits, so that products of halves are exact. */
function upperHalf(value: f64): f64 {
  const spread = value * 134217729;
  return spread - (spread - value);
}

/** For digits too many for a double: a quotient, corrected by its exact remainder. NaN if too close to call. */
function longQuotient(digits: i64, power: f64): f64 {
  const high = <f64>digits;
  const quotient = high / power;
  const q = upperHalf(quotient);
  const p = upperHalf(power);
  const product = quotient * power;
  const lost = q * p - product + q * (power - p) + (quotient - q) * p + (quotient - q) * (power - p);
  const rest = (high - product - lost + <f64>(digits - <i64>high)) / power;
  return quotient + rest * 0.999999 == quotient + rest * 1.000001 ? quotient + rest : NaN;
}

/** A decimal of any length, a byte at a time. */
function readLong(at: i32, end: i32, mark: u32): f64 {
  const first = at;
  let digits: i64 = 0;
  for (let digit: u32; at < end && (digit = byteAt(at) - 0x30) <= 9; at++) digits = 10 * digits + digit;
  const whole = at - first;
  let places: i32 = 0;
  if (at < end && byteAt(at) == mark) {
    const point = ++at;
    for (let digit: u32; at < end && (digit = byteAt(at) - 0x30) <= 9; at++) digits = 10 * digits + digit;
    places = at - point;
  }
  if (at != end || whole == 0 || whole + places > MOST_DIGITS) return NaN;
  return digits >> 53 == 0 ? <f64>digits / powerOfTen(places) : longQuotient(digits, powerOfTen(places));
}

/** The 16 bytes from offset `n` are set in their last `n` lanes. */
const LAST_LANES = memory.data<i64>([0, 0, -1, -1]);
/** What joins neighbouring digits into twos, fours and eights. Loading these is faster than making them. */
const JOINS = memory.data<i32>([0x0a010a01, 0x00010064, 0x00012710, 0x30303030, 0x09090909]);

/**
 * Writes each cell's value, or NaN, and returns how many are NaN. Unless it is 0, `spelled` gets where the
 * cell's text ends if it is the value as the encoder would write it, zeros at the end aside, and else 0.
 */
export function parseNumbers(starts: i32, ends: i32, count: i32, mark: u32, values: i32, spelled: i32): i32 {
  const twos = v128.load32_splat(JOINS);
  const fours = v128.load32_splat(JOINS, 4);
  const eights = v128.load32_splat(JOINS, 8);
  const zeros = v128.load32_splat(JOINS, 12);
  const nines = v128.load32_splat(JOINS, 16);
  let unread: i32 = 0;
  for (let row: i32 = 0; row < count; row++) {
    const end = item(ends, row);
    const negative = byteAt(item(starts, row)) == 0x2d;
    const start = item(starts, row) + <i32>negative;
    const length = (end - start) & 15;
    // The last 16 bytes at once: the only one that is not a digit may be the mark, with digits before it.
    const last = v128.and(i8x16.sub(v128.load(end - 16), zeros), v128.load(LAST_LANES + length));
    const others = i8x16.bitmask(i8x16.gt_u(last, nines));
    const after = others == 0 ? length : clz(others) - 16;
    const hasMark = <i32>(others != 0);
    const places = after * hasMark;
    let value: f64;
    let spelledEnd: i32 = 0;
    if (
      length == end - start &&
      length > places + hasMark &&
      (others & (others - 1)) == 0 &&
      (others == 0 || byteAt(end - 1 - places) == mark)
    ) {
      const before = v128.and(
        i8x16.sub(v128.load(end - 17), zeros),
        v128.load(LAST_LANES + length - hasMark),
      );
      let digits = v128.bitselect(last, before, v128.load(LAST_LANES + after));
      digits = i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(digits, twos), 8), fours);
      digits = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(digits, digits), eights);
      value =
        (<f64>i32x4.extract_lane(digits, 0) * 1e8 + <f64>i32x4.extract_lane(digits, 1)) / powerOfTen(places);
      if (
        spelled != 0 &&
        mark == 0x2e &&
        value >= 1e-4 &&
        (value < 1 ? length - places == 2 : byteAt(start) != 0x30)
      ) {
        const padding = min(places, clz(i8x16.bitmask(i8x16.neg(last))) - 16);
        spelledEnd = end - padding - (hasMark & (<i32>(padding == places)));
      }
    } else value = readLong(start, end, mark);
    if (spelled != 0) setItem(spelled, row, spelledEnd);
    unread += <i32>(value != value);
    store<f64>(values + 8 * row, negative ? 0 - value : value);
  }
  return unread;
}
