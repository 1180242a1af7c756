import { copyText, item, setItem } from '../memory';

// Features on their way to a file, by the million. `src/formats/features/records.ts` describes a record, and
// `src/formats/encode/binary-rows.ts` a binary row. Each routine takes what is whole between `at` and `end`, up to
// `most` rows, and returns where it stopped.

/** Writes the text of a time at an address, and returns where it ends. */
declare function spellTime(time: f64, at: i32): i32;

const NULL: u8 = 0;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const TEXT: u8 = 4;
const WKB: u8 = 6;
const HEAD = 8;
const LEAD = 5;

let made = 0;

/** Of the last call: the bytes of its records, or the number of its cells. */
export function featuresMade(): i32 {
  return made;
}

/** A column: its kind and, for times, the minute of the last one and the address of its text. */
const KIND = 0;
const LAST_TEXT = 4;
const LAST_MINUTE = 8;
const COLUMN: i32 = 16;
/** Kind 0 is a number. */
const TIME = 1;
const WORDS = 2;
const LINE = 3;
/** Where the seconds are in `2018-09-01T08:00:00`. */
const SECONDS_AT = 17;

/** Neighbouring rows are mostly of one minute, whose text is copied. Returns where it ends. */
function writeTime(column: i32, time: f64, to: i32): i32 {
  const minute = floor(time / 6e7);
  const seconds = <i32>((time - minute * 6e7) / 1e6);
  const isWhole = minute * 6e7 + <f64>seconds * 1e6 == time;
  const digits = <u16>(0x3030 + seconds / 10 + 256 * (seconds % 10));
  const last = load<i32>(column, LAST_TEXT);
  if (last != 0 && isWhole && minute == load<f64>(column, LAST_MINUTE)) {
    const end = copyText(to, last, load<i32>(last - 4));
    store<u16>(to, digits, SECONDS_AT);
    return end;
  }
  const end = spellTime(time, to);
  // Old offsets from UTC have seconds of their own.
  store<i32>(column, isWhole && load<u16>(to, SECONDS_AT) == digits ? to : 0, LAST_TEXT);
  store<f64>(column, minute, LAST_MINUTE);
  return end;
}

/** Binary rows as records. The geometry is the last column if that is a line, and else the columns `x` and `y`. */
export function recordsOfRows(
  at: i32,
  end: i32,
  most: i32,
  out: i32,
  columns: i32,
  count: i32,
  x: i32,
  y: i32,
  cells: i32,
): i32 {
  const hasLine = load<i32>(columns + COLUMN * (count - 1), KIND) == LINE;
  let to = out;
  for (; most > 0; most--) {
    let next = at + 1;
    for (let number = 0; number < count && next <= end; number++) {
      setItem(cells, number, next);
      if (load<i32>(columns + COLUMN * number, KIND) < WORDS) next += 8;
      else next += next + 4 > end ? 4 : 4 + max(load<i32>(next), 0);
    }
    if (next > end) break;
    at = next;

    const record = to;
    const wkb = record + HEAD + LEAD;
    store<i32>(record, HEAD, 4);
    store<u8>(record, WKB, HEAD);
    store<u8>(wkb, 1);
    store<i32>(wkb, hasLine ? 2 : 1, 1);
    if (hasLine) {
      const line = item(cells, count - 1);
      store<i32>(wkb, load<i32>(line) / 16, 5);
      to = copyText(wkb + 9, line + 4, load<i32>(line));
    } else {
      store<f64>(wkb, load<f64>(item(cells, x)), 5);
      store<f64>(wkb, load<f64>(item(cells, y)), 13);
      to = wkb + 21;
    }
    store<i32>(wkb - 4, to - wkb);
    if (hasLine && to == wkb + 9) {
      store<u8>(record, NULL, HEAD);
      to = record + HEAD + 1;
    }
    for (let number = 0; number < count - <i32>hasLine; number++) {
      const column = columns + COLUMN * number;
      const kind = load<i32>(column, KIND);
      const cell = item(cells, number);
      if (kind == WORDS ? load<i32>(cell) < 0 : !isFinite(load<f64>(cell))) store<u8>(to++, NULL);
      else if (kind == 0) {
        store<u8>(to, NUMBER);
        store<f64>(to, load<f64>(cell), 1);
        to += 9;
      } else {
        const text = to + LEAD;
        store<u8>(to, TEXT);
        to =
          kind == TIME
            ? writeTime(column, load<f64>(cell), text)
            : inline.always(copyText(text, cell + 4, load<i32>(cell)));
        store<i32>(text - 4, to - text);
      }
    }
    store<i32>(record, to - record);
  }
  made = to - out;
  return at;
}

// SQLite's serial types. From `BLOB` on, they also tell the length.
const INT16 = 2;
const INT32 = 4;
const INT64 = 6;
const REAL = 7;
const ZERO = 8;
const BLOB = 12;
/** `GP`, version 1, little-endian and no envelope. The system's number and the WKB follow. */
const GEOMETRY_START = 0x01005047;

function varintBytes(value: i32): i32 {
  return value < 128 ? 1 : (31 - clz(value)) / 7 + 1;
}

function writeVarint(at: i32, value: i32): i32 {
  for (let shift = 7 * (varintBytes(value) - 1); shift > 0; shift -= 7)
    store<u8>(at++, (value >> shift) | 128);
  store<u8>(at, value & 127);
  return at + 1;
}

/** One that a double would round comes as text. */
function integerIn(cell: i32): i64 {
  if (load<u8>(cell) == NUMBER) return <i64>load<f64>(cell, 1);
  const isNegative = load<u8>(cell, LEAD) == 0x2d;
  let value: i64 = 0;
  for (let i = <i32>isNegative; i < load<i32>(cell, 1); i++)
    value = 10 * value + <i64>load<u8>(cell + i, LEAD) - 0x30;
  return isNegative ? -value : value;
}

function serialOf(cell: i32, isInteger: bool): i32 {
  const tag = load<u8>(cell);
  if (tag < NUMBER) return tag == NULL ? 0 : ZERO + <i32>(tag == TRUE);
  if (!isInteger) return tag == NUMBER ? REAL : BLOB + 1 + 2 * load<i32>(cell, 1);
  const value = integerIn(cell);
  return value == <i64>(<i16>value) ? INT16 : value == <i64>(<i32>value) ? INT32 : INT64;
}

function bytesOfSerial(serial: i32): i32 {
  return serial >= BLOB ? (serial - BLOB) >> 1 : serial >= ZERO ? 0 : serial >= INT64 ? 8 : serial;
}

function afterCell(cell: i32): i32 {
  const tag = load<u8>(cell);
  return cell + (tag < NUMBER ? 1 : tag == NUMBER ? 9 : LEAD + load<i32>(cell, 1));
}

/**
 * Records as the cells of a GeoPackage layer's leaves: each row's size and number, the serial types of its values,
 * and their bytes. `ends` gets where each ends, and `kinds` a bit for each kind of geometry, by the thousands of its type.
 */
export function cellsOfRecords(
  at: i32,
  end: i32,
  most: i32,
  to: i32,
  ends: i32,
  kinds: i32,
  areIntegers: i32,
  system: i32,
  row: i32,
): i32 {
  for (made = 0; made < most && at + HEAD <= end && load<i32>(at) <= end - at; at += load<i32>(at)) {
    const geometry = at + load<i32>(at, 4);
    const values = afterCell(geometry);
    const last = at + load<i32>(at);
    const blob = load<u8>(geometry) == NULL ? 0 : BLOB + 2 * (8 + load<i32>(geometry, 1));
    let header = 1 + varintBytes(blob);
    let size = bytesOfSerial(blob);
    for (let cell = values, flag = areIntegers; cell < last; cell = afterCell(cell)) {
      const serial = inline.always(serialOf(cell, load<bool>(flag++)));
      header += varintBytes(serial);
      size += bytesOfSerial(serial);
    }
    // The header's length counts itself.
    header += varintBytes(header + varintBytes(header));
    const start = writeVarint(writeVarint(to, header + size), ++row);
    // The key is the row's number, which its value does not repeat.
    let entry = writeVarint(writeVarint(writeVarint(start, header), 0), blob);
    to = start + header;
    if (blob > 0) {
      store<i32>(to, GEOMETRY_START);
      store<i32>(to, system, 4);
      to = inline.always(copyText(to + 8, geometry + LEAD, load<i32>(geometry, 1)));
      const thousands = load<i32>(geometry, LEAD + 1) / 1000;
      setItem(kinds, 0, item(kinds, 0) | (1 << thousands));
    }
    for (let cell = values, flag = areIntegers; cell < last; cell = afterCell(cell)) {
      const serial = inline.always(serialOf(cell, load<bool>(flag++)));
      const length = bytesOfSerial(serial);
      entry = inline.always(writeVarint(entry, serial));
      if (serial >= BLOB) inline.always(copyText(to, cell + LEAD, length));
      else if (length > 0)
        store<i64>(
          to,
          bswap<i64>(serial == REAL ? load<i64>(cell, 1) : integerIn(cell) << (64 - 8 * length)),
        );
      to += length;
    }
    setItem(ends, made++, to);
  }
  return at;
}
