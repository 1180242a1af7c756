import { groupCountOf, reachOf, type Rule, strideOf } from './rule.js';

// Apriori: a pair that is within a distance is within it in every subspace. So a join on a few columns
// finds every pair, and the judge then looks at the rest.

/** One low-dimensional join. */
export interface Subspace {
  /** It answers for the pairs whose first bundle of groups to pass whole is this one. */
  readonly bundle: number;
  readonly axes: readonly number[];
  /** How far apart such a pair can be over those axes. */
  readonly reach: number;
}

/** A tree has too few levels to use more. */
const MOST_AXES = 8;

/** With one bundle more than there are groups that may fail, some bundle has no group that does. */
export const bundleCountOf = (rule: Rule): number => groupCountOf(rule) - rule.votes + 1;

export const bundleOf = (rule: Rule, group: number): number => group % bundleCountOf(rule);

/** The middle half's range, which outliers do not widen. */
function spreadOf(sample: readonly Float64Array[], axis: number): number {
  const values = Float64Array.from(sample, (record) => record[axis]).sort();
  return values[(3 * values.length) >> 2] - values[values.length >> 2] || 0;
}

/** The joins that together find every pair, each on the columns that are spread the widest. */
export function subspacesOf(rule: Rule, sample: readonly Float64Array[]): Subspace[] {
  const groupOf = (axis: number): number => Math.floor(axis / rule.groupSize);
  const columns = Array.from({ length: rule.dimensions }, (_, axis) => axis);
  if (columns.length > MOST_AXES) {
    const few = sample.filter((_, at) => at % Math.ceil(sample.length / 1000) === 0);
    const spreads = columns.map((axis) => spreadOf(few, axis));
    columns.sort((a, b) => spreads[b] - spreads[a]);
  }
  return Array.from({ length: bundleCountOf(rule) }, (_, bundle) => {
    const axes = columns.filter((axis) => bundleOf(rule, groupOf(axis)) === bundle).slice(0, MOST_AXES);
    axes.sort((a, b) => a - b);
    const groups = new Set(axes.map(groupOf)).size;
    return {
      bundle,
      axes: rule.hasKey ? [...axes, strideOf(rule) - 1] : axes,
      // A little more, as sums in another order round differently.
      reach: reachOf(rule) * Math.sqrt(groups) * (1 + 1e-12),
    };
  });
}
