import { byteAt, item, setItem } from './memory';

// Splits lines at ASCII and ideographic white space, and at the byte 2 that parts the items of an array in Hive's text.

/** The width in bytes of the space that begins here, or 0. */
function spaceAt(at: i32): i32 {
  const byte = byteAt(at);
  if (byte == 0x20 || byte == 0x02 || byte - 0x09 <= 4) return 1;
  return (load<u32>(at) & 0xffffff) == 0x8080e3 ? 3 : 0;
}

/** How many of the next 16 bytes come before one that may begin a space. */
function plainBytesAt(at: i32): i32 {
  const bytes = v128.load(at);
  const stops = v128.or(i8x16.le_u(bytes, i8x16.splat(0x20)), i8x16.eq(bytes, i8x16.splat(<i8>0xe3)));
  return ctz(i8x16.bitmask(stops) | 0x10000);
}

/** Lists where each word starts and ends, and in `totals` how many there are up to the end of each row. */
export function splitWords(
  rowStarts: i32,
  rowEnds: i32,
  count: i32,
  starts: i32,
  ends: i32,
  totals: i32,
): i32 {
  let words: i32 = 0;
  for (let row: i32 = 0; row < count; row++) {
    const end = item(rowEnds, row);
    for (let start = item(rowStarts, row), at = start; start < end;) {
      at = min(at + inline.always(plainBytesAt(at)), end);
      const space = at == end ? 1 : inline.always(spaceAt(at));
      if (space == 0) {
        at++;
        continue;
      }
      setItem(starts, words, start);
      setItem(ends, words, at);
      words += <i32>(at > start);
      start = at += space;
    }
    setItem(totals, row, words);
  }
  return words;
}
