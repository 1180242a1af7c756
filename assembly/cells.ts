import { APOSTROPHE_FIRST } from './batch';
import { byteAt, item, setItem } from './memory';

// Trims and unquotes cells. A cell is three numbers: its start, its end, and how it is quoted.

export const QUOTE: u32 = 0x22;
export const BACKSLASH: u32 = 0x5c;
const APOSTROPHE: u32 = 0x27;
export const SPACE: u32 = 0x20;
export const CR: u32 = 0x0d;

/** Hive's text has no quoting and no guards. Its null is \N, and Spark writes "" there for an empty cell. */
export const HIVE_DELIMITER: u32 = 0x01;
const HIVE_NULL: u16 = 0x4e5c;
const TWO_QUOTES: u16 = 0x2222;
let isHive = false;

export const QUOTED: i32 = 1;
export const QUOTED_WITH_ESCAPES: i32 = 2;

/** The width in bytes of the ASCII, no-break or ideographic space that begins here, or 0. */
export function spaceAt(at: i32): i32 {
  const byte = byteAt(at);
  if (byte == SPACE || byte - 0x09 <= 4) return 1;
  if (load<u16>(at) == 0xa0c2) return 2;
  return (load<u32>(at) & 0xffffff) == 0x8080e3 ? 3 : 0;
}

export function isBlank(from: i32, to: i32, delimiter: u32): bool {
  for (let at = from; at < to; at++) {
    if (byteAt(at) > SPACE && byteAt(at) != QUOTE && byteAt(at) != delimiter) return false;
  }
  return true;
}

export function trim(cell: i32): void {
  let from = item(cell, 0);
  let to = item(cell, 1);
  while (from < to && spaceAt(from) > 0) from += spaceAt(from);
  while (from < to) {
    if (spaceAt(to - 1) == 1) to -= 1;
    else if (to - from >= 2 && spaceAt(to - 2) == 2) to -= 2;
    else if (to - from >= 3 && spaceAt(to - 3) == 3) to -= 3;
    else break;
  }
  setItem(cell, 0, from);
  setItem(cell, 1, to);
}

function hasQuote(start: i32, end: i32): bool {
  // The closing quote stops the search.
  let quotes: i32 = 0;
  for (start -= 16; quotes == 0;)
    quotes = i8x16.bitmask(i8x16.eq(v128.load((start += 16)), i8x16.splat(<i8>QUOTE)));
  return start + ctz(quotes) < end;
}

/** Returns where the text then ends. */
function unescape(start: i32, end: i32, quoting: i32): i32 {
  const escape = quoting == QUOTED_WITH_ESCAPES ? BACKSLASH : QUOTE;
  let to = start;
  for (let from = start; from < end; from++) {
    if (byteAt(from) == QUOTE) from++;
    else if (byteAt(from) == escape && (byteAt(from + 1) == QUOTE || byteAt(from + 1) == escape)) from++;
    store<u8>(to++, byteAt(from));
  }
  return to;
}

/** Trims and unquotes. Returns the flag for a cell that may hold a guarded formula. */
export function clean(cell: i32): i32 {
  trim(cell);
  if (isHive) {
    const pair = item(cell, 1) - item(cell, 0) == 2 ? load<u16>(item(cell, 0)) : 0;
    if (pair == HIVE_NULL || pair == TWO_QUOTES) setItem(cell, 1, item(cell, 0));
    return 0;
  }
  if (item(cell, 2) != 0) {
    const start = item(cell, 0) + 1;
    const end = item(cell, 1) - 1;
    setItem(cell, 0, start);
    setItem(
      cell,
      1,
      item(cell, 2) == QUOTED && !hasQuote(start, end) ? end : unescape(start, end, item(cell, 2)),
    );
    trim(cell);
  }
  return item(cell, 0) < item(cell, 1) && byteAt(item(cell, 0)) == APOSTROPHE ? APOSTROPHE_FIRST : 0;
}

/** For each byte: 1 if it may begin white space, a quote, a guard or a null, and 2 if it may end white space. */
const EDGES = memory.data(256);

export function markEdges(delimiter: u32): void {
  isHive = delimiter == HIVE_DELIMITER;
  store<u8>(EDGES + BACKSLASH, <u8>isHive);
  memory.fill(EDGES, 3, SPACE + 1);
  store<u8>(EDGES + QUOTE, 1);
  store<u8>(EDGES + APOSTROPHE, 1);
  store<u8>(EDGES + 0xc2, 1);
  store<u8>(EDGES + 0xe3, 1);
  store<u8>(EDGES + 0x80, 2);
  store<u8>(EDGES + 0xa0, 2);
}

export function mayNeedCleaning(from: i32, to: i32): bool {
  return ((load<u8>(byteAt(from), EDGES) & 1) | (load<u8>(byteAt(to - 1), EDGES) & 2)) != 0;
}
