import { median } from '../../columns/median.js';
import { clamp, sortNumbers } from '../../columns/sort.js';
import type { Clock } from '../../columns/time/clock.js';
import { DAY, HOUR } from '../../columns/time/units.js';
import type { Legs } from './read/legs.js';
import { serviceDay, type TripRules } from './read/rules.js';

export interface Pattern {
  readonly home: number;
  readonly work: number;
  readonly commuteDays: number;
  readonly days: number;
  /** Times of day; NaN if no such trip has its time of entry. */
  readonly leavesHome: number;
  readonly leavesWork: number;
}

/** A stay at work is this long; a longer one at either end is time off. */
const SHORTEST_SHIFT = 3 * HOUR;
const LONGEST_SHIFT = 20 * HOUR;
const TIME_OFF = 24 * HOUR;
/** Where most people are at home. */
const DEAD_OF_NIGHT = 3 * HOUR;

/** The signs of home are weighed in hours by which a usual stay there is the longer. */
const MOST_FOR_LONGER_STAYS = 4;
const FOR_THE_NIGHTS = 1;
/** Little, since data that begins and ends at noon shows the same of a day worker's office. */
const FOR_FIRST_AND_LAST = 1.25;
/** A day off could be two trips made by taxi; two days off seldom are. */
const FOR_A_DAY_OFF = 3.5;

/** What a card's stays at one station add up to. */
interface Stays {
  daysOff: number;
  nights: number;
  count: number;
  total: number;
}

/** Finds a card's home and work from the repetition and symmetry of its trips. */
export class PatternFinder {
  private values = new Float64Array(0);
  /** The card's trips between its two main stations, in either direction. */
  private shuttles = new Int32Array(0);
  private shuttleCount = 0;

  constructor(
    private readonly rules: TripRules,
    private readonly clock: Clock,
    private readonly minDays: number,
  ) {}

  find(trips: Legs): Pattern | undefined {
    if (trips.count < 2 * this.minDays) return undefined;
    if (trips.count > this.shuttles.length)
      [this.values, this.shuttles] = [new Float64Array(2 * trips.count), new Int32Array(2 * trips.count)];
    const main = this.mainRoute(trips);
    if (!main) return undefined;
    this.shuttleCount = 0;
    for (let trip = 0; trip < trips.count; trip++) {
      const origin = trips.origins[trip];
      const destination = trips.destinations[trip];
      if (
        (origin === main[0] && destination === main[1]) ||
        (origin === main[1] && destination === main[0])
      ) {
        this.shuttles[this.shuttleCount++] = trip;
      }
    }
    const [home, work] = this.isHome(trips, main[0], main[1]) ? main : main.reverse();
    const commuteDays = this.commuteDays(trips, work);
    if (commuteDays < this.minDays) return undefined;
    let days = 0;
    for (let trip = 0, last = NaN; trip < trips.count; trip++) {
      const day = this.dayOf(trips, trip);
      if (day !== last) days++;
      last = day;
    }
    return {
      home,
      work,
      commuteDays,
      days,
      leavesHome: this.usualDeparture(trips, home),
      leavesWork: this.usualDeparture(trips, work),
    };
  }

  /** The two stations with the most trips in the rarer direction between them. */
  private mainRoute({ origins, destinations, count }: Legs): number[] | undefined {
    const keys = this.values;
    for (let trip = 0; trip < count; trip++) {
      const low = Math.min(origins[trip], destinations[trip]);
      keys[trip] =
        2 * (low * 2 ** 16 + Math.max(origins[trip], destinations[trip])) + (low === origins[trip] ? 0 : 1);
    }
    sortNumbers(keys, 0, count);
    let best = -1;
    let most = this.minDays - 1;
    for (let start = 0, end = 0; start < count; start = end) {
      const route = Math.floor(keys[start] / 2);
      let back = 0;
      for (; end < count && keys[end] < 2 * route + 2; end++) back += keys[end] - 2 * route;
      if (Math.min(back, end - start - back) <= most) continue;
      most = Math.min(back, end - start - back);
      best = route;
    }
    return best < 0 ? undefined : [Math.floor(best / 2 ** 16), best % 2 ** 16];
  }

  /** The length of the stay after the nth shuttle trip, or NaN if the next does not leave from there. */
  private stayAfter(trips: Legs, n: number): number {
    const next = this.shuttles[n + 1];
    if (trips.origins[next] !== trips.destinations[this.shuttles[n]]) return NaN;
    return trips.knownTime(next) - this.arrival(trips, this.shuttles[n]);
  }

  private arrival({ entered, exited }: Legs, trip: number): number {
    return Number.isNaN(exited[trip]) ? entered[trip] : exited[trip];
  }

  private staysAt(trips: Legs, station: number): Stays {
    const stays = { daysOff: 0, nights: 0, count: 0, total: 0 };
    for (let n = 0; n + 1 < this.shuttleCount; n++) {
      if (trips.destinations[this.shuttles[n]] !== station) continue;
      const length = this.stayAfter(trips, n);
      if (length >= TIME_OFF) stays.daysOff += length >= 2 * TIME_OFF ? 2 : 1;
      if (!(length < TIME_OFF)) continue;
      const sinceNight = this.clock.local(this.arrival(trips, this.shuttles[n])) - DEAD_OF_NIGHT;
      if (Math.floor((sinceNight + length) / DAY) > Math.floor(sinceNight / DAY)) stays.nights++;
      stays.count++;
      stays.total += length;
    }
    return stays;
  }

  /** Weighs where the stays are longer, where days off and nights are spent, and where the travel begins and ends. */
  private isHome(trips: Legs, station: number, other: number): boolean {
    const [here, there] = [this.staysAt(trips, station), this.staysAt(trips, other)];
    const first = trips.origins[this.shuttles[0]];
    const last = trips.destinations[this.shuttles[this.shuttleCount - 1]];
    const longer = (here.total / here.count - there.total / there.count) / HOUR || 0;
    const weight =
      clamp(longer, -MOST_FOR_LONGER_STAYS, MOST_FOR_LONGER_STAYS) +
      FOR_A_DAY_OFF * (here.daysOff - there.daysOff) +
      FOR_THE_NIGHTS * Math.sign(here.nights - there.nights) +
      (first !== last ? 0 : first === station ? FOR_FIRST_AND_LAST : -FOR_FIRST_AND_LAST);
    return weight === 0 ? first === station : weight > 0;
  }

  /** The service days on which the card went to work, and came back after a shift. */
  private commuteDays(trips: Legs, work: number): number {
    let days = 0;
    for (let n = 0, last = NaN; n + 1 < this.shuttleCount; n++) {
      if (trips.destinations[this.shuttles[n]] !== work) continue;
      const length = this.stayAfter(trips, n);
      const day = this.dayOf(trips, this.shuttles[n]);
      if (day === last || !(length >= SHORTEST_SHIFT && length <= LONGEST_SHIFT)) continue;
      days++;
      last = day;
    }
    return days;
  }

  /** The median time of day, taken round the clock from the first, so that 23:50 and 00:10 are neighbours. */
  private usualDeparture(trips: Legs, origin: number): number {
    let count = 0;
    let around = NaN;
    for (let n = 0; n < this.shuttleCount; n++) {
      const trip = this.shuttles[n];
      if (trips.origins[trip] !== origin || Number.isNaN(trips.entered[trip])) continue;
      const wall = this.clock.local(trips.entered[trip]);
      if (count === 0) around = wall;
      this.values[count++] = wall - DAY * Math.round((wall - around) / DAY);
    }
    const middle = median(this.values, 0, count);
    return middle - DAY * Math.floor(middle / DAY);
  }

  private dayOf(trips: Legs, trip: number): number {
    return serviceDay(this.clock.local(trips.knownTime(trip)), this.rules);
  }
}
