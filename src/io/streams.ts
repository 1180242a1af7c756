import { utf8 } from '../columns/bytes.js';
import { fileError } from '../errors.js';
import type { Chunks } from './chunks.js';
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

/** The whole lines of UTF-8 text, a chunk's worth at a time. */
export async function* linesOf(chunks: Chunks | Iterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let held = '';
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += 2 ** 18) {
      const lines = decoder.decode(chunk.subarray(at, at + 2 ** 18), { stream: true }).split('\n');
      lines[0] = held + lines[0];
      held = lines.pop()!;
      yield lines;
    }
  }
}
