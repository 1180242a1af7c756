import { bufferOf, utf8 } from '../../columns/bytes.js';
import { asUtf8, lenientDecoder } from '../../io/encoding.js';
import { FAULTS, type Rows } from '../../columns/rows.js';

// Once a file's start has shown its encoding, a line with other bytes is one bad row.

const NOT_TEXT = Buffer.from('\ufffd');

export interface Decoded {
  readonly parts: Uint8Array[];
  /** Where the lines begin that are not text, counted over all the parts. */
  readonly badLines: number[];
}

/** Whole lines as UTF-8, after the start of a record that the piece before has left unfinished. */
export function decodePiece(
  bytes: Uint8Array,
  encoding: string,
  newline: number,
  carry?: Uint8Array,
): Decoded {
  const parts = carry ? [carry] : [];
  const badLines = carry && bufferOf(carry).includes(NOT_TEXT) ? [bufferOf(carry).indexOf(NOT_TEXT)] : [];
  const whole = asUtf8(bytes, encoding);
  if (whole) return { parts: [...parts, whole], badLines };

  const [lenient, lines] = [lenientDecoder(encoding), [] as Uint8Array[]];
  for (let start = 0, end, length = carry?.length ?? 0; start < bytes.length; start = end) {
    const line = bytes.subarray(start, (end = bytes.indexOf(newline, start) + 1 || bytes.length));
    const text = asUtf8(line, encoding);
    if (!text) badLines.push(length);
    length += lines[lines.push(text ?? utf8(lenient(line))) - 1].length;
  }
  return { parts: [...parts, Buffer.concat(lines)], badLines };
}

/** Flags the rows of a batch that have such a line, by its address. Returns the lines that lie after the batch. */
export function flagBadLines({ count, rowEnds, flags }: Rows, badLines: number[]): number[] {
  let next = 0;
  for (let row = 0; row < count; row++)
    for (; badLines[next] < rowEnds[row]; next++) flags[row] |= FAULTS.bad_encoding;
  return badLines.slice(next);
}
