import { sizeOfJson } from '../../../formats/json/json-size.js';
import { parseRecord } from '../../../formats/json/line-rows.js';
import { type LiveInput, liveLines } from '../../../stream/lines.js';
import { MAX_FEATURE_BYTES } from '../../../formats/geojson/feature-splitter.js';
import { bareLine } from '../../../formats/geojson/read.js';
import type { Message } from './batch.js';

const isWhole = (line: string): boolean => line[0] === '{' && parseRecord(bareLine(line)) !== undefined;

/** Makes messages of lines. A document that is spread over lines is one message, at its end. */
class Joiner {
  private held: Message[] = [];
  private depth = 0;
  private length = 0;

  *add(line: Message): Generator<Message> {
    const text = line.text.trim();
    if (bareLine(text) === '') {
      if (text !== '' && this.held.length > 0) this.held.push(line);
      return;
    }
    // Within a document, an object follows only one of these signs.
    if (this.held.length > 0 && !/[[,:]\s*$/.test(this.held.at(-1)!.text) && isWhole(text))
      yield* this.abandon();
    if (this.held.length === 0 && (!/^\{$|"FeatureCollection"/.test(text) || isWhole(text))) {
      yield line;
      return;
    }
    this.held.push(line);
    this.length += line.text.length + 1;
    if (this.length > MAX_FEATURE_BYTES) {
      // With this line it might be more than a string can hold.
      this.held.pop();
      yield* this.abandon();
      yield line;
    } else if ((this.depth += sizeOfJson(text).unclosed) <= 0) yield joined(this.take());
  }

  /** The document was cut off. It is rejected, but for the whole features that were taken for its part. */
  *abandon(): Generator<Message> {
    const [whole, broken]: Message[][] = [[], []];
    for (const line of this.take()) (isWhole(line.text) ? whole : broken).push(line);
    if (broken.length > 0) yield joined(broken);
    yield* whole;
  }

  private take(): Message[] {
    const { held } = this;
    [this.held, this.depth, this.length] = [[], 0, 0];
    return held;
  }
}

const joined = (lines: Message[]): Message => ({
  ...lines[0],
  text: lines.map(({ text }) => text).join('\n'),
});

/** The messages that have arrived together. */
export async function* batchesOf(
  input: LiveInput,
  encoding: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Message[]> {
  const file = input === '-' ? 'standard input' : typeof input === 'string' ? input : 'the stream';
  const joiner = new Joiner();
  let row = 0;
  for await (const bytes of liveLines(input, encoding, signal, MAX_FEATURE_BYTES)) {
    const lines = bytes.toString('utf8', 0, bytes.length - 1).split('\n');
    yield lines.flatMap((text) => [...joiner.add({ file, row: ++row, text })]);
  }
  yield [...joiner.abandon()];
}
