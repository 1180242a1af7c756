import { byteAt, item } from './memory';

// Reads plain decimals, rounded as `Number` rounds them. Whatever else a cell holds is left to
// `src/table/numbers.ts`.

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

/** Writes each cell's value, or NaN. Returns how many are NaN. */
export function parseNumbers(starts: i32, ends: i32, count: i32, mark: u32, values: i32): i32 {
  let unread: i32 = 0;
  for (let row: i32 = 0; row < count; row++) {
    const end = item(ends, row);
    let at = item(starts, row);
    const negative = byteAt(at) == 0x2d;
    const first = (at += <i32>negative);
    let digits: i64 = 0;
    for (let digit: u32; at < end && (digit = byteAt(at) - 0x30) <= 9; at++) digits = 10 * digits + digit;
    const whole = at - first;
    let places: i32 = 0;
    if (at < end && byteAt(at) == mark) {
      const point = ++at;
      for (let digit: u32; at < end && (digit = byteAt(at) - 0x30) <= 9; at++) digits = 10 * digits + digit;
      places = at - point;
    }
    let value: f64 = NaN;
    if (at == end && whole > 0 && whole + places <= MOST_DIGITS) {
      value = digits >> 53 == 0 ? <f64>digits / powerOfTen(places) : longQuotient(digits, powerOfTen(places));
    }
    unread += <i32>(value != value);
    store<f64>(values + 8 * row, negative ? 0 - value : value);
  }
  return unread;
}
