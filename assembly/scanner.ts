import { allocate, byteAt, item, setItem } from './memory';

// Splits delimited text into cells. The text must be followed by a line end. Cells are unquoted in place.

/** A batch is a table of numbers: these columns, then the start and the end of each used cell. */
const LINE: i32 = 0;
const ROW_START: i32 = 1;
const ROW_END: i32 = 2;
const CELL_COUNT: i32 = 3;
const FLAGS: i32 = 4;
const FIRST_CELL: i32 = 5;

const BAD_QUOTING: i32 = 1;
const BAD_FIELD_COUNT: i32 = 2;
const REPEATED_HEADER: i32 = 4;
const APOSTROPHE_FIRST: i32 = 8;

/** A quote that is still open at the end of a line after this many bytes is a stray one. */
const MAX_QUOTED_BYTES: i32 = 1 << 20;

const QUOTE: u32 = 0x22;
const APOSTROPHE: u32 = 0x27;
const SPACE: u32 = 0x20;
const CR: u32 = 0x0d;

/** What `skipQuoted` gives in place of a position. */
const NOT_QUOTED: i32 = 0;
const STRAY_QUOTE: i32 = 1;
const UNFINISHED: i32 = 2;

let position: i32 = 0;
let end: i32 = 0;
let isFinal = false;
let delimiter: u32 = 0;
let newline: u32 = 0;
let width: i32 = 0;
let header: i32 = 0;
let headerLength: i32 = 0;
let countsInnerLines = true;
let lines: i32 = 0;
let innerLines: i32 = 0;
let unfinished: i32 = 0;
/** Three numbers for each cell of the current row: its start, its end, and whether it is quoted. */
let cells: i32 = 0;

export function startScan(
  text: i32,
  length: i32,
  final: bool,
  delimiterByte: u32,
  newlineByte: u32,
  columns: i32,
  headerText: i32,
  headerBytes: i32,
  byRecord: bool,
): void {
  position = text;
  end = text + length;
  isFinal = final;
  delimiter = delimiterByte;
  newline = newlineByte;
  width = columns;
  header = headerText;
  headerLength = headerBytes;
  countsInnerLines = !byRecord;
  lines = unfinished = 0;
  cells = allocate(12 * width);
  markEdges();
}

export function linesScanned(): i32 {
  return lines;
}

/** Where the record that runs past the text begins, or 0. */
export function unfinishedAt(): i32 {
  return unfinished;
}

/** The width in bytes of the ASCII, no-break or ideographic space that begins here, or 0. */
function spaceAt(at: i32): i32 {
  const byte = byteAt(at);
  if (byte == SPACE || byte - 0x09 <= 4) return 1;
  if (load<u16>(at) == 0xa0c2) return 2;
  return (load<u32>(at) & 0xffffff) == 0x8080e3 ? 3 : 0;
}

/** The position after the quote that closes the cell, or why there is none. */
function skipQuoted(open: i32): i32 {
  let breaks: i32 = 0;
  for (let at = open + 1; at < end; at++) {
    if (byteAt(at) == newline) {
      if (at - open >= MAX_QUOTED_BYTES) return STRAY_QUOTE;
      breaks++;
    }
    if (byteAt(at) != QUOTE || byteAt(++at) == QUOTE) continue;
    let next = at;
    while (byteAt(next) != delimiter && byteAt(next) != newline && spaceAt(next) == 1) next++;
    // Text that merely begins with a quoted word, like "The Pit" Bar, is taken as it stands.
    if (byteAt(next) != delimiter && byteAt(next) != newline) return breaks > 0 ? STRAY_QUOTE : NOT_QUOTED;
    innerLines += breaks;
    return at;
  }
  return isFinal ? STRAY_QUOTE : UNFINISHED;
}

function isBlank(from: i32, to: i32): bool {
  for (let at = from; at < to; at++) {
    if (byteAt(at) > SPACE && byteAt(at) != QUOTE && byteAt(at) != delimiter) return false;
  }
  return true;
}

function trim(cell: i32): void {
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

/** Trims and unquotes. Returns the flag for a cell that may hold a guarded formula. */
function clean(cell: i32): i32 {
  trim(cell);
  if (item(cell, 2) != 0) {
    const start = item(cell, 0) + 1;
    let to = start;
    for (let from = start; from < item(cell, 1) - 1; from += byteAt(from) == QUOTE ? 2 : 1) {
      store<u8>(to++, byteAt(from));
    }
    setItem(cell, 0, start);
    setItem(cell, 1, to);
    trim(cell);
  }
  return item(cell, 0) < item(cell, 1) && byteAt(item(cell, 0)) == APOSTROPHE ? APOSTROPHE_FIRST : 0;
}

/** For each byte: 1 if it may begin white space, a quote or a guard, and 2 if it may end white space. */
const EDGES = memory.data(256);

function markEdges(): void {
  memory.fill(EDGES, 3, SPACE + 1);
  store<u8>(EDGES + QUOTE, 1);
  store<u8>(EDGES + APOSTROPHE, 1);
  store<u8>(EDGES + 0xc2, 1);
  store<u8>(EDGES + 0xe3, 1);
  store<u8>(EDGES + 0x80, 2);
  store<u8>(EDGES + 0xa0, 2);
}

function mayNeedCleaning(from: i32, to: i32): bool {
  return ((load<u8>(byteAt(from), EDGES) & 1) | (load<u8>(byteAt(to - 1), EDGES) & 2)) != 0;
}

function stopsIn16(at: i32): u64 {
  const bytes = v128.load(at);
  return i8x16.bitmask(
    v128.or(i8x16.eq(bytes, i8x16.splat(<i8>delimiter)), i8x16.eq(bytes, i8x16.splat(<i8>newline))),
  );
}

/** One bit for each of 64 bytes, set where it is a delimiter or a line end. */
function stopsAt(at: i32): u64 {
  return (
    inline.always(stopsIn16(at)) |
    (inline.always(stopsIn16(at + 16)) << 16) |
    (inline.always(stopsIn16(at + 32)) << 32) |
    (inline.always(stopsIn16(at + 48)) << 48)
  );
}

/** Fills a batch with up to `capacity` rows, and returns how many. Empty lines are not rows. */
export function scanRows(batch: i32, capacity: i32, used: i32, usedCount: i32): i32 {
  // The ends of cells that are yet to be passed, in the 64 bytes from `base`.
  let base = position;
  let stops = stopsAt(base);
  let row: i32 = 0;
  while (row < capacity && position < end) {
    const rowStart = position;
    let at = rowStart;
    let count: i32 = 0;
    let flags: i32 = 0;
    innerLines = 0;
    do {
      let start = at;
      let quoted: i32 = 0;
      if ((byteAt(at) | 2) == QUOTE) {
        // A space or a quote. Skipping spaces also makes a run of them one delimiter.
        while (byteAt(at) == SPACE) at++;
        start = at;
        const after = byteAt(at) == QUOTE ? skipQuoted(at) : NOT_QUOTED;
        if (after == UNFINISHED) {
          unfinished = rowStart;
          position = end;
          return row;
        }
        if (after == STRAY_QUOTE) flags |= BAD_QUOTING;
        if (after > UNFINISHED) {
          at = after;
          quoted = 1;
        }
        stops = at - base < 64 ? stops & ((<u64>-1) << (at - base)) : stopsAt((base = at));
      }
      while (stops == 0) stops = inline.always(stopsAt((base += 64)));
      at = base + <i32>ctz(stops);
      stops &= stops - 1;
      if (count < width) {
        const cell = cells + 12 * count;
        setItem(cell, 0, start);
        setItem(cell, 1, at);
        setItem(cell, 2, quoted);
      } else if (!isBlank(start, at)) flags |= BAD_FIELD_COUNT;
      count++;
    } while (byteAt(at++) != newline);
    position = at--;
    const rowEnd = at - <i32>(at > rowStart && byteAt(at - 1) == CR);
    if (count <= width) setItem(cells, 3 * count - 2, max(rowEnd, item(cells, 3 * count - 3)));
    if (rowEnd - rowStart == headerLength && memory.compare(rowStart, header, headerLength) == 0)
      flags |= REPEATED_HEADER;

    let filled: i32 = 0;
    for (let i: i32 = 0; i < usedCount; i++) {
      let from = rowEnd;
      let to = rowEnd;
      if (item(used, i) < count) {
        const cell = cells + 12 * item(used, i);
        if (inline.always(mayNeedCleaning(item(cell, 0), item(cell, 1)))) flags |= clean(cell);
        from = item(cell, 0);
        to = item(cell, 1);
      } else flags |= BAD_FIELD_COUNT;
      setItem(batch, (FIRST_CELL + 2 * i) * capacity + row, from);
      setItem(batch, (FIRST_CELL + 2 * i + 1) * capacity + row, to);
      filled |= to - from;
    }
    setItem(batch, LINE * capacity + row, lines);
    setItem(batch, ROW_START * capacity + row, rowStart);
    setItem(batch, ROW_END * capacity + row, rowEnd);
    setItem(batch, CELL_COUNT * capacity + row, count);
    setItem(batch, FLAGS * capacity + row, flags);
    lines += countsInnerLines ? 1 + innerLines : 1;
    if (filled != 0 || !isBlank(rowStart, rowEnd)) row++;
  }
  return row;
}
