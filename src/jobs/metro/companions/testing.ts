import { pack, unpackEach } from '../../../columns/block.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { bunchingOf } from './bunches.js';
import { gradeOf, GRADES, LEAST_SCORE } from './chance.js';
import { type Evidence, evidenceOf } from './evidence.js';
import { Gaps } from './gaps.js';
import { type Judged, PairTest } from './meetings.js';
import { type City, habitsOf, LEAD, type Part, partitionOf } from './stages.js';

export const TESTED = 'pairs';

const MEASURES = ['score', 'together', 'expected', 'days', 'medianGap', 'pattern'] as const;

/** Pairs that reach the least score, with `a` before `b`. */
export type Tested = Record<'a' | 'b', Texts> & Record<(typeof MEASURES)[number], Float64Array>;

export interface TestResult {
  readonly leads: number;
  /** By grade. */
  readonly real: Float64Array;
  readonly moved: Float64Array;
}

interface Sent {
  partition: number;
  list: Int32Array;
}

/** By partition. */
function judgedParts(
  { firstCards }: City,
  blocksOf: (name: string) => Iterable<Uint8Array>,
): Map<number, Part & Judged> {
  const lists = Array.from(firstCards, (): Int32Array[] => []);
  for (const { partition, list } of unpackEach<Sent>(blocksOf('bunched'))) lists[partition].push(list);
  return new Map(
    Array.from(unpackEach<Part>(blocksOf('judged')), (part) => {
      const partition = partitionOf(firstCards, part.first);
      return [partition, { ...part, bunching: bunchingOf(part, part.first, lists[partition]) }];
    }),
  );
}

/** Each lead once, though several stations may give it, as one number: the second card, the first within its part, and whether that is moved. */
function distinctLeads(blocks: Iterable<Uint8Array>, bytes: number, { first, cards }: Part): Float64Array {
  const leads = new Float64Array(bytes / 4 / LEAD.width);
  let count = 0;
  for (const { list } of unpackEach<Sent>(blocks)) {
    for (let at = 0; at < list.length; at += LEAD.width) {
      const a = list[at + LEAD.a];
      leads[count++] = 2 * (list[at + LEAD.b] * cards.count + Math.max(a, ~a) - first) + Number(a < 0);
    }
  }
  return leads
    .subarray(0, count)
    .sort()
    .filter((lead, at) => lead !== leads[at - 1]);
}

/** Tests the leads whose second card is in the broadcast block. */
export const testLeads = kernel<City, TestResult>(import.meta.url, 'testLeads', (city, broadcast) => {
  const [gaps, habits, parts] = [
    new Gaps(city.facts),
    habitsOf(city, broadcast),
    judgedParts(city, broadcast),
  ];
  const test = new PairTest(gaps, city.dayStart);
  return (task) => {
    const own =
      parts.get(task.partition) ?? judgedParts(city, (name) => task.blocks(name)).get(task.partition)!;
    const result = { leads: 0, real: new Float64Array(GRADES), moved: new Float64Array(GRADES) };
    const [ids, found] = [[new TextList(), new TextList()], [] as (Evidence & { score: number })[]];
    function testPair(a: Judged, cardA: number, b: Judged, cardB: number, shift: number): void {
      if (shift === 0 && a.cards.compare(cardA, b.cards, cardB) > 0) return testPair(b, cardB, a, cardA, 0);
      result.leads += Number(shift === 0);
      if (test.meet(a, cardA, b, cardB, shift) < 2) return;
      const score = test.score(a, cardA, b, cardB, shift);
      if (score < LEAST_SCORE) return;
      (shift === 0 ? result.real : result.moved)[gradeOf(score)]++;
      if (shift !== 0) return;
      ids[0].addFrom(a.cards, cardA);
      ids[1].addFrom(b.cards, cardB);
      found.push({ ...evidenceOf(test, habits, gaps, a, cardA, b, cardB), score });
    }
    for (const lead of distinctLeads(task.blocks('leads'), task.size('leads'), own)) {
      const other = Math.floor(lead / (2 * own.cards.count));
      const others = parts.get(partitionOf(city.firstCards, other));
      const rest = lead - 2 * other * own.cards.count;
      if (others) testPair(own, rest >> 1, others, other - others.first, (rest & 1) * gaps.shift);
    }
    const measures = Object.fromEntries(
      MEASURES.map((name) => [name, Float64Array.from(found, (pair) => pair[name])]),
    );
    if (found.length > 0)
      task.emit(TESTED, task.partition, pack({ a: ids[0].texts(), b: ids[1].texts(), ...measures }));
    return result;
  };
});
