import { mix } from '../../../columns/bytes.js';
import { gramsOf, newGrams, type Profile } from './profile.js';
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

export class ClueFinder {
  private readonly grams = newGrams();
  /** For each of the clues. 0 for a blank. */
  readonly values: Int32Array;

  /** The clues of one column must follow each other. */
  constructor(
    private readonly clues: readonly Clue[],
    private readonly vocabularies: readonly Vocabulary[],
  ) {
    this.values = new Int32Array(clues.length);
  }

  find(profile: Profile): Int32Array {
    const { clues, values } = this;
    for (let at = 0, gramsFor = -1, count = 0; at < clues.length; at++) {
      const { column, seed } = clues[at];
      values[at] = profile.hashes[column];
      if (seed === 0 || values[at] === 0) continue;
      if (gramsFor !== column) count = gramsOf(profile, (gramsFor = column), this.grams);
      values[at] = this.drawn(count, this.vocabularies[column].gramWeights, seed);
    }
    return values;
  }

  /** A weighted MinHash: each n-gram has a random lot, which its rarity makes smaller, and the smallest wins. */
  private drawn(count: number, weights: Float32Array, seed: number): number {
    const { grams } = this;
    let best = 0;
    let least = Infinity;
    for (let at = 0; at < count; at++) {
      const hash = mix(grams[at] + (seed << 20));
      const lot = ((hash >>> 1) + 1) / weights[grams[at]];
      if (lot >= least) continue;
      least = lot;
      best = hash;
    }
    return mix(best + 1) || 1;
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
