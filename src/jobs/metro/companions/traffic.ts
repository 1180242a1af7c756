import { Counter, countOf, forEachCount } from '../../../columns/counter.js';
import {
  DAY_SECONDS,
  dayOf,
  entryGates,
  exitGates,
  hasEntry,
  hasExit,
  isWeekend,
  type JourneyColumns,
  secondOf,
} from './journeys.js';

// How busy each station is at each moment, in a sample of the cards.

export const PERIOD_SECONDS = 300;
const PERIODS = DAY_SECONDS / PERIOD_SECONDS;

/** The small tables are apart from the large one, so that they stay in the cache. */
export type Traffic = Record<'now' | 'usual' | 'totals', Int32Array>;

const [OF_GATES, OF_ROUTE] = [0, 1];
const periodKey = (gates: number, time: number): number =>
  gates * PERIODS + ((secondOf(time) / PERIOD_SECONDS) | 0);

/** The taps at these gates in the five minutes of this time. */
export const tapsNow = ({ now }: Traffic, gates: number, time: number): number =>
  countOf(now, periodKey(gates, time), dayOf(time));
/** Those at that time of day, on all days of its kind. */
export const tapsAsUsual = ({ usual }: Traffic, gates: number, time: number): number =>
  countOf(usual, periodKey(gates, time), isWeekend(dayOf(time)) ? 1 : 0);
export const tapsInAll = ({ totals }: Traffic, gates: number): number => countOf(totals, gates, OF_GATES);
export const journeysOn = ({ totals }: Traffic, route: number): number => countOf(totals, route, OF_ROUTE);

export function countTraffic({ routes, times, durations }: JourneyColumns): Traffic {
  const [now, usual, totals] = [new Counter(), new Counter(), new Counter()];
  for (let at = 0; at < routes.length; at++) {
    const route = routes[at];
    const exit = times[at] + durations[at];
    if (hasEntry(route)) now.add(periodKey(entryGates(route), times[at]), dayOf(times[at]));
    if (hasExit(route)) now.add(periodKey(exitGates(route), exit), dayOf(exit));
    totals.add(route, OF_ROUTE);
  }
  forEachCount(now.table, (period, day, count) => {
    usual.add(period, isWeekend(day) ? 1 : 0, count);
    totals.add(Math.floor(period / PERIODS), OF_GATES, count);
  });
  return { now: now.table, usual: usual.table, totals: totals.table };
}
