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
import { movedSample, pickRides, type Rides } from './rides.js';
import { type Question, Search } from './search.js';
import { type PairsResult, prefixChooser } from './stages.js';
import { shardsOfCards } from './ways.js';

// The join of cards whose index is far too large to broadcast. A card goes whole to the shards of its first ways,
// which are few, as most riders keep to their ways. Each shard is joined by itself, and a pair counts only in the
// first shard that has both its cards.

/** With the shards of each card, in order. */
interface Dealt extends Rides {
  shardStarts: Int32Array;
  shards: Int32Array;
}

/** One card in `every` is also moved in time, as in `findPairs`. */
export const dealRides = kernel<{ question: Question; count: number; every?: number }>(
  import.meta.url,
  'dealRides',
  ({ question: { rule, criterion }, count, every }) => {
    const bounds = new Bounds(criterion);
    function deal(task: Task, output: string, rides: Rides): void {
      const { starts, shards, cards } = shardsOfCards(rides, rule, bounds, count);
      for (const [shard, places] of groupsOf(shards, count)) {
        const [chosen, ownStarts, own] = [pick(cards, places), IntList.of(0), new IntList()];
        for (const card of chosen) {
          for (let at = starts[card]; at < starts[card + 1]; at++) own.push(shards[at]);
          ownStarts.push(own.length);
        }
        const dealt = {
          ...pickRides(rides, chosen),
          shardStarts: ownStarts.contents(),
          shards: own.contents(),
        };
        task.emit(output, shard, pack<Dealt>(dealt));
      }
    }
    return (task) => {
      const [rides] = unpackEach<Rides>(task.blocks('rides'));
      deal(task, 'dealt', rides);
      if (every !== undefined) deal(task, 'moved', movedSample(rides, rule, every));
    };
  },
);

function firstShared(a: Dealt, cardA: number, b: Dealt, cardB: number): number {
  let [i, j] = [a.shardStarts[cardA], b.shardStarts[cardB]];
  while (a.shards[i] !== b.shards[j]) {
    if (a.shards[i] < b.shards[j]) i++;
    else j++;
  }
  return a.shards[i];
}

const LEAST_LOT_BYTES = 2 ** 16;

/** A shard of a very busy way may not fit. It is then indexed one lot at a time. */
function* lotsOf(task: Task): Generator<Dealt[]> {
  let [lot, bytes] = [[] as Dealt[], 0];
  for (const block of task.blocks('dealt')) {
    lot.push(unpack<Dealt>(block));
    if ((bytes += block.length) < Math.max(task.memory / 2, LEAST_LOT_BYTES)) continue;
    yield lot;
    [lot, bytes] = [[], 0];
  }
  if (lot.length > 0) yield lot;
}

export const joinShard = kernel<
  { question: Question; counting: Counting; routing: PairRouting; every?: number },
  PairsResult
>(import.meta.url, 'joinShard', ({ question, counting, routing, every = 0 }, broadcast) => {
  const [choose, bounds] = [prefixChooser(question, counting, broadcast), new Bounds(question.criterion)];
  return (task) => {
    const [sender, result] = [new PairSender(task, routing), { candidates: 0, strangers: 0 }];
    for (const lot of lotsOf(task)) {
      const search = new Search(
        new RideProbe(buildRideIndex(lot.map(choose)), lot, question.rule),
        question,
        bounds,
      );
      const owners = new WeakMap<Texts, Dealt>(lot.map((dealt) => [dealt.cards, dealt]));
      function probeWith(input: string, onPair: PairSender['add']): void {
        const add: PairSender['add'] = (a, cardA, sizeA, b, cardB, sizeB, shared) => {
          if (firstShared(owners.get(a)!, cardA, owners.get(b)!, cardB) === task.partition)
            onPair(a, cardA, sizeA, b, cardB, sizeB, shared);
        };
        for (const dealt of unpackEach<Dealt>(task.blocks(input))) {
          owners.set(dealt.cards, dealt);
          for (let card = 0; card < dealt.cards.count; card++) search.from(dealt, card, { add });
        }
      }
      probeWith('dealt', sender.add.bind(sender));
      result.candidates += search.candidates;
      probeWith('moved', () => void (result.strangers += every));
    }
    sender.flush();
    return result;
  };
});
