import { byteAt, item, setItem } from '../memory';

// The encodings of Parquet's pages. A routine that finds a page damaged returns -1.

/** Where the last varint ended. */
let after: i32 = 0;

function varintAt(at: i32): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0; shift < 70; shift += 7) {
    value |= (<u64>(byteAt(at) & 0x7f)) << shift;
    if (byteAt(at++) < 0x80) break;
  }
  after = at;
  return value;
}

function zigzagAt(at: i32): i64 {
  const value = varintAt(at);
  return (value >> 1) ^ -(value & 1);
}

function unpackFour(bits: u64, width: i32, mask: i32, out: i32): void {
  store<i32>(out, (<i32>bits) & mask);
  store<i32>(out, (<i32>(bits >>= width)) & mask, 4);
  store<i32>(out, (<i32>(bits >>= width)) & mask, 8);
  store<i32>(out, (<i32>(bits >> width)) & mask, 12);
}

/** Runs of one number and runs of packed bits. Returns the largest of the `count` numbers. */
export function unpackRuns(at: i32, end: i32, width: i32, out: i32, count: i32): i32 {
  if (width > 31) return -1;
  const mask = (1 << width) - 1;
  const start = out;
  for (const last = out + 4 * count; out < last;) {
    if (at >= end) return -1;
    const header = varintAt(at);
    const isPacked = header & 1;
    const length = <i32>min<u64>((header >> 1) << (3 * isPacked), (last - out) >> 2);
    const stop = out + 4 * length;
    if (isPacked) {
      if (<u64>length * width > 8 * <u64>max(0, end - after)) return -1;
      at = after;
      for (; out < stop; out += 32, at += width) {
        if (width <= 14) {
          inline.always(unpackFour(load<u64>(at), width, mask, out));
          inline.always(unpackFour(load<u64>(at + (width >> 1)) >> (4 * (width & 1)), width, mask, out + 16));
        } else {
          for (let i: i32 = 0, bit: i32 = 0; i < 8; i++, bit += width)
            setItem(out, i, (<i32>(load<u64>(at + (bit >> 3)) >> (bit & 7))) & mask);
        }
      }
    } else {
      const value = load<i32>(after) & mask;
      at = after + ((width + 7) >> 3);
      for (const values = i32x4.splat(value); out < stop; out += 16) v128.store(out, values);
    }
    out = stop;
  }
  // The last group of packed bits may be filled up with anything.
  v128.store(out, i32x4.splat(0));
  let largest = i32x4.splat(0);
  for (let number = start; number < out; number += 16) largest = i32x4.max_s(largest, v128.load(number));
  largest = i32x4.max_s(largest, i32x4.shuffle(largest, largest, 2, 3, 0, 1));
  return max(i32x4.extract_lane(largest, 0), i32x4.extract_lane(largest, 1));
}

/** Whether the first run has `count` times this level, as in a column with no null. */
export function isOneRun(at: i32, level: u32, count: i32): bool {
  const header = varintAt(at);
  return (header & 1) == 0 && header >> 1 >= <u64>count && byteAt(after) == level;
}

export function countLevel(levels: i32, count: i32, level: i32): i32 {
  let found: i32 = 0;
  for (let i: i32 = 0; i < count; i++) found += <i32>(item(levels, i) == level);
  return found;
}

/** Moves the codes of the `present` values to their places among the nulls, which get -1. Without codes, it numbers them. */
export function spreadCodes(
  levels: i32,
  count: i32,
  level: i32,
  codes: i32,
  present: i32,
  hasCodes: bool,
): void {
  for (let i = count - 1; i >= 0; i--) {
    const isThere = item(levels, i) == level;
    present -= <i32>isThere;
    setItem(codes, i, isThere ? (hasCodes ? item(codes, present) : present) : -1);
  }
}

/** Writes `count` numbers of `bytes` each, from their packed differences. Returns where those end. */
export function unpackDeltas(at: i32, end: i32, out: i32, count: i32, bytes: i32): i32 {
  const blockSize = varintAt(at);
  const parts = varintAt(after);
  if (parts == 0 || parts > blockSize || blockSize > 1 << 24 || varintAt(after) != <u64>count) return -1;
  const partSize = <i32>(blockSize / parts);
  let value = zigzagAt(after);
  at = after;
  store<i64>(out, value);
  for (let done: i32 = 1; done < count;) {
    if (at >= end) return -1;
    const least = zigzagAt(at);
    const widths = after;
    at = widths + <i32>parts;
    for (let part: i32 = 0; part < <i32>parts && done < count && at <= end; part++) {
      const width = <i32>byteAt(widths + part);
      const length = min(partSize, count - done);
      if (width > 64 || (length * width) >> 3 > end - at) return -1;
      const mask: u64 = width == 0 ? 0 : (<u64>-1) >> (64 - width);
      for (let bit: i32 = 0, stop = done + length; done < stop; bit += width) {
        const low = load<u64>(at + (bit >> 3)) >> (bit & 7);
        const high = (load<u64>(at + (bit >> 3), 8) << 1) << (63 - (bit & 7));
        store<i64>(out + bytes * done++, (value += least + ((low | high) & mask)));
      }
      at += (partSize * width) >> 3;
    }
  }
  return at;
}

/** Finds texts that each follow their length. The lengths become zeros, so that the page can be checked as UTF-8. */
export function findTexts(at: i32, end: i32, count: i32, starts: i32, ends: i32): i32 {
  for (let i: i32 = 0; i < count; i++) {
    const length = load<u32>(at);
    if (end - at < 4 || length > <u32>(end - at - 4)) return -1;
    store<u32>(at, 0);
    setItem(starts, i, at + 4);
    setItem(ends, i, (at += 4 + length));
  }
  return at;
}
