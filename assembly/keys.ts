import { allocateZeroed, byteAt } from './memory';

// Finds the lines of JSON that have a key which no line before them had. Keys are known by hashes of their spellings.

const QUOTE: u32 = 0x22;
const BACKSLASH: u32 = 0x5c;
const SLOT_BITS: u64 = 15;
const SLOTS: i32 = 1 << (<i32>SLOT_BITS);
const MIXER: u64 = 0x9e3779b97f4a7c15;

let table: i32 = 0;
let known: i32 = 0;

export function forgetKeys(): void {
  table = allocateZeroed(8 * SLOTS);
  known = 0;
}

function hashOf(start: i32, end: i32): u64 {
  let hash = <u64>(end - start);
  for (; end - start > 8; start += 8) hash = rotl<u64>((hash ^ load<u64>(start)) * MIXER, 29);
  const last = load<u64>(end - 8) >> (<u64>(8 * (8 - (end - start))));
  return ((hash * MIXER + last) * MIXER) | 1;
}

function isKnown(hash: u64, learns: bool): bool {
  let slot = <i32>(hash >> (64 - SLOT_BITS));
  for (; load<u64>(table + 8 * slot) != 0; slot = (slot + 1) & (SLOTS - 1))
    if (load<u64>(table + 8 * slot) == hash) return true;
  if (learns && 4 * known < 3 * SLOTS) {
    store<u64>(table + 8 * slot, hash);
    known++;
  }
  return learns;
}

/** The next quote, backslash, bracket, brace or line end in 16 bytes, as bits. Also `Y`, `_`, `y` and DEL. */
function marksIn16(at: i32, newlines: v128): u64 {
  const bytes = v128.load(at);
  const brackets = i8x16.eq(v128.or(bytes, i8x16.splat(0x26)), i8x16.splat(0x7f));
  const inStrings = v128.or(i8x16.eq(bytes, i8x16.splat(0x22)), i8x16.eq(bytes, i8x16.splat(0x5c)));
  return i8x16.bitmask(v128.or(v128.or(brackets, inStrings), i8x16.eq(bytes, newlines)));
}

/** Where the first key of a line's own object is that is not known, or 0. With `learns`, all become known. */
export function findNewKey(start: i32, end: i32, newline: u32, learns: bool): i32 {
  const newlines = i8x16.splat(<i8>newline);
  let depth: i32 = 0;
  let open: i32 = 0;
  let escaped: i32 = 0;
  for (let base = start; base < end; base += 64) {
    let marks =
      inline.always(marksIn16(base, newlines)) |
      (inline.always(marksIn16(base + 16, newlines)) << 16) |
      (inline.always(marksIn16(base + 32, newlines)) << 32) |
      (inline.always(marksIn16(base + 48, newlines)) << 48);
    if (end - base < 64) marks &= ((<u64>1) << (end - base)) - 1;
    for (; marks != 0; marks &= marks - 1) {
      const at = base + <i32>ctz(marks);
      const byte = byteAt(at);
      if (byte == QUOTE) {
        if (at == escaped) continue;
        if (open == 0) {
          open = at;
          continue;
        }
        let next = at + 1;
        while (byteAt(next) == 0x20 || byteAt(next) == 0x09) next++;
        // With its opening quote, so that no key is empty.
        if (
          byteAt(next) == 0x3a &&
          depth == 1 &&
          !inline.always(isKnown(inline.always(hashOf(open, at)), learns))
        )
          return open;
        open = 0;
      } else if (byte == newline) depth = open = 0;
      else if (open == 0) depth += <i32>((byte | 0x20) == 0x7b) - <i32>((byte | 0x20) == 0x7d);
      else if (byte == BACKSLASH && at != escaped) escaped = at + 1;
    }
  }
  return 0;
}
