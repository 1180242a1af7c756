import { isDigit, type Kind, type Traits } from './kinds.js';
import { BLANK, FIRST_OWN, ONE_TYPO, OTHER_NUMBER, SAME, SWAPPED, TENTHS, TWO_TYPOS } from './levels.js';
import { GRAM_BITS, gramsOf, isIdeograph, newGrams, Profile } from './profile.js';
import { UNCOMPARED } from './prospects.js';
import type { Vocabulary } from './vocabulary.js';

/**
 * Whether so many typos turn `a[i .. endA]` into `b[j .. endB]`. A typo adds, drops or changes a letter, or swaps two.
 * Another ideograph is another word.
 */
export function isWithinTypos(
  a: Int32Array,
  i: number,
  endA: number,
  b: Int32Array,
  j: number,
  endB: number,
  typos: number,
): boolean {
  if (Math.abs(endA - i - (endB - j)) > typos) return false;
  while (i < endA && j < endB && a[i] === b[j]) {
    i++;
    j++;
  }
  if (i === endA && j === endB) return true;
  if (typos === 0 || (i < endA && isIdeograph(a[i])) || (j < endB && isIdeograph(b[j]))) return false;
  const areCrossed = i + 1 < endA && j + 1 < endB && a[i] === b[j + 1] && a[i + 1] === b[j];
  return (
    (i < endA && j < endB && isWithinTypos(a, i + 1, endA, b, j + 1, endB, typos - 1)) ||
    (i < endA && isWithinTypos(a, i + 1, endA, b, j, endB, typos - 1)) ||
    (j < endB && isWithinTypos(a, i, endA, b, j + 1, endB, typos - 1)) ||
    (areCrossed && isWithinTypos(a, i + 2, endA, b, j + 2, endB, typos - 1))
  );
}

/** The runs of digits in a cell. */
class Numbers {
  private readonly values = new Float64Array(32);
  private count = 0;

  /** False if it has none. */
  read({ characters, starts }: Profile, cell: number): boolean {
    const { values } = this;
    let count = 0;
    for (let at = starts[cell], end = starts[cell + 1]; at < end && count < values.length; at++) {
      if (!isDigit(characters[at])) continue;
      let value = 0;
      while (at < end && isDigit(characters[at])) value = 10 * value + characters[at++] - 48;
      values[count++] = value;
    }
    return (this.count = count) > 0;
  }

  /** Whether the other has them all, in their order. */
  areAmong(other: Numbers): boolean {
    let found = 0;
    for (let at = 0; at < other.count && found < this.count; at++)
      if (other.values[at] === this.values[found]) found++;
    return found === this.count;
  }
}

/** Shorter cells that are so many typos apart have too little left in common. */
const [LEAST_FOR_ONE, LEAST_FOR_TWO] = [3, 6];
/** Below this level, a name may be another column's. */
const UNLIKE = FIRST_OWN + TENTHS / 2;

/** Gives the level of each column for the profiles `a` and `b`. */
export class Comparer {
  readonly a: Profile;
  readonly b: Profile;
  private readonly grams = newGrams();
  /** By slot, the last comparison that met it in `a`, or one more once `b` has. */
  private readonly met = new Int32Array(2 ** GRAM_BITS);
  private stamp = 0;
  private readonly numbers = [new Numbers(), new Numbers()];
  private readonly swappable: number[];

  private readonly kinds: readonly Kind[];
  private readonly implied: { coarse: number; fine: number }[];

  constructor(
    traits: readonly Traits[],
    private readonly vocabularies: readonly Vocabulary[],
  ) {
    const kinds = (this.kinds = traits.map(({ kind }) => kind));
    this.implied = traits.flatMap(({ impliedBy }, coarse) => impliedBy.map((fine) => ({ coarse, fine })));
    [this.a, this.b] = [new Profile(kinds.length), new Profile(kinds.length)];
    this.swappable = [...kinds.keys()].filter(
      (column) => kinds[column] === 'name' || kinds[column] === 'code',
    );
  }

  /** Tells only the blank and the equal cells from those that differ. */
  glance(levels: Int8Array): void {
    const { a, b } = this;
    for (let column = 0; column < a.columns; column++) {
      if (a.hashes[column] === 0 || b.hashes[column] === 0) levels[column] = BLANK;
      else levels[column] = a.isSame(column, b, column) ? SAME : UNCOMPARED;
    }
    for (const { coarse, fine } of this.implied)
      if (a.hashes[fine] === b.hashes[fine] && a.hashes[fine] !== 0) levels[coarse] = BLANK;
  }

  /** Whether a value of one is in another column of the other. */
  mayBeSwapped(): boolean {
    const { swappable } = this;
    const ofA = this.a.hashes;
    const ofB = this.b.hashes;
    for (let one = 0; one < swappable.length; one++) {
      const hash = ofA[swappable[one]];
      for (let other = 0; other < swappable.length && hash !== 0; other++)
        if (other !== one && ofB[swappable[other]] === hash) return true;
    }
    return false;
  }

  /** Compares what a glance has left, and looks for values that have changed columns. */
  finish(levels: Int8Array): void {
    const { a, b, swappable } = this;
    for (let column = 0; column < a.columns; column++)
      if (levels[column] === UNCOMPARED) levels[column] = this.levelOf(column);
    for (const one of swappable) {
      if (a.hashes[one] === 0 || !this.isOpen(one, levels)) continue;
      for (const other of swappable) {
        if (a.hashes[one] !== b.hashes[other] || !this.isOpen(other, levels) || !a.isSame(one, b, other))
          continue;
        // A value that is only in the wrong column is one piece of evidence, and two that changed places are two.
        const areBoth = this.typosBetween(other, one) <= 2;
        if (areBoth) levels[one] = levels[other] = SWAPPED;
        else levels[this.homeOf(a.hashes[one], Math.min(one, other), Math.max(one, other))] = SWAPPED;
      }
    }
  }

  /** The column that a value belongs in. A surname among the given names is still only what a family shares. */
  private homeOf(hash: number, earlier: number, later: number): number {
    const shareIn = (column: number): number => this.vocabularies[column].shares.get(hash) ?? 0;
    return shareIn(earlier) > shareIn(later) ? earlier : later;
  }

  private isOpen(column: number, levels: Int8Array): boolean {
    const isBlank = this.a.hashes[column] === 0 || this.b.hashes[column] === 0;
    return isBlank || levels[column] > (this.kinds[column] === 'name' ? UNLIKE : FIRST_OWN);
  }

  /** 0, 1 or 2, and 3 for any more. */
  private typosBetween(ofA: number, ofB: number): number {
    const { a, b } = this;
    const longest = Math.max(a.lengthOf(ofA), b.lengthOf(ofB));
    if (a.hashes[ofA] !== 0 && a.isSame(ofA, b, ofB)) return 0;
    if (longest < LEAST_FOR_ONE) return 3;
    const most = longest < LEAST_FOR_TWO ? 1 : 2;
    if (!this.isWithin(ofA, ofB, most)) return 3;
    return most === 1 || this.isWithin(ofA, ofB, 1) ? 1 : 2;
  }

  private isWithin(ofA: number, ofB: number, typos: number): boolean {
    const { a, b } = this;
    return isWithinTypos(
      a.characters,
      a.starts[ofA],
      a.starts[ofA + 1],
      b.characters,
      b.starts[ofB],
      b.starts[ofB + 1],
      typos,
    );
  }

  /** Of two cells that differ. */
  levelOf(column: number): number {
    const { a, b } = this;
    const kind = this.kinds[column];
    if (kind === 'name' && this.haveOtherNumbers(column)) return OTHER_NUMBER;
    if (kind === 'number') return this.numberLevel(column);
    if (kind === 'date' && this.hasDayAndMonthSwapped(column)) return SWAPPED;
    const typos = this.typosBetween(column, column);
    if (typos <= 2) return typos === 1 ? ONE_TYPO : TWO_TYPOS;
    if (kind === 'name')
      return FIRST_OWN + TENTHS - 1 - Math.min(TENTHS - 1, Math.floor(TENTHS * this.similarity(column)));
    const shortest = Math.min(a.lengthOf(column), b.lengthOf(column));
    const isPart =
      kind === 'date'
        ? shortest >= 4 && this.agree(column, 0, 0, 4)
        : shortest >= LEAST_FOR_TWO &&
          (this.agree(column, 0, 0, shortest) ||
            this.agree(column, a.lengthOf(column) - shortest, b.lengthOf(column) - shortest, shortest));
    return isPart ? FIRST_OWN : FIRST_OWN + 1;
  }

  /** Each has a number that the other lacks. One that only adds a flat's or a postcode's is no other house. */
  private haveOtherNumbers(column: number): boolean {
    const first = this.numbers[0];
    const second = this.numbers[1];
    return (
      first.read(this.a, column) &&
      second.read(this.b, column) &&
      !first.areAmong(second) &&
      !second.areAmong(first)
    );
  }

  private numberLevel(column: number): number {
    const [first, second] = [Number(this.a.text(column)), Number(this.b.text(column))];
    const gap = Math.abs(first - second) / Math.max(Math.abs(first), Math.abs(second));
    if (gap <= 0.02) return FIRST_OWN;
    const longest = Math.max(this.a.lengthOf(column), this.b.lengthOf(column));
    if (longest > 1 && this.isWithin(column, column, 1)) return ONE_TYPO;
    return gap <= 0.1 ? FIRST_OWN + 1 : FIRST_OWN + 2;
  }

  private hasDayAndMonthSwapped(column: number): boolean {
    const areWhole = this.a.lengthOf(column) === 8 && this.b.lengthOf(column) === 8;
    return (
      areWhole && this.agree(column, 0, 0, 4) && this.agree(column, 4, 6, 2) && this.agree(column, 6, 4, 2)
    );
  }

  private agree(column: number, fromA: number, fromB: number, length: number): boolean {
    const { a, b } = this;
    for (let at = 0; at < length; at++)
      if (a.characters[a.starts[column] + fromA + at] !== b.characters[b.starts[column] + fromB + at])
        return false;
    return true;
  }

  /** The cosine of the two sets of n-grams, in which those that many records have count for little. */
  private similarity(column: number): number {
    const { grams, met } = this;
    const weights = this.vocabularies[column].gramWeights;
    if (this.stamp > 2 ** 30) met.fill((this.stamp = 0));
    const stamp = (this.stamp += 2);
    let ofA = 0;
    let ofB = 0;
    let shared = 0;
    for (let at = gramsOf(this.a, column, grams) - 1; at >= 0; at--) {
      if (met[grams[at]] !== stamp) ofA += weights[grams[at]];
      met[grams[at]] = stamp;
    }
    for (let at = gramsOf(this.b, column, grams) - 1; at >= 0; at--) {
      const slot = grams[at];
      if (met[slot] === stamp + 1) continue;
      if (met[slot] === stamp) shared += weights[slot];
      ofB += weights[slot];
      met[slot] = stamp + 1;
    }
    return shared / Math.sqrt(ofA * ofB);
  }
}
