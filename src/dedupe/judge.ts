import { type Criterion, type Ratio, reaches } from '../setjoin/measure.js';
import type { Subspace } from './apriori.js';
import type { Entries } from './entries.js';
import {
  groupCountOf,
  reachOf,
  reported,
  type Rule,
  squaredDistance,
  strideOf,
  textCountOf,
} from './rule.js';

/** The distance between two entries if they are duplicates, and otherwise NaN. */
export type Judge = (a: Entries, entryA: number, b: Entries, entryB: number) => number;

export const likeCriterion = (threshold: Ratio): Criterion => ({
  measure: 'jaccard',
  threshold,
  minShared: 1,
});

/** The whole rule. If each pair is wanted `once`, only for those that this subspace answers for. */
export function judgeOf(rule: Rule, { bundle, bundles }: Subspace, once: boolean): Judge {
  const { dimensions, groupSize, votes, hasKey } = rule;
  const [stride, textCount, groups] = [strideOf(rule), textCountOf(rule), groupCountOf(rule)];
  const limit = reachOf(rule) ** 2;
  const criteria = rule.likes.map(likeCriterion);
  const failed = new Uint8Array(groups - votes + 1);

  const hasVotes = (a: Float64Array, atA: number, b: Float64Array, atB: number): boolean => {
    let passed = 0;
    failed.fill(0);
    for (let group = 0, from = 0; group < groups; group++, from += groupSize) {
      const size = Math.min(groupSize, dimensions - from);
      if (squaredDistance(a, atA + from, b, atB + from, size) <= limit) passed++;
      else failed[bundles[group]] = 1;
    }
    return passed >= votes && (!once || failed.indexOf(0) === bundle);
  };

  return (a, entryA, b, entryB) => {
    const recordA = a.first[entryA];
    const recordB = b.first[entryB];
    const squared = squaredDistance(
      a.records.values,
      stride * recordA,
      b.records.values,
      stride * recordB,
      dimensions,
    );
    if (
      groups > 1
        ? !hasVotes(a.records.values, stride * recordA, b.records.values, stride * recordB)
        : squared > limit
    )
      return NaN;
    const textA = textCount * recordA;
    const textB = textCount * recordB;
    if (
      hasKey &&
      a.records.texts.compare(textA + textCount - 1, b.records.texts, textB + textCount - 1) !== 0
    )
      return NaN;
    let unlike = 0;
    for (let like = criteria.length - 1; like >= 0; like--) {
      const sizeA = a.bigrams.sizeOf(textA + like);
      const sizeB = b.bigrams.sizeOf(textB + like);
      const shared = a.bigrams.shared(textA + like, b.bigrams, textB + like);
      if (!reaches(criteria[like], shared, sizeA, sizeB)) return NaN;
      unlike = (sizeA + sizeB - 2 * shared) / (sizeA + sizeB - shared);
    }
    return dimensions > 0 ? reported(rule, Math.sqrt(squared)) : unlike;
  };
}
