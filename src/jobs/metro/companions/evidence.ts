import { median } from '../../../columns/median.js';
import type { Gaps } from './gaps.js';
import { type Habits, STEPS_PER_NAT } from './habits.js';
import { dayOf, hasEntry, hasExit, type Journeys } from './journeys.js';
import { type Judged, MEETING, type PairTest } from './meetings.js';

/** What is shown of a pair. */
export interface Evidence {
  readonly together: number;
  readonly expected: number;
  readonly days: number;
  /** NaN if they never meet. */
  readonly medianGap: number;
  /** Its place in `PATTERNS`. */
  readonly pattern: number;
}

/** How many of one card's journeys the other would meet by its habits alone. */
function expectedMeetings(
  habits: Habits,
  gaps: Gaps,
  own: Judged,
  card: number,
  others: Journeys,
  other: number,
): number {
  const [atGates, further] = [2 * gaps.atGates + gaps.tick, 2 * (gaps.onRoute - gaps.atGates)];
  habits.load(others, other);
  let total = 0;
  for (let at = own.starts[card]; at < own.starts[card + 1]; at++) {
    const route = own.routes[at];
    habits.judge(route, own.times[at]);
    const rate = atGates * habits.ofTap + (hasEntry(route) && hasExit(route) ? further * habits.ofRoute : 0);
    total -= Math.expm1(-rate * Math.exp(own.bunching[at] / STEPS_PER_NAT));
  }
  return total;
}

/** For the pair that `test` has just scored. */
export function evidenceOf(
  test: PairTest,
  habits: Habits,
  gaps: Gaps,
  a: Judged,
  cardA: number,
  b: Judged,
  cardB: number,
): Evidence {
  const [apart, days, meetings] = [[] as number[], new Set<number>(), test.meetings.contents()];
  for (let at = 0; at < meetings.length; at += MEETING.width) {
    apart.push(meetings[at + MEETING.gap]);
    days.add(dayOf(a.times[meetings[at + MEETING.a]]));
  }
  return {
    together: apart.length,
    expected:
      (expectedMeetings(habits, gaps, a, cardA, b, cardB) +
        expectedMeetings(habits, gaps, b, cardB, a, cardA)) /
      2,
    days: days.size,
    medianGap: median(Float64Array.from(apart), 0, apart.length),
    pattern: test.pattern,
  };
}
