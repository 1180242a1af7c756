import { tuple } from '../../../columns/record.js';
import { accumulate, sum } from '../../../columns/sort.js';
import { POSTING, type Prefixes, RANGE_BITS } from './prefixes.js';

export const INDEXED_CARD = tuple('rides', 'unindexed', 'part');

/** The prefixes of several partitions ("parts"), hashed by route and time. Cards are numbered through. */
export interface RideIndex {
  /** A cell's bucket is its hash shifted right by this much. */
  shift: number;
  /** For each bucket, 32 bits that its cells set: most lookups end here. */
  occupied: Int32Array;
  buckets: Int32Array;
  postings: Int32Array;
  cards: Int32Array;
  firstCards: Int32Array;
}

/** The two bits that a cell sets in its bucket's word. */
export const bitsOf = (cell: number): number => (1 << cell) | (1 << (cell >> 5));

/** The bytes of index that so many bytes of prefixes make. */
export const indexBytes = (prefixBytes: number): number => Math.ceil(1.5 * prefixBytes);

export function buildRideIndex(parts: readonly Prefixes[]): RideIndex {
  const postings = new Int32Array(sum(parts.map((part) => part.postings.length)));
  const bucketBits = Math.max(RANGE_BITS, Math.ceil(Math.log2(postings.length / POSTING.width / 4)));
  const index = {
    ...listCards(parts),
    occupied: new Int32Array(2 ** bucketBits),
    // Filling a bucket moves its start to the next one's, so the starts are kept one place up.
    buckets: new Int32Array(2 ** bucketBits + 2),
    postings,
    shift: 32 - bucketBits,
  };
  for (let range = 0; range < 2 ** RANGE_BITS; range++) for (const part of parts) mark(index, part, range);
  accumulate(index.buckets);
  for (let range = 0; range < 2 ** RANGE_BITS; range++) {
    parts.forEach((part, number) => fill(index, part, range, index.firstCards[number]));
  }
  return index;
}

function mark({ occupied, buckets, shift }: RideIndex, { postings, ranges }: Prefixes, range: number): void {
  for (let p = ranges[range]; p < ranges[range + 1]; p += POSTING.width) {
    const cell = postings[p + POSTING.cell];
    occupied[cell >>> shift] |= bitsOf(cell);
    buckets[(cell >>> shift) + 2] += POSTING.width;
  }
}

function fill(
  { postings: all, buckets, shift }: RideIndex,
  { postings, ranges }: Prefixes,
  range: number,
  firstCard: number,
): void {
  for (let p = ranges[range]; p < ranges[range + 1]; p += POSTING.width) {
    const to = (buckets[(postings[p + POSTING.cell] >>> shift) + 1] += POSTING.width) - POSTING.width;
    for (let field = 0; field < POSTING.width; field++) all[to + field] = postings[p + field];
    all[to + POSTING.card] += firstCard;
  }
}

function listCards(parts: readonly Prefixes[]): Pick<RideIndex, 'cards' | 'firstCards'> {
  const firstCards = Int32Array.of(0, ...parts.map((part) => part.sizes.length));
  accumulate(firstCards);
  const cards = new Int32Array(INDEXED_CARD.width * firstCards[parts.length]);
  parts.forEach(({ sizes, unindexed }, part) => {
    for (let card = 0; card < sizes.length; card++) {
      const at = INDEXED_CARD.width * (firstCards[part] + card);
      cards[at + INDEXED_CARD.rides] = sizes[card];
      cards[at + INDEXED_CARD.unindexed] = unindexed[card];
      cards[at + INDEXED_CARD.part] = part;
    }
  });
  return { cards, firstCards };
}
