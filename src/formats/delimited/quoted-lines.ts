import { utf8 } from '../../columns/bytes.js';
import { isHiveText } from './hive.js';

// A stream is read by the line. So a record with line breaks in quotes is put on one line, with spaces for
// them, and empty lines after it keep the numbers of the rest. The delimiter may not be known yet.

const [QUOTE, LF, CR, SPACE, BRACE, BACKSLASH] = utf8('"\n\r {\\');
const DELIMITERS = utf8(',\t;|\n');
const NOTHING: Buffer = Buffer.alloc(0);

/** The lines after a stray quote wait until it is known to be one: for so many lines, or so long a quiet. */
const MOST_BREAKS = 50;
export const QUOTE_MILLISECONDS = 5000;

const [STRAY, UNFINISHED] = [-1, -2];

function isAtEdge(text: Buffer, quote: number, step: 1 | -1): boolean {
  let at = quote + step;
  while (text[at] === SPACE || text[at] === CR) at += step;
  // A byte-order mark may stand before the first cell.
  return at < 0 || (at === 2 && text[0] === 0xef) || DELIMITERS.includes(text[at]);
}

/** The quote that closes the cell. Notes the line breaks in it. */
function closingQuote(text: Buffer, open: number, breaks: number[]): number {
  const before = breaks.length;
  for (let at = open + 1; at < text.length && breaks.length <= MOST_BREAKS; at++) {
    if (text[at] === LF) breaks.push(at);
    // A quote after a backslash is part of the text, unless it can end the cell.
    if (text[at - 1] === BACKSLASH && text[at] === QUOTE && !isAtEdge(text, at, 1)) continue;
    if (text[at] !== QUOTE || text[++at] === QUOTE) continue;
    if (isAtEdge(text, at - 1, 1)) return at - 1;
    breaks.length = before;
    return STRAY;
  }
  const outcome = breaks.length > MOST_BREAKS ? STRAY : UNFINISHED;
  breaks.length = before;
  return outcome;
}

/** Joins whole lines into records. Unless they are the last, a record that is still open is left out of `used`. */
export function joinQuoted(text: Buffer, areLast: boolean): { lines: Buffer; used: number } {
  if (text[0] === BRACE || !text.includes(QUOTE) || isHiveText(text.toString('latin1', 0, 4096)))
    return { lines: text, used: text.length };
  const [parts, breaks]: [Buffer[], number[]] = [[], []];
  let [copied, used] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === QUOTE && isAtEdge(text, at, -1)) {
      const close = closingQuote(text, at, breaks);
      if (close === UNFINISHED && !areLast) break;
      at = Math.max(at, close);
    } else if (text[at] === LF) {
      used = at + 1;
      if (breaks.length === 0) continue;
      const joined = Buffer.concat([text.subarray(copied, used), Buffer.alloc(breaks.length, LF)]);
      for (const inner of breaks.splice(0)) joined[inner - copied] = SPACE;
      parts.push(joined);
      copied = used;
    }
  }
  const rest = text.subarray(copied, used);
  return { lines: parts.length > 0 ? Buffer.concat([...parts, rest]) : rest, used };
}

/** Does so for a stream that cannot be read again. */
export class QuotedLines {
  private held = NOTHING;
  private addedAt = 0;

  get hasWaitedEnough(): boolean {
    return this.held.length > 0 && performance.now() - this.addedAt > QUOTE_MILLISECONDS;
  }

  /** With no more lines, gives those that were held. */
  take(more?: Buffer): Buffer {
    const text = more && this.held.length > 0 ? Buffer.concat([this.held, more]) : (more ?? this.held);
    const { lines, used } = joinQuoted(text, !more);
    [this.held, this.addedAt] = [text.subarray(used), performance.now()];
    return lines;
  }
}
