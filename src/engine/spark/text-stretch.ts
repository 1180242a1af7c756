import { expanding } from '../../io/expansion.js';
import { inflate } from '../../io/archives/deflate.js';
import { streamAt } from '../../io/read-at.js';
import type { CutStretch, Split } from '../engine.js';
import { cutStream, lineEndFinder, type LineRules } from '../pieces.js';
import { openerOf } from '../splits.js';

/** The lines of a file that begin in a range of its bytes, or all the lines of a `.gz` file. */
export interface TextStretch extends LineRules {
  readonly fileSize: number;
  readonly pieceBytes: number;
  /** Missing for a `.gz` file. */
  readonly start?: number;
}

export const TEXT_CUTTER = openerOf(import.meta.url);

export const cutStretch: CutStretch<TextStretch> = async function* (text, path) {
  const { name, fileSize: size, pieceBytes, start: from, preamble } = text;
  if (from !== undefined) {
    const lineEndFrom = lineEndFinder(text, { path, size });
    const [start, end] = [from, from + pieceBytes].map((at) => at && lineEndFrom(Math.max(at, preamble)));
    if (start < end) yield { content: { path, ranges: [[start, end]] }, isFinal: end === size };
    return;
  }
  let held: Split | undefined;
  const file = { name, size, read: () => streamAt(path, size) };
  for await (const split of cutStream(text, expanding(file, 'gzip', inflate), pieceBytes)) {
    if (held) yield { ...held, isFinal: false };
    held = split;
  }
  if (held) yield { ...held, isFinal: true };
};
