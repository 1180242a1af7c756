import { pack } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { countEach, groupsOf, pick } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';
import type { Task } from '../../../engine/engine.js';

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

/** As a token's latest set, it keeps the token out of all. */
const AFTER_ALL = 2 ** 31 - 1;

/** Gathers a task's sets, and sends its tokens to be counted. */
export class SetCollector {
  private readonly starts = IntList.of(0);
  private readonly tokens = new IntList();
  /** By token: the latest set that has it, counted from 1. */
  private readonly latest = new IntList();

  get count(): number {
    return this.starts.length - 1;
  }

  /** Leaves a token out of the sets to come. */
  ignore(token: number): void {
    while (token >= this.latest.length) this.latest.push(0);
    this.latest.values[token] = AFTER_ALL;
  }

  /** Adds the set of the tokens `codes[from .. to]`, which may repeat. False if it is empty, and so is not kept. */
  add(codes: Int32Array, from: number, to: number): boolean {
    const { tokens, latest } = this;
    const [set, before] = [this.count + 1, tokens.length];
    for (let at = from; at < to; at++) {
      const token = codes[at];
      while (token >= latest.length) latest.push(0);
      if (latest.values[token] >= set) continue;
      tokens.push(token);
      latest.values[token] = set;
    }
    if (tokens.length > before) this.starts.push(tokens.length);
    return tokens.length > before;
  }

  /** `texts` are the tokens, by their codes. */
  emit(task: Task, texts: Texts, names: Pick<LocalSets, 'ids' | 'lines'>, partitions: number): void {
    if (this.count === 0) return;
    const sets = { starts: this.starts.contents(), tokens: this.tokens.contents(), tokenCount: texts.count };
    task.emit('sets', task.partition, pack<LocalSets>({ ...sets, ...names }));

    const frequencies = countEach(sets.tokens, texts.count);
    for (const [partition, numbers] of groupsOf(texts.partitions(partitions), partitions)) {
      const counts = pick(frequencies, numbers);
      task.emit(
        'tokens',
        partition,
        pack<TokenCounts>({ owner: task.partition, texts: texts.pick(numbers), numbers, counts }),
      );
    }
  }
}
