import { IntList } from '../columns/lists.js';
import { accumulate, groupByKey, sequence } from '../columns/sort.js';
import { TextList } from '../columns/texts.js';
import type { Bounds } from './measure.js';
import { type Sets, signature } from './sets.js';

/** The fields of a posting. */
export const SIZE = 0;
/** The tokens from this one to the end of the set: the paper's suffix length, plus one. */
export const REST = 1;
export const SET = 2;
export const SIGNATURE = 3;
export const POSTING = 5;

/**
 * The paper's self index: each set under the key (token, position, suffix length) for every token of
 * its prefix. A token's postings run from `lists[token]`, smallest set first, so the keys of the
 * paper's candidate index are a range of them and need no table.
 */
export interface SelfIndex extends Sets {
  lists: Int32Array;
  postings: Int32Array;
}

/** How many of a set's stored tokens lie in a prefix of the given length. */
export const storedPrefix = ({ sizes, starts }: Sets, set: number, length: number): number =>
  Math.max(0, length - (sizes[set] - (starts[set + 1] - starts[set])));

/** Joins several collections into one, smallest set first. */
export function bySize(parts: readonly Sets[]): Sets {
  const total = (count: (part: Sets) => number): number => parts.reduce((all, part) => all + count(part), 0);
  const count = total((part) => part.sizes.length);
  const [partOf, setOf, sizeOf] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
  let next = 0;
  parts.forEach(({ sizes }, part) => {
    partOf.fill(part, next, next + sizes.length);
    setOf.set(sequence(sizes.length), next);
    sizeOf.set(sizes, next);
    next += sizes.length;
  });
  const { order } = groupByKey(sizeOf, sizeOf.reduce((most, size) => Math.max(most, size), 0) + 1);
  const tokens = new Int32Array(total((part) => part.tokens.length));
  const [starts, members, ids] = [new Int32Array(count + 1), IntList.of(0), new TextList()];
  for (let i = 0, to = 0; i < count; i++) {
    const part = parts[partOf[order[i]]];
    const set = setOf[order[i]];
    for (let at = part.starts[set]; at < part.starts[set + 1]; at++) tokens[to++] = part.tokens[at];
    for (let id = part.members[set]; id < part.members[set + 1]; id++) ids.addFrom(part.ids, id);
    starts[i + 1] = to;
    members.push(ids.count);
  }
  return {
    sizes: order.map((at) => sizeOf[at]),
    starts,
    tokens,
    members: members.contents(),
    ids: ids.texts(),
  };
}

export function buildSelfIndex(parts: readonly Sets[], bounds: Bounds, selfJoin: boolean): SelfIndex {
  const sets = bySize(parts);
  const { sizes, starts, tokens } = sets;
  const prefixEnds = sizes.map(
    (size, set) => starts[set] + storedPrefix(sets, set, bounds.prefixLength(size, !selfJoin)),
  );
  let lastToken = -1;
  prefixEnds.forEach(
    (end, set) => (lastToken = Math.max(lastToken, end > starts[set] ? tokens[end - 1] : -1)),
  );

  const lists = new Int32Array(lastToken + 2);
  for (let set = 0; set < sizes.length; set++) {
    for (let at = starts[set]; at < prefixEnds[set]; at++) lists[tokens[at] + 1] += POSTING;
  }
  accumulate(lists);
  const postings = new Int32Array(lists[lastToken + 1]);
  const next = lists.slice();
  for (let set = 0; set < sizes.length; set++) {
    if (prefixEnds[set] === starts[set]) continue;
    const low = signature(sets, set, 0);
    const high = signature(sets, set, 1);
    for (let at = starts[set]; at < prefixEnds[set]; at++) {
      const posting = next[tokens[at]];
      next[tokens[at]] += POSTING;
      postings[posting + SIZE] = sizes[set];
      postings[posting + REST] = starts[set + 1] - at;
      postings[posting + SET] = set;
      postings[posting + SIGNATURE] = low;
      postings[posting + SIGNATURE + 1] = high;
    }
  }
  return { ...sets, lists, postings };
}
