import { allocate, copyText } from '../memory';
import { writeVarint } from './bits';

// Snappy compression: literal bytes, and copies of bytes that came before.

/** Copies stay within a block, so that two bytes hold a place. */
const BLOCK: i32 = 1 << 16;
const TABLE_BITS = 14;

function writeLiteral(out: i32, from: i32, length: i32): i32 {
  if (length == 0) return out;
  if (length <= 60) store<u8>(out++, (length - 1) << 2);
  else {
    store<u32>(out, (61 << 2) | ((length - 1) << 8));
    out += 3;
  }
  return inline.always(copyText(out, from, length));
}

function writeCopy(out: i32, distance: i32, length: i32): i32 {
  if (length < 12 && distance < 2048) {
    store<u16>(out, 1 | ((length - 4) << 2) | ((distance >> 8) << 5) | (distance << 8));
    return out + 2;
  }
  for (; length > 0; length -= 64, out += 3)
    store<u32>(out, 2 | ((min(length, 64) - 1) << 2) | (distance << 8));
  return out;
}

/** `table` has the latest place of each hash of four bytes. */
function compressBlock(start: i32, end: i32, table: i32, out: i32): i32 {
  memory.fill(table, 0, 2 << TABLE_BITS);
  let waiting = start;
  let misses: i32 = 0;
  for (let at = start + 1; at <= end - 4;) {
    const word = load<u32>(at);
    const slot = table + 2 * <i32>((word * 0x9e3779b1) >> (32 - TABLE_BITS));
    const earlier = start + <i32>load<u16>(slot);
    store<u16>(slot, at - start);
    if (load<u32>(earlier) != word) {
      // The longer nothing has matched, the more is passed over.
      at += 1 + (misses++ >> 5);
      continue;
    }
    let length: i32 = 4;
    let difference: u64;
    do {
      difference = load<u64>(at + length) ^ load<u64>(earlier + length);
      length += <i32>(ctz(difference) >> 3);
    } while (difference == 0 && at + length < end);
    length = min(length, end - at);
    out = inline.always(writeLiteral(out, waiting, at - waiting));
    out = inline.always(writeCopy(out, at - earlier, length));
    waiting = at += length;
    misses = 0;
  }
  return writeLiteral(out, waiting, end - waiting);
}

/** Like `compressBlock`, but copies only whole values of eight bytes, the first of which is `phase` bytes in. */
function compressValues(start: i32, end: i32, phase: i32, table: i32, out: i32): i32 {
  memory.fill(table, 0, 2 << TABLE_BITS);
  let waiting = start;
  for (let at = start + phase + 8; at <= end - 8;) {
    const value = load<u64>(at);
    const slot = table + 2 * <i32>((value * 0x9e3779b97f4a7c15) >> (64 - TABLE_BITS));
    const earlier = start + <i32>load<u16>(slot);
    store<u16>(slot, at - start);
    if (load<u64>(earlier) != value) {
      at += 8;
      continue;
    }
    let length: i32 = 8;
    while (at + length <= end - 8 && load<u64>(at + length) == load<u64>(earlier + length)) length += 8;
    out = inline.always(writeLiteral(out, waiting, at - waiting));
    out = inline.always(writeCopy(out, at - earlier, length));
    waiting = at += length;
  }
  return writeLiteral(out, waiting, end - waiting);
}

/** Returns where the output ends, which is at most a sixth and 32 bytes longer than the input. */
export function compressSnappy(start: i32, end: i32, out: i32): i32 {
  const table = allocate(2 << TABLE_BITS);
  const phase = (end - start) & 7;
  out = writeVarint(out, end - start);
  // In coordinates and times, short matches take most of the time and save little. A block in the middle shows if so.
  const sample = start + (((end - start) >> 1) & ~7);
  const isLong = end - start > 4 * BLOCK;
  const ofValues = isLong ? compressValues(sample, sample + BLOCK, phase, table, out) - out : BLOCK;
  const ofBytes = isLong ? compressBlock(sample, sample + BLOCK, table, out) - out : 0;
  for (; start < end; start += BLOCK) {
    const stop = min(start + BLOCK, end);
    // Saving less than a seventh is not worth the time of each later reader.
    if (7 * min(ofValues, ofBytes) > 6 * BLOCK) out = writeLiteral(out, start, stop - start);
    else if (9 * ofValues < 10 * ofBytes) out = compressValues(start, stop, phase, table, out);
    else out = compressBlock(start, stop, table, out);
  }
  return out;
}
