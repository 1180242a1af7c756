import { pack, unpackEach } from '../../../columns/block.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { gradeOf, GRADES, LEAST_SCORE } from './chance.js';
import { type Evidence, evidenceOf } from './evidence.js';
import { Gaps } from './gaps.js';
import { judgedPart, type Lent } from './lending.js';
import { type Judged, PairTest } from './meetings.js';
import { type City, habitsOf } from './stages.js';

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

/** Tests each lead in the partition of its first card. */
export const testLeads = kernel<City, TestResult>(import.meta.url, 'testLeads', (city, broadcast) => {
  const [gaps, habits] = [new Gaps(city.facts), habitsOf(city, broadcast)];
  const test = new PairTest(gaps, city.dayStart);
  return (task) => {
    const own = judgedPart(task);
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
    for (const lent of unpackEach<Lent>(task.blocks('lent')))
      lent.firsts.forEach((a, lead) =>
        testPair(own, Math.max(a, ~a) - own.first, lent, lent.seconds[lead], a < 0 ? gaps.shift : 0),
      );
    const measures = Object.fromEntries(
      MEASURES.map((name) => [name, Float64Array.from(found, (pair) => pair[name])]),
    );
    if (found.length > 0)
      task.emit(TESTED, task.partition, pack({ a: ids[0].texts(), b: ids[1].texts(), ...measures }));
    return result;
  };
});
