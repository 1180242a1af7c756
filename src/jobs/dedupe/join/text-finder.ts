import { IntList } from '../../../columns/lists.js';
import { countEach, groupByKey, sequence, sortNumbers } from '../../../columns/sort.js';
import { Dictionary, Texts } from '../../../columns/texts.js';
import { Bounds } from '../../setjoin/measure.js';
import { type AreJoined, PPJoin } from '../../setjoin/ppjoin/ppjoin.js';
import { buildSelfIndex } from '../../setjoin/ppjoin/self-index.js';
import { type Sets, signaturesOf } from '../../setjoin/ppjoin/sets.js';
import type { Entries } from './entries.js';
import type { Finder } from './finder.js';
import { likeCriterion } from './judge.js';
import { type Rule, strideOf, textCountOf } from './rule.js';

/** In place of a component, for an entry that stands for records of more than one. */
export const SEVERAL = -1;

type Unranked = Omit<Sets, 'signatures'>;

/** Each entry as the set of one `--like` column's bigrams. `numberOf` gives -1 for a useless token. */
function setsOf(
  rule: Rule,
  like: number,
  { records, first, count, bigrams }: Entries,
  numberOf: (token: DataView) => number,
): Unranked {
  const [stride, textCount] = [strideOf(rule), textCountOf(rule)];
  // A token is a bigram and a key, so that records of different keys share none.
  const token = new DataView(new ArrayBuffer(16));
  const [sizes, starts, tokens] = [new Int32Array(count), new Int32Array(count + 1), new IntList()];
  for (let entry = 0; entry < count; entry++) {
    const text = textCount * first[entry] + like;
    sizes[entry] = bigrams.sizeOf(text);
    if (rule.hasKey) token.setFloat64(8, records.values[stride * (first[entry] + 1) - 1]);
    for (let i = 0; i < sizes[entry]; i++) {
      token.setFloat64(0, bigrams.values[records.texts.starts[text] + i]);
      const number = numberOf(token);
      if (number >= 0) tokens.push(number);
    }
    starts[entry + 1] = tokens.length;
  }
  // The index reorders sets, and each takes its number along as its id.
  const members = sequence(count + 1);
  const ids = new Texts(
    new Uint8Array(members.buffer),
    members.map((entry) => 4 * entry),
  );
  return { sizes, starts, tokens: tokens.contents(), members, ids };
}

function rarestFirst(sets: Unranked, ranks: Int32Array): Sets {
  const { starts, tokens } = sets;
  for (let at = 0; at < tokens.length; at++) tokens[at] = ranks[tokens[at]];
  for (let set = 0; set + 1 < starts.length; set++) sortNumbers(tokens, starts[set], starts[set + 1]);
  return { ...sets, signatures: signaturesOf(starts, tokens) };
}

function ranksOf(tokens: Int32Array, tokenCount: number, setCount: number): Int32Array {
  const ranks = new Int32Array(tokenCount);
  groupByKey(countEach(tokens, tokenCount), setCount + 1).order.forEach(
    (token, rank) => (ranks[token] = rank),
  );
  return ranks;
}

/** Finds by one of `likes`, with the join of `setjoin`. `rootOf` gives the component that an entry is in so far. */
export function textFinder<Joined extends Entries>(
  rule: Rule,
  like: number,
  own: Joined,
  rootOf?: (entries: Joined, entry: number) => number,
): Finder<Joined> {
  const [vocabulary, bounds] = [new Dictionary(), new Bounds(likeCriterion(rule.likes[like]))];
  const unranked = setsOf(rule, like, own, (token) => vocabulary.intern(token, 0, 16));
  const ranks = ranksOf(unranked.tokens, vocabulary.count, own.count);
  const ownSets = rarestFirst(unranked, ranks);
  let current: { selfJoin: boolean; join: PPJoin; ids: Texts } | undefined;

  return (others, onPair) => {
    const selfJoin = others === own;
    if (current?.selfJoin !== selfJoin) {
      const index = buildSelfIndex([ownSets], bounds, selfJoin);
      current = {
        selfJoin,
        join: new PPJoin(index, bounds, { selfJoin, suffixFilter: false }),
        ids: index.ids,
      };
    }
    const { join, ids } = current;
    const sets = selfJoin
      ? ownSets
      : rarestFirst(
          setsOf(rule, like, others, (token) => vocabulary.find(token, 0, 16)),
          ranks,
        );
    const entryOf = (indexed: number): number => ids.view.getInt32(4 * indexed, true);
    const onSimilar = (set: number, indexed: number, _: number, alike: boolean): void => {
      const entry = entryOf(indexed);
      // Sets that are alike each find the other, and themselves.
      if (!alike || (rootOf ? entry !== set : entry < set)) onPair(entry, set);
    };
    const areJoined: AreJoined | undefined =
      rootOf &&
      ((set, indexed) => {
        const root = rootOf(others, set);
        return root !== SEVERAL && root === rootOf(own, entryOf(indexed));
      });
    join.probeAll(sets, onSimilar, areJoined);
  };
}
