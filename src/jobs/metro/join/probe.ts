import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { cellOf, Grid, NO_ENTRY, NO_EXIT, POSTING, timesToIgnore } from './prefixes.js';
import { bitsOf, INDEXED_CARD, type RideIndex } from './ride-index.js';
import { copiesFrom, type MatchRule, type Rides } from './rides.js';

const LOOKUP = tuple('cell', 'ride', 'copies', 'from', 'to');

/** A ride, with its copies, and the postings that it must be tested against. */
export interface Lookup {
  readonly cell: number;
  readonly copies: number;
  readonly from: number;
  readonly length: number;
  readonly ticks: number;
  readonly ignored: number;
  readonly byExit: boolean;
}

function areClose(reach: number, ticks: number, other: number, ignored: number, byExit: boolean): boolean {
  // Rides that both have an entry meet by it, and those that lack one by their exits.
  if (byExit !== ((ignored & NO_ENTRY) !== 0)) return false;
  const entriesApart = Math.abs((((other >> 16) - (ticks >> 16)) << 16) >> 16);
  const exitsApart = Math.abs(((other - ticks) << 16) >> 16);
  return (byExit || entriesApart <= reach) && ((ignored & NO_EXIT) !== 0 || exitsApart <= reach);
}

/** Finds the indexed cards that a card meets, with an upper bound on what it shares with each. */
export class RideProbe {
  /** The cards that the latest probe met. */
  readonly met = new IntList();
  private readonly hits: Int32Array;
  private readonly grid: Grid;
  private lookups = new Int32Array(0);

  constructor(
    private readonly index: RideIndex,
    private readonly parts: readonly Rides[],
    private readonly rule: MatchRule,
  ) {
    this.hits = new Int32Array(index.cards.length / INDEXED_CARD.width);
    this.grid = new Grid(rule);
  }

  sizeOf(indexed: number): number {
    return this.index.cards[INDEXED_CARD.width * indexed + INDEXED_CARD.rides];
  }

  ridesOf(indexed: number): Rides {
    return this.parts[this.index.cards[INDEXED_CARD.width * indexed + INDEXED_CARD.part]];
  }

  /** The card's number within `ridesOf`. */
  cardOf(indexed: number): number {
    return (
      indexed - this.index.firstCards[this.index.cards[INDEXED_CARD.width * indexed + INDEXED_CARD.part]]
    );
  }

  /** The most that the card last probed can share with one that it met. */
  mostShared(indexed: number): number {
    return Math.min(
      this.sizeOf(indexed),
      this.hits[indexed] + this.index.cards[INDEXED_CARD.width * indexed + INDEXED_CARD.unindexed],
    );
  }

  /** Meets only cards with `least` to `most` rides. */
  probe(rides: Rides, card: number, least: number, most: number): void {
    const { met, hits } = this;
    for (let i = 0; i < met.length; i++) hits[met.values[i]] = 0;
    met.length = 0;
    this.meet(rides, this.locate(rides, card, false), least, most, false);
    if (this.rule.lacksEntries) this.meet(rides, this.locate(rides, card, true), least, most, true);
  }

  /** The steps of `probe`, for a search that takes them in its own order. */
  lookupsOf(rides: Rides, card: number): Lookup[] {
    const found: Lookup[] = [];
    for (const byExit of this.rule.lacksEntries ? [false, true] : [false]) {
      const count = this.locate(rides, card, byExit);
      for (let i = 0, { lookups } = this; i < count; i += LOOKUP.width) {
        found.push({
          cell: lookups[i + LOOKUP.cell],
          copies: lookups[i + LOOKUP.copies],
          from: lookups[i + LOOKUP.from],
          length: (lookups[i + LOOKUP.to] - lookups[i + LOOKUP.from]) / POSTING.width,
          ticks: this.grid.ticks(rides, lookups[i + LOOKUP.ride]),
          ignored: timesToIgnore(this.rule, rides, lookups[i + LOOKUP.ride], byExit),
          byExit,
        });
      }
    }
    return found;
  }

  postingsOf({ cell, from, length }: Lookup): Int32Array {
    return Int32Array.from({ length }, (_, i) => from + POSTING.width * i).filter(
      (posting) => this.index.postings[posting + POSTING.cell] === cell,
    );
  }

  cardAt(posting: number): number {
    return this.index.postings[posting + POSTING.card];
  }

  mayMatch({ ticks, ignored, byExit }: Lookup, posting: number): boolean {
    const { postings } = this.index;
    return areClose(
      this.grid.reach,
      ticks,
      postings[posting + POSTING.ticks],
      ignored | postings[posting + POSTING.copies],
      byExit,
    );
  }

  /**
   * Fills `lookups` with where each ride's postings begin. Each loop fetches from one array, and does
   * not branch on what it gets, so that the processor waits for many fetches at once.
   */
  private locate(rides: Rides, card: number, byExit: boolean): number {
    const { occupied, buckets, postings, shift } = this.index;
    const times = byExit ? rides.exits : rides.entries;
    const start = rides.starts[card];
    const end = rides.starts[card + 1];
    if (this.lookups.length < LOOKUP.width * (end - start))
      this.lookups = new Int32Array(2 * LOOKUP.width * (end - start));
    const { lookups } = this;
    const { cellWidth } = this.grid;
    let all = 0;
    for (let ride = start, copies: number; ride < end; ride += copies) {
      copies = copiesFrom(rides, ride, end);
      if (Number.isNaN(times[ride])) continue;
      lookups[all + LOOKUP.cell] = cellOf(rides.routes[ride], Math.floor(times[ride] / cellWidth), byExit);
      lookups[all + LOOKUP.ride] = ride;
      lookups[all + LOOKUP.copies] = copies;
      all += LOOKUP.width;
    }
    let kept = 0;
    for (let i = 0; i < all; i += LOOKUP.width) {
      const cell = lookups[i + LOOKUP.cell];
      // 1 where none of its bits is missing.
      lookups[i + LOOKUP.from] = Math.clz32(bitsOf(cell) & ~occupied[cell >>> shift]) >> 5;
    }
    for (let i = 0; i < all; i += LOOKUP.width) {
      lookups[kept + LOOKUP.cell] = lookups[i + LOOKUP.cell];
      lookups[kept + LOOKUP.ride] = lookups[i + LOOKUP.ride];
      lookups[kept + LOOKUP.copies] = lookups[i + LOOKUP.copies];
      kept += LOOKUP.width * lookups[i + LOOKUP.from];
    }
    for (let i = 0; i < kept; i += LOOKUP.width) {
      const bucket = lookups[i + LOOKUP.cell] >>> shift;
      lookups[i + LOOKUP.from] = buckets[bucket];
      lookups[i + LOOKUP.to] = buckets[bucket + 1];
    }
    for (let i = 0; i < kept; i += LOOKUP.width) {
      // Set bits mean that the bucket is not empty. Passing over a stranger at its head fetches it.
      lookups[i + LOOKUP.from] +=
        POSTING.width *
        Math.min(1, (postings[lookups[i + LOOKUP.from] + POSTING.cell] ^ lookups[i + LOOKUP.cell]) >>> 0);
    }
    return kept;
  }

  private meet(rides: Rides, count: number, least: number, most: number, byExit: boolean): void {
    const { met, hits, rule, grid, lookups } = this;
    const { postings } = this.index;
    for (let i = 0; i < count; i += LOOKUP.width) {
      const cell = lookups[i + LOOKUP.cell];
      const ticks = grid.ticks(rides, lookups[i + LOOKUP.ride]);
      const ownIgnored = timesToIgnore(rule, rides, lookups[i + LOOKUP.ride], byExit);
      for (let p = lookups[i + LOOKUP.from]; p < lookups[i + LOOKUP.to]; p += POSTING.width) {
        const size = postings[p + POSTING.size];
        if (((postings[p + POSTING.cell] ^ cell) | ((size - least) >> 31) | ((most - size) >> 31)) !== 0)
          continue;
        if (
          !areClose(
            grid.reach,
            ticks,
            postings[p + POSTING.ticks],
            ownIgnored | postings[p + POSTING.copies],
            byExit,
          )
        )
          continue;
        const other = postings[p + POSTING.card];
        if (hits[other] === 0) met.push(other);
        hits[other] = Math.min(
          size,
          hits[other] + Math.min(lookups[i + LOOKUP.copies], postings[p + POSTING.copies] >> 2),
        );
      }
    }
  }
}
