import { powerOfTwoAtLeast } from '../../../columns/sort.js';
import { Bigrams } from './bigrams.js';
import { contentHashes, type Records, wordsOf } from '../read/records.js';
import { type Rule, strideOf, textCountOf } from './rule.js';

export const NO_RECORD = -1;

/** Records, with one entry for those that are identical, so that they are joined once. */
export class Entries {
  readonly count: number;
  /** By entry: its earliest record, and how many it has. */
  readonly first: Int32Array;
  readonly sizes: Int32Array;
  /** By record: another of its entry, or `NO_RECORD` at the end of the chain from the first. */
  readonly next: Int32Array;
  readonly bigrams: Bigrams;

  /** Entries are also numbered through all those of a task, from `base`. */
  constructor(
    rule: Rule,
    readonly records: Records,
    readonly base: number,
  ) {
    const { rows, texts } = records;
    const [words, width, textCount] = [wordsOf(records), 2 * strideOf(rule), textCountOf(rule)];
    const areIdentical = (a: number, b: number): boolean => {
      if (hashes[a] !== hashes[b]) return false;
      for (let i = 0; i < width; i++) if (words[width * a + i] !== words[width * b + i]) return false;
      for (let i = 0; i < textCount; i++)
        if (texts.compare(textCount * a + i, texts, textCount * b + i) !== 0) return false;
      return true;
    };
    const hashes = contentHashes(rule, records);
    const [first, sizes, next] = [0, 0, 0].map(() => new Int32Array(rows.length));
    // Open addressing. A slot holds an entry plus one.
    const slots = new Int32Array(powerOfTwoAtLeast(4 * rows.length));
    let count = 0;
    for (let record = 0; record < rows.length; record++) {
      let slot = hashes[record] & (slots.length - 1);
      while (slots[slot] !== 0 && !areIdentical(first[slots[slot] - 1], record))
        slot = (slot + 1) & (slots.length - 1);
      if (slots[slot] === 0) {
        first[count] = record;
        next[record] = NO_RECORD;
        slots[slot] = ++count;
      } else {
        next[record] = next[first[slots[slot] - 1]];
        next[first[slots[slot] - 1]] = record;
      }
      sizes[slots[slot] - 1]++;
    }
    [this.count, this.first, this.sizes, this.next] = [count, first, sizes, next];
    this.bigrams = new Bigrams(texts);
  }
}
