import { FLAGS, ROW_END } from './batch';
import { clean, mayNeedCleaning, QUOTE, SPACE } from './cells';
import { item, setItem } from './memory';

// Plain rows have no quote, and just the header's number of cells. So the ends of all their cells can be
// listed first, with no branch on where a row ends, and then be dealt out a column at a time.

const MOST_STOPS: i32 = 6144;
/** The byte before the first row, then each delimiter and line end. */
const STOPS = <i32>memory.data(4 * (MOST_STOPS + 80));
const CELL = <i32>memory.data(12);

function placesOf(byte: v128, a: v128, b: v128, c: v128, d: v128): u64 {
  const low = i8x16.bitmask(i8x16.eq(a, byte)) | (i8x16.bitmask(i8x16.eq(b, byte)) << 16);
  const high = i8x16.bitmask(i8x16.eq(c, byte)) | (i8x16.bitmask(i8x16.eq(d, byte)) << 16);
  return (<u64>(<u32>low)) | ((<u64>high) << 32);
}

/** Lists four of the set bits, or nonsense where there are fewer. Returns the rest. */
function listFour(to: i32, base: i32, bits: u64): u64 {
  store<i32>(to, base + <i32>ctz(bits));
  store<i32>(to, base + <i32>ctz((bits &= bits - 1)), 4);
  store<i32>(to, base + <i32>ctz((bits &= bits - 1)), 8);
  store<i32>(to, base + <i32>ctz((bits &= bits - 1)), 12);
  return bits & (bits - 1);
}

/**
 * Lists the stops of up to `capacity` lines without a quote, and returns how many lines. They are plain
 * if a line end stands before each `startOfPlainRow`.
 */
export function findPlainRows(
  start: i32,
  end: i32,
  delimiter: u32,
  newline: u32,
  width: i32,
  capacity: i32,
): i32 {
  const delimiters = i8x16.splat(<i8>delimiter);
  const newlines = i8x16.splat(<i8>newline);
  const quotes = i8x16.splat(<i8>QUOTE);
  let count: i32 = 0;
  let rows: i32 = 0;
  let followsStop: u64 = 1;
  setItem(STOPS, 0, start - 1);
  for (let base = start; end - base >= 64 && count < MOST_STOPS; base += 64) {
    const a = v128.load(base);
    const b = v128.load(base, 16);
    const c = v128.load(base, 32);
    const d = v128.load(base, 48);
    const early = v128.or(i8x16.eq(a, quotes), i8x16.eq(b, quotes));
    if (v128.any_true(v128.or(early, v128.or(i8x16.eq(c, quotes), i8x16.eq(d, quotes))))) return 0;
    const lineEnds = inline.always(placesOf(newlines, a, b, c, d));
    if (rows + <i32>popcnt(lineEnds) > capacity) break;
    rows += <i32>popcnt(lineEnds);
    let bits = lineEnds | inline.always(placesOf(delimiters, a, b, c, d));
    // A run of spaces is one delimiter, and no empty cell.
    if (delimiter == SPACE && (bits & ((bits << 1) | followsStop)) != 0) return 0;
    followsStop = bits >> 63;
    let to = STOPS + 4 * (count + 1);
    count += <i32>popcnt(bits);
    bits = inline.always(listFour(to, base, bits));
    do bits = inline.always(listFour((to += 16), base, bits));
    while (bits != 0);
  }
  return rows * width <= count ? rows : 0;
}

export function startOfPlainRow(row: i32, width: i32): i32 {
  return item(STOPS, row * width) + 1;
}

/** Writes the starts of one cell of each row to a column of the batch, and the ends to the next. */
export function fillPlainCells(
  batch: i32,
  capacity: i32,
  rows: i32,
  width: i32,
  cell: i32,
  column: i32,
): void {
  const starts = batch + 4 * column * capacity;
  const ends = starts + 4 * capacity;
  const flags = batch + 4 * FLAGS * capacity;
  let before = STOPS + 4 * cell;
  // The last cell ends with its row, before any CR.
  let after = cell == width - 1 ? batch + 4 * ROW_END * capacity : before + 4;
  const step = cell == width - 1 ? 4 : 4 * width;
  for (let row: i32 = 0; row < rows; row++, before += 4 * width, after += step) {
    const from = load<i32>(before) + 1;
    const to = load<i32>(after);
    setItem(starts, row, from);
    setItem(ends, row, to);
    if (!inline.always(mayNeedCleaning(from, to))) continue;
    setItem(CELL, 0, from);
    setItem(CELL, 1, to);
    setItem(flags, row, item(flags, row) | clean(CELL));
    setItem(starts, row, item(CELL, 0));
    setItem(ends, row, item(CELL, 1));
  }
}
