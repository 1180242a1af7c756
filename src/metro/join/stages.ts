import { pack, unpack, unpackEach } from '../../columns/block.js';
import { kernel } from '../../engine/engine.js';
import { Bounds, type Criterion } from '../../setjoin/measure.js';
import type { RowFormat } from '../../table/encoder.js';
import { CardTrips, type TripParams, type TripsResult } from '../taps/card-trips.js';
import { Matcher } from './matching.js';
import { PairWriter } from './pairs.js';
import { choosePrefixes, type Prefixes } from './prefixes.js';
import { type Counting, countRides } from './rarity.js';
import { RideProbe } from './probe.js';
import { buildRideIndex, type RideIndex } from './ride-index.js';
import { type MatchRule, RideList, type Rides } from './rides.js';

export interface JoinParams {
  readonly rule: MatchRule;
  readonly criterion: Criterion;
}

export interface RidesResult extends TripsResult {
  readonly rides: number;
  readonly mostTrips: number;
}

export const makeRides = kernel<TripParams & { rule: MatchRule; minTrips: number }, RidesResult>(
  import.meta.url,
  'makeRides',
  (params) => {
    const cardTrips = new CardTrips(params);
    const list = new RideList(params.rule, cardTrips.clock);
    return (task) => {
      let mostTrips = 0;
      list.clear();
      const { rejected, counts } = cardTrips.forEach(task, (cards, card, trips) => {
        mostTrips = Math.max(mostTrips, trips.count);
        if (trips.count >= params.minTrips) list.add(cards, card, trips);
      });
      const rides = list.rides();
      if (rides.cards.count > 0) task.emit('rides', task.partition, pack<Rides>(rides));
      return {
        rejected,
        counts: { ...counts, cards_compared: rides.cards.count },
        rides: rides.routes.length,
        mostTrips,
      };
    };
  },
);

export const countBusyness = kernel<Counting>(
  import.meta.url,
  'countBusyness',
  ({ size, every }) =>
    (task) => {
      const counters = new Int32Array(size);
      for (const rides of unpackEach<Rides>(task.blocks('rides'))) countRides(rides, every, counters);
      task.emit('counters', 0, pack({ counters }));
    },
);

export const pickPrefixes = kernel<JoinParams & { size: number }>(
  import.meta.url,
  'pickPrefixes',
  ({ rule, criterion, size }, broadcast) => {
    const counters = new Int32Array(size);
    for (const part of unpackEach<{ counters: Int32Array }>(broadcast('counters'))) {
      for (let i = 0; i < size; i++) counters[i] += part.counters[i];
    }
    const bounds = new Bounds(criterion);
    return (task) => {
      const [rides] = unpackEach<Rides>(task.blocks('rides'));
      const prefixes = choosePrefixes(rides, rule, counters, (_, size) => bounds.prefixLength(size, false));
      task.emit('prefixes', task.partition, pack<Prefixes>(prefixes));
    };
  },
);

export const indexPrefixes = kernel<null>(import.meta.url, 'indexPrefixes', () => (task) => {
  const index = buildRideIndex([...unpackEach<Prefixes>(task.blocks('prefixes'))]);
  task.emit('index', 0, pack<RideIndex>(index));
});

export const findPairs = kernel<JoinParams & { format: RowFormat }, { candidates: number; pairs: number }>(
  import.meta.url,
  'findPairs',
  ({ rule, criterion, format }, broadcast) => {
    const probe = new RideProbe(
      unpack<RideIndex>(broadcast('index')[0]),
      [...unpackEach<Rides>(broadcast('rides'))],
      rule,
    );
    const [bounds, matcher] = [new Bounds(criterion), new Matcher(rule)];
    return (task) => {
      const [rides] = unpackEach<Rides>(task.blocks('rides'));
      const writer = new PairWriter(task, format);
      let candidates = 0;
      for (let card = 0; card < rides.cards.count; card++) {
        const size = rides.starts[card + 1] - rides.starts[card];
        // The card with more rides finds the other or, with as many, the one with the later id.
        probe.probe(rides, card, bounds.sizes(size).least, size);
        for (let i = 0; i < probe.met.length; i++) {
          const indexed = probe.met.values[i];
          const otherSize = probe.sizeOf(indexed);
          const required = bounds.required(size, otherSize);
          if (probe.mostShared(indexed) < required) continue;
          const others = probe.ridesOf(indexed);
          const other = probe.cardOf(indexed);
          if (otherSize === size && rides.cards.compare(card, others.cards, other) <= 0) continue;
          candidates++;
          const shared = matcher.shared(rides, card, others, other, required);
          if (shared >= required) writer.add(rides.cards, card, size, others.cards, other, otherSize, shared);
        }
      }
      writer.flush();
      return { candidates, pairs: writer.count };
    };
  },
);
