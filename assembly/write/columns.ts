import { intern, newDictionary } from '../dictionary';
import { allocateZeroed, copyText, item, setItem } from '../memory';

// The values of a column on their way to a Parquet page. Each takes eight bytes, and nulls take none: a double,
// a 64-bit integer, or the address and length of a text. `src/formats/parquet/write/` calls these routines.

/** Kind 0 is a double. */
const INT64 = 1;
const INT32 = 2;
const BYTES = 3;

/** A column being filled: its kind, a byte for each row that says if it has a value, and the end of its values. */
const KIND = 0;
const PRESENT = 4;
const END = 8;
const COLUMN: i32 = 12;

/** Adds binary rows to columns that hold `row` rows so far, and returns how many they hold then. */
export function splitRows(at: i32, end: i32, columns: i32, columnCount: i32, row: i32): i32 {
  const last = columns + COLUMN * columnCount;
  for (; at < end; row++) {
    at++;
    for (let column = columns; column < last; column += COLUMN) {
      const kind = load<i32>(column, KIND);
      const to = load<i32>(column, END);
      let isPresent: bool;
      if (kind == BYTES) {
        const length = max(load<i32>(at), 0);
        store<i32>(to, at + 4);
        store<i32>(to, length, 4);
        isPresent = length > 0;
        at += 4 + length;
      } else {
        const value = load<f64>(at);
        if (kind == 0) store<f64>(to, value);
        else store<i64>(to, <i64>value);
        isPresent = value == value;
        at += 8;
      }
      store<u8>(load<i32>(column, PRESENT) + row, isPresent);
      store<i32>(column, to + 8 * <i32>isPresent, END);
    }
  }
  return row;
}

function codeNumbers(values: i32, count: i32, most: i32, codes: i32, distinct: i32): i32 {
  const bits = 33 - clz(most);
  const mask = (1 << bits) - 1;
  const slots = allocateZeroed(4 << bits);
  let found: i32 = 0;
  for (let i = 0; i < count; i++) {
    const value = load<u64>(values + 8 * i);
    let slot = <i32>(((value ^ (value >> 32)) * 0x9e3779b97f4a7c15) >> (64 - bits));
    let taken = item(slots, slot);
    while (taken != 0 && load<u64>(distinct + 8 * (taken - 1)) != value)
      taken = item(slots, (slot = (slot + 1) & mask));
    if (taken == 0) {
      if (found == most) return 0;
      store<u64>(distinct + 8 * found, value);
      setItem(slots, slot, (taken = ++found));
    }
    setItem(codes, i, taken - 1);
  }
  return found;
}

function codeTexts(values: i32, count: i32, most: i32, codes: i32, distinct: i32): i32 {
  const dictionary = newDictionary();
  let found: i32 = 0;
  for (let i = 0; i < count; i++) {
    const code = inline.always(intern(dictionary, item(values, 2 * i), item(values, 2 * i + 1)));
    if (code == found) {
      if (found == most) return 0;
      store<u64>(distinct + 8 * found++, load<u64>(values + 8 * i));
    }
    setItem(codes, i, code);
  }
  return found;
}

/** Lists the distinct values, and gives each value its place among them. Returns their count, or 0 if over `most`. */
export function codeValues(kind: i32, values: i32, count: i32, most: i32, codes: i32, distinct: i32): i32 {
  return kind == BYTES
    ? codeTexts(values, count, most, codes, distinct)
    : codeNumbers(values, count, most, codes, distinct);
}

function isBefore(kind: i32, a: i32, b: i32): bool {
  if (kind == 0) return load<f64>(a) < load<f64>(b);
  if (kind != BYTES) return load<i64>(a) < load<i64>(b);
  const difference = memory.compare(item(a, 0), item(b, 0), min(item(a, 1), item(b, 1)));
  return difference == 0 ? item(a, 1) < item(b, 1) : difference < 0;
}

/** Writes the least and the greatest value to `range`. */
export function findRange(kind: i32, values: i32, count: i32, range: i32): void {
  store<u64>(range, load<u64>(values));
  store<u64>(range, load<u64>(values), 8);
  for (let at = values; at < values + 8 * count; at += 8) {
    if (inline.always(isBefore(kind, at, range))) store<u64>(range, load<u64>(at));
    if (inline.always(isBefore(kind, range + 8, at))) store<u64>(range, load<u64>(at), 8);
  }
}

export function plainSize(kind: i32, values: i32, count: i32): i32 {
  let size = (kind <= INT64 ? 8 : 4) * count;
  if (kind == BYTES) for (let i = 0; i < count; i++) size += item(values, 2 * i + 1);
  return size;
}

/** Parquet's plain encoding. Returns where it ends. */
export function writePlain(kind: i32, values: i32, count: i32, out: i32): i32 {
  if (kind <= INT64) {
    memory.copy(out, values, 8 * count);
    return out + 8 * count;
  }
  for (let at = values; at < values + 8 * count; at += 8) {
    store<i32>(out, item(at, <i32>(kind != INT32)));
    out += 4;
    if (kind == BYTES) out = inline.always(copyText(out, item(at, 0), item(at, 1)));
  }
  return out;
}
