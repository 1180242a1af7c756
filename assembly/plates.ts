import { byteAt, item, setItem } from './memory';

// Folds the usual plates: Latin letters and their look-alikes, digits and Chinese characters, with at least
// one digit that is not zero. Any other is left to `src/jobs/plates/read/plate.ts`, which has the rule.

/** For each character of two bytes, the Latin letter that it is taken for, or 0. */
const LATIN = memory.data(0x800);

export function addPlateLetter(character: i32, latin: i32): void {
  store<u8>(character, latin, LATIN);
}

/** Returns where the folded plate ends, or 0. */
function fold(at: i32, end: i32, to: i32): i32 {
  let digits: i32 = 0;
  while (at < end) {
    const byte = byteAt(at);
    const isLetter = <i32>((byte | 0x20) - 0x61 < 26);
    if (isLetter | (<i32>(byte - 0x30 < 10))) {
      store<u8>(to++, byte & ~(isLetter << 5));
      digits |= <i32>(byte - 0x31 < 9);
      at++;
    } else if (byte - 0xe4 < 6) {
      store<u32>(to, load<u32>(at));
      to += 3;
      at += 3;
    } else if (byte == 0x20 || byte == 0x2d || byte == 0x2e) at++;
    else if (load<u16>(at) == 0xb7c2) at += 2;
    else {
      const latin = byte >> 5 == 6 ? load<u8>(((byte & 0x1f) << 6) | (byteAt(at + 1) & 0x3f), LATIN) : 0;
      if (latin == 0) return 0;
      store<u8>(to++, latin);
      at += 2;
    }
  }
  return digits == 0 ? 0 : to;
}

/** Row `r` gets its plate at `plates + r * room`, and that one's end or 0. No cell may be longer than `most`. */
export function foldPlates(
  starts: i32,
  ends: i32,
  count: i32,
  most: i32,
  plates: i32,
  room: i32,
  plateEnds: i32,
): void {
  for (let row: i32 = 0; row < count; row++) {
    const start = item(starts, row);
    const end = item(ends, row);
    setItem(plateEnds, row, end - start <= most ? inline.always(fold(start, end, plates + room * row)) : 0);
  }
}
