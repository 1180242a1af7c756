import { mix } from '../../../columns/bytes.js';
import type { Texts } from '../../../columns/texts.js';

/**
 * Sets of token ranks, each sorted rarest first. Tokens that can match nothing are left out, but
 * count in the size: they would have stood at the front. Sets that are then alike are one entry,
 * whose members are `ids[members[s] .. members[s + 1]]`.
 */
export interface Sets {
  sizes: Int32Array;
  starts: Int32Array;
  tokens: Int32Array;
  /** Two numbers a set: 64 bits, of which each token flips one. */
  signatures: Int32Array;
  members: Int32Array;
  ids: Texts;
}

export function signaturesOf(starts: Int32Array, tokens: Int32Array): Int32Array {
  const signatures = new Int32Array(2 * (starts.length - 1));
  for (let set = 0; set + 1 < starts.length; set++) {
    let low = 0;
    let high = 0;
    for (let at = starts[set], end = starts[set + 1]; at < end; at++) {
      const bit = mix(tokens[at]);
      const isHigh = (bit >> 5) & 1;
      low ^= (1 - isHigh) << bit;
      high ^= isHigh << bit;
    }
    signatures[2 * set] = low;
    signatures[2 * set + 1] = high;
  }
  return signatures;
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
