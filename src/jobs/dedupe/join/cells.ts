import { clamp, firstWhere } from '../../../columns/sort.js';
import type { Limits } from '../../../engine/engine.js';
import { reachOf, type Rule, strideOf } from './rule.js';

// Space is cut in two again and again, into cells that are joined apart. A record has one cell of its
// own, and is a guest in the earlier cells that lie within the margin. A cell pairs its own records with
// each other and with its guests, so each pair comes out once.

/** By node: its axis, its cut, and its two sides. A side below 0 is the cell `~side`. */
export interface Cuts {
  readonly root: number;
  readonly axes: number[];
  readonly values: number[];
  readonly sides: number[];
}

interface Cut {
  readonly axis: number;
  readonly value: number;
  /** The shares of records that are on the fuller side, and that become guests. */
  readonly fuller: number;
  readonly guests: number;
}

/** Cells of this many numbers fit the cache, and trees of this many records the workspace. */
const CELL_NUMBERS = 120_000;
const MOST_RECORDS = 4_000_000;
const JUDGED_RECORDS = 256;

/**
 * The axis after a record's numbers is its hash. It divides what position cannot, at the price of an
 * endless margin.
 */
export const marginOf = (rule: Rule, axis: number): number =>
  axis < strideOf(rule) ? reachOf(rule) * (1 + 1e-12) : Infinity;

/** Between the two different values that are nearest the middle. */
function cutAlong(sample: readonly Float64Array[], axis: number, margin: number): Cut[] {
  const count = Math.min(sample.length, JUDGED_RECORDS);
  const values = new Float64Array(count)
    .map((_, i) => sample[Math.floor((i * sample.length) / count)][axis])
    .sort();
  const middle = values[count >> 1];
  const [below, above] = [values.indexOf(middle), values.lastIndexOf(middle) + 1];
  const left = below > count - above ? below : above;
  if (left === count) return [];
  const between = (values[left - 1] + values[left]) / 2;
  const value = between < values[left] ? between : values[left - 1];
  const guests = firstWhere(left, count, (at) => values[at] - value > margin) - left;
  return [{ axis, value, fuller: Math.max(left, count - left) / count, guests: guests / count }];
}

/** `sample` stands for `total` records, of which a task can hold `capacity`. */
export function planCuts(
  rule: Rule,
  axes: readonly number[],
  sample: readonly Float64Array[],
  { total, capacity, threads }: Pick<Limits, 'threads'> & { total: number; capacity: number },
): Cuts {
  // Cuts that make many guests are made only to fit memory, and to give each thread some work.
  const quick = CELL_NUMBERS / (axes.length + 1);
  const large = Math.max(
    Math.min(capacity, clamp(total / (1.5 * threads), quick, MOST_RECORDS)),
    total / 256,
  );
  const small = clamp(total / 768, Math.min(quick, large), large);
  const cuts = { axes: [] as number[], values: [] as number[], sides: [] as number[] };
  let cells = 0;
  const divide = (part: readonly Float64Array[]): number => {
    const records = (part.length / sample.length) * total;
    if (!(records > small)) return ~cells++;
    const cut = [...axes, strideOf(rule)]
      .flatMap((axis) => cutAlong(part, axis, marginOf(rule, axis)))
      .filter(({ fuller, guests }) => records > large || (fuller <= 0.9 && guests <= 0.05))
      .sort((a, b) => a.fuller + a.guests - (b.fuller + b.guests))
      .at(0);
    if (!cut) return ~cells++;
    const node = cuts.axes.push(cut.axis) - 1;
    cuts.values.push(cut.value);
    cuts.sides.push(0, 0);
    cuts.sides[2 * node] = divide(part.filter((record) => record[cut.axis] <= cut.value));
    cuts.sides[2 * node + 1] = divide(part.filter((record) => record[cut.axis] > cut.value));
    return node;
  };
  return { root: divide(sample), ...cuts };
}
