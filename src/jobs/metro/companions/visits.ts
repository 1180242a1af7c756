import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { firstWhere } from '../../../columns/sort.js';
import {
  DAY_SECONDS,
  dayOf,
  destinationOf,
  isWeekend,
  type Journeys,
  originOf,
  secondOf,
} from './journeys.js';

/** Habits change, so only so many days before and after count. */
export const HABIT_DAYS = 28;
/** Of more visits in those days, an even sample stands for all. */
const MOST_VISITS = 200;

/** A tap on another day of the same kind speaks for the minutes around it, and a little for the hour. */
const SPREADS = [
  { weight: 0.7, seconds: 240 },
  { weight: 0.2, seconds: 1800 },
];
const STEP_BITS = 4;
/** Weekends are laid so far from weekdays that neither speaks for the other. */
const WEEKEND_OFFSET = 2 * DAY_SECONDS;
const NEARNESS = new Float64Array((DAY_SECONDS + WEEKEND_OFFSET) >> STEP_BITS);
for (let step = 0; step < DAY_SECONDS >> STEP_BITS; step++)
  for (const { weight, seconds } of SPREADS)
    NEARNESS[step] += weight / (2 * seconds * (1 + (((step + 0.5) * 2 ** STEP_BITS) / seconds) ** 2) ** 1.5);

const momentOf = (day: number, time: number): number =>
  secondOf(time) + (isWeekend(day) ? WEEKEND_OFFSET : 0);

const VISIT = tuple('day', 'moment', 'destination');

/** One card's entries, or its exits, by station. */
export class Visits {
  /** After `compare`, of the visits on other days: how many, and the sum of their nearness; then both for those with that destination. */
  count = 0;
  near = 0;
  onRoute = 0;
  nearOnRoute = 0;
  private visits = new Int32Array(0);
  private readonly stations = new IntList();
  /** By station. */
  private readonly starts = new Int32Array(2 ** 16);
  private readonly ends = new Int32Array(2 ** 16);

  constructor(private readonly areExits: boolean) {}

  load({ starts: cardStarts, routes, times, durations }: Journeys, card: number): void {
    const { starts, ends, stations, areExits } = this;
    const first = cardStarts[card];
    const last = cardStarts[card + 1];
    if (VISIT.width * (last - first) > this.visits.length)
      this.visits = new Int32Array(2 * VISIT.width * (last - first));
    const { visits } = this;
    for (let at = 0; at < stations.length; at++) starts[stations.values[at]] = ends[stations.values[at]] = 0;
    stations.length = 0;
    for (let at = first; at < last; at++) {
      const station = areExits ? destinationOf(routes[at]) : originOf(routes[at]);
      if (ends[station]++ === 0) stations.push(station);
    }
    for (let at = 0, total = 0; at < stations.length; at++) {
      const station = stations.values[at];
      starts[station] = total;
      total += ends[station];
      ends[station] = starts[station];
    }
    for (let at = first; at < last; at++) {
      const to = VISIT.width * ends[areExits ? destinationOf(routes[at]) : originOf(routes[at])]++;
      const day = dayOf(times[at]);
      visits[to + VISIT.day] = day;
      visits[to + VISIT.moment] = momentOf(day, areExits ? times[at] + durations[at] : times[at]);
      visits[to + VISIT.destination] = destinationOf(routes[at]);
    }
  }

  compare(station: number, time: number, destination: number): void {
    const { visits } = this;
    const day = dayOf(time);
    const moment = momentOf(day, time);
    let start = this.starts[station];
    let end = this.ends[station];
    if (end - start > MOST_VISITS) {
      start = this.firstFrom(day - HABIT_DAYS, start, end);
      end = this.firstFrom(day + HABIT_DAYS + 1, start, end);
    }
    const every = end - start > MOST_VISITS ? Math.ceil((end - start) / MOST_VISITS) | 0 : 1;
    let count = 0;
    let onRoute = 0;
    let near = 0;
    let nearOnRoute = 0;
    for (let at = VISIT.width * start; at < VISIT.width * end; at += VISIT.width * every) {
      const daysApart = visits[at + VISIT.day] - day;
      if (daysApart === 0 || daysApart < -HABIT_DAYS) continue;
      if (daysApart > HABIT_DAYS) break;
      const nearness = NEARNESS[Math.abs(visits[at + VISIT.moment] - moment) >> STEP_BITS];
      const isOnRoute = ((visits[at + VISIT.destination] ^ destination) - 1) >>> 31;
      count++;
      onRoute += isOnRoute;
      near += nearness;
      nearOnRoute += isOnRoute * nearness;
    }
    this.count = every * count;
    this.onRoute = every * onRoute;
    this.near = every * near;
    this.nearOnRoute = every * nearOnRoute;
  }

  private firstFrom(day: number, start: number, end: number): number {
    return firstWhere(start, end, (at) => this.visits[VISIT.width * at + VISIT.day] >= day);
  }
}
