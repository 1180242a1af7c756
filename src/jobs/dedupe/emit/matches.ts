import { pack, unpackEach } from '../../../columns/block.js';
import { Components } from '../../../columns/components.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { sequence } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { type Dataset, kernel, type Task } from '../../../engine/engine.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { type CellParams, Histogram, joinRecordPairs } from '../join/cell-join.js';
import { textJudgeOf } from '../join/judge.js';
import type { Rule } from '../join/rule.js';
import type { Explaining } from '../learn/explain.js';
import { bestAssignment } from './assignment.js';
import { type Links, NO_LINKS } from './links.js';
import { type PairSettings, placesOf, tooManyPairs } from './pairs.js';

// Pairs that are listed before anything is written, since they are weighed or are to be chosen among.

export interface Match {
  /** Rows, the earlier first. */
  readonly a: number;
  readonly b: number;
  readonly distance: number;
  readonly probability: number;
  /** What `--one-to-one` makes the most of. It is above 0. */
  readonly gain: number;
}

/** No set of other pairs outweighs one that someone has decided. */
export const DECIDED_GAIN = 1000;

export interface Matched {
  readonly matches: Dataset[];
  /** Rows that have been decided not to match. */
  readonly apart: [number, number][];
  readonly learned?: Explaining;
}

interface Matches {
  /** Two of each for a pair. */
  ends: Int32Array;
  ids: Texts;
  /** The distance, the probability and the gain. */
  figures: Float64Array;
}

export class MatchList {
  private ends = new IntList();
  private ids = new TextList();
  private figures = new DoubleList();
  private count = 0;

  constructor(private readonly task: Task) {}

  /** The ids are empty if rows are named by their numbers. */
  add(
    { a, b, distance, probability, gain }: Match,
    idsOfA: Texts,
    placeOfA: number,
    idsOfB: Texts,
    placeOfB: number,
  ): void {
    this.ends.push(a);
    this.ends.push(b);
    if (idsOfA.count > 0) {
      this.ids.addFrom(idsOfA, placeOfA);
      this.ids.addFrom(idsOfB, placeOfB);
    }
    this.figures.push(distance);
    this.figures.push(probability);
    this.figures.push(gain);
    if (++this.count % 2 ** 16 === 0) this.send();
  }

  /** Returns how many it has had in all. */
  send(): number {
    const { task, ends, ids, figures } = this;
    if (ends.length > 0)
      task.emit(
        'matches',
        task.partition,
        pack<Matches>({ ends: ends.contents(), ids: ids.texts(), figures: figures.contents() }),
      );
    task.commit();
    [this.ends, this.ids, this.figures] = [new IntList(), new TextList(), new DoubleList()];
    return this.count;
  }
}

/** The two ids of a match follow each other from `place`. */
function forEachMatch(task: Task, visit: (match: Match, ids: Texts, place: number) => void): void {
  for (const { ends, ids, figures } of unpackEach<Matches>(task.blocks('matches'))) {
    for (let at = 0; 2 * at < ends.length; at++) {
      const match = {
        a: ends[2 * at],
        b: ends[2 * at + 1],
        distance: figures[3 * at],
        probability: figures[3 * at + 1],
        gain: figures[3 * at + 2],
      };
      visit(match, ids, 2 * at);
    }
  }
}

/** All of a task's pairs without their ids. `order` has them by their rows, whichever tasks found them. */
function edgesIn(task: Task): {
  firsts: Int32Array;
  seconds: Int32Array;
  gains: Float64Array;
  distances: Float64Array;
  order: Int32Array;
} {
  const [firsts, seconds, gains, distances] = [
    new IntList(),
    new IntList(),
    new DoubleList(),
    new DoubleList(),
  ];
  for (const { ends, figures } of unpackEach<Matches>(task.blocks('matches'))) {
    for (let at = 0; 2 * at < ends.length; at++) {
      firsts.push(ends[2 * at]);
      seconds.push(ends[2 * at + 1]);
      distances.push(figures[3 * at]);
      gains.push(figures[3 * at + 2]);
    }
  }
  const order = sequence(firsts.length).sort(
    (x, y) => firsts.values[x] - firsts.values[y] || seconds.values[x] - seconds.values[y],
  );
  return {
    firsts: firsts.contents(),
    seconds: seconds.contents(),
    gains: gains.contents(),
    distances: distances.contents(),
    order,
  };
}

/** The pairs of a rule. Two pairs always gain more than one, and of two the closer and more alike gains more. */
export const listMatches = kernel<CellParams & { maxPairs: number }, number>(
  import.meta.url,
  'listMatches',
  (params) => (task) => {
    const { rule, maxPairs } = params;
    const [matches, unlikeness] = [new MatchList(task), textJudgeOf(rule)];
    let pairs = 0;
    const admit = (count: number): boolean => {
      if ((pairs += count) > maxPairs) throw tooManyPairs(maxPairs);
      return true;
    };
    joinRecordPairs(task, params, admit, (a, recordA, b, recordB, distance) => {
      const farness = rule.dimensions > 0 ? Math.min(1, distance / rule.within || 0) : 0;
      const match = {
        a: a.records.rows[recordA],
        b: b.records.rows[recordB],
        distance,
        probability: NaN,
        gain: 3 - (farness + 2 * unlikeness(a, recordA, b, recordB)) / 3,
      };
      matches.add(match, a.records.ids, recordA, b.records.ids, recordB);
    });
    return matches.send();
  },
);

/** Keeps at most one pair for each record, for the greatest total gain. It is one task. */
export const assignMatches = kernel(import.meta.url, 'assignMatches', () => (task) => {
  const { firsts, seconds, gains, order } = edgesIn(task);
  const [chosen, kept] = [new Set(bestAssignment(firsts, seconds, gains, order)), new MatchList(task)];
  let at = 0;
  forEachMatch(task, (match, ids, place) => {
    if (chosen.has(at++)) kept.add(match, ids, place, ids, place + 1);
  });
  kept.send();
});

/** Returns how many it wrote. */
export const writeMatches = kernel<Omit<PairSettings, 'maxPairs'> & { rule: Rule }, number>(
  import.meta.url,
  'writeMatches',
  ({ rule, format, firstOtherRow }) =>
    (task) => {
      const writer = new SortedWriter(task, format);
      let count = 0;
      forEachMatch(task, ({ a, b, distance, probability }, ids, place) => {
        writer.key.integer(a).integer(b);
        if (ids.count > 0) writer.row.text(ids, place).text(ids, place + 1);
        else writer.row.integer(a + 1).integer(b - firstOtherRow + 1);
        writer.row.decimal(distance, placesOf(rule));
        if (format.columns.length > 3) writer.row.decimal(probability, 6);
        writer.row.end();
        writer.add();
        count++;
      });
      writer.close();
      return count;
    },
);

/** Components that never join two rows which are to stay apart. */
class GuardedComponents {
  private readonly components = new Components();
  /** By root, the rows that its component must not take in. */
  private readonly barred = new Map<number, number[]>();

  constructor(apart: readonly [number, number][]) {
    for (const pair of apart)
      pair.forEach((row, side) => this.barred.set(row, [...(this.barred.get(row) ?? []), pair[1 - side]]));
  }

  /** False if they are joined already, or must not be. */
  join(a: number, b: number): boolean {
    const { components, barred } = this;
    const [first, second] = [components.rootOf(a), components.rootOf(b)];
    if (first === second || barred.get(first)?.some((row) => components.rootOf(row) === second)) return false;
    components.join(first, second);
    if (barred.has(first) || barred.has(second))
      barred.set(
        Math.min(first, second),
        [first, second].flatMap((root) => barred.get(root) ?? []),
      );
    return true;
  }
}

interface LinkParams {
  readonly rule: Rule;
  readonly apart: Matched['apart'];
  /** A row is linked only to an earlier one that is itself linked to none. */
  readonly breaksChains: boolean;
}

/** Links the rows of each cluster, by the surest pairs first. It is one task. Returns the pairs in each bin of distance. */
export const linkMatches = kernel<LinkParams, number[]>(
  import.meta.url,
  'linkMatches',
  ({ rule, apart, breaksChains }) =>
    (task) => {
      const { firsts, seconds, gains, distances, order } = edgesIn(task);
      const [components, ends, dropped, histogram] = [
        new GuardedComponents(apart),
        new IntList(),
        new Set<number>(),
        new Histogram(rule),
      ];
      if (!breaksChains && apart.length > 0)
        order.sort((x, y) => gains[y] - gains[x] || firsts[x] - firsts[y] || seconds[x] - seconds[y]);
      for (const pair of order) {
        const [a, b] = [firsts[pair], seconds[pair]];
        if (distances[pair] >= 0) histogram.add(distances[pair], 1);
        if (dropped.has(a) || dropped.has(b) || !components.join(a, b)) continue;
        if (breaksChains) dropped.add(b);
        ends.push(a);
        ends.push(b);
      }
      task.emit('links', 0, pack<Links>({ ...NO_LINKS, ends: ends.contents() }));
      return histogram.bins;
    },
);
