import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { accumulate, sortNumbers } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import { busynessOf, pickRarest, placeOf } from './rarity.js';
import { copiesFrom, type MatchRule, type Rides } from './rides.js';

// The prefix filter, one-sided. If two cards must share k of one's n rides, the other matches one of
// any n - k + 1 of them. So each card's rarest rides are indexed, and all rides look them up. Rides
// within a tolerance have no common order, which the two-sided filter of `setjoin` would need.

/**
 * A posting holds all that a lookup tests, since fetching the ride would miss the cache. `copies` is their
 * count, above two bits that say which times are to be ignored.
 */
export const POSTING = tuple('cell', 'size', 'ticks', 'card', 'copies');

export const NO_ENTRY = 1;
export const NO_EXIT = 2;

/** Postings are sorted by the top bits of their cells, so that indexing them stays in the cache. */
export const RANGE_BITS = 7;

export interface Prefixes {
  postings: Int32Array;
  /** Where each range of cells begins. */
  ranges: Int32Array;
  /** By card: its rides, and those of them that are not indexed. */
  sizes: Int32Array;
  unindexed: Int32Array;
}

/** How times are rounded in the index. Rounding may let through rides that differ, never the reverse. */
export class Grid {
  /** A ride is indexed in each cell that its tolerance reaches, so that a lookup needs only its own. */
  readonly cellWidth: number;
  /** How many ticks apart equal rides can be. */
  readonly reach: number;
  private readonly tick: number;

  constructor({ tolerance }: MatchRule) {
    this.cellWidth = Math.max(4 * tolerance, SECOND);
    this.tick = Math.max(Math.ceil(tolerance / 16), SECOND);
    this.reach = Math.ceil(tolerance / this.tick);
  }

  /** The ticks of the entry and the exit, 16 bits each. They wrap around. */
  ticks({ entries, exits }: Rides, ride: number): number {
    return (Math.floor(entries[ride] / this.tick) << 16) | (Math.floor(exits[ride] / this.tick) & 0xffff);
  }
}

export function timesToIgnore(
  rule: MatchRule,
  { entries, exits }: Rides,
  ride: number,
  byExit: boolean,
): number {
  const ignoresExit = Number.isNaN(exits[ride]) || (rule.match === 'routine' && !byExit);
  return (Number.isNaN(entries[ride]) ? NO_ENTRY : 0) | (ignoresExit ? NO_EXIT : 0);
}

export const cellOf = (route: number, step: number, byExit: boolean): number =>
  mix(Math.imul(byExit ? ~route : route, 0x9e3779b1) ^ step);

/**
 * A longer prefix means that a similar card must match more of it, which spares most chance
 * meetings their verification. It grows by at most so many rides, and never by a busy one.
 */
const EXTRA_RIDES = 1;
const isAlmostAsRare = (key: number, than: number): boolean => busynessOf(key) <= 4 * busynessOf(than) + 16;

/** `prefixLength` says how many rides of a card must be indexed; none leaves the card out. */
export function choosePrefixes(
  rides: Rides,
  rule: MatchRule,
  counters: Int32Array,
  prefixLength: (card: number, size: number) => number,
): Prefixes {
  const { starts, cards } = rides;
  const sizes = new Int32Array(cards.count).map((_, card) => starts[card + 1] - starts[card]);
  const unindexed = sizes.slice();
  const keys = new Float64Array(sizes.reduce((most, size) => Math.max(most, size), 1) + 1);
  const postings = new IntList();
  const grid = new Grid(rule);
  const post = (card: number, ride: number, copies: number, byExit: boolean): void => {
    const time = (byExit ? rides.exits : rides.entries)[ride];
    const last = Math.floor((time + rule.tolerance) / grid.cellWidth);
    for (let step = Math.floor((time - rule.tolerance) / grid.cellWidth); step <= last; step++) {
      const p = postings.extend(POSTING.width);
      const { values } = postings;
      values[p + POSTING.cell] = cellOf(rides.routes[ride], step, byExit);
      values[p + POSTING.size] = sizes[card];
      values[p + POSTING.ticks] = grid.ticks(rides, ride);
      values[p + POSTING.card] = card;
      values[p + POSTING.copies] = (copies << 2) | timesToIgnore(rule, rides, ride, byExit);
    }
  };
  for (let card = 0; card < cards.count; card++) {
    const size = sizes[card];
    const least = prefixLength(card, size);
    if (least <= 0) continue;
    const most = Math.min(size, least + EXTRA_RIDES);
    let length = least;
    if (least < size) {
      pickRarest(rides, card, counters, most, keys);
      while (length < most && isAlmostAsRare(keys[length], keys[least - 1])) length++;
      for (let i = 0; i < length; i++) keys[i] = placeOf(keys[i]);
      sortNumbers(keys, 0, length);
    } else for (let i = 0; i < size; i++) keys[i] = i;
    unindexed[card] = size - length;

    for (let i = 0, copies: number; i < length; i += copies) {
      // Copies are equally rare and lie together, so those chosen are the first of them.
      const ride = starts[card] + keys[i];
      copies = copiesFrom(rides, ride, Math.min(starts[card + 1], ride + length - i));
      post(card, ride, copies, false);
      if (rule.lacksEntries) post(card, ride, copies, true);
    }
  }
  return { ...byRange(postings.contents()), sizes, unindexed };
}

function byRange(unsorted: Int32Array): Pick<Prefixes, 'postings' | 'ranges'> {
  const ranges = new Int32Array(2 ** RANGE_BITS + 1);
  for (let p = 0; p < unsorted.length; p += POSTING.width)
    ranges[(unsorted[p + POSTING.cell] >>> (32 - RANGE_BITS)) + 1] += POSTING.width;
  accumulate(ranges);
  const [postings, next] = [new Int32Array(unsorted.length), ranges.slice()];
  for (let p = 0; p < unsorted.length; p += POSTING.width) {
    const to = (next[unsorted[p + POSTING.cell] >>> (32 - RANGE_BITS)] += POSTING.width) - POSTING.width;
    for (let field = 0; field < POSTING.width; field++) postings[to + field] = unsorted[p + field];
  }
  return { postings, ranges };
}
