import { bufferOf, utf8 } from '../columns/bytes.js';
import { fileError } from '../errors.js';
import type { Chunks, RowChunks } from './chunks.js';
import { markedEncoding, strictDecoder, wrongEncoding } from './encoding.js';

export { wrongEncoding };

export interface Peeked {
  readonly head: Buffer;
  /** Whether the head is all there is. */
  readonly whole: boolean;
  /** All the bytes, the head included. */
  readonly chunks: Chunks;
  close(): Promise<unknown>;
}

/** Reads the start of a stream without losing it. */
export async function peek(chunks: Chunks, size: number): Promise<Peeked> {
  const iterator = chunks[Symbol.asyncIterator]();
  const taken: Uint8Array[] = [];
  let whole = false;
  for (let length = 0; length < size && !whole;) {
    const next = await iterator.next();
    if (next.done) whole = true;
    else length += taken[taken.push(next.value) - 1].length;
  }
  const head = Buffer.concat(taken);
  const close = async (): Promise<unknown> => iterator.return?.();
  async function* replay(): Chunks {
    try {
      yield head;
      if (!whole) yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await close();
    }
  }
  return { head, whole, chunks: replay(), close };
}

export async function* namingErrors(name: string, chunks: Chunks): Chunks {
  try {
    yield* chunks;
  } catch (error) {
    throw fileError(name, error);
  }
}

/** Text in the encoding that its byte order mark gives, or else in the one named, as UTF-8 cut between characters. */
export async function* toUtf8(name: string, bytes: Chunks, named: string): Chunks {
  const { head, chunks } = await peek(bytes, 3);
  const encoding = markedEncoding(head) ?? named;
  const decode = strictDecoder(encoding);
  const checked = (text?: string): Uint8Array => {
    if (text === undefined) throw wrongEncoding(name, encoding);
    return utf8(text);
  };
  for await (const chunk of chunks) yield checked(decode(chunk, true));
  yield checked(decode(new Uint8Array(0)));
}

const LF = 0x0a;

/**
 * Cuts chunks again at line ends, as they come. Only the last may lack one, and is then that line alone.
 * Once a line is over `longest`, its middle is dropped, unless `onTooLong` throws.
 */
export async function* wholeLines(
  chunks: RowChunks,
  longest = Infinity,
  onTooLong?: () => void,
): AsyncGenerator<Buffer> {
  const held: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    const end = bufferOf(chunk).lastIndexOf(LF) + 1;
    if (end > 0) {
      yield Buffer.concat([...held.splice(0), chunk.subarray(0, end)]);
      length = 0;
    }
    if (end < chunk.length && length <= longest) held.push(Buffer.from(chunk.subarray(end)));
    if ((length += chunk.length - end) > longest) onTooLong?.();
  }
  if (length > 0) yield Buffer.concat(held);
}

/** The ended lines of UTF-8 text, some at a time. */
export async function* linesOf(chunks: RowChunks): AsyncGenerator<string[]> {
  for await (const bytes of wholeLines(chunks))
    for (let start = 0, end; start < bytes.length; start = end) {
      end = bytes.indexOf(LF, start + 2 ** 18) + 1 || bytes.length;
      yield bytes.toString('utf8', start, end).split('\n').slice(0, -1);
    }
}
