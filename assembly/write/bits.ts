import { item } from '../memory';

// Parquet's packing of small numbers. Each routine returns where its output ends.

/** Shorter runs of one code are packed with their neighbours. */
const LEAST_RUN = 16;

export function writeVarint(out: i32, value: u32): i32 {
  for (; value >= 0x80; value >>= 7) store<u8>(out++, value | 0x80);
  store<u8>(out, value);
  return out + 1;
}

/** A bit for each byte, which is 0 or 1. */
export function packFlags(flags: i32, count: i32, out: i32): i32 {
  v128.store(flags + count, i8x16.splat(0));
  for (let at = 0; at < count; at += 16)
    store<u16>(out + (at >> 3), i8x16.bitmask(i8x16.neg(v128.load(flags + at))));
  return out + ((count + 7) >> 3);
}

/** Flags as the levels that say which rows have a value: their length, and then one run. */
export function writeLevels(flags: i32, count: i32, areAllSet: bool, out: i32): i32 {
  let end = writeVarint(out + 4, areAllSet ? count << 1 : (((count + 7) >> 3) << 1) | 1);
  if (areAllSet) store<u8>(end++, 1);
  else end = packFlags(flags, count, end);
  store<i32>(out, end - out - 4);
  return end;
}

/** `to - from` is a multiple of 8. */
function packCodes(codes: i32, from: i32, to: i32, width: i32, out: i32): i32 {
  if (from == to) return out;
  out = writeVarint(out, ((to - from) >> 2) | 1);
  let held: u64 = 0;
  for (let bits: i32 = 0; from < to; from++) {
    held |= (<u64>item(codes, from)) << bits;
    bits += width;
    store<u64>(out, held);
    out += bits >> 3;
    held >>= bits & ~7;
    bits &= 7;
  }
  return out;
}

/** The codes of a dictionary with so many entries: their width, and then runs of one code or of packed ones. */
export function writeCodes(codes: i32, count: i32, entries: i32, out: i32): i32 {
  const width = 32 - clz((entries - 1) | 1);
  store<u8>(out++, width);
  memory.fill(codes + 4 * count, 0, 32);
  let waiting: i32 = 0;
  let at: i32 = 0;
  while (at < count) {
    const code = item(codes, at);
    let end = at + 1;
    while (end < count && item(codes, end) == code) end++;
    if (end - at < LEAST_RUN) {
      at += 8;
      continue;
    }
    out = writeVarint(packCodes(codes, waiting, at, width, out), (end - at) << 1);
    store<i32>(out, code);
    out += (width + 7) >> 3;
    waiting = at = end;
  }
  return packCodes(codes, waiting, at, width, out);
}
