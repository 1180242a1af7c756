import { isUtf8 } from 'node:buffer';
import { utf8 } from '../columns/bytes.js';
import { findFiles } from '../formats/find-files.js';
import { streamedText } from '../formats/open.js';
import type { Chunks } from '../io/chunks.js';
import { encodingNamed, lenientDecoder, markedEncoding } from '../io/encoding.js';
import { wholeLines } from '../io/streams.js';

/** A path or `-`; or else a stream of bytes, of text, or of rows. */
export type LiveInput =
  string | Iterable<Uint8Array | string | object> | AsyncIterable<Uint8Array | string | object>;

const LF = 0x0a;
/** Of a longer line only the start is kept, which is then rejected. */
export const LONGEST_LINE = 2 ** 20;

/** Takes a stream's chunks in turn, and gives them as UTF-8. A byte order mark at its start settles the encoding. */
function recoder(named: string): (chunk: Uint8Array) => Uint8Array {
  let start: Uint8Array = new Uint8Array(0);
  let recode: ((chunk: Uint8Array) => Uint8Array) | undefined;
  return (chunk) => {
    if (recode) return recode(chunk);
    start = Buffer.concat([start, chunk]);
    if (start.length < 3 && start[0] >= 0xef) return new Uint8Array(0);
    const encoding = markedEncoding(start) ?? named;
    const decode = lenientDecoder(encoding);
    recode = encoding === 'utf-8' ? (bytes) => bytes : (bytes) => utf8(decode(bytes, true));
    return recode(start);
  };
}

async function* bytesOf(input: LiveInput, encoding: string, signal?: AbortSignal): Chunks {
  if (typeof input === 'string') {
    for (const file of await findFiles([input], signal)) yield* bytesOf(streamedText(file), encoding);
    return;
  }
  const recode = recoder(encoding);
  for await (const item of input)
    yield item instanceof Uint8Array
      ? recode(item)
      : utf8(typeof item === 'string' ? item : `${JSON.stringify(item)}\n`);
}

/** Bytes that are no text become U+FFFD. */
const asText = (lines: Buffer): Buffer => (isUtf8(lines) ? lines : Buffer.from(lines.toString()));

export function linesInUtf8(lines: Buffer, label: string): Buffer {
  const encoding = encodingNamed(label);
  return encoding === 'utf-8' ? asText(lines) : Buffer.from(lenientDecoder(encoding)(lines));
}

/** Whole lines as UTF-8, as soon as they arrive. */
export async function* liveLines(
  input: LiveInput,
  encoding?: string,
  signal?: AbortSignal,
  longest = LONGEST_LINE,
): AsyncGenerator<Buffer> {
  for await (const lines of wholeLines(bytesOf(input, encodingNamed(encoding), signal), longest))
    yield asText(lines.at(-1) === LF ? lines : Buffer.concat([lines, Buffer.of(LF)]));
}

export function splitLines(lines: Buffer): Buffer[] {
  const each: Buffer[] = [];
  for (let start = 0, end; start < lines.length; start = end)
    each.push(lines.subarray(start, (end = lines.indexOf(LF, start) + 1 || lines.length)));
  return each;
}
