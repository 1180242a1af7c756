import { mix } from '../../../columns/bytes.js';
import { tuple } from '../../../columns/record.js';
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

/** Of a table of counts by two whole numbers, in open addressing. A free slot has the count 0. */
const SLOT = tuple('first', 'second', 'count');

function slotOf(table: Int32Array, first: number, second: number): number {
  let at = SLOT.width * (mix(first ^ Math.imul(second, 0x9e3779b1)) & (table.length / SLOT.width - 1));
  while (
    table[at + SLOT.count] !== 0 &&
    (table[at + SLOT.first] !== first || table[at + SLOT.second] !== second)
  )
    at = at + SLOT.width === table.length ? 0 : at + SLOT.width;
  return at;
}

const countOf = (table: Int32Array, first: number, second: number): number =>
  table[slotOf(table, first, second) + SLOT.count];

class Counter {
  table = new Int32Array(SLOT.width * 2 ** 8);
  private used = 0;

  add(first: number, second: number, more = 1): void {
    const { table } = this;
    const at = slotOf(table, first, second);
    if (table[at + SLOT.count] === 0) this.used++;
    table[at + SLOT.first] = first;
    table[at + SLOT.second] = second;
    table[at + SLOT.count] += more;
    if (2 * SLOT.width * this.used <= table.length) return;
    [this.table, this.used] = [new Int32Array(2 * table.length), 0];
    this.forEach((...slot) => this.add(...slot), table);
  }

  forEach(visit: (first: number, second: number, count: number) => void, table = this.table): void {
    for (let at = 0; at < table.length; at += SLOT.width)
      if (table[at + SLOT.count] > 0)
        visit(table[at + SLOT.first], table[at + SLOT.second], table[at + SLOT.count]);
  }
}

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
  now.forEach((period, day, count) => {
    usual.add(period, isWeekend(day) ? 1 : 0, count);
    totals.add(Math.floor(period / PERIODS), OF_GATES, count);
  });
  return { now: now.table, usual: usual.table, totals: totals.table };
}
