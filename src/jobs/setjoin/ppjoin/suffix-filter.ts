/** Deeper bounds are tighter, and cost twice as much each. */
export const SUFFIX_DEPTH = 2;

/**
 * The suffix filter of PPJoin+: a lower bound on the tokens that only one of two sorted runs has.
 * Both are split at the middle token of `b`; halves of unequal length must differ by that much.
 * It stops as soon as the bound passes `allowed`.
 */
export function leastDifference(
  a: Int32Array,
  startA: number,
  endA: number,
  b: Int32Array,
  startB: number,
  endB: number,
  allowed: number,
  depth: number,
): number {
  if (depth === 0 || startA === endA || startB === endB) return Math.abs(endA - startA - (endB - startB));
  const middle = (startB + endB) >>> 1;
  let split = startA;
  for (let high = endA; split < high;) {
    const probe = (split + high) >>> 1;
    if (a[probe] < b[middle]) split = probe + 1;
    else high = probe;
  }
  const found = split < endA && a[split] === b[middle] ? 1 : 0;
  const atMiddle = 1 - found;
  let left = Math.abs(split - startA - (middle - startB));
  const right = Math.abs(endA - split - found - (endB - middle - 1));
  if (left + atMiddle + right > allowed) return left + atMiddle + right;
  left = leastDifference(a, startA, split, b, startB, middle, allowed - atMiddle - right, depth - 1);
  if (left + atMiddle + right > allowed) return left + atMiddle + right;
  const rest = allowed - atMiddle - left;
  return left + atMiddle + leastDifference(a, split + found, endA, b, middle + 1, endB, rest, depth - 1);
}
