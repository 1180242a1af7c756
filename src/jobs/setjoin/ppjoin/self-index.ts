import { bytesOf, copyBytes, viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { accumulate, groupByKey, sum } from '../../../columns/sort.js';
import { TextList } from '../../../columns/texts.js';
import type { Bounds } from '../measure.js';
import type { Sets } from './sets.js';

/** `rest` counts the tokens from this one to the end of the set: the paper's suffix length, plus one. */
export const POSTING = tuple('size', 'rest', 'set', 'lowSignature', 'highSignature');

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

/** Joins several collections into one, smallest set first. It is fastest where each is in that order already. */
function bySize(parts: readonly Sets[]): Sets {
  // A run is neighbouring sets of one size.
  const [partOfRun, startOfRun, sizeOfRun] = [new IntList(), new IntList(), new IntList()];
  let largest = 0;
  parts.forEach(({ sizes }, part) => {
    for (let set = 0; set < sizes.length; set++) {
      if (set > 0 && sizes[set] === sizes[set - 1]) continue;
      partOfRun.push(part);
      startOfRun.push(set);
      sizeOfRun.push(sizes[set]);
      largest = Math.max(largest, sizes[set]);
    }
  });
  const count = sum(parts.map((part) => part.sizes.length));
  const [sizes, signatures] = [new Int32Array(count), new Int32Array(2 * count)];
  const [starts, members, ids] = [new Int32Array(count + 1), new Int32Array(count + 1), new TextList()];
  const tokens = new Int32Array(sum(parts.map((part) => part.tokens.length)));
  const [target, ...sources] = [tokens, ...parts.map((part) => part.tokens)].map((list) =>
    viewOf(bytesOf(list)),
  );
  let next = 0;
  for (const run of groupByKey(sizeOfRun.contents(), largest + 1).order) {
    const part = parts[partOfRun.values[run]];
    const from = startOfRun.values[run];
    const at = starts[next];
    let set = from;
    for (; set < part.sizes.length && part.sizes[set] === part.sizes[from]; set++, next++) {
      sizes[next] = part.sizes[set];
      signatures[2 * next] = part.signatures[2 * set];
      signatures[2 * next + 1] = part.signatures[2 * set + 1];
      starts[next + 1] = starts[next] + part.starts[set + 1] - part.starts[set];
      members[next + 1] = members[next] + part.members[set + 1] - part.members[set];
    }
    copyBytes(sources[partOfRun.values[run]], 4 * part.starts[from], 4 * (starts[next] - at), target, 4 * at);
    ids.addRange(part.ids, part.members[from], part.members[set]);
  }
  return { sizes, starts, tokens, signatures, members, ids: ids.texts() };
}

export function buildSelfIndex(parts: readonly Sets[], bounds: Bounds, selfJoin: boolean): SelfIndex {
  const sets = bySize(parts);
  const { sizes, starts, tokens, signatures } = sets;
  const prefixEnds = new Int32Array(sizes.length);
  let lastToken = -1;
  for (let set = 0; set < sizes.length; set++) {
    const length = storedPrefix(sets, set, bounds.prefixLength(sizes[set], !selfJoin));
    prefixEnds[set] = starts[set] + length;
    if (length > 0) lastToken = Math.max(lastToken, tokens[prefixEnds[set] - 1]);
  }

  const lists = new Int32Array(lastToken + 2);
  for (let set = 0; set < sizes.length; set++) {
    for (let at = starts[set]; at < prefixEnds[set]; at++) lists[tokens[at] + 1] += POSTING.width;
  }
  accumulate(lists);
  const postings = new Int32Array(lists[lastToken + 1]);
  const next = lists.slice();
  for (let set = 0; set < sizes.length; set++) {
    for (let at = starts[set]; at < prefixEnds[set]; at++) {
      const posting = next[tokens[at]];
      next[tokens[at]] += POSTING.width;
      postings[posting + POSTING.size] = sizes[set];
      postings[posting + POSTING.rest] = starts[set + 1] - at;
      postings[posting + POSTING.set] = set;
      postings[posting + POSTING.lowSignature] = signatures[2 * set];
      postings[posting + POSTING.highSignature] = signatures[2 * set + 1];
    }
  }
  return { ...sets, lists, postings };
}
