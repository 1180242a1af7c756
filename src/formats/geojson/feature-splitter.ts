import { ByteBuffer, textOf, utf8 } from '../../columns/bytes.js';
import { type CitytraceError, inputError } from '../../errors.js';
import { formatCount } from '../../wording.js';
import { MAX_JSON_DEPTH } from '../json/json-size.js';

const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = utf8('"\\{}[]');
/** Enough for the most vertices that a feature may have. */
export const MAX_FEATURE_BYTES = 400e6;

/**
 * Cuts GeoJSON documents into the texts of their features, so that a collection is never held whole. After its
 * features comes what is left of a document. A tokenizer would be ten times as slow as this and `JSON.parse`.
 */
export class FeatureSplitter {
  private readonly outline = new ByteBuffer();
  private readonly feature = new ByteBuffer();
  private depth = 0;
  /** The depth inside the list of features, while in one. */
  private listDepth = -1;
  private inString = false;
  private isEscaped = false;
  private count = 0;

  constructor(private readonly name: string) {}

  *split(chunk: Uint8Array): Generator<string> {
    let from = 0;
    const keep = (target: ByteBuffer, end: number): void => {
      target.appendAll(chunk.subarray(from, end));
      from = end;
      if (target.length > MAX_FEATURE_BYTES) throw this.broken('a feature is longer than 400 MB');
    };
    for (let at = this.nextBracket(chunk, 0); at < chunk.length; at = this.nextBracket(chunk, at + 1)) {
      if (chunk[at] === OPEN_BRACE || chunk[at] === OPEN_BRACKET) {
        if (this.depth === 0 || this.depth === this.listDepth) from = at;
        if (++this.depth > MAX_JSON_DEPTH)
          throw this.broken(`it is nested over ${formatCount(MAX_JSON_DEPTH)} deep`);
        if (this.listDepth >= 0 || chunk[at] !== OPEN_BRACKET || this.depth > 2) continue;
        keep(this.outline, at + 1);
        const before = textOf(
          this.outline.bytes,
          Math.max(0, this.outline.length - 200),
          this.outline.length,
        );
        if (this.depth === 1 || /"features"\s*:\s*\[$/.test(before)) this.listDepth = this.depth;
      } else if (--this.depth === this.listDepth) {
        keep(this.feature, at + 1);
        this.count++;
        yield this.take(this.feature);
      } else {
        if (this.depth < 0) throw this.broken('a bracket closes nothing');
        if (this.depth < this.listDepth) [this.listDepth, from] = [-1, at];
        if (this.depth > 0) continue;
        keep(this.outline, at + 1);
        yield this.take(this.outline);
      }
    }
    if (this.depth > 0 && this.depth !== this.listDepth)
      keep(this.listDepth < 0 ? this.outline : this.feature, chunk.length);
  }

  end(): void {
    if (this.depth > 0) throw this.broken('it is cut short');
  }

  broken(cause: string): CitytraceError {
    return inputError(
      `${this.name}: the GeoJSON is broken after feature ${this.count}: ${cause}. Export it again.`,
    );
  }

  private take(bytes: ByteBuffer): string {
    const text = textOf(bytes.contents());
    bytes.length = 0;
    return text;
  }

  /** The next one that opens or closes near the top. Those of coordinates are only counted. */
  private nextBracket(chunk: Uint8Array, start: number): number {
    let { inString, isEscaped, depth } = this;
    let at = start;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        inString = isEscaped || byte !== QUOTE;
        isEscaped = !isEscaped && byte === BACKSLASH;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_BRACKET || byte === OPEN_BRACE) {
        if (depth < 3 || depth === MAX_JSON_DEPTH) break;
        depth++;
      } else if (byte === CLOSE_BRACKET || byte === CLOSE_BRACE) {
        if (depth <= 3) break;
        depth--;
      }
    }
    Object.assign(this, { inString, isEscaped, depth });
    return at;
  }
}
