import { type Bounds, similarity } from '../../setjoin/measure.js';
import type { Matcher } from './matching.js';
import type { Lookup, RideProbe } from './probe.js';
import { Ranking } from './ranking.js';
import type { Rides } from './rides.js';

// Ranks a card whose rides are shared by a crowd, without meeting the whole crowd. Its rides are looked
// up rarest first, so a card not met so far can share only the rides that are left. That bounds its
// similarity, and as ties go to the lower id, the rest of a list in order of id can be passed over.

/** The postings of one cell whose cards have one size, in order of id. */
interface Peers {
  readonly size: number;
  readonly postings: Int32Array;
}

/** Counting every posting is cheap, so the search gives up once it has done this share of that work. */
const EFFORT = 1 / 4;
/** Passing over a posting is cheaper than counting it. */
const GLANCE = 1 / 4;
/** It is not begun unless it can afford to match so many cards for each place in the ranking. */
const TRIES = 8;

export class CrowdSearch {
  private readonly peersOfCell = new Map<number, Peers[]>();

  constructor(
    private readonly probe: RideProbe,
    private readonly bounds: Bounds,
    private readonly matcher: Matcher,
    private readonly top: number,
  ) {}

  /** Undefined where there is no crowd, or its cards differ too much for the bound to help. */
  rank(rides: Rides, card: number): Ranking | undefined {
    const { probe, bounds } = this;
    const size = rides.starts[card + 1] - rides.starts[card];
    const lookups = probe.lookupsOf(rides, card);
    let effort = EFFORT * lookups.reduce((all, { length }) => all + length, 0);
    if (effort < TRIES * this.top * size) return undefined;

    const [ranking, matched] = [new Ranking(this.top), new Set<number>()];
    let left = lookups.reduce((all, { copies }) => all + copies, 0);
    for (const lookup of lookups.sort((a, b) => a.length - b.length)) {
      for (const { hope, peers } of this.hopesOf(lookup, size, left)) {
        const required = bounds.required(size, peers.size);
        for (const posting of peers.postings) {
          const indexed = probe.cardAt(posting);
          const [cards, other] = [probe.ridesOf(indexed).cards, probe.cardOf(indexed)];
          if (!ranking.admits(hope, cards, other)) break;
          if ((effort -= GLANCE) < 0) return undefined;
          if (!probe.mayMatch(lookup, posting) || matched.has(indexed)) continue;
          if (rides.cards.compare(card, cards, other) === 0) continue;
          matched.add(indexed);
          effort -= size;
          const shared = this.matcher.shared(rides, card, probe.ridesOf(indexed), other, required);
          if (shared < required) continue;
          const value = similarity('jaccard', shared, size, peers.size);
          ranking.offer({ similarity: value, cards, card: other, size: peers.size, shared });
        }
      }
      left -= lookup.copies;
    }
    return ranking;
  }

  /** The most that each size of card can reach when `left` rides have not been looked up, best first. */
  private hopesOf(lookup: Lookup, size: number, left: number): { hope: number; peers: Peers }[] {
    return this.peersOf(lookup)
      .flatMap((peers) => {
        const unindexed = peers.size - this.bounds.prefixLength(peers.size, true);
        const most = Math.min(size, peers.size, left + Math.max(0, unindexed));
        if (most < this.bounds.required(size, peers.size)) return [];
        return [{ hope: similarity('jaccard', most, size, peers.size), peers }];
      })
      .sort((a, b) => b.hope - a.hope);
  }

  private peersOf(lookup: Lookup): Peers[] {
    const { probe, peersOfCell } = this;
    let peers = peersOfCell.get(lookup.cell);
    if (peers) return peers;
    const sizeAt = (posting: number): number => probe.sizeOf(probe.cardAt(posting));
    const sorted = probe.postingsOf(lookup).sort((p, q) => {
      const [a, b] = [probe.cardAt(p), probe.cardAt(q)];
      const [cardsA, cardsB] = [probe.ridesOf(a).cards, probe.ridesOf(b).cards];
      return sizeAt(p) - sizeAt(q) || cardsA.compare(probe.cardOf(a), cardsB, probe.cardOf(b));
    });
    peers = [];
    for (let start = 0, end = 0; start < sorted.length; start = end) {
      const size = sizeAt(sorted[start]);
      while (end < sorted.length && sizeAt(sorted[end]) === size) end++;
      peers.push({ size, postings: sorted.subarray(start, end) });
    }
    // Short lists are many, and quickly sorted again.
    if (sorted.length > TRIES) peersOfCell.set(lookup.cell, peers);
    return peers;
  }
}
