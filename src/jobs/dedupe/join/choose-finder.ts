import type { Components } from '../../../columns/components.js';
import { Random } from '../../../columns/random.js';
import type { Subspace } from './apriori.js';
import type { Entries } from './entries.js';
import { type Finder, treeFinder } from './finder.js';
import { textJudgeOf, unlikenessOf } from './judge.js';
import { Names, namesakeFinder } from './namesakes.js';
import { type Rule, strideOf } from './rule.js';
import { textFinder } from './text-finder.js';

/** With more neighbours than this each, text may narrow the search better than position. */
const CROWD = 200;
/** A search of the tree takes about as long as this many comparisons. */
const SEARCH_COST = 10;

/** Pairs of entries drawn at random, of which a crowd would give some 25. */
function samplePairs({ count }: Entries): [number, number][] {
  const random = new Random(count);
  return Array.from({ length: count <= CROWD ? 0 : Math.max(CROWD, count >> 3) }, () => [
    random.below(count),
    random.below(count),
  ]);
}

/** The `--like` that the fewest pairs pass. */
function mostTellingLike(rule: Rule, own: Entries): number {
  if (rule.likes.length === 1) return 0;
  const pairs = samplePairs(own);
  const passes = rule.likes.map((_, like) => {
    const unlikeness = unlikenessOf(rule, like);
    return pairs.filter(([a, b]) => unlikeness(own, own.first[a], own, own.first[b]) >= 0).length;
  });
  return passes.indexOf(Math.min(...passes));
}

/** The names, if positions are crowded, as where a geocoder gave up on many rows, and would propose more in vain. */
function namesToSearchBy(
  rule: Rule,
  { axes, reach }: Subspace,
  own: Entries,
  components?: Components,
): Names | undefined {
  const [pairs, stride] = [samplePairs(own), strideOf(rule)];
  const [{ first }, { values }] = [own, own.records];
  const areNear = ([a, b]: number[]): boolean =>
    axes.every(
      (axis) => Math.abs(values[stride * first[a] + axis] - values[stride * first[b] + axis]) <= reach,
    );
  if (pairs.filter(areNear).length * own.count <= CROWD * pairs.length) return undefined;
  const [names, judge] = [new Names(rule, own, components), textJudgeOf(rule)];
  const nameOf = names.byBearer();
  // To join a name by text costs about as much as to compare it with a crowd.
  let [lostByPosition, lostByText] = [0, (CROWD * names.count * pairs.length) / own.count ** 2];
  for (const [a, b] of pairs) {
    const [nameA, nameB] = [nameOf[a], nameOf[b]];
    const areAlike = judge(names, names.first[nameA], names, names.first[nameB]) >= 0;
    if (areNear([a, b])) lostByPosition += Number(!areAlike);
    else if (areAlike && nameA !== nameB)
      lostByText += Math.min(1, SEARCH_COST / Math.max(names.sizes[nameA], names.sizes[nameB]));
  }
  return lostByText <= lostByPosition ? names : undefined;
}

export function chooseFinder(rule: Rule, subspace: Subspace, own: Entries, components?: Components): Finder {
  if (rule.likes.length > 0 && rule.dimensions === 0) {
    const rootOf = components && (({ base }: Entries, entry: number) => components.rootOf(base + entry));
    return textFinder(rule, mostTellingLike(rule, own), own, rootOf);
  }
  const names = rule.likes.length > 0 && namesToSearchBy(rule, subspace, own, components);
  return names
    ? namesakeFinder(rule, subspace, mostTellingLike(rule, names), names)
    : treeFinder(rule, subspace, own, components);
}
