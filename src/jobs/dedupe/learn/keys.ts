import { mix } from '../../../columns/bytes.js';
import { clamp } from '../../../columns/sort.js';
import { GRAM_BITS, gramsOf, newGrams, type Profile } from './profile.js';
import type { Vocabulary } from './vocabulary.js';

// Two records are compared if they have the same key in some pass. A pass's key is made of a few clues.

/** A column's whole value, or with a `seed` one of its n-grams. Two cells are the likelier to give the same one, the more alike they are. */
export interface Clue {
  readonly column: number;
  readonly seed: number;
}

export type Pass = readonly Clue[];

/** Of a record with a blank among the clues. */
export const NO_KEY = 0;

/** How many n-grams a cell offers as clues. */
export const seedsFor = (columns: number): number => clamp(Math.floor(24 / columns), 1, 20);

const NO_GRAM = 2 ** 30 - 1;

/** By slot, a random lot that rarity makes smaller, on a logarithmic scale of 14 bits. */
const lotsOf = ({ gramWeights }: Vocabulary): Uint16Array =>
  new Uint16Array(gramWeights.length).map((_, slot) =>
    clamp(400 * Math.log2(((mix(slot + 1) >>> 0) + 1) / gramWeights[slot]), 0, 2 ** 14 - 2),
  );

/** A weighted MinHash of one permutation: the n-grams fall into a bin for each seed, and in each the least lot wins. */
export class ClueFinder {
  private readonly grams = newGrams();
  private readonly lots: Uint16Array[];
  private readonly winners: Int32Array;
  /** For each of the clues. 0 for a blank. */
  readonly values: Int32Array;

  /** The clues of one column must follow each other. */
  constructor(
    private readonly clues: readonly Clue[],
    vocabularies: readonly Vocabulary[],
  ) {
    this.values = new Int32Array(clues.length);
    this.lots = vocabularies.slice(0, -1).map(lotsOf);
    this.winners = new Int32Array(seedsFor(this.lots.length));
  }

  find(profile: Profile): Int32Array {
    const { clues, values, winners } = this;
    for (let at = 0, drawnFor = -1; at < clues.length; at++) {
      const { column, seed } = clues[at];
      values[at] = profile.hashes[column];
      if (seed === 0 || values[at] === 0) continue;
      if (drawnFor !== column) this.draw(profile, (drawnFor = column));
      let winner = winners[seed - 1];
      for (let turn = seed << 16; winner === NO_GRAM; turn++)
        winner = winners[((mix(turn) >>> 16) * winners.length) >> 16];
      values[at] = mix((winner & ((1 << GRAM_BITS) - 1)) + (seed << GRAM_BITS));
    }
    return values;
  }

  private draw(profile: Profile, column: number): void {
    const { grams, winners } = this;
    const lots = this.lots[column];
    const bins = winners.length;
    for (let bin = 0; bin < bins; bin++) winners[bin] = NO_GRAM;
    for (let at = gramsOf(profile, column, grams) - 1; at >= 0; at--) {
      const slot = grams[at];
      const bin = (slot * bins) >> GRAM_BITS;
      const lower = ((lots[slot] << GRAM_BITS) | slot) - winners[bin];
      // The lesser of the two, with no branch to guess.
      winners[bin] += lower & (lower >> 31);
    }
  }
}

/** A sum, so that two values which have changed columns give the same key. `salt` is the hash of `--same`. */
export function keyOf(values: Int32Array, from: number, clues: readonly number[], salt: number): number {
  let key = salt;
  for (let at = 0; at < clues.length; at++) {
    if (values[from + clues[at]] === 0) return NO_KEY;
    key = (key + values[from + clues[at]]) | 0;
  }
  return key || 1;
}

/** Gives a profile's key in each pass. */
export class Keys {
  readonly keys: Int32Array;
  private readonly finder: ClueFinder;
  private readonly places: number[][];

  constructor(passes: readonly Pass[], vocabularies: readonly Vocabulary[]) {
    const isSame = (a: Clue, b: Clue): boolean => a.column === b.column && a.seed === b.seed;
    const clues = passes
      .flat()
      .filter((clue, at, all) => all.findIndex((other) => isSame(clue, other)) === at)
      .sort((a, b) => a.column - b.column);
    this.finder = new ClueFinder(clues, vocabularies);
    this.places = passes.map((pass) => pass.map((clue) => clues.findIndex((other) => isSame(clue, other))));
    this.keys = new Int32Array(passes.length);
  }

  of(profile: Profile): Int32Array {
    const [values, { keys, places }] = [this.finder.find(profile), this];
    for (let pass = 0; pass < keys.length; pass++)
      keys[pass] = keyOf(values, 0, places[pass], profile.hashes[profile.columns]);
    return keys;
  }
}

/** How many pairs have one key, not counting blanks. It sorts its argument. */
export function equalPairs(keys: Int32Array): number {
  keys.sort();
  let pairs = 0;
  for (let at = 1, run = 0; at < keys.length; at++)
    pairs += run = keys[at] === keys[at - 1] && keys[at] !== NO_KEY ? run + 1 : 0;
  return pairs;
}
