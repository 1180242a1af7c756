import { pack } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { clamp, groupsOf, pick } from '../../../columns/sort.js';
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

const noPairs = (): Record<'a' | 'b', TextList> & Record<'shared' | 'sizesA' | 'sizesB', IntList> => ({
  a: new TextList(),
  b: new TextList(),
  shared: new IntList(),
  sizesA: new IntList(),
  sizesB: new IntList(),
});

export interface PairRouting {
  readonly partitions: number;
  /** Sends a pair to the partition of `a`. Otherwise it is put in order, and goes to that of both cards. */
  readonly toRanking: boolean;
}

/** Sends pairs to their partitions, a bounded number at a time. */
export class PairSender {
  private waiting = noPairs();

  constructor(
    private readonly task: Task,
    private readonly routing: PairRouting,
  ) {}

  add(a: Texts, cardA: number, sizeA: number, b: Texts, cardB: number, sizeB: number, shared: number): void {
    if (!this.routing.toRanking && a.compare(cardA, b, cardB) > 0)
      return this.add(b, cardB, sizeB, a, cardA, sizeA, shared);
    const { waiting } = this;
    waiting.a.addFrom(a, cardA);
    waiting.b.addFrom(b, cardB);
    waiting.shared.push(shared);
    waiting.sizesA.push(sizeA);
    waiting.sizesB.push(sizeB);
    if (waiting.a.count > clamp(this.task.memory / 512, 2 ** 12, 2 ** 18)) this.flush();
  }

  flush(): void {
    const { waiting } = this;
    const [a, b, shared] = [waiting.a.texts(), waiting.b.texts(), waiting.shared.contents()];
    const { partitions, toRanking } = this.routing;
    const partitionOf = shared.map(
      (_, pair) => ((a.hash(pair) ^ (toRanking ? 0 : b.hash(pair))) >>> 12) % partitions,
    );
    for (const [partition, chosen] of groupsOf(partitionOf, partitions)) {
      const block = {
        a: a.pick(chosen),
        b: b.pick(chosen),
        shared: pick(shared, chosen),
        sizesA: pick(waiting.sizesA.values, chosen),
        sizesB: pick(waiting.sizesB.values, chosen),
      };
      this.task.emit(PAIRS, partition, pack<Pairs>(block));
    }
    this.waiting = noPairs();
  }
}
