import { byteAt, item } from './memory';

// Finds the values of a flat JSON object, where each is its own text: a string with no escape and no space at
// its ends, a plain number, or a word. Any other line is left to `JSON.parse`, in `src/formats/json/line-rows.ts`.

const QUOTE: u32 = 0x22;
const NULL: u32 = 0x6c6c756e;
const TRUE: u32 = 0x65757274;
const FALS: u32 = 0x736c6166;

/** The text must be followed by a line end. */
export function endOfLine(at: i32, newline: u32): i32 {
  const newlines = i8x16.splat(<i8>newline);
  while (!v128.any_true(i8x16.eq(v128.load(at), newlines))) at += 16;
  return at + ctz(i8x16.bitmask(i8x16.eq(v128.load(at), newlines)));
}

function skipSpaces(at: i32): i32 {
  while (byteAt(at) == 0x20) at++;
  return at;
}

/** The closing quote of a string whose text begins here, or 0. A line end always stops the search. */
function endOfString(at: i32): i32 {
  let stops: i32 = 0;
  for (at -= 16; stops == 0;) {
    const bytes = v128.load((at += 16));
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(0x22)), i8x16.eq(bytes, i8x16.splat(0x5c)));
    stops = i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, i8x16.splat(0x20))));
  }
  return byteAt(at + ctz(stops)) == QUOTE ? at + ctz(stops) : 0;
}

/** The first bytes of all the kinds of space beyond ASCII. */
function mayBeginSpace(byte: u32): bool {
  return byte == 0xc2 || byte - 0xe1 < 3 || byte == 0xef;
}

function mayNeedTrimming(start: i32, end: i32): bool {
  if (byteAt(start) == 0x20 || byteAt(end - 1) == 0x20 || mayBeginSpace(byteAt(start))) return true;
  return byteAt(end - 1) >= 0x80 && (mayBeginSpace(byteAt(end - 2)) || mayBeginSpace(byteAt(end - 3)));
}

function skipDigits(at: i32): i32 {
  while (byteAt(at) - 0x30 <= 9) at++;
  return at;
}

/** Where a word ends, or a number with no needless zero; or 0. */
function endOfPlain(at: i32): i32 {
  if (load<u32>(at) == NULL || load<u32>(at) == TRUE) return at + 4;
  if (load<u32>(at) == FALS) return byteAt(at + 4) == 0x65 ? at + 5 : 0;
  const first = at + <i32>(byteAt(at) == 0x2d);
  const point = skipDigits(first);
  if (point == first || (byteAt(first) == 0x30 && point > first + 1)) return 0;
  if (byteAt(point) != 0x2e) return first > at && byteAt(first) == 0x30 ? 0 : point;
  const end = skipDigits(point + 1);
  return end > point + 1 && byteAt(end - 1) != 0x30 ? end : 0;
}

function isSame(a: i32, b: i32, length: i32): bool {
  for (let at: i32 = 0; at < length; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differing != 0) return at + ctz(differing) >= length;
  }
  return true;
}

/**
 * `keys` has two numbers for each of `count`: its address and its length. Its value's start goes to
 * `cells + 2 * stride * key`, and its end `stride` further. False if the line is not such an object.
 */
export function scanObject(start: i32, end: i32, keys: i32, count: i32, cells: i32, stride: i32): bool {
  for (let cell: i32 = 0; cell < 2 * count; cell++) store<i32>(cells + stride * cell, start);
  let at = skipSpaces(start);
  if (byteAt(at) != 0x7b) return false;
  do {
    const name = skipSpaces(at + 1) + 1;
    const nameEnd = byteAt(name - 1) == QUOTE ? endOfString(name) : 0;
    if (nameEnd == 0 || byteAt((at = skipSpaces(nameEnd + 1))) != 0x3a) return false;
    at = skipSpaces(at + 1);
    const isString = <i32>(byteAt(at) == QUOTE);
    const from = at + isString;
    const to = isString ? endOfString(from) : endOfPlain(from);
    if (to == 0 || (isString && mayNeedTrimming(from, to))) return false;
    for (let key: i32 = 0; key < count; key++) {
      if (item(keys, 2 * key + 1) != nameEnd - name) continue;
      if (!inline.always(isSame(item(keys, 2 * key), name, nameEnd - name))) continue;
      store<i32>(cells + 2 * stride * key, from);
      store<i32>(cells + 2 * stride * key + stride, !isString && load<u32>(from) == NULL ? from : to);
    }
    at = skipSpaces(to + isString);
  } while (byteAt(at) == 0x2c);
  return byteAt(at) == 0x7d && skipSpaces(at + 1) == end;
}
