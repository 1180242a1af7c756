import { BAD_FIELD_COUNT, BAD_QUOTING, REPEATED_HEADER } from './batch';
import { CELL_COUNT, FIRST_CELL, FLAGS, LINE, ROW_END, ROW_START } from './batch';
import { BACKSLASH, clean, CR, isBlank, markEdges, mayNeedCleaning, QUOTE, SPACE, spaceAt } from './cells';
import { HIVE_DELIMITER, QUOTED, QUOTED_WITH_ESCAPES } from './cells';
import { BROKEN, cellsPassed, endOfQuoted, endOfRow, RUNS_ON } from './escapes';
import { allocate, byteAt, item, setItem } from './memory';
import { fillPlainCells, findPlainRows, startOfPlainRow } from './plain-rows';

// Splits delimited text into cells. The text must be followed by a line end. Cells are unquoted in place.

/** A quote that is still open at the end of a line after this many bytes is a stray one. */
const MAX_QUOTED_BYTES: i32 = 1 << 20;

/** A try at plain rows that fails has cost half a batch's time. */
const BATCHES_BETWEEN_PLAIN_TRIES: i32 = 8;

/** A file that was joined to another brings its own. */
const BYTE_ORDER_MARK: u32 = 0xbfbbef;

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
/** Of the cell that `skipQuoted` has passed. */
let quoting: i32 = 0;
/** Those of the current row. */
let cells: i32 = 0;
let batchesBeforePlainTry: i32 = 0;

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
  lines = unfinished = batchesBeforePlainTry = 0;
  cells = allocate(12 * width);
  markEdges(delimiter);
}

export function linesScanned(): i32 {
  return lines;
}

/** Where the record that runs past the text begins, or 0. */
export function unfinishedAt(): i32 {
  return unfinished;
}

/** For a cell that has \" in it: as `skipQuoted`, but `NOT_QUOTED` unless the row reads better with escapes. */
function skipEscaped(open: i32, cellsLeft: i32): i32 {
  const limit = min(end, open + MAX_QUOTED_BYTES);
  const withEscapes = endOfRow(open, limit, delimiter, newline, true);
  if (withEscapes == BROKEN) return NOT_QUOTED;
  const without = endOfRow(open, limit, delimiter, newline, false);
  if (without == RUNS_ON && !isFinal && limit == end) return UNFINISHED;
  // Standard CSV always reads as itself.
  if (without != BROKEN && without != RUNS_ON && (cellsPassed == cellsLeft || without <= withEscapes))
    return NOT_QUOTED;
  if (withEscapes == RUNS_ON) return isFinal || limit < end ? NOT_QUOTED : UNFINISHED;
  const after = endOfQuoted(open, limit, true);
  for (let at = open; at < after; at++) innerLines += <i32>(byteAt(at) == newline);
  quoting = QUOTED_WITH_ESCAPES;
  return after;
}

function nextQuoteOrBreak(at: i32): i32 {
  let stops: i32 = 0;
  for (; at < end; at += 16) {
    const bytes = v128.load(at);
    const quotes = i8x16.eq(bytes, i8x16.splat(<i8>QUOTE));
    stops = i8x16.bitmask(v128.or(quotes, i8x16.eq(bytes, i8x16.splat(<i8>newline))));
    if (stops != 0) break;
  }
  return at + ctz(stops);
}

/** The position after the quote that closes the cell, or why there is none. */
function skipQuoted(open: i32, cellsLeft: i32): i32 {
  let breaks: i32 = 0;
  let mayHaveEscapes = true;
  quoting = QUOTED;
  for (let at = open + 1; (at = inline.always(nextQuoteOrBreak(at))) < end; at++) {
    if (byteAt(at) == newline) {
      if (at - open >= MAX_QUOTED_BYTES) return STRAY_QUOTE;
      breaks++;
    }
    if (byteAt(at) != QUOTE) continue;
    if (byteAt(at - 1) == BACKSLASH && mayHaveEscapes) {
      const after = skipEscaped(open, cellsLeft);
      if (after != NOT_QUOTED) return after;
      mayHaveEscapes = false;
    }
    if (byteAt(++at) == QUOTE) continue;
    let next = at;
    while (byteAt(next) != delimiter && byteAt(next) != newline && spaceAt(next) == 1) next++;
    // Text that merely begins with a quoted word, like "The Pit" Bar, is taken as it stands.
    if (byteAt(next) != delimiter && byteAt(next) != newline) return breaks > 0 ? STRAY_QUOTE : NOT_QUOTED;
    innerLines += breaks;
    return at;
  }
  return isFinal ? STRAY_QUOTE : UNFINISHED;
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

function isHeader(from: i32, to: i32): bool {
  if (to - from == headerLength + 3 && (load<u32>(from) & 0xffffff) == BYTE_ORDER_MARK) from += 3;
  return to - from == headerLength && memory.compare(from, header, headerLength) == 0;
}

/** Fills a batch with up to `capacity` rows, and returns how many. Empty lines are not rows. */
export function scanRows(batch: i32, capacity: i32, used: i32, usedCount: i32): i32 {
  if (--batchesBeforePlainTry < 0) {
    const rows = scanPlainRows(batch, capacity, used, usedCount);
    if (rows > 0) return rows;
    batchesBeforePlainTry = BATCHES_BETWEEN_PLAIN_TRIES;
  }
  return scanAnyRows(batch, capacity, used, usedCount);
}

/** Gives 0, and consumes nothing, unless all the rows that come next are plain. */
function scanPlainRows(batch: i32, capacity: i32, used: i32, usedCount: i32): i32 {
  const rows = findPlainRows(position, end, delimiter, newline, width, capacity);
  for (let row: i32 = 0; row < rows; row++) {
    const rowStart = startOfPlainRow(row, width);
    const at = startOfPlainRow(row + 1, width) - 1;
    const rowEnd = at - ((<i32>(at > rowStart)) & (<i32>(byteAt(at - 1) == CR)));
    if (byteAt(at) != newline || inline.always(isBlank(rowStart, rowEnd, delimiter))) return 0;
    setItem(batch, LINE * capacity + row, lines + row);
    setItem(batch, ROW_START * capacity + row, rowStart);
    setItem(batch, ROW_END * capacity + row, rowEnd);
    setItem(batch, CELL_COUNT * capacity + row, width);
    setItem(batch, FLAGS * capacity + row, inline.always(isHeader(rowStart, rowEnd)) ? REPEATED_HEADER : 0);
  }
  for (let i: i32 = 0; i < usedCount; i++) {
    if (item(used, i) >= width) return 0;
    fillPlainCells(batch, capacity, rows, width, item(used, i), FIRST_CELL + 2 * i);
  }
  lines += rows;
  position = startOfPlainRow(rows, width);
  return rows;
}

function scanAnyRows(batch: i32, capacity: i32, used: i32, usedCount: i32): i32 {
  // The ends of cells that are yet to be passed, in the 64 bytes from `base`.
  let base = position;
  let stops = stopsAt(base);
  let row: i32 = 0;
  while (row < capacity && position < end) {
    const rowStart = position;
    let at = rowStart;
    let count: i32 = 0;
    let flags: i32 = 0;
    let isPadded = headerLength > 0 && byteAt(header + headerLength - 1) == SPACE;
    innerLines = 0;
    do {
      let start = at;
      let quoted: i32 = 0;
      if ((byteAt(at) | 2) == QUOTE) {
        // A space or a quote. Skipping spaces also makes a run of them one delimiter.
        while (byteAt(at) == SPACE) at++;
        isPadded = isPadded || at > start;
        start = at;
        const after =
          byteAt(at) == QUOTE && delimiter != HIVE_DELIMITER ? skipQuoted(at, width - count) : NOT_QUOTED;
        if (after == UNFINISHED) {
          unfinished = rowStart;
          position = end;
          return row;
        }
        if (after == STRAY_QUOTE) flags |= BAD_QUOTING;
        if (after > UNFINISHED) {
          at = after;
          quoted = quoting;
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
      } else if (!isBlank(start, at, delimiter)) flags |= BAD_FIELD_COUNT;
      count++;
    } while (byteAt(at++) != newline);
    position = at--;
    const rowEnd = at - <i32>(at > rowStart && byteAt(at - 1) == CR);
    // Where spaces pad the columns, those at the end are padding too, and stand before no empty cell.
    if (delimiter == SPACE && isPadded && count > 1 && count <= width && item(cells, 3 * count - 3) >= rowEnd)
      count--;
    else if (count <= width) setItem(cells, 3 * count - 2, max(rowEnd, item(cells, 3 * count - 3)));
    if (isHeader(rowStart, rowEnd)) flags |= REPEATED_HEADER;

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
    if (filled != 0 || !isBlank(rowStart, rowEnd, delimiter)) row++;
  }
  return row;
}
