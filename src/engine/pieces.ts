import { bufferOf, ByteBuffer } from '../columns/bytes.js';
import { clamp } from '../columns/sort.js';
import { readAt } from '../io/read-at.js';
import {
  type Limits,
  lineTooLong,
  MAX_LINE_BYTES,
  type MapSource,
  type Split,
  type TextSource,
} from './engine.js';

const MB = 2 ** 20;

export type LineRules = Pick<TextSource<unknown>, 'name' | 'newline' | 'preamble' | 'longestLine'>;

/** Copies a piece out of the buffer in which a stream is cut. */
type Keep = (bytes: Uint8Array) => Uint8Array;

/** Enough pieces to keep every thread busy, yet few enough that the blocks they emit are not tiny. */
export function pieceSize(totalBytes: number, { threads, taskMemory }: Limits, growth = 4): number {
  const balanced = clamp(totalBytes / (4 * threads), MB / 2, clamp(totalBytes / 512, 8 * MB, 32 * MB));
  return Math.floor(Math.min(balanced, Math.max(taskMemory / growth, Math.min(totalBytes / 64, MB))));
}

/** Pieces of about `size` bytes. Text is cut after line ends. */
export function cutPieces(
  source: MapSource<unknown>,
  size: number,
  keep?: Keep,
): Iterable<Split> | AsyncIterable<Split> {
  if ('splits' in source) return source.splits(size);
  const { content } = source;
  return typeof content === 'function'
    ? cutStream(source, content(), size, keep)
    : cutFile(source, content, size);
}

/** Finds where the line that holds a byte ends. */
export function lineEndFinder(
  { name, newline, longestLine = MAX_LINE_BYTES }: LineRules,
  file: { path: string; size: number },
): (from: number) => number {
  const window = Buffer.allocUnsafe(4096);
  return (from) => {
    for (let at = from; at < file.size; at += window.length) {
      if (at - from > longestLine) throw lineTooLong(name);
      const found = window.subarray(0, readAt(file.path, at, window)).indexOf(newline);
      if (found >= 0) return Math.min(at + found + 1, file.size);
    }
    return file.size;
  };
}

function* cutFile(rules: LineRules, file: { path: string; size: number }, size: number): Generator<Split> {
  const lineEndFrom = lineEndFinder(rules, file);
  for (let start = 0; start < file.size;) {
    const end = lineEndFrom(Math.max(start + size, rules.preamble));
    yield { content: { path: file.path, ranges: [[start, end]] } };
    start = end;
  }
}

export async function* cutStream(
  { name, newline, preamble, longestLine = MAX_LINE_BYTES }: LineRules,
  chunks: AsyncIterable<Uint8Array>,
  size: number,
  keep: Keep = (bytes) => bytes.slice(),
): AsyncGenerator<Split> {
  const held = new ByteBuffer(size + 2 ** 16);
  let searchFrom = Math.max(size, preamble);
  for await (const chunk of chunks) {
    held.appendAll(chunk);
    let start = 0;
    while (searchFrom < held.length) {
      const end = bufferOf(held.contents()).indexOf(newline, searchFrom) + 1;
      if (end === 0) {
        if (held.length - start > Math.max(size, preamble) + longestLine) throw lineTooLong(name);
        searchFrom = held.length;
      } else {
        yield { content: keep(held.bytes.subarray(start, end)) };
        start = end;
        searchFrom = end + size;
      }
    }
    if (start > 0) held.bytes.copyWithin(0, start, held.length);
    held.length -= start;
    searchFrom -= start;
  }
  if (held.length > 0) yield { content: keep(held.contents()) };
}
