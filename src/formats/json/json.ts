import { utf8 } from '../../columns/bytes.js';
import { CitytraceError, errorMessage, inputError } from '../../errors.js';
import type { Chunks } from '../../io/chunks.js';
import { printable } from '../../wording.js';
import { JsonLimits } from './json-limits.js';

/** Where API pages keep their rows. */
const PAGE_PATHS = ['data', 'rows', 'records'].map((key) => `$.${key}.*`);

/** Streams the rows of a JSON array, or of one or more pages, as JSON Lines. */
export async function* documentAsLines(
  name: string,
  chunks: Chunks,
  isArray: boolean,
  otherPaths: readonly string[] = [],
): Chunks {
  const { Tokenizer, TokenParser } = await import('@streamparser/json');
  class ExactTokenizer extends Tokenizer {
    // Numbers stay as written: a double would round a long id.
    protected override parseNumber(text: string): number {
      return text as unknown as number;
    }
  }
  const tokenizer = new ExactTokenizer({ separator: '' });
  const paths = isArray ? ['$.*'] : [...PAGE_PATHS, ...otherPaths];
  const parser = new TokenParser({ paths, keepStack: false, separator: '' });
  let lines = '';
  let records = 0;
  const limits = new JsonLimits(name, isArray ? 1 : 2);
  tokenizer.onToken = (token) => {
    limits.see(token.token);
    parser.write(token);
  };
  parser.onValue = ({ value }) => {
    lines += `${JSON.stringify(value)}\n`;
    records++;
    limits.endRecord();
  };
  const step = (action: () => void): Uint8Array => {
    try {
      action();
    } catch (error) {
      if (error instanceof CitytraceError) throw error;
      throw inputError(
        `${name}: the JSON is broken or cut short after record ${records} ` +
          `(${printable(errorMessage(error), 100)}). Export it again, or name it .jsonl if it has a record a line.`,
      );
    }
    const bytes = utf8(lines);
    lines = '';
    return bytes;
  };
  for await (const chunk of chunks) {
    limits.take(chunk);
    yield step(() => tokenizer.write(chunk));
  }
  yield step(() => {
    tokenizer.end();
    if (!parser.isEnded) parser.end();
  });
}

/** A program's own rows as JSON Lines. */
export async function* rowsAsLines(rows: Iterable<unknown> | AsyncIterable<unknown>): Chunks {
  const plain = (_: string, value: unknown): unknown =>
    typeof value === 'bigint' ? String(value) : value instanceof Set ? [...value] : value;
  let lines = '';
  for await (const row of rows) {
    lines += `${JSON.stringify(row, plain)}\n`;
    if (lines.length < 2 ** 16) continue;
    yield utf8(lines);
    lines = '';
  }
  yield utf8(lines);
}
