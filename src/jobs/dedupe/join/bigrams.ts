import { sortNumbers } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';

/** Latin, Greek and Cyrillic accents, and the optional vowels of Hebrew and Arabic. Other marks make other letters. */
const ACCENTS = /(?<=\p{L})[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]+/gu;

/** Letters that Unicode does not take apart, as they are typed without their keys. */
// prettier-ignore
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ŧ: 't', ı: 'i', ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Texts of ASCII and Chinese alone, which are most, are spared the search for accents. */
const MAY_HAVE_ACCENTS = /[\u00c0-\u1fff]/;

const withoutAccents = (text: string): string =>
  text
    .normalize('NFD')
    .replace(ACCENTS, '')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter])
    .normalize('NFC');

/** Invisible characters go with the spaces. */
export function foldText(text: string): string {
  const folded = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{P}\p{Cf}]/gu, '');
  return MAY_HAVE_ACCENTS.test(folded) ? withoutAccents(folded) : folded;
}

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
