import { Random } from '../../../columns/random.js';
import { groupCountOf, reachOf, type Rule, strideOf } from './rule.js';

// Apriori: a pair that is within a distance is within it in every subspace. So a join on a few columns
// finds every pair, and the judge then looks at the rest.

/** One low-dimensional join. */
export interface Subspace {
  /** It answers for the pairs whose first bundle of groups to pass whole is this one. */
  readonly bundle: number;
  /** The bundle of each group. */
  readonly bundles: readonly number[];
  readonly axes: readonly number[];
  /** How far apart such a pair can be over those axes. */
  readonly reach: number;
}

/** A tree has too few levels to use more. */
const MOST_AXES = 8;

const TRIALS = 2000;

/** The share of pairs that are within reach along an axis. */
function crowdingOf(sample: readonly Float64Array[], axis: number, reach: number): number {
  const random = new Random(sample.length);
  const valueOf = (): number => sample[random.below(sample.length)]?.[axis];
  let near = 1;
  for (let trial = 0; trial < TRIALS; trial++) near += Number(Math.abs(valueOf() - valueOf()) <= reach);
  return near / TRIALS;
}

/** With one bundle more than there are groups that may fail, some bundle has no group that does. */
function bundlesOf(rule: Rule, crowdings: readonly number[]): number[] {
  const { groupSize, votes } = rule;
  const ofGroups = Array.from({ length: groupCountOf(rule) }, (_, group) =>
    crowdings.slice(groupSize * group, groupSize * (group + 1)).reduce((a, b) => a * b),
  );
  const bundles: number[] = [];
  const ofBundles = new Array<number>(ofGroups.length - votes + 1).fill(Infinity);
  // The most telling group goes to the bundle that needs it most.
  for (const group of [...ofGroups.keys()].sort((a, b) => ofGroups[a] - ofGroups[b])) {
    const bundle = (bundles[group] = ofBundles.indexOf(Math.max(...ofBundles)));
    ofBundles[bundle] = Math.min(2, ofBundles[bundle]) * ofGroups[group];
  }
  return bundles;
}

/** The joins that together find every pair, each on the columns that tell records apart best. */
export function subspacesOf(rule: Rule, sample: readonly Float64Array[]): Subspace[] {
  const groupOf = (axis: number): number => Math.floor(axis / rule.groupSize);
  const crowdings = Array.from({ length: rule.dimensions }, (_, axis) =>
    crowdingOf(sample, axis, reachOf(rule)),
  );
  const columns = [...crowdings.keys()].sort((a, b) => crowdings[a] - crowdings[b]);
  const bundles = bundlesOf(rule, crowdings);
  return Array.from({ length: groupCountOf(rule) - rule.votes + 1 }, (_, bundle) => {
    const axes = columns.filter((axis) => bundles[groupOf(axis)] === bundle).slice(0, MOST_AXES);
    return {
      bundle,
      bundles,
      axes: rule.hasKey ? [...axes, strideOf(rule) - 1] : axes,
      // A little more, as sums in another order round differently.
      reach: reachOf(rule) * Math.sqrt(new Set(axes.map(groupOf)).size) * (1 + 1e-12),
    };
  });
}
