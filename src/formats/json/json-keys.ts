import { bufferOf, textOf } from '../../columns/bytes.js';
import { wasm } from '../../columns/workspace.js';
import { kernel, type Piece, type PieceResult, type TextSource } from '../../engine/engine.js';
import { cutPieces } from '../../engine/pieces.js';
import { streamAt } from '../../io/read-at.js';
import { spool } from '../../io/spool.js';
import type { OpenContext } from '../context.js';
import { loadText } from '../delimited/scanner.js';
import { MAX_COLUMNS } from '../limits.js';
import type { Keys, Text } from '../source.js';
import type { Lines } from '../typed-table.js';
import { cellText, parseRecord } from './line-rows.js';

// Writers of JSON leave out the keys that have no value, so any line may bring a column. All the keys are
// therefore gathered before a file's columns are given their roles.

const PIECE_BYTES = 2 ** 20;
const VALUE_LENGTH = 200;
/** A larger file is worth sharing out. */
const BYTES_FOR_THE_ENGINE = 32e6;

function addKeys(keys: Keys, more: Iterable<[string, unknown]>): void {
  for (const [key, value] of more) {
    // One more than is allowed, so that the file is refused.
    if (!keys.has(key) && keys.size <= MAX_COLUMNS) keys.set(key, cellText(value).slice(0, VALUE_LENGTH));
  }
}

/** The keys of the lines that are objects. `assembly/keys.ts` passes over the lines that have no new one. */
export function keysIn(lines: Uint8Array, newline: number): Keys {
  const [keys, text] = [new Map<string, string>(), bufferOf(loadText([lines], newline))];
  const base = text.byteOffset;
  wasm.forgetKeys();
  for (let end = 0; keys.size <= MAX_COLUMNS;) {
    const key = wasm.findNewKey(base + end, base + text.length, newline, false);
    if (key === 0) break;
    const start = text.lastIndexOf(newline, key - base) + 1;
    end = text.indexOf(newline, key - base) + 1 || text.length;
    const record = parseRecord(textOf(text, start, end).trim());
    if (!record) continue;
    addKeys(keys, Object.entries(record));
    wasm.findNewKey(base + start, base + end, newline, true);
  }
  return keys;
}

export const findKeys = kernel<undefined, PieceResult & { keys: Keys }, Piece<{ newline: number }>>(
  import.meta.url,
  'findKeys',
  () =>
    (_, { bytes, plan }) => ({ keys: keysIn(bytes, plan.newline) }),
);

/** A stream cannot be read again, or only at much cost. But a cluster unpacks its own files. */
async function kept(context: OpenContext, text: Text): Promise<Text> {
  const { content } = text;
  if (typeof content !== 'function' || (text.gzipFile && context.remote)) return text;
  const file = await spool(context, content());
  return { ...text, content: file, estimatedSize: file.size, readableAgain: true };
}

async function* keysOfPieces(context: OpenContext, text: Text): AsyncGenerator<Keys> {
  const [{ name, gzipFile, estimatedSize, newline }, content] = [text, text.content as Lines];
  const source: TextSource<{ newline: number }> = {
    ...{ name, content, gzipFile, estimatedSize, newline },
    preamble: 0,
    plan: { newline },
  };
  if (context.engine && estimatedSize > BYTES_FOR_THE_ENGINE) {
    const stage = await context.engine.map('keys', findKeys, undefined, [source]);
    stage.release();
    return yield* stage.results.map(({ keys }) => keys);
  }
  const read = typeof content === 'function' ? content : () => streamAt(content.path, content.size);
  for await (const { content: bytes } of cutPieces({ ...source, content: read }, PIECE_BYTES))
    yield keysIn(bytes as Uint8Array, newline);
}

/** Other text than JSON is given back as it is. */
export async function withAllKeys(context: OpenContext, opened: Text): Promise<Text> {
  if (opened.syntax !== 'json' || opened.isAllHead) return opened;
  const [text, keys] = [await kept(context, opened), new Map<string, string>()];
  for await (const more of keysOfPieces(context, text)) addKeys(keys, more);
  return { ...text, keys };
}
