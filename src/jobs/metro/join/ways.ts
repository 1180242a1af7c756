import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { sum } from '../../../columns/sort.js';
import { HOUR } from '../../../columns/time/units.js';
import type { Bounds } from '../../setjoin/measure.js';
import type { MatchRule, Rides } from './rides.js';

// Rides match only if they have one way, and ways, unlike times, have a common order. So two similar cards share a
// way among the first rides of each in that order: a two-sided prefix filter. Each way belongs to one shard.

/** There and back are one way. A tap has only a station, so its hour is added. */
function wayOf({ match }: MatchRule, { routes, entries }: Rides, ride: number): number {
  const route = routes[ride];
  if (match === 'points') return mix(Math.imul(route, 31) + (Math.floor(entries[ride] / HOUR) % 24));
  return mix(Math.min(route >>> 0, ((route << 16) | (route >>> 16)) >>> 0));
}

export class Sharding {
  private readonly ways = new IntList();

  constructor(
    private readonly rule: MatchRule,
    private readonly bounds: Bounds,
    private readonly count: number,
  ) {}

  /** In the order of the card's ways. */
  shardsOf(rides: Rides, card: number): number[] {
    const [{ ways }, shards] = [this, new Set<number>()];
    ways.length = 0;
    for (let ride = rides.starts[card]; ride < rides.starts[card + 1]; ride++)
      ways.push(wayOf(this.rule, rides, ride));
    ways.contents().sort();
    for (let at = 0, prefix = this.bounds.prefixLength(ways.length, true); at < prefix; at++)
      shards.add((mix(ways.values[at] + 1) >>> 0) % this.count);
    return [...shards];
  }

  /** Of the shards that have both cards, the one in which their pair counts. */
  homeOf(a: Rides, cardA: number, b: Rides, cardB: number): number {
    const others = new Set(this.shardsOf(b, cardB));
    return Math.min(...this.shardsOf(a, cardA).filter((shard) => others.has(shard)));
  }
}

const [SAMPLE_CARDS, SAMPLE_SHARDS] = [16, 1024];

/** About how many shards a card goes to. */
export function copiesOfCards(rides: Rides, rule: MatchRule, bounds: Bounds): number {
  const [sharding, cards] = [
    new Sharding(rule, bounds, SAMPLE_SHARDS),
    Math.min(rides.cards.count, SAMPLE_CARDS),
  ];
  return sum(Array.from({ length: cards }, (_, card) => sharding.shardsOf(rides, card).length)) / cards;
}
