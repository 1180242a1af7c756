import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { TempFolder } from '../engine/temp.js';
import { fileError } from '../errors.js';
import type { RowChunks } from '../table/sink.js';

/** JSON Lines as objects. `onEnd` is called however the reading ends. */
export async function* parseRows<Row>(
  chunks: RowChunks,
  onEnd: () => void,
  signal?: AbortSignal,
): AsyncGenerator<Row> {
  const decoder = new TextDecoder();
  let held = '';
  try {
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      const lines = (held + decoder.decode(chunk, { stream: true })).split('\n');
      held = lines.pop()!;
      for (const line of lines) yield JSON.parse(line) as Row;
    }
  } finally {
    onEnd();
  }
}

/** The same bytes, from a temporary file. */
export async function spooled(chunks: RowChunks, temp: TempFolder): Promise<RowChunks> {
  const path = temp.newFile('.jsonl');
  await pipeline(chunks, createWriteStream(path)).catch((error) => Promise.reject(fileError(path, error)));
  return { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() };
}
