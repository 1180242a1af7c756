import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { fileError } from '../errors.js';
import type { Dataset, Engine, MapOptions } from '../engine/engine.js';
import { ROWS } from '../formats/encode/sorted.js';
import { heldRows } from '../formats/held-rows.js';
import type { RowChunks } from '../io/chunks.js';
import { linesOf } from '../io/streams.js';
import type { TempFolder } from '../io/temp.js';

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
  await writeFile(path, chunks).catch((error) => Promise.reject(fileError(path, error)));
  return { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() };
}

/** The chunks that `produce` gives, which waits until each has been used. */
async function* pulled(
  produce: (give: (chunk: Uint8Array) => Promise<void>) => Promise<void>,
): AsyncGenerator<Uint8Array> {
  const pipe = new PassThrough({ objectMode: true });
  const give = (chunk: Uint8Array): Promise<void> => new Promise((onUsed) => pipe.write({ chunk, onUsed }));
  produce(give).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  for await (const { chunk, onUsed } of pipe as AsyncIterable<{ chunk: Uint8Array; onUsed: () => void }>) {
    yield chunk;
    onUsed();
  }
}

/** The rows of a stage that writes them in input order. `work` runs it, and returns what it has not drained. */
export function liveRows(
  engine: Engine,
  work: (drain?: MapOptions<unknown>['drain']) => Promise<Dataset>,
): RowChunks {
  const rows = pulled(async (take) => {
    for await (const block of engine.ordered([await work({ output: ROWS, take })])) await take(block);
  });
  return heldRows(rows, async () => ({ datasets: [await work()], isSorted: false }));
}
