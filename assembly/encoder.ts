import { byteAt, copyText, item } from './memory';
import { powerOfTen } from './numbers';

// Writes rows from columns. Only the usual cases are here: the three routines below, which
// `src/formats/encode/batch-encoder.ts` supplies, spell the rest. The first two return where their text ends.

declare function spellNumber(value: f64, at: i32): i32;
declare function spellText(start: i32, end: i32, at: i32): i32;
/** Fills in the day of a time. */
declare function learnDay(time: f64, day: i32): void;

/** A field is its kind, one or two columns, the text that goes before it, and room for a day. */
const KIND = 0;
const VALUES = 4;
const ENDS = 8;
const LEAD = 12;
const LEAD_LENGTH = 16;
/** For numbers that were read from text: the starts of their cells, or 0. `ENDS` is as `parseNumbers` left it. */
const SPELLED = 20;
const DAY = 24;
const FIELD: i32 = 96;

/** Kind 0 is a number. */
const SECONDS = 1;
const TIME = 2;
const INTEGER = 3;
const TEXT = 4;

/** A day: the times for which it holds, its midnight, and the text before and after the clock. */
const FROM = 0;
const UNTIL = 8;
const MIDNIGHT = 16;
const DATE = 24;
const OFFSET = 40;
const DATE_LENGTH = 56;
const OFFSET_LENGTH = 60;

const QUOTE: u8 = 0x22;
const NULL: u32 = 0x6c6c756e;
const ZEROS: u64 = 0x3030303030303030;
const ROW_MARK = 1;
const NO_TEXT = -1;
/** More than any cell but a text takes. */
const CELL_ROOM = 48;

let written: i32 = 0;

export function encodedEnd(): i32 {
  return written;
}

/** The eight digits of a number, one a byte, the first lowest. All lanes are divided at once. */
function eightDigits(value: u32): u64 {
  const fours: u64 = (<u64>(value / 10000)) | ((<u64>(value % 10000)) << 32);
  const hundreds: u64 = ((fours * 10486) >> 20) & 0x0000007f0000007f;
  const twos: u64 = hundreds | ((fours - 100 * hundreds) << 16);
  const tens: u64 = ((twos * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((twos - 10 * tens) << 8);
}

function writeShort(at: i32, value: u32): i32 {
  const digits = inline.always(eightDigits(value));
  const zeros = <i32>(ctz(digits | ((<u64>1) << 56)) >> 3);
  store<u64>(at, (digits | ZEROS) >> (8 * zeros));
  return at + 8 - zeros;
}

function writeWhole(at: i32, value: u64): i32 {
  if (value < 100000000) return inline.always(writeShort(at, <u32>value));
  at = writeShort(at, <u32>(value / 100000000));
  store<u64>(at, eightDigits(<u32>(value % 100000000)) | ZEROS);
  return at + 8;
}

/** Eight digits that are not all zero, without the zeros at their end. */
function writeFraction(at: i32, value: u32): i32 {
  const digits = inline.always(eightDigits(value));
  store<u64>(at, digits | ZEROS);
  return at + 8 - <i32>(clz(digits) >> 3);
}

/** A whole number under 2^32. Adding 2^52 leaves it in the low bits, which is quicker than a checked conversion. */
function lowBits(whole: f64): u32 {
  return <u32>reinterpret<u64>(whole + 4503599627370496.0);
}

/** The shortest decimal that reads back as the value. One of up to 15 digits is found by trying it. */
function writeNumber(at: i32, value: f64): i32 {
  const size = abs(value);
  let scaled = nearest(size * 1e8);
  let whole: u64;
  let upper: u32;
  let lower: u32 = 0;
  if (size < 1e7 && scaled / 1e8 == size) {
    whole = lowBits(floor(size));
    upper = lowBits(scaled - floor(size) * 1e8);
  } else {
    if (!(size >= 1e-4 && size < 1e15)) return spellNumber(value, at);
    let places = 15;
    while (size >= powerOfTen(15 - places)) places--;
    scaled = nearest(size * powerOfTen(places));
    if (scaled / powerOfTen(places) != size) return spellNumber(value, at);
    whole = <u64>scaled / <u64>powerOfTen(places);
    const fraction = (<u64>scaled % <u64>powerOfTen(places)) * <u64>powerOfTen(16 - places);
    upper = <u32>(fraction / 100000000);
    lower = <u32>(fraction % 100000000);
  }
  store<u8>(at, 0x2d);
  at = inline.always(writeWhole(at + <i32>(value < 0), whole));
  if ((upper | lower) == 0) return at;
  store<u8>(at, 0x2e);
  if (lower == 0) return inline.always(writeFraction(at + 1, upper));
  store<u64>(at + 1, eightDigits(upper) | ZEROS);
  return writeFraction(at + 9, lower);
}

function writeTime(at: i32, time: f64, day: i32): i32 {
  if (!(time >= load<f64>(day, FROM) && time < load<f64>(day, UNTIL))) learnDay(time, day);
  v128.store(at, v128.load(day, DATE));
  at += load<i32>(day, DATE_LENGTH);
  const sinceMidnight = <u64>(<i64>(time - load<f64>(day, MIDNIGHT)));
  const seconds = <u32>(sinceMidnight / 1000000);
  const micros = <u32>(sinceMidnight % 1000000);
  // HH0MM0SS, whose zeros become colons.
  const clock = eightDigits((seconds / 3600) * 1000000 + ((seconds / 60) % 60) * 1000 + (seconds % 60));
  store<u64>(at, clock | 0x30303a30303a3030);
  at += 8;
  if (micros > 0) {
    store<u8>(at, 0x2e);
    store<u64>(at + 1, eightDigits(100 * micros) | ZEROS);
    at += micros % 1000 == 0 ? 4 : 7;
  }
  v128.store(at, v128.load(day, OFFSET));
  return at + load<i32>(day, OFFSET_LENGTH);
}

/** Whether a text may need quotes, escapes or a guard. */
function isAwkward(start: i32, end: i32, delimiter: u32): bool {
  const first = byteAt(start);
  if (first == 0x3d || first == 0x2b || first == 0x2d || first == 0x40 || first == 0x27) return true;
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const marks = v128.or(
      v128.or(i8x16.lt_u(bytes, i8x16.splat(0x20)), i8x16.eq(bytes, i8x16.splat(<i8>delimiter))),
      v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(0x5c))),
    );
    if ((i8x16.bitmask(marks) & ((1 << min(end - at, 16)) - 1)) != 0) return true;
  }
  return false;
}

/**
 * Writes the rows `order[from .. to]` at `out`, as many as fit before `limit`, and returns the first that
 * did not. The last field has only its lead, which ends the row.
 */
export function encodeRows(
  fields: i32,
  fieldCount: i32,
  delimiter: u32,
  json: bool,
  order: i32,
  from: i32,
  to: i32,
  out: i32,
  limit: i32,
): i32 {
  written = out;
  for (; from < to; from++) {
    const row = item(order, from);
    let at = written;
    for (let field = fields; field < fields + FIELD * fieldCount; field += FIELD) {
      const leadLength = load<i32>(field, LEAD_LENGTH);
      if (limit - at < leadLength + CELL_ROOM) return from;
      at = inline.always(copyText(at, load<i32>(field, LEAD), leadLength));
      const kind = load<i32>(field, KIND);
      const values = load<i32>(field, VALUES);
      let isEmpty = false;
      const spelled = load<i32>(field, SPELLED);
      if (spelled != 0 && item(load<i32>(field, ENDS), row) != 0) {
        v128.store(at, v128.load(item(spelled, row)));
        at += item(load<i32>(field, ENDS), row) - item(spelled, row);
      } else if (kind <= TIME) {
        const value = load<f64>(values + 8 * row);
        if (value != value) isEmpty = true;
        else if (kind == TIME) at = writeTime(at, value, field + DAY);
        else if (kind == SECONDS && value == 1e6 * <f64>lowBits(nearest(value * 1e-6)))
          at = inline.always(writeWhole(at, lowBits(nearest(value * 1e-6))));
        else at = inline.always(writeNumber(at, kind == SECONDS ? value / 1e6 : value));
      } else if (kind == INTEGER) {
        at = inline.always(writeWhole(at, <u32>item(values, row)));
      } else if (kind == TEXT) {
        const start = item(values, row);
        const end = item(load<i32>(field, ENDS), row);
        // An escape in JSON takes six bytes.
        if (limit - at < 6 * (end - start) + CELL_ROOM) return from;
        if (start == end) isEmpty = true;
        else if (inline.always(isAwkward(start, end, delimiter))) at = spellText(start, end, at);
        else {
          store<u8>(at, QUOTE);
          at = inline.always(copyText(at + <i32>json, start, end - start));
          store<u8>(at, QUOTE);
          at += <i32>json;
        }
      }
      if (isEmpty && json) {
        store<u32>(at, NULL);
        at += 4;
      }
    }
    written = at;
  }
  return to;
}

/** Like `encodeRows`, in the syntax of `src/formats/encode/binary-rows.ts`. */
export function encodeBinaryRows(
  fields: i32,
  fieldCount: i32,
  order: i32,
  from: i32,
  to: i32,
  out: i32,
  limit: i32,
): i32 {
  written = out;
  for (; from < to; from++) {
    const row = item(order, from);
    let at = written + 1;
    for (let field = fields; field < fields + FIELD * (fieldCount - 1); field += FIELD) {
      const kind = load<i32>(field, KIND);
      const values = load<i32>(field, VALUES);
      if (kind == TEXT) {
        const length = item(load<i32>(field, ENDS), row) - item(values, row);
        if (limit - at < 4 + length) return from;
        store<i32>(at, length == 0 ? NO_TEXT : length);
        at = inline.always(copyText(at + 4, item(values, row), length));
      } else {
        if (limit - at < 8) return from;
        const value = kind == INTEGER ? <f64>item(values, row) : load<f64>(values + 8 * row);
        // As in text, there is only one zero.
        store<f64>(at, value == 0 ? 0 : kind == SECONDS ? value / 1e6 : value);
        at += 8;
      }
    }
    store<u8>(written, ROW_MARK);
    written = at;
  }
  return to;
}
