import { mix } from '../../../columns/bytes.js';
import type { Clock } from '../../../columns/time/clock.js';
import { DAY, MINUTE, SECOND } from '../../../columns/time/units.js';
import { DESTINATION_INFERRED, faultOf, type Legs, ORIGIN_INFERRED } from './legs.js';
import { serviceDay, type TripRules } from './rules.js';
import { UNKNOWN_STATION } from './stations.js';

/** A habit: at least so many whole trips from the known station, about this time of day, that mostly agree. */
const HABIT_TRIPS = 3;
const HABIT_SHARE = 0.8;
const HABIT_WINDOW = 90 * MINUTE;
/** The day's next or previous trip is believed only on a route that the card has ridden so many times. */
const ROUTE_TRIPS = 2;
/** The legs on either side that are consulted. Habits change, and a staff card must not be quadratic. */
const HISTORY = 150;

/** Fills missing ends from a card's own whole trips. What it has filled is never evidence. */
export class Imputer {
  readonly counts = { impute_tested: 0, impute_filled: 0, impute_right: 0 };
  private isWhole = new Uint8Array(0);

  /** One known end in `testEvery` is hidden and guessed again, to measure the accuracy. */
  constructor(
    private readonly rules: TripRules,
    private readonly clock: Clock,
    private readonly testEvery: number,
  ) {}

  fill(legs: Legs): void {
    const { origins, destinations, inferred, count } = legs;
    if (count > this.isWhole.length) this.isWhole = new Uint8Array(2 * count);
    for (let leg = 0; leg < count; leg++) {
      this.isWhole[leg] = Number(
        inferred[leg] === 0 && faultOf(legs, leg, this.rules, this.clock) === undefined,
      );
    }
    for (let leg = 0; leg < count; leg++) {
      if (this.isWhole[leg]) this.test(legs, leg);
      else if (
        inferred[leg] === 0 &&
        (origins[leg] === UNKNOWN_STATION) !== (destinations[leg] === UNKNOWN_STATION)
      ) {
        const end = origins[leg] === UNKNOWN_STATION ? ORIGIN_INFERRED : DESTINATION_INFERRED;
        const station = this.guess(legs, leg, end);
        if (station === UNKNOWN_STATION) continue;
        (end === ORIGIN_INFERRED ? origins : destinations)[leg] = station;
        inferred[leg] = end;
      }
    }
  }

  private test(legs: Legs, leg: number): void {
    // The trip itself seeds the draw, so the sample does not depend on ids, threads or row order.
    const draw = mix(((legs.entered[leg] / SECOND) | 0) ^ mix((legs.exited[leg] / SECOND) | 0)) >>> 0;
    if ((draw >>> 1) % this.testEvery !== 0) return;
    const end = draw & 1 ? ORIGIN_INFERRED : DESTINATION_INFERRED;
    const station = this.guess(legs, leg, end);
    this.counts.impute_tested++;
    if (station !== UNKNOWN_STATION) this.counts.impute_filled++;
    if (station === (end === ORIGIN_INFERRED ? legs.origins : legs.destinations)[leg])
      this.counts.impute_right++;
  }

  /** The station at one end of a leg, judged from its other end alone; unknown unless the evidence is strong. */
  private guess(legs: Legs, leg: number, end: number): number {
    const { clock, isWhole } = this;
    const forOrigin = end === ORIGIN_INFERRED;
    const known = forOrigin ? legs.destinations : legs.origins;
    const sought = forOrigin ? legs.origins : legs.destinations;
    const times = forOrigin ? legs.exited : legs.entered;
    if (Number.isNaN(times[leg])) return UNKNOWN_STATION;
    const wall = clock.local(times[leg]);
    const linked = this.linkedStation(legs, leg, forOrigin, wall);

    const alike: number[] = [];
    let onLinkedRoute = 0;
    for (let other = Math.max(0, leg - HISTORY); other < Math.min(legs.count, leg + HISTORY); other++) {
      if (other === leg || !isWhole[other]) continue;
      if (known[other] === linked && sought[other] === known[leg]) onLinkedRoute++;
      if (known[other] !== known[leg]) continue;
      if (sought[other] === linked) onLinkedRoute++;
      const apart = Math.abs(clock.local(times[other]) - wall) % DAY;
      if (Math.min(apart, DAY - apart) <= HABIT_WINDOW) alike.push(sought[other]);
    }
    // A station that most of the list has is also its middle one, once sorted.
    const usual = alike.sort((a, b) => a - b)[alike.length >> 1];
    const agreeing = alike.filter((station) => station === usual).length;
    const habit = agreeing >= HABIT_TRIPS && agreeing >= HABIT_SHARE * alike.length ? usual : UNKNOWN_STATION;
    if (linked === UNKNOWN_STATION) return habit;
    if (habit !== UNKNOWN_STATION) return habit === linked ? habit : UNKNOWN_STATION;
    return onLinkedRoute >= ROUTE_TRIPS ? linked : UNKNOWN_STATION;
  }

  /** Where the day's previous trip ended, or its next one began. */
  private linkedStation(legs: Legs, leg: number, forOrigin: boolean, wall: number): number {
    const other = forOrigin ? leg - 1 : leg + 1;
    if (other < 0 || other >= legs.count) return UNKNOWN_STATION;
    if (legs.inferred[other] === (forOrigin ? DESTINATION_INFERRED : ORIGIN_INFERRED)) return UNKNOWN_STATION;
    const time = (forOrigin ? legs.exited : legs.entered)[other];
    if (
      Number.isNaN(time) ||
      serviceDay(this.clock.local(time), this.rules) !== serviceDay(wall, this.rules)
    ) {
      return UNKNOWN_STATION;
    }
    return (forOrigin ? legs.destinations : legs.origins)[other];
  }
}
