import { mix } from '../columns/bytes.js';
import type { Texts } from '../columns/texts.js';

/**
 * Sets of token ranks, each sorted rarest first. Tokens that can match nothing are left out, but
 * count in the size: they would have stood at the front. Sets that are then alike are one entry,
 * whose members are `ids[members[s] .. members[s + 1]]`.
 */
export interface Sets {
  sizes: Int32Array;
  starts: Int32Array;
  tokens: Int32Array;
  members: Int32Array;
  ids: Texts;
}

/** Half of a 64-bit signature in which each token flips one bit. */
export function signature({ starts, tokens }: Sets, set: number, half: 0 | 1): number {
  let bits = 0;
  for (let at = starts[set]; at < starts[set + 1]; at++) {
    const bit = mix(tokens[at]);
    if (((bit >> 5) & 1) === half) bits ^= 1 << bit;
  }
  return bits;
}

export function bitCount(bits: number): number {
  bits -= (bits >>> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
  return Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Orders sets of one size by their tokens. Zero for sets that are alike. */
export function compareSets(a: Sets, setA: number, b: Sets, setB: number): number {
  const [startA, startB] = [a.starts[setA], b.starts[setB]];
  const length = a.starts[setA + 1] - startA;
  let difference = length - (b.starts[setB + 1] - startB);
  for (let i = 0; i < length && difference === 0; i++)
    difference = a.tokens[startA + i] - b.tokens[startB + i];
  return difference;
}
