import { sum } from '../../../columns/sort.js';

// The scores of innocent plates die away quickly above 0, and those of clones spread far. Fitting the two to all the
// scores tells how many of each lie above any cut.

export interface Cut {
  /** Those of the cases, the highest first, and for each the share of innocent plates among the cases down to it. */
  readonly scores: number[];
  readonly chances: number[];
}

/** What is assumed of a kind of plate until the scores say otherwise: its mean score, with the weight of so many plates. */
const INNOCENT = { mean: 3, weight: 5, mostMean: 5 };
const CLONE = { mean: 40, weight: 5, leastMean: 15 };
/** About one innocent plate scores above 0 for so many reads. */
const READS_FOR_ONE = 100_000;
/** That guess counts for less, the more plates there are to show otherwise. It has half the say at no plates. */
const GUESS_PLATES = 50;
/** A higher score is no surer a sign. */
const SURE = 150;
const ROUNDS = 200;

/** Lomax's distribution. Its tail is longer than an exponential's, since a few innocent cars have very odd routines. */
const innocentDensity = (score: number, mean: number): number =>
  (1.5 / mean) * (1 + score / (2 * mean)) ** -4;

/** Strong cases must not carry in a plate that is itself likelier innocent than not, unless the share asks for such leads. */
const mostDoubt = (falseShare: number): number => Math.max(0.5, 10 * falseShare);

/** Among few scores the fit is unsure, so a weak one is never a case, whatever it says. This is 7.8 for a share of 0.02. */
const leastScore = (falseShare: number): number => -2 * Math.log(falseShare);

/** For each score, the chance that its plate is innocent. */
function doubtsOf(all: readonly number[], reads: number): number[] {
  const scores = all.map((score) => Math.min(score, SURE));
  let doubts = scores.map((score) => Math.exp(-score / INNOCENT.mean));
  const guess = reads / READS_FOR_ONE + 0.05;
  const guessWeight = GUESS_PLATES / (GUESS_PLATES + guess);
  for (let round = 0; round < ROUNDS; round++) {
    const [doubted, doubtedScores] = [sum(doubts), sum(doubts.map((doubt, at) => doubt * scores[at]))];
    const meanOf = (
      { mean, weight }: { mean: number; weight: number },
      total: number,
      count: number,
    ): number => (total + mean * weight) / (count + weight);
    const innocentMean = Math.min(INNOCENT.mostMean, meanOf(INNOCENT, doubtedScores, doubted));
    const cloneMean = Math.max(
      CLONE.leastMean,
      meanOf(CLONE, sum(scores) - doubtedScores, scores.length - doubted),
    );
    const [innocent, clones] = [
      (doubted + guessWeight * guess) / (1 + guessWeight),
      scores.length - doubted + 1,
    ];
    doubts = scores.map((score) => {
      const asInnocent = innocent * innocentDensity(score, innocentMean);
      return asInnocent / (asInnocent + (clones * Math.exp(-score / cloneMean)) / cloneMean);
    });
  }
  return doubts;
}

/** The most cases, among scores of 0 or more from so many reads, of which no more than a share are innocent. */
export function cutAt(falseShare: number, all: readonly number[], reads: number): Cut {
  const scores = all.toSorted((a, b) => b - a);
  let innocent = 0;
  const doubts = doubtsOf(scores, reads);
  const chances = doubts.map((doubt, rank) => (innocent += doubt) / (rank + 1));
  // Plates with one score stand or fall together.
  for (let rank = scores.length - 2; rank >= 0; rank--)
    if (scores[rank] === scores[rank + 1]) chances[rank] = chances[rank + 1];
  const count =
    chances.findLastIndex(
      (chance, rank) =>
        chance <= falseShare &&
        scores[rank] >= leastScore(falseShare) &&
        doubts[rank] <= mostDoubt(falseShare),
    ) + 1;
  return { scores: scores.slice(0, count), chances: chances.slice(0, count) };
}
