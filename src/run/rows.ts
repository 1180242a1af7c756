import { createReadStream, createWriteStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { copyOf } from '../columns/bytes.js';
import type { TempFolder } from '../engine/temp.js';
import { fileError } from '../errors.js';
import type { RowChunks } from '../table/sink.js';
import { linesOf } from '../table/streams.js';

/** JSON Lines as objects. `onEnd` is called however the reading ends. */
export async function* parseRows<Row>(
  chunks: RowChunks,
  onEnd: () => void,
  signal?: AbortSignal,
): AsyncGenerator<Row> {
  try {
    for await (const lines of linesOf(chunks)) {
      signal?.throwIfAborted();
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

/** Copies of the chunks that `produce` gives, which waits for each to be taken. */
export async function* pulled(
  produce: (give: (chunk: Uint8Array) => Promise<void>) => Promise<void>,
): AsyncGenerator<Uint8Array> {
  const pipe = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const give = (chunk: Uint8Array): Promise<void> =>
    new Promise((resolve, reject) =>
      pipe.write(copyOf(chunk), (error) => (error ? reject(error) : resolve())),
    );
  produce(give).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  yield* pipe;
}
