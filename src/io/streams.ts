import { pipeline, Readable } from 'node:stream';
import { utf8 } from '../columns/bytes.js';
import { CitytraceError, errorCode, errorMessage, fileError, inputError } from '../errors.js';
import type { Chunks } from './chunks.js';
import { markedEncoding, strictDecoder, wrongEncoding } from './encoding.js';
import { mostExpanded, overExpanded } from './expansion.js';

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

async function* gunzip(chunks: Chunks): Chunks {
  const { createGunzip } = await import('node:zlib');
  yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 2 ** 18 }), () => {});
}

async function* unzstd(chunks: Chunks, name: string): Chunks {
  yield* (await import('./archives/zstd.js')).unzstd(chunks, name);
}

const COMPRESSIONS: { format: string; magic: string; expand: typeof unzstd }[] = [
  { format: 'gzip', magic: '1f8b', expand: gunzip },
  { format: 'zstd', magic: '28b52ffd', expand: unzstd },
];

export const compressionOf = (head: Buffer): (typeof COMPRESSIONS)[number] | undefined =>
  COMPRESSIONS.find(({ magic }) => head.toString('hex', 0, 4).startsWith(magic));

export async function* decompressed(name: string, chunks: Chunks): Chunks {
  const start = await peek(chunks, 4);
  const compression = compressionOf(start.head);
  if (!compression) {
    yield* start.chunks;
    return;
  }
  let [taken, given] = [0, 0];
  async function* counted(): Chunks {
    for await (const chunk of start.chunks) {
      taken += chunk.length;
      yield chunk;
    }
  }
  try {
    for await (const chunk of compression.expand(counted(), name)) {
      if ((given += chunk.length) > mostExpanded(taken)) throw overExpanded(name);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof CitytraceError || errorCode(error) === 'ABORT_ERR') throw error;
    throw inputError(
      `${name}: the ${compression.format} data is truncated or damaged (${errorMessage(error)}). ` +
        'Copy or download the file again.',
      error,
    );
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
