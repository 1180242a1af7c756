import { firstLanes } from './dictionary';
import { byteAt, item, setItem } from './memory';

// Passes the ids that are surely ordinary. The rest are left to `src/table/values/ids.ts`, which has the rule.

const ZERO: u32 = 0x30;
const POINT: u32 = 0x2e;
const WORD_BITS: i32 = 14;
/** Set where a known word has the same first two bytes and last byte. */
const WORDS = memory.data(1 << WORD_BITS);

function wordSlot(start: i32, length: i32): i32 {
  const outline = (<u32>load<u16>(start)) | (byteAt(start + length - 1) << 16) | 0x202020;
  return <i32>((outline * 0x9e3779b1) >> (32 - WORD_BITS));
}

export function addIdWord(start: i32, length: i32): void {
  store<u8>(wordSlot(start, length), 1, WORDS);
}

/** Where a whole number of up to 15 digits ends, if a point and zeros follow it; or else `end`. */
function endOfWhole(start: i32, end: i32): i32 {
  let point = end - 1;
  while (point > start && byteAt(point) == ZERO) point--;
  const first = start + <i32>(byteAt(start) == 0x2d);
  if (byteAt(point) != POINT || point == end - 1 || point <= first || point - first > 15) return end;
  for (let at = first; at < point; at++) if (byteAt(at) - ZERO > 9) return end;
  return point;
}

// A byte's kinds are the bits that the tables of its two halves share:
//   0x01 `#`, `*`, `+` and `.`      0x10 below `0`
//   0x02 the first byte of `×`      0x20 `:`
//   0x04 those of `•`, `●` and `＊`  0x40 `_`
//   0x80 `X` and `x`
const BY_LOW = memory.data<u8>([
  0x10, 0x10, 0x14, 0x13, 0x10, 0x10, 0x10, 0x10, 0x90, 0x10, 0x31, 0x11, 0x10, 0x10, 0x11, 0x54,
]);
const BY_HIGH = memory.data<u8>([0x10, 0x10, 0x11, 0x20, 0, 0xc0, 0, 0x80, 0, 0, 0, 0, 0x02, 0, 0x04, 0]);
/** Half a byte, the odd kinds, the separators, and a letter's case. Loaded once, they stay in registers, where a constant is made anew at each use. */
const MASKS = memory.data<u32>([0x0f0f0f0f, 0x07070707, 0x70707070, 0x20202020]);

/** Points and accents are common, so a text that has one of the odd bytes gets a closer look. */
function looksOdd(start: i32, end: i32): bool {
  if (byteAt(start + 1) == POINT) return true;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if ((byte | 1) == 0x2b || byte == 0x23 || byte == 0xe2 || byte == 0xef) return true;
    if (load<u16>(at) == 0x97c3 || ((load<u32>(at) | 0x202020) & 0xffffff) == 0x787878) return true;
    if (byte == POINT && byteAt(at + 1) == POINT) return true;
    if (byte == POINT && byteAt(at + 1) == ZERO && byteAt(end - 1) == ZERO) return true;
  }
  return false;
}

/**
 * Takes a fraction of zeros off each whole number, and sets `doubtful` for the cells that may be no ids.
 * Returns whether there is any. With `isCut`, so is every long id that ends in zero.
 */
export function screenIds(starts: i32, ends: i32, doubtful: i32, count: i32, isCut: bool): bool {
  const byLow = v128.load(BY_LOW);
  const byHigh = v128.load(BY_HIGH);
  const half = v128.load32_splat(MASKS);
  const oddKinds = v128.load32_splat(MASKS, 4);
  const separators = v128.load32_splat(MASKS, 8);
  const lower = v128.load32_splat(MASKS, 12);
  let any = false;
  for (let row: i32 = 0; row < count; row++) {
    const start = item(starts, row);
    const end = item(ends, row);
    const first = byteAt(start);
    const leading = v128.or(v128.load8_splat(start), lower);
    let odd = i8x16.splat(0);
    let varied = i8x16.splat(0);
    let pairsOfX: i32 = 0;
    for (let at = start; at < end; at += 16) {
      const bytes = v128.and(v128.load(at), inline.always(firstLanes(end - at)));
      const kinds = v128.and(
        i8x16.swizzle(byLow, v128.and(bytes, half)),
        i8x16.swizzle(byHigh, v128.and(i16x8.shr_u(bytes, 4), half)),
      );
      const xs = i8x16.bitmask(kinds);
      pairsOfX |= xs & (xs >> 1);
      odd = v128.or(odd, v128.and(kinds, oddKinds));
      // A filler has one character, in either case, and separators.
      const isPlain = i8x16.eq(v128.and(kinds, separators), i8x16.splat(0));
      varied = v128.or(varied, v128.andnot(isPlain, i8x16.eq(v128.or(bytes, lower), leading)));
    }
    let isDoubtful =
      !v128.any_true(varied) || first < ZERO || first == 0x3f || first == 0x5c || first == 0x5f;
    if (pairsOfX != 0 || v128.any_true(odd)) {
      const whole = endOfWhole(start, end);
      if (whole < end) {
        // Judged again, as the whole number.
        setItem(ends, row--, whole);
        continue;
      }
      isDoubtful = isDoubtful || looksOdd(start, end);
    }
    isDoubtful =
      isDoubtful || (start < end && load<u8>(inline.always(wordSlot(start, end - start)), WORDS) != 0);
    isDoubtful = isDoubtful || (isCut && end - start > 15 && byteAt(end - 1) == ZERO);
    isDoubtful = isDoubtful && start < end;
    store<u8>(doubtful + row, isDoubtful);
    any = any || isDoubtful;
  }
  return any;
}
