import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { groupsOf, pick } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { Bounds } from '../../setjoin/measure.js';
import { type PairRouting, PairSender } from './pairs.js';
import { RideProbe } from './probe.js';
import type { Counting } from './rarity.js';
import { buildRideIndex } from './ride-index.js';
import { movedSample, pickRides, type Rides, ridesOfParts } from './rides.js';
import { type Question, Search } from './search.js';
import { type PairsResult, prefixChooser } from './stages.js';
import { Sharding } from './ways.js';

// The join of cards whose index is far too large to broadcast. A card goes whole to the shards of its first ways,
// which are few, as most riders keep to their ways. Each shard is joined by itself, and a pair counts in only one.

export interface ShardParams {
  readonly question: Question;
  readonly counting: Counting;
  readonly routing: PairRouting;
  readonly shards: number;
  /** One card in so many is also moved in time, as in `findPairs`. */
  readonly every?: number;
}

export const dealRides = kernel<ShardParams>(import.meta.url, 'dealRides', (params) => {
  const [{ rule, criterion }, { shards: count, every }] = [params.question, params];
  const sharding = new Sharding(rule, new Bounds(criterion), count);
  function deal(task: Task, output: string, rides: Rides): void {
    const [shards, cards] = [new IntList(), new IntList()];
    for (let card = 0; card < rides.cards.count; card++) {
      for (const shard of sharding.shardsOf(rides, card)) {
        shards.push(shard);
        cards.push(card);
      }
    }
    for (const [shard, places] of groupsOf(shards.contents(), count))
      task.emit(output, shard, pack<Rides>(pickRides(rides, pick(cards.values, places))));
  }
  return (task) => {
    const rides = ridesOfParts([...unpackEach<Rides>(task.blocks('rides'))]);
    deal(task, 'dealt', rides);
    if (every !== undefined) deal(task, 'moved', movedSample(rides, rule, every));
  };
});

const LEAST_LOT_BYTES = 2 ** 16;

/** A shard of a very busy way may not fit. It is then taken one lot at a time. */
function* lotsOf(task: Task, input: string): Generator<Rides> {
  let [lot, bytes] = [[] as Rides[], 0];
  for (const block of task.blocks(input)) {
    lot.push(unpack<Rides>(block));
    if ((bytes += block.length) < lotBytes(task)) continue;
    yield ridesOfParts(lot);
    [lot, bytes] = [[], 0];
  }
  if (lot.length > 0) yield ridesOfParts(lot);
}

const lotBytes = (task: Task): number => Math.max(task.memory / 2, LEAST_LOT_BYTES);

export const joinShard = kernel<ShardParams, PairsResult>(
  import.meta.url,
  'joinShard',
  (params, broadcast) => {
    const { question, counting, routing, shards, every = 0 } = params;
    const [choose, bounds] = [prefixChooser(question, counting, broadcast), new Bounds(question.criterion)];
    const sharding = new Sharding(question.rule, bounds, shards);
    return (task) => {
      const [sender, result] = [new PairSender(task, routing), { candidates: 0, strangers: 0 }];
      for (const indexed of lotsOf(task, 'dealt')) {
        const probe = new RideProbe(buildRideIndex([choose(indexed)]), [indexed], question.rule);
        const search = new Search(probe, question, bounds);
        function probeWith(lots: Iterable<Rides>, onPair: PairSender['add']): void {
          for (const rides of lots) {
            const ridesOf = (cards: Texts): Rides => (cards === rides.cards ? rides : indexed);
            const add: PairSender['add'] = (a, cardA, sizeA, b, cardB, sizeB, shared) => {
              if (sharding.homeOf(ridesOf(a), cardA, ridesOf(b), cardB) === task.partition)
                onPair(a, cardA, sizeA, b, cardB, sizeB, shared);
            };
            for (let card = 0; card < rides.cards.count; card++) search.from(rides, card, { add });
          }
        }
        probeWith(
          task.size('dealt') < lotBytes(task) ? [indexed] : lotsOf(task, 'dealt'),
          sender.add.bind(sender),
        );
        result.candidates += search.candidates;
        probeWith(lotsOf(task, 'moved'), () => void (result.strangers += every));
      }
      sender.flush();
      return result;
    };
  },
);
