import { type Criterion, type Ratio, reaches } from '../../setjoin/measure.js';
import { haveOtherNumbers } from '../text/chinese.js';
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

/** For two records: 1 less the similarity of their texts, or NaN if those keep them apart. */
export type TextJudge = (a: Entries, recordA: number, b: Entries, recordB: number) => number;

/** One of `likes`. */
export function unlikenessOf(rule: Rule, like: number): TextJudge {
  const [criterion, textCount] = [likeCriterion(rule.likes[like]), textCountOf(rule)];
  return (a, recordA, b, recordB) => {
    const textA = textCount * recordA + like;
    const textB = textCount * recordB + like;
    const sizeA = a.bigrams.sizeOf(textA);
    const sizeB = b.bigrams.sizeOf(textB);
    const shared = a.bigrams.shared(textA, b.bigrams, textB);
    const isAlike =
      reaches(criterion, shared, sizeA, sizeB) &&
      !(
        a.bigrams.isNumbered(textA) &&
        b.bigrams.isNumbered(textB) &&
        haveOtherNumbers(a.records.texts.string(textA), b.records.texts.string(textB))
      );
    return isAlike ? (sizeA + sizeB - 2 * shared) / (sizeA + sizeB - shared) : NaN;
  };
}

/** The key and all of `likes`, of which the first gives the number. */
export function textJudgeOf(rule: Rule): TextJudge {
  const [likes, textCount] = [rule.likes.map((_, like) => unlikenessOf(rule, like)), textCountOf(rule)];
  return (a, recordA, b, recordB) => {
    const keyA = textCount * (recordA + 1) - 1;
    const keyB = textCount * (recordB + 1) - 1;
    if (rule.hasKey && a.records.texts.compare(keyA, b.records.texts, keyB) !== 0) return NaN;
    let unlike = 0;
    for (let like = likes.length - 1; like >= 0 && unlike >= 0; like--)
      unlike = likes[like](a, recordA, b, recordB);
    return unlike;
  };
}

/** The whole rule. If each pair is wanted `once`, only for those that this subspace answers for. */
export function judgeOf(rule: Rule, { bundle, bundles }: Subspace, once: boolean): Judge {
  const { dimensions, groupSize, votes } = rule;
  const [stride, textCount, groups] = [strideOf(rule), textCountOf(rule), groupCountOf(rule)];
  const limit = reachOf(rule) ** 2;
  const judgeTexts = textJudgeOf(rule);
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
    const valuesA = a.records.values;
    const valuesB = b.records.values;
    const squared = squaredDistance(valuesA, stride * recordA, valuesB, stride * recordB, dimensions);
    if (groups > 1 ? !hasVotes(valuesA, stride * recordA, valuesB, stride * recordB) : squared > limit)
      return NaN;
    const unlike = textCount > 0 ? judgeTexts(a, recordA, b, recordB) : 0;
    return dimensions > 0 && unlike >= 0 ? reported(rule, Math.sqrt(squared)) : unlike;
  };
}
