import { bufferOf, ByteBuffer } from '../../columns/bytes.js';
import { readAt } from '../../io/read-at.js';
import { lineTooLong, MAX_LINE_BYTES, type TextSource } from '../engine.js';
import type { FileRange } from './runner.js';

/** Cuts a source after line ends, into pieces of about `size` bytes. */
export function cutPieces(
  source: TextSource<unknown>,
  size: number,
): Iterable<FileRange> | AsyncIterable<Uint8Array> {
  const { content } = source;
  return typeof content === 'function' ? cutStream(source, content(), size) : cutFile(source, content, size);
}

function* cutFile(
  { name, newline, preamble, longestLine = MAX_LINE_BYTES }: TextSource<unknown>,
  file: { path: string; size: number },
  size: number,
): Generator<FileRange> {
  const window = Buffer.allocUnsafe(4096);
  const lineEndFrom = (from: number): number => {
    for (let at = from; at < file.size; at += window.length) {
      if (at - from > longestLine) throw lineTooLong(name);
      const found = window.subarray(0, readAt(file.path, at, window)).indexOf(newline);
      if (found >= 0) return Math.min(at + found + 1, file.size);
    }
    return file.size;
  };
  for (let start = 0; start < file.size;) {
    const end = lineEndFrom(Math.max(start + size, preamble));
    yield { path: file.path, start, end };
    start = end;
  }
}

async function* cutStream(
  { name, newline, preamble, longestLine = MAX_LINE_BYTES }: TextSource<unknown>,
  chunks: AsyncIterable<Uint8Array>,
  size: number,
): AsyncGenerator<Uint8Array> {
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
        yield held.bytes.slice(start, end);
        start = end;
        searchFrom = end + size;
      }
    }
    if (start > 0) held.bytes.copyWithin(0, start, held.length);
    held.length -= start;
    searchFrom -= start;
  }
  if (held.length > 0) yield held.bytes.slice(0, held.length);
}
