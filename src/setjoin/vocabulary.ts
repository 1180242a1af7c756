import { pack, unpackEach } from '../columns/block.js';
import { IntList } from '../columns/lists.js';
import { sequence } from '../columns/sort.js';
import { Dictionary, type Texts } from '../columns/texts.js';
import { kernel, type Task } from '../engine/engine.js';
import type { TokenCounts } from './collector.js';

// Ranks all tokens, rarest first, without any process holding them all. Each partition of the
// vocabulary reports how many of its tokens have each frequency; that fixes where its ranks begin.

export type Side = 'left' | 'right';

/** The rank of a token that can match nothing. */
export const USELESS = -1;

export interface TokenRanks {
  numbers: Int32Array;
  ranks: Int32Array;
}

/** For each frequency, a count of tokens or their first rank. */
export type ByFrequency = Map<number, number>;

interface Vocabulary {
  readonly texts: Texts;
  /** Zero for a token that no pair can share. */
  readonly frequencies: Int32Array;
  readonly senders: { side: Side; owner: number; numbers: Int32Array; tokens: Int32Array }[];
}

function gather(task: Task, sides: readonly Side[]): Vocabulary {
  const dictionary = new Dictionary();
  const counts = { left: new IntList(), right: new IntList() };
  const senders: Vocabulary['senders'] = [];
  for (const side of sides) {
    for (const block of unpackEach<TokenCounts>(task.blocks(side))) {
      const tokens = block.numbers.map((_, i) => dictionary.internFrom(block.texts, i));
      for (const list of [counts.left, counts.right]) while (list.length < dictionary.count) list.push(0);
      const { values } = counts[side];
      tokens.forEach((token, i) => (values[token] += block.counts[i]));
      senders.push({ side, owner: block.owner, numbers: block.numbers, tokens });
    }
  }
  const frequencies = counts.left.contents().map((left, token) => {
    const right = counts.right.values[token];
    return (sides.length === 1 ? left > 1 : left > 0 && right > 0) ? left + right : 0;
  });
  return { texts: dictionary.texts(), frequencies, senders };
}

export const countTokens = kernel<{ sides: Side[] }, { partition: number; tokens: ByFrequency }>(
  import.meta.url,
  'countTokens',
  ({ sides }) =>
    (task) => {
      const tokens: ByFrequency = new Map();
      for (const frequency of gather(task, sides).frequencies) {
        if (frequency > 0) tokens.set(frequency, (tokens.get(frequency) ?? 0) + 1);
      }
      return { partition: task.partition, tokens };
    },
);

/** For each partition, the first rank of its tokens of each frequency. */
export function firstRanks(counted: readonly { partition: number; tokens: ByFrequency }[]): ByFrequency[] {
  const runs = counted.flatMap(({ partition, tokens }) =>
    [...tokens].map(([frequency, count]) => ({ frequency, partition, count })),
  );
  const first: ByFrequency[] = [];
  let rank = 0;
  for (const { frequency, partition, count } of runs.sort((a, b) => a.frequency - b.frequency)) {
    (first[partition] ??= new Map()).set(frequency, rank);
    rank += count;
  }
  return first;
}

export const rankTokens = kernel<{ sides: Side[]; first: ByFrequency[] }>(
  import.meta.url,
  'rankTokens',
  ({ sides, first }) =>
    (task) => {
      const { texts, frequencies, senders } = gather(task, sides);
      const hashes = Uint32Array.from(frequencies, (_, token) => texts.hash(token));
      const useful = sequence(texts.count).filter((token) => frequencies[token] > 0);
      useful.sort((a, b) => hashes[a] - hashes[b] || texts.compare(a, texts, b));
      const next = new Map(first[task.partition]);
      const rankOf = new Int32Array(texts.count).fill(USELESS);
      for (const token of useful) {
        rankOf[token] = next.get(frequencies[token])!;
        next.set(frequencies[token], rankOf[token] + 1);
      }
      for (const { side, owner, numbers, tokens } of senders) {
        task.emit(side, owner, pack<TokenRanks>({ numbers, ranks: tokens.map((token) => rankOf[token]) }));
      }
    },
);
