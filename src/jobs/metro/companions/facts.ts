import { countEach, rankedOrder, sum } from '../../../columns/sort.js';
import { areSideBySide } from '../read/gates.js';
import {
  DAY_SECONDS,
  dayOf,
  hasEntry,
  hasExit,
  type JourneyColumns,
  pickJourneys,
  secondOf,
} from './journeys.js';

// What a sample of the cards shows of the whole city: its clock, its days, and how close together strangers come out.

/** Gaps at the exit beyond this many seconds count alike. */
const LONGEST_EXIT_GAP = 300;

/** What is small enough to travel with a task. */
export interface CityFacts {
  /** The seconds between the times that the clock can show. */
  readonly tick: number;
  /** The service days that have more than stray taps, in order. */
  readonly days: readonly number[];
  readonly hasEntries: boolean;
  /** By their gap at the exit in ticks, the pairs of trips on one route that began near each other, but not together. */
  readonly exitGaps: readonly number[];
  /** Of those pairs, how many entered by gates that are apart, and how many side by side. */
  readonly gatePairs: readonly number[];
}

const TICKS = [900, 600, 300, 120, 60, 30, 20, 15, 10, 6, 5, 3, 2, 1];

/** The coarsest step on which many more times fall than any finer step explains. */
function tickOf(seconds: Int32Array): number {
  const counts = countEach(seconds, DAY_SECONDS);
  const onTick = new Map(TICKS.map((tick) => [tick, sum(counts.filter((_, second) => second % tick === 0))]));
  function standsOut(tick: number, finer: number): boolean {
    const explained = (onTick.get(finer)! * finer) / tick;
    return (
      finer >= tick || tick % finer > 0 || onTick.get(tick)! > 1.5 * explained + 3 * Math.sqrt(explained)
    );
  }
  // Where some gates cut their times and others do not, the coarser clock is the safe one. A timetable can fill some minutes too.
  const isCommon = (tick: number): boolean => onTick.get(tick)! >= (tick > 60 ? 0.95 : 0.2) * seconds.length;
  return TICKS.find(
    (tick) =>
      onTick.get(tick) === seconds.length ||
      (isCommon(tick) && TICKS.every((finer) => standsOut(tick, finer))),
  )!;
}

/** The times as small numbers, by taking out the days that have none. Times on one day or on two in a row stay as far apart. */
export function closedUp(days: Int32Array, seconds: Int32Array): Int32Array {
  let [first, last] = [days[0] | 0, days[0] | 0];
  for (let at = 0; at < days.length; at++) {
    first = Math.min(first, days[at]);
    last = Math.max(last, days[at]);
  }
  const numbers = new Int32Array(last - first + 2);
  for (let at = 0; at < days.length; at++) numbers[days[at] - first] = numbers[days[at] - first + 1] = 1;
  for (let day = 1; day < numbers.length; day++) numbers[day] += numbers[day - 1];
  const times = new Int32Array(days.length);
  for (let at = 0; at < days.length; at++) times[at] = numbers[days[at] - first] * DAY_SECONDS + seconds[at];
  return times;
}

function busyDays(days: Int32Array): number[] {
  const taps = new Map<number, number>();
  for (const day of days) taps.set(day, (taps.get(day) ?? 0) + 1);
  const most = [...taps.values()].reduce((a, b) => Math.max(a, b), 0);
  return [...taps.keys()].filter((day) => 50 * taps.get(day)! >= most).sort((a, b) => a - b);
}

/** Few companions enter so far apart, and most strangers who do still take one train. */
const [NEAR_FROM, NEAR_TO] = [20, 60];
/** A denser crowd is left out, as it would take quadratic time. */
const MOST_NEIGHBOURS = 1000;

/** Of journeys in the order of route and time. */
function strangersOf(
  { routes, times, durations, gates }: JourneyColumns,
  tick: number,
): Pick<CityFacts, 'exitGaps' | 'gatePairs'> {
  const gatePairs = [0, 0];
  const exitGaps = new Array<number>(Math.ceil(LONGEST_EXIT_GAP / tick) + 1).fill(0);
  // A coarse clock cannot set companions apart. They are few, and only make the test stricter.
  const [least, most] = tick > NEAR_FROM ? [0, 0] : [NEAR_FROM, NEAR_TO];
  for (let one = 0, instant = 0, end = 0; one < routes.length; one++) {
    if (routes[one] !== routes[instant] || times[one] !== times[instant]) instant = one;
    while (end < routes.length && routes[end] === routes[one] && times[end] - times[one] <= most) end++;
    if (!hasEntry(routes[one]) || !hasExit(routes[one]) || end - instant > MOST_NEIGHBOURS) continue;
    for (let other = end - 1; other > one && times[other] - times[one] >= least; other--) {
      const gap = Math.abs(times[other] + durations[other] - times[one] - durations[one]);
      exitGaps[Math.min(exitGaps.length - 1, Math.round(gap / tick))]++;
      const isBeside = areSideBySide(gates[one], gates[other]);
      if (isBeside !== undefined) gatePairs[Number(isBeside)]++;
    }
  }
  return { exitGaps, gatePairs };
}

export function learnFacts(sample: JourneyColumns): CityFacts {
  const { routes, times } = sample;
  const [days, seconds] = [new Int32Array(times.length), new Int32Array(times.length)];
  for (let at = 0; at < times.length; at++) {
    days[at] = dayOf(times[at]);
    seconds[at] = secondOf(times[at]);
  }
  const [tick, order] = [tickOf(seconds), rankedOrder(routes, rankedOrder(closedUp(days, seconds)))];
  return {
    tick,
    days: busyDays(days),
    hasEntries: routes.some(hasEntry),
    ...strangersOf(pickJourneys(sample, order), tick),
  };
}
