import { IntList } from '../../columns/int-list.js';
import { accumulate, powerOfTwoAtLeast, sum } from '../../columns/sort.js';
import { CARD, CELL, cellOf, cellWidth, COPIES, POSTING, type Prefixes, RIDE } from './prefixes.js';
import { copiesFrom, type MatchRule, type Rides, sameRide } from './rides.js';

/** The fields of an indexed card. */
const SIZE = 0;
const UNINDEXED = 1;
const PART = 2;
const CARD_FIELDS = 3;

/** The prefixes of several partitions ("parts"), hashed by route and time. Cards are numbered through. */
export interface RideIndex {
  /** One bit for each hash of a cell: most lookups end here, in the cache. */
  occupied: Int32Array;
  buckets: Int32Array;
  postings: Int32Array;
  cards: Int32Array;
  firstCards: Int32Array;
}

/** The bytes of index that so many bytes of prefixes make. */
export const indexBytes = (prefixBytes: number): number => Math.ceil(1.5 * prefixBytes);

/** `parts` is called twice, so that prefixes on disk need not be held all at once. */
export function buildRideIndex(parts: () => Iterable<Prefixes>, prefixBytes: number): RideIndex {
  const bucketCount = powerOfTwoAtLeast(prefixBytes / (4 * POSTING) / 4);
  const occupied = new Int32Array(2 * bucketCount);
  // Filling a bucket moves its start to the next one's, so the starts are kept one place up.
  const buckets = new Int32Array(bucketCount + 2);
  const cardCounts: number[] = [];
  for (const { postings, sizes } of parts()) {
    for (let p = 0; p < postings.length; p += POSTING) {
      const cell = postings[p + CELL];
      occupied[(cell >>> 5) & (occupied.length - 1)] |= 1 << cell;
      buckets[(cell & (bucketCount - 1)) + 2] += POSTING;
    }
    cardCounts.push(sizes.length);
  }
  accumulate(buckets);
  const all = new Int32Array(buckets[bucketCount + 1]);
  const cards = new Int32Array(CARD_FIELDS * sum(cardCounts));
  const firstCards = IntList.of(0);
  for (const { postings, sizes, unindexed } of parts()) {
    const part = firstCards.length - 1;
    const firstCard = firstCards.values[part];
    for (let p = 0; p < postings.length; p += POSTING) {
      const to = (buckets[(postings[p + CELL] & (bucketCount - 1)) + 1] += POSTING) - POSTING;
      all[to + CELL] = postings[p + CELL];
      all[to + CARD] = postings[p + CARD] + firstCard;
      all[to + RIDE] = postings[p + RIDE];
      all[to + COPIES] = postings[p + COPIES];
    }
    for (let card = 0, at = CARD_FIELDS * firstCard; card < sizes.length; card++, at += CARD_FIELDS) {
      cards[at + SIZE] = sizes[card];
      cards[at + UNINDEXED] = unindexed[card];
      cards[at + PART] = part;
    }
    firstCards.push(firstCard + sizes.length);
  }
  return {
    occupied,
    buckets: buckets.subarray(0, bucketCount + 1),
    postings: all,
    cards,
    firstCards: firstCards.contents(),
  };
}

/** Finds the indexed cards that a card meets, with an upper bound on what it shares with each. */
export class RideProbe {
  /** The cards that the latest probe met. */
  readonly met = new IntList();
  private readonly hits: Int32Array;
  /** Three numbers for each lookup that passed the bits: the cell, the ride and its copies. */
  private lookups = new Int32Array(0);
  private readonly width: number;

  constructor(
    private readonly index: RideIndex,
    private readonly parts: readonly Rides[],
    private readonly rule: MatchRule,
  ) {
    this.hits = new Int32Array(index.cards.length / CARD_FIELDS);
    this.width = cellWidth(rule);
  }

  sizeOf(indexed: number): number {
    return this.index.cards[CARD_FIELDS * indexed + SIZE];
  }

  ridesOf(indexed: number): Rides {
    return this.parts[this.index.cards[CARD_FIELDS * indexed + PART]];
  }

  /** The card's number within `ridesOf`. */
  cardOf(indexed: number): number {
    return indexed - this.index.firstCards[this.index.cards[CARD_FIELDS * indexed + PART]];
  }

  /** The most that the card last probed can share with one that it met. */
  mostShared(indexed: number): number {
    return Math.min(
      this.sizeOf(indexed),
      this.hits[indexed] + this.index.cards[CARD_FIELDS * indexed + UNINDEXED],
    );
  }

  /** Meets only cards with `least` to `most` rides. */
  probe(rides: Rides, card: number, least: number, most: number): void {
    const { met, hits } = this;
    for (let i = 0; i < met.length; i++) hits[met.values[i]] = 0;
    met.length = 0;
    this.lookUp(rides, card, least, most, false);
    if (this.rule.lacksEntries) this.lookUp(rides, card, least, most, true);
  }

  private lookUp(rides: Rides, card: number, least: number, most: number, byExit: boolean): void {
    const { met, hits, rule, parts } = this;
    const { buckets, postings, cards } = this.index;
    const count = this.passBits(rides, card, byExit);
    const { lookups } = this;
    for (let i = 0; i < count; i += 3) {
      const cell = lookups[i];
      const ride = lookups[i + 1];
      const bucket = cell & (buckets.length - 2);
      for (let p = buckets[bucket], end = buckets[bucket + 1]; p < end; p += POSTING) {
        if (postings[p + CELL] !== cell) continue;
        const other = postings[p + CARD];
        const size = cards[CARD_FIELDS * other + SIZE];
        if (size < least || size > most) continue;
        const others = parts[cards[CARD_FIELDS * other + PART]];
        if (!sameRide(rule, rides, ride, others, postings[p + RIDE])) continue;
        // Rides that both have an entry have met by it.
        if (byExit && !Number.isNaN(rides.entries[ride] + others.entries[postings[p + RIDE]])) continue;
        if (hits[other] === 0) met.push(other);
        hits[other] = Math.min(size, hits[other] + Math.min(lookups[i + 2], postings[p + COPIES]));
      }
    }
  }

  /** A loop of its own, with no branch on the bit, so that the processor fetches many at once. */
  private passBits(rides: Rides, card: number, byExit: boolean): number {
    const { occupied } = this.index;
    const times = byExit ? rides.exits : rides.entries;
    const end = rides.starts[card + 1];
    if (this.lookups.length < 3 * (end - rides.starts[card]))
      this.lookups = new Int32Array(6 * (end - rides.starts[card]));
    const { lookups, width } = this;
    let count = 0;
    for (let ride = rides.starts[card], copies = 1; ride < end; ride += copies) {
      copies = copiesFrom(rides, ride, end);
      if (Number.isNaN(times[ride])) continue;
      const cell = cellOf(rides.routes[ride], Math.floor(times[ride] / width), byExit);
      lookups[count] = cell;
      lookups[count + 1] = ride;
      lookups[count + 2] = copies;
      count += 3 * ((occupied[(cell >>> 5) & (occupied.length - 1)] >>> cell) & 1);
    }
    return count;
  }
}
