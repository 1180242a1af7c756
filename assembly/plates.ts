import { byteAt, copyText, item, setItem } from './memory';

// Makes the keys of usual plates: Latin letters, digits and Chinese characters, with at least one digit that
// is not zero. Any other is left to `src/plates/reads/plate.ts`, which has the rule.

const SEPARATOR: u8 = 0x1f;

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
    else return 0;
  }
  return digits == 0 ? 0 : to;
}

/** Row `r` gets the key at `keys + r * room`, and its end or 0. Neither part may be longer than `most`. */
export function makePlateKeys(
  plateStarts: i32,
  plateEnds: i32,
  typeStarts: i32,
  typeEnds: i32,
  count: i32,
  most: i32,
  keys: i32,
  room: i32,
  keyEnds: i32,
): void {
  for (let row: i32 = 0; row < count; row++) {
    const typeLength = item(typeEnds, row) - item(typeStarts, row);
    const fits = max(typeLength, item(plateEnds, row) - item(plateStarts, row)) <= most;
    let end = fits ? inline.always(fold(item(plateStarts, row), item(plateEnds, row), keys + room * row)) : 0;
    if (end != 0) {
      store<u8>(end, SEPARATOR);
      end = inline.always(copyText(end + 1, item(typeStarts, row), typeLength));
    }
    setItem(keyEnds, row, end);
  }
}
