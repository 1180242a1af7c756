import { pack } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { groupsOf } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import type { Task } from '../../../engine/engine.js';
import { similarity } from '../../setjoin/measure.js';

export const PAIRS = 'pairs';

/** Pairs on their way between stages. Under `--top`, `a` is the card in whose ranking `b` stands. */
export interface Pairs {
  a: Texts;
  b: Texts;
  shared: Int32Array;
  sizesA: Int32Array;
  sizesB: Int32Array;
}

export const similarityOf = ({ shared, sizesA, sizesB }: Pairs, pair: number): number =>
  similarity('jaccard', shared[pair], sizesA[pair], sizesB[pair]);

class PairList {
  private readonly texts = [new TextList(), new TextList()];
  private readonly numbers = [new IntList(), new IntList(), new IntList()];

  get count(): number {
    return this.texts[0].count;
  }

  add(a: Texts, cardA: number, sizeA: number, b: Texts, cardB: number, sizeB: number, shared: number): void {
    this.texts[0].addFrom(a, cardA);
    this.texts[1].addFrom(b, cardB);
    this.numbers[0].push(shared);
    this.numbers[1].push(sizeA);
    this.numbers[2].push(sizeB);
  }

  pairs(): Pairs {
    const [a, b] = this.texts.map((list) => list.texts());
    const [shared, sizesA, sizesB] = this.numbers.map((list) => list.contents());
    return { a, b, shared, sizesA, sizesB };
  }
}

export interface PairRouting {
  readonly partitions: number;
  /** Sends a pair to the partition of `a`. Otherwise it is put in order, and goes to that of both cards. */
  readonly toRanking: boolean;
}

/** Sends pairs to their partitions, a bounded number at a time. */
export class PairSender {
  private list = new PairList();

  constructor(
    private readonly task: Task,
    private readonly routing: PairRouting,
  ) {}

  add(a: Texts, cardA: number, sizeA: number, b: Texts, cardB: number, sizeB: number, shared: number): void {
    if (this.routing.toRanking || a.compare(cardA, b, cardB) < 0)
      this.list.add(a, cardA, sizeA, b, cardB, sizeB, shared);
    else this.list.add(b, cardB, sizeB, a, cardA, sizeA, shared);
    if (this.list.count > Math.min(2 ** 18, Math.max(2 ** 12, this.task.memory / 512))) this.flush();
  }

  flush(): void {
    const { a, b, shared, sizesA, sizesB } = this.list.pairs();
    const { partitions, toRanking } = this.routing;
    const partitionOf = shared.map(
      (_, pair) => ((a.hash(pair) ^ (toRanking ? 0 : b.hash(pair))) >>> 12) % partitions,
    );
    for (const [partition, chosen] of groupsOf(partitionOf, partitions)) {
      const pick = (column: Int32Array): Int32Array => chosen.map((pair) => column[pair]);
      const block = {
        a: a.pick(chosen),
        b: b.pick(chosen),
        shared: pick(shared),
        sizesA: pick(sizesA),
        sizesB: pick(sizesB),
      };
      this.task.emit(PAIRS, partition, pack<Pairs>(block));
    }
    this.list = new PairList();
  }
}
