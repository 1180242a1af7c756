import { firstWhere } from '../../columns/sort.js';
import { usageError } from '../../errors.js';
import { wholeNumber } from '../../command/units.js';
import type { SetjoinOptions } from './specs.js';

export type Measure = NonNullable<SetjoinOptions['measure']>;

export interface Ratio {
  readonly numerator: number;
  readonly denominator: number;
}

/** What a pair must reach. */
export interface Criterion {
  readonly measure: Measure;
  readonly threshold: Ratio;
  readonly minShared: number;
}

const LARGEST_SET = 2 ** 31 - 1;

/** The simplest fraction that this double stands for: 0.85 is 17/20, and 2 / 3 is two thirds. */
export function ratioOf(value: number): Ratio {
  // Down the Stern-Brocot tree, taking each run of steps in one direction at once.
  let low = { numerator: 0, denominator: 1 };
  let high = { numerator: 1, denominator: 0 };
  const step = (from: Ratio, towards: Ratio, count: number): Ratio => ({
    numerator: from.numerator + count * towards.numerator,
    denominator: from.denominator + count * towards.denominator,
  });
  const valueOf = ({ numerator, denominator }: Ratio): number => numerator / denominator;
  for (;;) {
    const middle = step(low, high, 1);
    if (valueOf(middle) === value) return middle;
    if (valueOf(middle) < value) {
      low = step(low, high, firstWhere(1, 2 ** 50, (count) => valueOf(step(low, high, count)) >= value) - 1);
    } else {
      high = step(high, low, firstWhere(1, 2 ** 50, (count) => valueOf(step(high, low, count)) <= value) - 1);
    }
  }
}

export function parseThreshold(measure: Measure, given: number, advice = ''): Ratio {
  if (measure === 'overlap') return { numerator: wholeNumber('--threshold', given), denominator: 1 };
  if (typeof given === 'number' && given >= 1e-9 && given <= 1) return ratioOf(given);
  const remedy =
    given > 1 && given <= 100
      ? `For ${given}%, write --threshold ${Number((given / 100).toFixed(9))}`
      : advice;
  throw usageError(`--threshold ${given}: a similarity is above 0 and at most 1. ${remedy}`.trim());
}

export function similarity(measure: Measure, shared: number, sizeA: number, sizeB: number): number {
  if (measure === 'jaccard') return shared / (sizeA + sizeB - shared);
  if (measure === 'dice') return (2 * shared) / (sizeA + sizeB);
  return measure === 'cosine' ? shared / Math.sqrt(sizeA * sizeB) : shared;
}

/** Whether two sets of these sizes that share so many tokens are similar. */
export function reaches(
  { measure, threshold, minShared }: Criterion,
  shared: number,
  sizeA: number,
  sizeB: number,
): boolean {
  // Whole numbers: in floating point, a pair exactly on the threshold could fall on either side.
  const { numerator, denominator } = threshold;
  if (shared < minShared) return false;
  if (measure === 'overlap') return shared >= numerator;
  const squared = measure === 'cosine';
  const top = measure === 'dice' ? 2 * shared : shared;
  const bottom = measure === 'jaccard' ? sizeA + sizeB - shared : sizeA + sizeB;
  const left = squared ? top * top * denominator * denominator : top * denominator;
  const right = squared ? sizeA * sizeB * numerator * numerator : bottom * numerator;
  if (Math.max(left, right) <= Number.MAX_SAFE_INTEGER) return left >= right;
  const scaled = BigInt(top) * BigInt(denominator);
  return squared
    ? scaled ** 2n >= BigInt(sizeA) * BigInt(sizeB) * BigInt(numerator) ** 2n
    : scaled >= BigInt(bottom) * BigInt(numerator);
}

/** The fewest tokens that sets of these sizes must share; more than the smaller has if none will do. */
function requiredOverlap(criterion: Criterion, sizeA: number, sizeB: number): number {
  return firstWhere(1, Math.min(sizeA, sizeB) + 1, (shared) => reaches(criterion, shared, sizeA, sizeB));
}

/** The length filter: the sizes of the sets that can be similar to one of this size. */
function sizeRange(criterion: Criterion, size: number): { least: number; most: number } {
  return {
    least: firstWhere(1, size + 1, (other) => reaches(criterion, other, size, other)),
    most: firstWhere(size, LARGEST_SET, (other) => !reaches(criterion, size, size, other)) - 1,
  };
}

/** The two functions above, remembered by size, for use in loops. */
export class Bounds {
  private readonly ranges = new Map<number, { least: number; most: number }>();
  /** Three numbers a slot: two sizes and their required overlap. */
  private readonly overlaps = new Int32Array(3 * 2 ** 16);

  constructor(readonly criterion: Criterion) {}

  sizes(size: number): { least: number; most: number } {
    let range = this.ranges.get(size);
    if (!range) this.ranges.set(size, (range = sizeRange(this.criterion, size)));
    return range;
  }

  required(sizeA: number, sizeB: number): number {
    const { overlaps } = this;
    const slot = 3 * (((sizeA << 8) + sizeB) & 0xffff);
    if (overlaps[slot] !== sizeA || overlaps[slot + 1] !== sizeB) {
      overlaps[slot] = sizeA;
      overlaps[slot + 1] = sizeB;
      overlaps[slot + 2] = requiredOverlap(this.criterion, sizeA, sizeB);
    }
    return overlaps[slot + 2];
  }

  /**
   * The prefix filter: a similar set must share one of any this many tokens. The prefix is shorter
   * where only sets that are no smaller will look for this one.
   */
  prefixLength(size: number, soughtBySmaller: boolean): number {
    const required = soughtBySmaller ? this.sizes(size).least : this.required(size, size);
    return size - required + 1;
  }
}
