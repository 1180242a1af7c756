import { combine, mix } from '../../columns/bytes.js';
import { IntList } from '../../columns/int-list.js';
import { sortNumbers } from '../../columns/sort.js';
import { SECOND } from '../../table/units.js';
import { busynessOf, pickRarest, placeOf } from './rarity.js';
import { copiesFrom, type MatchRule, type Rides } from './rides.js';

// The prefix filter, one-sided. If two cards must share k of one's n rides, the other matches one of
// any n - k + 1 of them. So each card's rarest rides are indexed, and all rides look them up. Rides
// within a tolerance have no common order, which the two-sided filter of `setjoin` would need.

/** The fields of a posting. */
export const CELL = 0;
export const CARD = 1;
export const RIDE = 2;
export const COPIES = 3;
export const POSTING = 4;

export interface Prefixes {
  postings: Int32Array;
  /** By card: its rides, and those of them that are not indexed. */
  sizes: Int32Array;
  unindexed: Int32Array;
}

/** A ride is indexed in each cell that its tolerance reaches, so that a lookup needs only its own. */
export const cellWidth = ({ tolerance }: MatchRule): number => Math.max(8 * tolerance, SECOND);

export const cellOf = (route: number, step: number, byExit: boolean): number =>
  mix(combine(mix(byExit ? ~route : route), step | 0));

/**
 * A longer prefix means that a similar card must match more of it, which spares most chance
 * meetings their verification. It grows by at most so many rides, and never by a busy one.
 */
const EXTRA_RIDES = 2;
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

    for (let i = 0, copies = 1; i < length; i += copies) {
      // Copies are equally rare and lie together, so those chosen are the first of them.
      const ride = starts[card] + keys[i];
      copies = copiesFrom(rides, ride, Math.min(starts[card + 1], ride + length - i));
      if (!Number.isNaN(rides.entries[ride])) post(postings, rule, rides, card, ride, copies, false);
      if (rule.lacksEntries && !Number.isNaN(rides.exits[ride]))
        post(postings, rule, rides, card, ride, copies, true);
    }
  }
  return { postings: postings.contents(), sizes, unindexed };
}

function post(
  postings: IntList,
  rule: MatchRule,
  rides: Rides,
  card: number,
  ride: number,
  copies: number,
  byExit: boolean,
): void {
  const time = (byExit ? rides.exits : rides.entries)[ride];
  const width = cellWidth(rule);
  for (
    let step = Math.floor((time - rule.tolerance) / width);
    step * width <= time + rule.tolerance;
    step++
  ) {
    postings.push(cellOf(rides.routes[ride], step, byExit));
    postings.push(card);
    postings.push(ride);
    postings.push(copies);
  }
}
