import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { Dictionary } from '../../../columns/texts.js';
import { type Broadcast, kernel } from '../../../engine/engine.js';
import { Bounds } from '../../setjoin/measure.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import { type PairRouting, PairSender } from './pairs.js';
import { choosePrefixes, type Prefixes } from './prefixes.js';
import { RideProbe } from './probe.js';
import { type Counting, sampleRides } from './rarity.js';
import { buildRideIndex, type RideIndex } from './ride-index.js';
import { type MatchRule, movedSample, RideList, type Rides } from './rides.js';
import { isPlainJoin, type Question, Search } from './search.js';
import { copiesOfCards } from './ways.js';

export interface RidesResult extends TripsResult {
  readonly mostTrips: number;
}

export const makeRides = kernel<
  TripParams & { rule: MatchRule; minTrips: number; counting?: Counting },
  RidesResult
>(import.meta.url, 'makeRides', (params) => {
  const cardTrips = new CardTrips(params);
  const list = new RideList(params.rule, cardTrips.clock);
  return (task) => {
    let mostTrips = 0;
    list.clear();
    const result = cardTrips.forEach(task, (cards, card, trips) => {
      mostTrips = Math.max(mostTrips, trips.count);
      if (trips.count >= params.minTrips) list.add(cards, card, trips);
    });
    const rides = list.rides();
    if (rides.cards.count > 0) task.emit('rides', task.partition, pack<Rides>(rides));
    if (params.counting)
      task.emit('sample', task.partition, pack({ sample: sampleRides(rides, params.counting) }));
    const counts = { ...result.counts, cards_compared: rides.cards.count };
    return { ...result, counts, mostTrips };
  };
});

/** Chooses the rarest rides of each card, by the sample that is broadcast. */
export function prefixChooser(
  question: Question,
  counting: Counting,
  broadcast: Broadcast,
): (rides: Rides) => Prefixes {
  const counters = new Int32Array(counting.size);
  for (const { sample } of unpackEach<{ sample: Int32Array }>(broadcast('sample'))) {
    for (let i = 0; i < sample.length; i++) counters[sample[i]]++;
  }
  const bounds = new Bounds(question.criterion);
  const chosen = question.chosen && Dictionary.of(question.chosen);
  return (rides) =>
    choosePrefixes(rides, question.rule, counters, (card, size) =>
      chosen && !chosen.has(rides.cards, card) ? 0 : bounds.prefixLength(size, !isPlainJoin(question)),
    );
}

/** Returns how many shards a card would go to. */
export const pickPrefixes = kernel<{ question: Question; counting: Counting }, number>(
  import.meta.url,
  'pickPrefixes',
  ({ question, counting }, broadcast) => {
    const [choose, bounds] = [prefixChooser(question, counting, broadcast), new Bounds(question.criterion)];
    return (task) => {
      const [rides] = unpackEach<Rides>(task.blocks('rides'));
      const prefixes = choose(rides);
      if (prefixes.postings.length > 0) task.emit('prefixes', task.partition, pack<Prefixes>(prefixes));
      return copiesOfCards(rides, question.rule, bounds);
    };
  },
);

export const indexPrefixes = kernel<null>(import.meta.url, 'indexPrefixes', () => (task) => {
  task.emit('index', 0, pack<RideIndex>(buildRideIndex([...unpackEach<Prefixes>(task.blocks('prefixes'))])));
});

export interface PairsResult {
  readonly candidates: number;
  /** About how many pairs chance alone would give. */
  readonly strangers: number;
}

/** One card in `every` is also moved in time and probed again, which parts it from any companion. */
export const findPairs = kernel<{ question: Question; routing: PairRouting; every?: number }, PairsResult>(
  import.meta.url,
  'findPairs',
  ({ question, routing, every }, broadcast) => {
    const parts = [...unpackEach<Rides>(broadcast('rides'))];
    const search = new Search(
      new RideProbe(unpack<RideIndex>(broadcast('index')[0]), parts, question.rule),
      question,
    );
    return (task) => {
      const [rides] = unpackEach<Rides>(task.blocks('rides'));
      const sender = new PairSender(task, routing);
      const before = search.candidates;
      for (let card = 0; card < rides.cards.count; card++) search.from(rides, card, sender);
      sender.flush();
      const result = { candidates: search.candidates - before, strangers: 0 };
      if (every === undefined) return result;
      const moved = movedSample(rides, question.rule, every);
      for (let card = 0; card < moved.cards.count; card++)
        search.from(moved, card, { add: () => void (result.strangers += every) });
      return result;
    };
  },
);
