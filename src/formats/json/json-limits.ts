import { MAX_LINE_BYTES } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { formatCount } from '../../wording.js';
import { MAX_JSON_DEPTH } from './json-size.js';

/** The tokenizer's first four kinds of token are `{`, `}`, `[` and `]`. */
const DEPTH_ADDED = [1, -1, 1, -1];

/** Holds a JSON document to the limits that its records would have as lines. */
export class JsonLimits {
  private depth = 0;
  private sinceRecord = 0;

  /** Nothing down to `listDepth` is held in memory. */
  constructor(
    private readonly name: string,
    private readonly listDepth: number,
  ) {}

  take(chunk: Uint8Array): void {
    if (this.sinceRecord > MAX_LINE_BYTES)
      throw inputError(
        `${this.name}: the JSON has a value of over 16 MiB. It should be an array of flat objects, or have one under "data".`,
      );
    this.sinceRecord += chunk.length;
  }

  see(token: number): void {
    if (token < DEPTH_ADDED.length && (this.depth += DEPTH_ADDED[token]) > MAX_JSON_DEPTH)
      throw inputError(
        `${this.name}: the JSON is nested over ${formatCount(MAX_JSON_DEPTH)} deep. Check the export that made it.`,
      );
    if (this.depth <= this.listDepth) this.endRecord();
  }

  endRecord(): void {
    this.sinceRecord = 0;
  }
}
