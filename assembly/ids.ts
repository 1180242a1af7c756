import { firstLanes } from './dictionary';
import { byteAt, item, setItem } from './memory';

// Passes the ids that are surely ordinary. The rest are left to `src/table/ids.ts`, which has the rule.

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

function lanesOf(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

/** The lanes of `*`, `+`, `#`, `X`, `x` and `.`, and of the first bytes of `•`, `●`, `×` and `＊`. */
function oddLanes(bytes: v128): v128 {
  const signs = v128.or(lanesOf(v128.or(bytes, i8x16.splat(1)), 0x2b), lanesOf(bytes, 0x23));
  const marks = v128.or(lanesOf(v128.or(bytes, i8x16.splat(0x20)), 0x78), lanesOf(bytes, 0x2e));
  const leads = v128.or(v128.or(lanesOf(bytes, 0xe2), lanesOf(bytes, 0xc3)), lanesOf(bytes, 0xef));
  return v128.or(v128.or(signs, marks), leads);
}

/** Points, accents and a lone X are common, so a text that has one of the odd bytes gets a closer look. */
function looksOdd(start: i32, end: i32): bool {
  if (byteAt(start + 1) == POINT) return true;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if ((byte | 1) == 0x2b || byte == 0x23 || byte == 0xe2 || byte == 0xef) return true;
    if (load<u16>(at) == 0x97c3 || ((load<u32>(at) | 0x202020) & 0xffffff) == 0x787878) return true;
    if (byte == POINT && byteAt(at + 1) == ZERO && byteAt(end - 1) == ZERO) return true;
  }
  return false;
}

/**
 * Takes a fraction of zeros off each whole number, and sets `doubtful` for the cells that may be no ids.
 * Returns whether there is any. With `isCut`, so is every long id that ends in zero.
 */
export function screenIds(starts: i32, ends: i32, doubtful: i32, count: i32, isCut: bool): bool {
  let any = false;
  for (let row: i32 = 0; row < count; row++) {
    const start = item(starts, row);
    const end = item(ends, row);
    const first = byteAt(start);
    let odd = i8x16.splat(0);
    let varied = i8x16.splat(0);
    for (let at = start; at < end; at += 16) {
      const bytes = v128.and(v128.load(at), inline.always(firstLanes(end - at)));
      odd = v128.or(odd, inline.always(oddLanes(bytes)));
      // A filler has one character, in either case, and separators.
      const isPlain = v128.andnot(
        i8x16.ge_u(bytes, i8x16.splat(0x30)),
        v128.or(lanesOf(bytes, 0x3a), lanesOf(bytes, 0x5f)),
      );
      varied = v128.or(
        varied,
        v128.andnot(isPlain, lanesOf(v128.or(bytes, i8x16.splat(0x20)), (<u8>first) | 0x20)),
      );
    }
    let isDoubtful =
      !v128.any_true(varied) || first < ZERO || first == 0x3f || first == 0x5c || first == 0x5f;
    if (v128.any_true(odd)) {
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
