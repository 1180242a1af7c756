import { textOf } from '../columns/bytes.js';
import { inputError } from '../errors.js';
import type { Chunks } from '../io/chunks.js';
import { formatCount, printable } from '../wording.js';

const MAX_DEPTH = 1000;
const MAX_BYTES_BETWEEN_TAGS = 2 ** 24;

/** Tags come without their prefixes. `text` is what stands between a closing tag and the tag before it. */
export interface XmlReader {
  open?(tag: string, attributes: Record<string, string>): void;
  close?(tag: string, text: string): void;
  comment?(text: string): void;
}

const withoutPrefix = (tag: string): string => tag.slice(tag.indexOf(':') + 1);

/** Reads UTF-8 that is cut between characters, and pauses after each chunk. No declared entity is ever resolved. */
export async function* readXml(name: string, chunks: Chunks, reader: XmlReader): AsyncGenerator<void> {
  const parser = new (await import('saxes')).SaxesParser();
  let [text, depth, sinceTag] = ['', 0, 0];
  parser.on('comment', (found) => reader.comment?.(found));
  for (const event of ['text', 'cdata'] as const) parser.on(event, (found) => (text += found));
  parser.on('opentag', ({ name: tag, attributes }) => {
    if (++depth > MAX_DEPTH)
      throw inputError(
        `${name}: the XML is nested over ${formatCount(MAX_DEPTH)} deep. Check the export that made it.`,
      );
    text = '';
    sinceTag = 0;
    reader.open?.(withoutPrefix(tag), attributes);
  });
  parser.on('closetag', ({ name: tag }) => {
    depth--;
    reader.close?.(withoutPrefix(tag), text);
    text = '';
    sinceTag = 0;
  });
  parser.on('error', ({ message }) => {
    throw inputError(
      message.includes('undefined entity')
        ? `${name}: the XML uses an entity of its own, and those are never resolved. Export it without any.`
        : `${name}: the XML is broken or cut short (${printable(message)}) Export it again.`,
    );
  });
  for await (const chunk of chunks) {
    if (sinceTag > MAX_BYTES_BETWEEN_TAGS)
      throw inputError(`${name}: the XML has a tag or a text of over 16 MiB. Check the export that made it.`);
    sinceTag += chunk.length;
    parser.write(textOf(chunk));
    yield;
  }
  parser.close();
}
