import { firstLanes, headOf, intern } from './dictionary';
import { allocate, byteAt, item, setItem } from './memory';

// A time is a clock, `H:MM` or `HH:MM:SS.ffffff`, with text around it: the date before, and perhaps an
// offset after. That text seldom changes, so it is numbered here and parsed once for each number.

const NO_CLOCK: i32 = -1;
/** A length that no date has. */
const NO_DATE = i32.MIN_VALUE;
const LONGEST_TIME: i32 = 64;
/** A service day's clock runs on past 24:00. */
const LAST_HOUR: i32 = 47;
const COLON: u32 = 0x3a;

function digitAt(at: i32): u32 {
  return byteAt(at) - 0x30;
}

/** Two digits, or else a number too large for any clock. */
function pairAt(at: i32): u32 {
  return select<u32>(10 * digitAt(at) + digitAt(at + 1), 100, max(digitAt(at), digitAt(at + 1)) <= 9);
}

function firstColon(start: i32): i32 {
  const colons = i8x16.splat(<i8>COLON);
  const low = i8x16.bitmask(i8x16.eq(v128.load(start), colons));
  return start + ctz(low | (i8x16.bitmask(i8x16.eq(v128.load(start, 16), colons)) << 16));
}

/** The seconds of eight bytes that are `HH:MM:SS`, or else -1. All their digits are read at once. */
function secondsAt(at: i32): i32 {
  const digits = load<u64>(at) ^ 0x30303a30303a3030;
  // A top bit is set where a digit is over 9, the tens of minutes or seconds are over 5, or a colon is missing.
  if (((digits + 0x767a7f767a7f7676) | digits) & 0x8080808080808080) return -1;
  const pairs = 10 * digits + (digits >> 8);
  const hour = (<i32>pairs) & 0xff;
  return hour > LAST_HOUR
    ? -1
    : 3600 * hour + 60 * ((<i32>(pairs >> 24)) & 0xff) + ((<i32>(pairs >> 48)) & 0xff);
}

/**
 * Writes each cell's clock to `clocks` in microseconds, and to `codes` the number of the text around
 * it, in which a colon stands for the clock if any text follows. A cell with no plain clock gets -1.
 */
export function splitTimes(
  dictionary: i32,
  starts: i32,
  ends: i32,
  count: i32,
  codes: i32,
  clocks: i32,
): void {
  let around: i32 = 0;
  let lastDate = i8x16.splat(0);
  let lastLanes = lastDate;
  let lastLength = NO_DATE;
  let lastCode = 0;
  for (let row: i32 = 0; row < count; row++) {
    const start = item(starts, row);
    const end = item(ends, row);
    // Most often: the date of the row before, and a full clock.
    if (
      end - start - 8 == lastLength &&
      !v128.any_true(v128.and(v128.xor(v128.load(start), lastDate), lastLanes))
    ) {
      const seconds = inline.always(secondsAt(end - 8));
      store<f64>(clocks + 8 * row, <f64>seconds * 1e6);
      setItem(codes, row, lastCode);
      if (seconds >= 0) continue;
    }
    const colon = firstColon(start);
    setItem(codes, row, NO_CLOCK);
    if (colon == start || colon + 3 > end || byteAt(colon) != COLON || end - start > LONGEST_TIME) continue;

    const twoDigits = colon - start >= 2 && digitAt(colon - 2) <= 9;
    const clockStart = colon - 1 - <i32>twoDigits;
    const hour = twoDigits ? pairAt(clockStart) : digitAt(clockStart);
    const minute = pairAt(colon + 1);
    let second: u32 = 0;
    let micros: u32 = 0;
    let at = colon + 3;
    if (at + 3 <= end && byteAt(at) == COLON) {
      second = pairAt(at + 1);
      at += 3;
      if (at + 2 <= end && byteAt(at) == 0x2e && digitAt(at + 1) <= 9) {
        let unit: u32 = 100000;
        for (at++; at < end && digitAt(at) <= 9; unit /= 10) micros += unit * digitAt(at++);
      }
    }
    if (hour > (twoDigits ? <u32>LAST_HOUR : 9) || minute > 59 || second > 59) continue;
    store<f64>(clocks + 8 * row, <f64>((hour * 60 + minute) * 60 + second) * 1e6 + <f64>micros);

    const before = clockStart - start;
    if (at == end) {
      const date = headOf(start, before);
      if (before != lastLength || v128.any_true(v128.xor(date, lastDate))) {
        lastCode = intern(dictionary, start, before);
        lastDate = date;
        lastLanes = firstLanes(before);
        lastLength = before > 16 ? NO_DATE : before;
      }
      setItem(codes, row, lastCode);
      continue;
    }
    if (around == 0) around = allocate(2 * LONGEST_TIME);
    for (let i: i32 = 0; i < before; i += 16) v128.store(around + i, v128.load(start + i));
    store<u8>(around + before, COLON);
    for (let i: i32 = 0; i < end - at; i += 16) v128.store(around + before + 1 + i, v128.load(at + i));
    setItem(codes, row, intern(dictionary, around, before + 1 + end - at));
  }
}
