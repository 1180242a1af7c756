import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { sequence, sortNumbers } from '../../../columns/sort.js';
import { HOUR } from '../../../columns/time/units.js';
import type { Bounds } from '../../setjoin/measure.js';
import { type MatchRule, pickRides, type Rides } from './rides.js';

// Rides match only if they have one way, and ways, unlike times, have a common order. So two similar cards share a
// way among the first rides of each in that order: a two-sided prefix filter. Each way belongs to one shard.

/** There and back are one way. A tap has only a station, so its hour is added. */
function wayOf({ match }: MatchRule, { routes, entries }: Rides, ride: number): number {
  const route = routes[ride];
  if (match === 'points') return mix(Math.imul(route, 31) + (Math.floor(entries[ride] / HOUR) % 24));
  return mix(Math.min(route >>> 0, ((route << 16) | (route >>> 16)) >>> 0));
}

/** For each card from `starts`, its shards in order, and itself beside each. */
export function shardsOfCards(
  rides: Rides,
  rule: MatchRule,
  bounds: Bounds,
  count: number,
): { starts: Int32Array; shards: Int32Array; cards: Int32Array } {
  const [starts, shards, cards, ways] = [IntList.of(0), new IntList(), new IntList(), new IntList()];
  const lastCard = new Int32Array(count).fill(-1);
  for (let card = 0; card < rides.cards.count; card++) {
    ways.length = 0;
    for (let ride = rides.starts[card]; ride < rides.starts[card + 1]; ride++)
      ways.push(wayOf(rule, rides, ride));
    ways.contents().sort();
    for (let at = 0, prefix = bounds.prefixLength(ways.length, true); at < prefix; at++) {
      const shard = (mix(ways.values[at] + 1) >>> 0) % count;
      if (lastCard[shard] === card) continue;
      shards.push(shard);
      cards.push((lastCard[shard] = card));
    }
    sortNumbers(shards.values, starts.values[card], shards.length);
    starts.push(shards.length);
  }
  return { starts: starts.contents(), shards: shards.contents(), cards: cards.contents() };
}

const [SAMPLE_CARDS, SAMPLE_SHARDS] = [16, 1024];

/** About how many shards a card goes to. */
export function copiesOfCards(rides: Rides, rule: MatchRule, bounds: Bounds): number {
  const sample = pickRides(rides, sequence(Math.min(rides.cards.count, SAMPLE_CARDS)));
  return shardsOfCards(sample, rule, bounds, SAMPLE_SHARDS).shards.length / sample.cards.count;
}
