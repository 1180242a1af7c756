import { unpack, unpackEach } from '../../../columns/block.js';
import type { Components } from '../../../columns/components.js';
import { clamp } from '../../../columns/sort.js';
import type { Task } from '../../../engine/engine.js';
import type { Subspace } from './apriori.js';
import { chooseFinder } from './choose-finder.js';
import { Entries, NO_RECORD } from './entries.js';
import { judgeOf } from './judge.js';
import { joinRecords, type Records } from '../read/records.js';
import type { Rule } from './rule.js';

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

/** The bytes of records in a batch, so that two can be joined. */
export const batchBytesOf = (task: Task, rule: Rule): number => task.memory / (2 * workingFactor(rule));

/** An input's records, in batches of about `most` bytes. */
export function* batchesOf(task: Task, input: string, most: number): Generator<Records> {
  let [parts, bytes] = [[] as Records[], 0];
  for (const block of task.blocks(input)) {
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

/** Counts pairs by their distance. */
export class Histogram {
  readonly bins = new Array<number>(DISTANCE_BINS).fill(0);
  private readonly width: number;

  constructor(rule: Rule) {
    this.width = binWidth(rule);
  }

  add(distance: number, pairs: number): void {
    this.bins[Math.min(DISTANCE_BINS - 1, Math.floor(distance / this.width))] += pairs;
  }
}

/** Finds the duplicates between some entries and `others`, which may be those same entries. */
type Joiner = (others: Entries, onPair: (entry: number, other: number, distance: number) => void) => void;

/** It is good until the next one is made. Pairs that `components` has joined are left out. */
export function joinerOf({ rule, subspace }: CellParams, own: Entries, components?: Components): Joiner {
  const [find, judge] = [chooseFinder(rule, subspace, own, components), judgeOf(rule, subspace, !components)];
  return (others, onPair) =>
    find(others, (entry, other) => {
      if (components && components.rootOf(entry) === components.rootOf(others.base + other)) return;
      const distance = judge(own, entry, others, other);
      if (distance >= 0) onPair(entry, other, distance);
    });
}

/** Finds a cell's duplicates, in an order that is the same each time. Returns how many it met in each bin of distance. */
export function joinCell(task: Task, { rule, subspace }: CellParams, outcome: Outcome): number[] {
  const distances = new Histogram(rule);
  if (task.size('own') === 0) return distances.bins;
  const { components } = outcome;
  const own = new Entries(rule, joinRecords([...unpackEach<Records>(task.blocks('own'))]), 0);
  const join = joinerOf({ rule, subspace }, own, components);
  const joinWith = (others: Entries): void =>
    join(others, (entry, other, distance) => {
      distances.add(distance, components ? 1 : own.sizes[entry] * others.sizes[other]);
      outcome.near(own, entry, others, other, distance);
    });

  if (!rule.across) {
    // Identical records pass in every bundle, so the first answers for them.
    for (let entry = 0; entry < own.count; entry++) {
      const size = own.sizes[entry];
      if (size === 1 || subspace.bundle > 0) continue;
      distances.add(0, components ? size - 1 : (size * (size - 1)) / 2);
      outcome.identical(own, entry);
    }
    joinWith(own);
  }
  let base = own.count;
  // A cell may have any number of guests.
  const most = clamp(batchBytesOf(task, rule), 1, Math.max(task.size('own'), 2 ** 20));
  for (const records of batchesOf(task, 'guests', most)) {
    const guests = new Entries(rule, records, base);
    joinWith(guests);
    base += guests.count;
  }
  return distances.bins;
}

/** The same, a pair of records at a time, with the earlier row first. `admit` is told how many are to come, and may decline them. */
export function joinRecordPairs(
  task: Task,
  params: CellParams,
  admit: (count: number) => boolean,
  visit: (a: Entries, recordA: number, b: Entries, recordB: number, distance: number) => void,
): number[] {
  const inOrder: typeof visit = (a, recordA, b, recordB, distance) =>
    a.records.rows[recordA] > b.records.rows[recordB]
      ? visit(b, recordB, a, recordA, distance)
      : visit(a, recordA, b, recordB, distance);
  return joinCell(task, params, {
    identical(entries, entry) {
      const { first, next, sizes } = entries;
      if (!admit((sizes[entry] * (sizes[entry] - 1)) / 2)) return;
      for (let a = first[entry]; a !== NO_RECORD; a = next[a])
        for (let b = next[a]; b !== NO_RECORD; b = next[b]) inOrder(entries, a, entries, b, 0);
    },
    near(own, entry, others, other, distance) {
      if (!admit(own.sizes[entry] * others.sizes[other])) return;
      for (let a = own.first[entry]; a !== NO_RECORD; a = own.next[a])
        for (let b = others.first[other]; b !== NO_RECORD; b = others.next[b])
          inOrder(own, a, others, b, distance);
    },
  });
}
