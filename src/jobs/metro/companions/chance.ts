// Where to cut. Moving one card of each pair by some minutes breaks companionship and keeps habits, days and crowds, so
// the pairs that then reach a score show how many strangers do.

/** Weaker pairs are never listed. */
export const LEAST_SCORE = 8;
const GRADES_PER_NAT = 16;
/** No stranger comes near this, so stronger pairs need not be told apart. */
const TOP_SCORE = 100;
export const GRADES = (TOP_SCORE - LEAST_SCORE) * GRADES_PER_NAT + 1;
/** Above a moved pair's score, the next one is expected to be rarer by this power of e for each further unit. */
const THINNING = 0.3;

export const gradeOf = (score: number): number =>
  Math.min(GRADES - 1, Math.floor((score - LEAST_SCORE) * GRADES_PER_NAT));

export interface Cut {
  /** The least grade that is listed. */
  readonly grade: number;
  /** By grade, the share of strangers among the pairs that are at least so strong. */
  readonly chances: Float64Array;
  readonly pairs: number;
  readonly strangers: number;
}

/** The longest list with at most this share of strangers. Both counts are by grade. */
export function cutAt(falseShare: number, real: Float64Array, moved: Float64Array, movedEvery = 1): Cut {
  // Either card of a pair can be the one that is moved.
  const tries = 2 / movedEvery;
  const fromEach = (counts: Float64Array): Float64Array => {
    let total = 0;
    return counts
      .toReversed()
      .map((count) => (total += count))
      .reverse();
  };
  const [pairs, movedPairs] = [fromEach(real), fromEach(moved)];
  let [below, least] = [0, 1];
  // That no moved pair reached a score does not show that none can.
  const strangers = movedPairs.map((count, grade) => {
    if (moved[grade - 1] > 0) below = grade;
    return (count + Math.exp((-THINNING * (grade - below)) / GRADES_PER_NAT)) / tries;
  });
  const chances = strangers.map((count, grade) => (least = Math.min(least, count / pairs[grade])));
  const grade = chances.findIndex((chance) => chance <= falseShare);
  return grade < 0
    ? { grade: GRADES, chances, pairs: 0, strangers: 0 }
    : { grade, chances, pairs: pairs[grade], strangers: strangers[grade] };
}
