import { pack } from '../columns/block.js';
import { IntList } from '../columns/lists.js';
import { groupsOf } from '../columns/sort.js';
import { Dictionary, type Texts } from '../columns/texts.js';
import type { Task } from '../engine/engine.js';

/** One task's sets, with tokens numbered for that task alone. */
export interface LocalSets {
  starts: Int32Array;
  tokens: Int32Array;
  tokenCount: number;
  /** Each set's id, or else its line in the piece. */
  ids: Texts;
  lines: Int32Array;
}

/** Those of one task's tokens that belong to one partition of the vocabulary. */
export interface TokenCounts {
  owner: number;
  texts: Texts;
  /** The owner's number for each token, and how many of its sets have it. */
  numbers: Int32Array;
  counts: Int32Array;
}

/** Gathers a task's sets, and sends its tokens to be counted. */
export class SetCollector {
  private readonly dictionary = new Dictionary();
  private readonly starts = IntList.of(0);
  private readonly tokens = new IntList();
  /** Two numbers a token: the count of its sets, and the latest of them. */
  private readonly seen = new IntList();

  get count(): number {
    return this.starts.length - 1;
  }

  addToken(view: DataView, start: number, end: number): void {
    const { seen } = this;
    const token = this.dictionary.intern(view, start, end);
    if (2 * token === seen.length) {
      seen.push(0);
      seen.push(-1);
    }
    if (seen.values[2 * token + 1] === this.count) return;
    seen.values[2 * token]++;
    seen.values[2 * token + 1] = this.count;
    this.tokens.push(token);
  }

  /** False if the set is empty, and so is not kept. */
  closeSet(): boolean {
    if (this.tokens.length === this.starts.values[this.count]) return false;
    this.starts.push(this.tokens.length);
    return true;
  }

  emit(task: Task, names: Pick<LocalSets, 'ids' | 'lines'>, partitions: number): void {
    if (this.count === 0) return;
    const texts = this.dictionary.texts();
    const sets = { starts: this.starts.contents(), tokens: this.tokens.contents(), tokenCount: texts.count };
    task.emit('sets', task.partition, pack<LocalSets>({ ...sets, ...names }));

    // Partitions are ranges of the hash, so the order of tokens does not depend on their number.
    const partitionOf = new Int32Array(texts.count).map(
      (_, token) => ((texts.hash(token) >>> 16) * partitions) >>> 16,
    );
    for (const [partition, numbers] of groupsOf(partitionOf, partitions)) {
      const counts = numbers.map((token) => this.seen.values[2 * token]);
      task.emit(
        'tokens',
        partition,
        pack<TokenCounts>({ owner: task.partition, texts: texts.pick(numbers), numbers, counts }),
      );
    }
  }
}
