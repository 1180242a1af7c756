import { unpack, unpackEach } from '../columns/block.js';
import type { Components } from '../columns/components.js';
import { clamp } from '../columns/sort.js';
import type { Task } from '../engine/engine.js';
import type { Subspace } from './apriori.js';
import { Entries } from './entries.js';
import { treeFinder } from './finder.js';
import { judgeOf } from './judge.js';
import { joinRecords, type Records } from './records.js';
import type { Rule } from './rule.js';
import { prefersText, textFinder } from './text-finder.js';

export interface CellParams {
  readonly rule: Rule;
  readonly subspace: Subspace;
}

/** What a stage does with the duplicates of a cell. */
export interface Outcome {
  /** The entries joined so far, by their numbers in the task, if pairs among those no longer matter. */
  readonly components?: Components;
  /** The records of this entry are duplicates of each other. */
  identical(entries: Entries, entry: number): void;
  near(own: Entries, entry: number, others: Entries, other: number, distance: number): void;
}

/** Joining takes about this many times the bytes of the records, most of it for bigrams. */
export const workingFactor = (rule: Rule): number => (rule.likes.length > 0 ? 32 : 8);

/** A cell may have any number of guests, so they come in batches. */
function* guestBatches(task: Task, rule: Rule): Generator<Records> {
  const most = clamp(task.memory / (2 * workingFactor(rule)), 1, Math.max(task.size('own'), 2 ** 20));
  let [parts, bytes] = [[] as Records[], 0];
  for (const block of task.blocks('guests')) {
    parts.push(unpack<Records>(block));
    if ((bytes += block.length) < most) continue;
    yield joinRecords(parts);
    [parts, bytes] = [[], 0];
  }
  if (parts.length > 0) yield joinRecords(parts);
}

export const DISTANCE_BINS = 20;

/** The bins end at the greatest distance that the rule allows. */
export const binWidth = ({ dimensions, within, likes: [like] }: Rule): number =>
  ((dimensions > 0 ? within : like && 1 - like.numerator / like.denominator) || 1) / DISTANCE_BINS;

/** Finds a cell's duplicates, in an order that is the same each time. Returns how many it met in each bin of distance. */
export function joinCell(task: Task, { rule, subspace }: CellParams, outcome: Outcome): number[] {
  const [bins, width] = [new Array<number>(DISTANCE_BINS).fill(0), binWidth(rule)];
  if (task.size('own') === 0) return bins;
  const { components } = outcome;
  const own = new Entries(rule, joinRecords([...unpackEach<Records>(task.blocks('own'))]), 0);
  const find = prefersText(rule, subspace, own)
    ? textFinder(rule, own)
    : treeFinder(rule, subspace, own, components);
  const judge = judgeOf(rule, subspace, !components);
  const joinWith = (others: Entries): void =>
    find(others, (entry, other) => {
      if (components && components.rootOf(entry) === components.rootOf(others.base + other)) return;
      const distance = judge(own, entry, others, other);
      if (!(distance >= 0)) return;
      bins[Math.min(DISTANCE_BINS - 1, Math.floor(distance / width))] += components
        ? 1
        : own.sizes[entry] * others.sizes[other];
      outcome.near(own, entry, others, other, distance);
    });

  if (!rule.across) {
    // Identical records pass in every bundle, so the first answers for them.
    for (let entry = 0; entry < own.count; entry++) {
      const size = own.sizes[entry];
      if (size === 1 || subspace.bundle > 0) continue;
      bins[0] += components ? size - 1 : (size * (size - 1)) / 2;
      outcome.identical(own, entry);
    }
    joinWith(own);
  }
  let base = own.count;
  for (const records of guestBatches(task, rule)) {
    const guests = new Entries(rule, records, base);
    joinWith(guests);
    base += guests.count;
  }
  return bins;
}
