import { pack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { pick, powerOfTwoAtLeast, sortNearlySorted } from '../../../columns/sort.js';
import { Dictionary, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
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

/** One partition's tokens. A frequency of zero marks one that no pair can share. */
interface Vocabulary {
  frequencies: Int32Array;
  /** The useful tokens, in an order that does not depend on how the input was cut. */
  order: Int32Array;
}

/** What the vocabulary calls the tokens that one task sent. */
interface Sent {
  owner: number;
  numbers: Int32Array;
  tokens: Int32Array;
}

// Each long loop has a function of its own, so that Node compiles it once.

function addCounts(counts: IntList, tokens: Int32Array, more: Int32Array): void {
  for (let i = 0; i < tokens.length; i++) {
    while (counts.length <= tokens[i]) counts.push(0);
    counts.values[tokens[i]] += more[i];
  }
}

/** Without `right`, the sets are joined with each other. */
function frequenciesOf(count: number, left: IntList, right?: IntList): Int32Array {
  const frequencies = new Int32Array(count);
  for (let token = Math.min(left.length, right?.length ?? count) - 1; token >= 0; token--) {
    const [own, other] = [left.values[token], right?.values[token] ?? 0];
    if (right ? own > 0 && other > 0 : own > 1) frequencies[token] = own + other;
  }
  return frequencies;
}

function usefulTokens(frequencies: Int32Array): Int32Array {
  const useful = new IntList();
  for (let token = 0; token < frequencies.length; token++) if (frequencies[token] > 0) useful.push(token);
  return useful.contents();
}

function countByFrequency(frequencies: Int32Array): ByFrequency {
  const tokens: ByFrequency = new Map();
  for (let i = 0; i < frequencies.length; i++)
    tokens.set(frequencies[i], (tokens.get(frequencies[i]) ?? 0) + 1);
  return tokens;
}

export const countTokens = kernel<{ sides: Side[] }, { partition: number; tokens: ByFrequency }>(
  import.meta.url,
  'countTokens',
  ({ sides }) =>
    (task) => {
      const dictionary = new Dictionary();
      const counts = { left: new IntList(), right: new IntList() };
      for (const side of sides) {
        for (const block of unpackEach<TokenCounts>(task.blocks(side))) {
          const tokens = dictionary.numbersOf(block.texts);
          addCounts(counts[side], tokens, block.counts);
          task.emit(side, task.partition, pack<Sent>({ owner: block.owner, numbers: block.numbers, tokens }));
        }
      }
      const frequencies = frequenciesOf(
        dictionary.count,
        counts.left,
        sides.length > 1 ? counts.right : undefined,
      );
      const order = byHash(dictionary.texts(), usefulTokens(frequencies));
      task.emit('vocabulary', task.partition, pack<Vocabulary>({ frequencies, order }));
      return { partition: task.partition, tokens: countByFrequency(pick(frequencies, order)) };
    },
);

function byHash(texts: Texts, tokens: Int32Array): Int32Array {
  // The top of the hash and the token's place make one number, which sorts without a comparing function.
  const places = powerOfTwoAtLeast(tokens.length);
  const dropped = Math.max(0, 32 + Math.log2(places) - 53);
  const hashes = new Float64Array(texts.count);
  const keys = new Float64Array(tokens.length);
  for (let i = 0; i < tokens.length; i++) {
    hashes[tokens[i]] = texts.hash(tokens[i]) >>> 0;
    keys[i] = (hashes[tokens[i]] >>> dropped) * places + i;
  }
  keys.sort();
  const order = new Int32Array(tokens.length);
  for (let i = 0; i < order.length; i++) order[i] = tokens[keys[i] % places];
  sortNearlySorted(order, 0, order.length, (a, b) => hashes[a] - hashes[b] || texts.compare(a, texts, b));
  return order;
}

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
      const [{ frequencies, order }] = unpackEach<Vocabulary>(task.blocks('vocabulary'));
      const next = new Map(first[task.partition]);
      const rankOf = new Int32Array(frequencies.length).fill(USELESS);
      for (const token of order) {
        rankOf[token] = next.get(frequencies[token])!;
        next.set(frequencies[token], rankOf[token] + 1);
      }
      for (const side of sides) {
        for (const { owner, numbers, tokens } of unpackEach<Sent>(task.blocks(side)))
          task.emit(side, owner, pack<TokenRanks>({ numbers, ranks: pick(rankOf, tokens) }));
      }
    },
);
