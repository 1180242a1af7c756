import { sortNumbers } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';

/** Above any character. */
const CHARACTERS = 2 ** 21;

/** Folded texts as sorted sets of character bigrams, each made when it is first needed. */
export class Bigrams {
  /** A text has no more bigrams than bytes, so its set lies at the same offset as its bytes. */
  readonly values: Float64Array;
  private readonly sizes: Int32Array;

  constructor(readonly texts: Texts) {
    this.values = new Float64Array(texts.bytes.length);
    this.sizes = new Int32Array(texts.count);
  }

  /** The set is `values[texts.starts[text] ..]`. A lone character counts as one bigram. */
  sizeOf(text: number): number {
    return (this.sizes[text] ||= this.make(text));
  }

  /** Whether it has a digit beside a character that is not ASCII, as a Chinese house number has. */
  isNumbered(text: number): boolean {
    const { bytes, starts } = this.texts;
    const isDigit = (at: number): boolean => bytes[at] >= 48 && bytes[at] <= 57;
    for (let at = starts[text] + 1; at < starts[text + 1]; at++)
      if (bytes[at] >= 0x80 ? isDigit(at - 1) : bytes[at - 1] >= 0x80 && isDigit(at)) return true;
    return false;
  }

  shared(text: number, other: Bigrams, otherText: number): number {
    let [a, b, shared] = [this.texts.starts[text], other.texts.starts[otherText], 0];
    for (const [endA, endB] = [a + this.sizeOf(text), b + other.sizeOf(otherText)]; a < endA && b < endB;) {
      const difference = this.values[a] - other.values[b];
      shared += Number(difference === 0);
      a += Number(difference <= 0);
      b += Number(difference >= 0);
    }
    return shared;
  }

  private make(text: number): number {
    const { values } = this;
    const { bytes, starts } = this.texts;
    const start = starts[text];
    let end = start;
    let previous = -1;
    for (let at = start; at < starts[text + 1];) {
      const lead = bytes[at++];
      const following = lead < 0x80 ? 0 : Math.clz32(~lead << 24) - 1;
      let character = following === 0 ? lead : lead & (0x3f >> following);
      for (let i = 0; i < following; i++) character = (character << 6) | (bytes[at++] & 0x3f);
      if (previous >= 0) values[end++] = previous * CHARACTERS + character;
      previous = character;
    }
    if (end === start) values[end++] = -1 - previous;
    sortNumbers(values, start, end);
    let kept = start + 1;
    for (let at = kept; at < end; at++) if (values[at] !== values[kept - 1]) values[kept++] = values[at];
    return kept - start;
  }
}
