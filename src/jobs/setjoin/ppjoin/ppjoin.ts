import { IntList } from '../../../columns/lists.js';
import type { Bounds } from '../measure.js';
import { POSTING, type SelfIndex, storedPrefix } from './self-index.js';
import { bitCount, compareSets, type Sets } from './sets.js';
import { leastDifference, SUFFIX_DEPTH } from './suffix-filter.js';

export interface ProbeOptions {
  /** The probing sets are among the indexed ones, and each pair is wanted once. */
  readonly selfJoin: boolean;
  readonly suffixFilter: boolean;
}

/** `itself` says that the set has found its own entry, whose members are pairs among themselves. */
export type OnSimilar = (set: number, indexed: number, shared: number, itself: boolean) => void;

/**
 * For a caller that wants only connected components: whether two sets are in one already. Such pairs are
 * skipped, and the others may come twice.
 */
export type AreJoined = (set: number, indexed: number) => boolean;

/** Sets whose lists are fetched together. */
const GROUP = 64;

/** PPJoin+: the length, prefix, position and suffix filters, then verification. */
export class PPJoin {
  /** The pairs that passed every filter and were verified. */
  candidates = 0;
  /** The probe in which each indexed set was last met. */
  private readonly met: Int32Array;
  private probes = 0;
  private readonly wanted = new IntList();
  /** By posting: how far the postings after it are known to be joined with it. */
  private runs?: Int32Array;

  constructor(
    private readonly index: SelfIndex,
    private readonly bounds: Bounds,
    private readonly options: ProbeOptions,
  ) {
    this.met = new Int32Array(index.sizes.length);
  }

  probeAll(sets: Sets, onSimilar: OnSimilar, areJoined?: AreJoined): void {
    for (let from = 0; from < sets.sizes.length; from += GROUP) {
      const to = Math.min(from + GROUP, sets.sizes.length);
      this.fetch(sets, from, to);
      for (let set = from; set < to; set++) this.probe(sets, set, onSimilar, areJoined);
    }
  }

  /** Touches the lists that these sets will read, in loops without branches, so that the cache fetches many at once. */
  private fetch(sets: Sets, from: number, to: number): void {
    const { lists, postings } = this.index;
    const { wanted } = this;
    wanted.length = 0;
    for (let set = from; set < to; set++) {
      const length = storedPrefix(sets, set, this.bounds.prefixLength(sets.sizes[set], true));
      for (let at = sets.starts[set]; at < sets.starts[set] + length; at++)
        if (sets.tokens[at] + 1 < lists.length) wanted.push(sets.tokens[at]);
    }
    const { values, length } = wanted;
    const last = postings.length - 1;
    for (let i = 0; i < length; i++) values[i] = lists[values[i]];
    for (let i = 0; i < length; i++)
      values[i] = postings[Math.min(values[i], last)] + postings[Math.min(values[i] + 16, last)];
  }

  private probe(sets: Sets, set: number, onSimilar: OnSimilar, areJoined?: AreJoined): void {
    const { index, bounds, met } = this;
    const { lists, postings } = index;
    const { selfJoin } = this.options;
    const size = sets.sizes[set];
    const start = sets.starts[set];
    const end = sets.starts[set + 1];
    const prefixEnd = start + storedPrefix(sets, set, bounds.prefixLength(size, true));
    if (prefixEnd === start) return;
    const { least, most } = bounds.sizes(size);
    // In a self join the larger set finds the smaller.
    const largest = selfJoin ? size : most;
    const low = sets.signatures[2 * set];
    const high = sets.signatures[2 * set + 1];
    const probe = ++this.probes;

    for (let at = start; at < prefixEnd && sets.tokens[at] + 1 < lists.length; at++) {
      const listEnd = lists[sets.tokens[at] + 1];
      let otherSize = 0;
      let required = 0;
      for (
        let p = firstOfSize(postings, lists[sets.tokens[at]], listEnd, least);
        p < listEnd;
        p += POSTING.width
      ) {
        if (postings[p + POSTING.size] !== otherSize) {
          otherSize = postings[p + POSTING.size];
          if (otherSize > largest) break;
          required = bounds.required(size, otherSize);
          // The position filter. A pair first meets at its rarest common token, and can share no
          // more than what is left of either set. Larger sets only require more.
          if (end - at < required) break;
        }
        if (postings[p + POSTING.rest] < required) continue;
        // Each bit in which the signatures differ is a token that only one set has.
        const differing =
          bitCount(low ^ postings[p + POSTING.lowSignature]) +
          bitCount(high ^ postings[p + POSTING.highSignature]);
        if (differing > size + otherSize - 2 * required) continue;
        const other = postings[p + POSTING.set];
        if (areJoined?.(set, other)) {
          p = this.endOfJoined(set, p, listEnd, areJoined) - POSTING.width;
          continue;
        }
        if (met[other] === probe) continue;
        met[other] = probe;

        const order = selfJoin && otherSize === size ? compareSets(sets, set, index, other) : 1;
        // Left to the other set, a pair would lie in the way of every probe until that one's turn.
        if (order < 0 && !areJoined) continue;
        const otherEnd = index.starts[other + 1];
        const shared =
          1 +
          this.verify(
            sets.tokens,
            at + 1,
            end,
            otherEnd - postings[p + POSTING.rest] + 1,
            otherEnd,
            required - 1,
            order === 0,
          );
        if (shared >= required) onSimilar(set, other, shared, order === 0);
      }
    }
  }

  /** Where the postings of sets that are joined with this one end. The next probe gets there in one step. */
  private endOfJoined(set: number, from: number, listEnd: number, areJoined: AreJoined): number {
    const { postings } = this.index;
    const runs = (this.runs ??= new Int32Array(postings.length / POSTING.width));
    let end = from;
    do end += POSTING.width + runs[end / POSTING.width];
    while (end < listEnd && areJoined(set, postings[end + POSTING.set]));
    for (let p = from; p < end;) {
      const next = p + POSTING.width + runs[p / POSTING.width];
      runs[p / POSTING.width] = end - p - POSTING.width;
      p = next;
    }
    return end;
  }

  /** The tokens that two suffixes share, or fewer than `required` if they do not share that many. */
  private verify(
    a: Int32Array,
    atA: number,
    endA: number,
    atB: number,
    endB: number,
    required: number,
    itself: boolean,
  ): number {
    if (itself) return endA - atA;
    const b = this.index.tokens;
    let spareA = endA - atA - required;
    let spareB = endB - atB - required;
    const allowed = spareA + spareB;
    if (
      this.options.suffixFilter &&
      leastDifference(a, atA, endA, b, atB, endB, allowed, SUFFIX_DEPTH) > allowed
    ) {
      return -1;
    }
    this.candidates++;
    let shared = 0;
    while (atA < endA && atB < endB) {
      if (a[atA] === b[atB]) {
        shared++;
        atA++;
        atB++;
      } else if (a[atA] < b[atB]) {
        if (spareA-- === 0) return -1;
        atA++;
      } else {
        if (spareB-- === 0) return -1;
        atB++;
      }
    }
    return shared;
  }
}

/** The length filter: the first posting of a set with at least this many tokens. */
function firstOfSize(postings: Int32Array, start: number, end: number, size: number): number {
  let low = 0;
  for (let high = ((end - start) / POSTING.width) | 0; low < high;) {
    const middle = (low + high) >>> 1;
    if (postings[start + middle * POSTING.width + POSTING.size] < size) low = middle + 1;
    else high = middle;
  }
  return start + low * POSTING.width;
}
