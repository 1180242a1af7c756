import { firstWhere } from '../../../columns/sort.js';
import type { CityFacts } from './facts.js';
import {
  dayOf,
  destinationOf,
  firstGates,
  hasEntry,
  hasExit,
  isWeekend,
  type Journeys,
  originOf,
} from './journeys.js';
import { journeysOn, PERIOD_SECONDS, tapsAsUsual, tapsInAll, tapsNow, type Traffic } from './traffic.js';
import { HABIT_DAYS, Visits } from './visits.js';

// How likely a card is to pass some gates in a given second, judged from its other days. A meeting is evidence
// only as far as the habits of both cards fail to explain it.

/** Any tap at the gates, and the card's being there at all, speak for whenever they are busy. */
const [ANY_TIME, ANY_CARD] = [0.3, 0.5];
/** Counts of traffic below this say little of a crowd. */
const FEW_TAPS = 5;
/** A card's own choice of destinations outweighs the city's after so many journeys. */
const FEW_JOURNEYS = 3;
const [OTHER_WAY, WAY_BACK] = [0.2, 0.9];

/** Surprise is minus the natural logarithm of a chance, in steps of this size. It fits a byte. */
export const STEPS_PER_NAT = 8;
const surpriseOf = (chance: number): number =>
  Math.max(0, Math.min(255, (0.5 - STEPS_PER_NAT * Math.log(chance)) | 0));

/** By journey: that it began in its second, and that it began then and took its route. */
export interface Surprises {
  ofTap: Uint8Array;
  ofRoute: Uint8Array;
}

/** The days within reach of one day: those of its kind, and all. */
interface DaysAround {
  readonly alike: number;
  readonly all: number;
}

export class Habits {
  /** After `judge`: the chance in a second of such a first tap, and of one that goes on by the same route. */
  ofTap = 0;
  ofRoute = 0;
  private journeys!: Journeys;
  private card = 0;
  private readonly entries = new Visits(false);
  /** Only a lone exit needs them. */
  private readonly exits = new Visits(true);
  private hasExits = false;
  private readonly daysAround = new Map<number, DaysAround>();
  private readonly daysOfKind: number[];

  constructor(
    private readonly traffic: Traffic,
    private readonly facts: CityFacts,
  ) {
    this.daysOfKind = [false, true].map((kind) =>
      Math.max(1, facts.days.filter((day) => isWeekend(day) === kind).length),
    );
  }

  /** Makes this the card that is judged. */
  load(journeys: Journeys, card: number): void {
    this.entries.load((this.journeys = journeys), (this.card = card));
    this.hasExits = false;
  }

  /** Judges a journey of another card as if this one had made it. */
  judge(route: number, time: number): void {
    const [{ starts, times }, { traffic, card }, gates] = [this.journeys, this, firstGates(route)];
    const next = firstWhere(starts[card], starts[card + 1], (at) => times[at] >= time - PERIOD_SECONDS);
    this.judgeAmid(route, time, next - 1, tapsNow(traffic, gates, time), tapsAsUsual(traffic, gates, time));
  }

  surprises(journeys: Journeys): Surprises {
    const [{ cards, starts, routes, times }, { traffic }] = [journeys, this];
    const [ofTap, ofRoute] = [new Uint8Array(routes.length), new Uint8Array(routes.length)];
    const [now, usual] = [new Int32Array(routes.length), new Int32Array(routes.length)];
    // In loops of their own, many of these wait for memory at once.
    for (let at = 0; at < routes.length; at++) now[at] = tapsNow(traffic, firstGates(routes[at]), times[at]);
    for (let at = 0; at < routes.length; at++)
      usual[at] = tapsAsUsual(traffic, firstGates(routes[at]), times[at]);
    for (let card = 0; card < cards.count; card++) {
      this.load(journeys, card);
      for (let at = starts[card]; at < starts[card + 1]; at++) {
        this.judgeAmid(routes[at], times[at], at - 1, now[at], usual[at]);
        ofTap[at] = surpriseOf(this.ofTap);
        ofRoute[at] = surpriseOf(this.ofRoute);
      }
    }
    return { ofTap, ofRoute };
  }

  /** `previous` is the place of the card's journey before it. */
  private judgeAmid(route: number, time: number, previous: number, tapsThen: number, usual: number): void {
    const { starts, routes, times } = this.journeys;
    const day = dayOf(time);
    const { count, onRoute, near, nearOnRoute } = this.visitsLike(route, time);
    const { alike, all } = this.daysAround.get(day) ?? this.countDays(day);
    const now = Math.max(1, tapsThen);
    const total = Math.max(1, tapsInAll(this.traffic, firstGates(route)));
    // A crowd that is no daily habit makes everyone who comes at that hour likelier to be there that day.
    const crowd = (now + FEW_TAPS) / (usual / this.daysOfKind[isWeekend(day) ? 1 : 0] + FEW_TAPS);
    const daily = crowd / Math.max(1, alike - 1);
    const shareOfDay = now / PERIOD_SECONDS / Math.max(now, total / this.facts.days.length);
    const anyTime = ((ANY_TIME * count + ANY_CARD) * shareOfDay) / all;
    // Who has come to a station will leave from it, and most often go back.
    const hasCome =
      previous >= starts[this.card] &&
      hasEntry(route) &&
      destinationOf(routes[previous]) === originOf(route) &&
      dayOf(times[previous]) === day;
    const returns = hasCome ? shareOfDay : 0;
    this.ofRoute = this.ofTap = near * daily + anyTime + returns;
    if (!hasEntry(route) || !hasExit(route)) return;
    const routeShare = Math.min(1, Math.max(1, journeysOn(this.traffic, route)) / total);
    const goesBack = hasCome && originOf(routes[previous]) === destinationOf(route);
    this.ofRoute =
      (nearOnRoute + OTHER_WAY * (near - nearOnRoute) * routeShare) * daily +
      (anyTime * (onRoute + FEW_JOURNEYS * routeShare)) / (count + FEW_JOURNEYS) +
      returns * (goesBack ? WAY_BACK : (1 - WAY_BACK) * routeShare);
  }

  private visitsLike(route: number, time: number): Visits {
    const visits = hasEntry(route) ? this.entries : this.exits;
    if (visits === this.exits && !this.hasExits) {
      visits.load(this.journeys, this.card);
      this.hasExits = true;
    }
    visits.compare(hasEntry(route) ? originOf(route) : destinationOf(route), time, destinationOf(route));
    return visits;
  }

  private countDays(date: number): DaysAround {
    const near = this.facts.days.filter((day) => Math.abs(day - date) <= HABIT_DAYS);
    const counts = {
      alike: near.filter((day) => isWeekend(day) === isWeekend(date)).length,
      all: Math.max(1, near.length),
    };
    this.daysAround.set(date, counts);
    return counts;
  }
}
