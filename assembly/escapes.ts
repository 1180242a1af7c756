import { BACKSLASH, QUOTE, SPACE, spaceAt } from './cells';
import { byteAt } from './memory';

// In a quoted cell, Spark, MySQL and PHP write a quote as \". To other programs that is a backslash at the end of
// the cell, as in "C:\". The rest of the row shows which is meant, since the wrong reading leaves a quote astray.

export const BROKEN: i32 = 0;
export const RUNS_ON: i32 = 0x7fffffff;

/** The position after the quote that closes the cell, or `RUNS_ON`. */
export function endOfQuoted(open: i32, end: i32, hasEscapes: bool): i32 {
  for (let at = open + 1; at < end; at++) {
    if (hasEscapes && byteAt(at) == BACKSLASH) at++;
    else if (byteAt(at) == QUOTE && byteAt(++at) != QUOTE) return at;
  }
  return RUNS_ON;
}

/** How many cells `endOfRow` has passed. */
export let cellsPassed: i32 = 0;

/** Where the row ends, from a cell of it on, if all its quotes are in their places. */
export function endOfRow(at: i32, end: i32, delimiter: u32, newline: u32, hasEscapes: bool): i32 {
  for (cellsPassed = 1; at <= end; at++, cellsPassed++) {
    while (byteAt(at) == SPACE) at++;
    const isQuoted = byteAt(at) == QUOTE;
    if (isQuoted && (at = endOfQuoted(at, end, hasEscapes)) == RUNS_ON) return RUNS_ON;
    for (; byteAt(at) != delimiter && byteAt(at) != newline; at++)
      if (isQuoted ? spaceAt(at) != 1 : byteAt(at) == QUOTE) return BROKEN;
    if (byteAt(at) == newline) return at;
  }
  return RUNS_ON;
}
