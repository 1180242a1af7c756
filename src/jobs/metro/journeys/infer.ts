import type { Clock } from '../../../columns/time/clock.js';
import { DAY, HOUR } from '../../../columns/time/units.js';
import { UNKNOWN_STATION } from '../read/stations.js';
import { isKnown, type Ride } from './rides.js';
import { AFTER_METRO, type NearStations, nextByMetro } from './survey.js';

// Where a ride with no exit ended. Each sign adds its weight to a stop, and the heaviest is taken if it has enough.
// A ride by metro ends at one of the metro's stations, so there the boardings that count are the metro's.

const WEIGHTS = {
  /** The next boarding: if no other ride comes between and it is on the same day; up to the next day; and later. */
  direct: 1.5,
  next: 0.4,
  far: 0.2,
  /** The stations near the stop of the next bus: if that is a transfer, and if it is later in the day. */
  transfer: 2.5,
  later: 0.5,
  /** For the day's last ride: where that day began, and where the card's days usually do. */
  first: 0.25,
  home: 0.5,
  /** Where its other rides from the same stop, at about the same hour, end or seem to. */
  usual: 0.5,
};
const ENOUGH = 0.62;
const SAME_HOUR = 2 * HOUR;
/** The rides on either side that show habits. They change, and a staff card must not be quadratic. */
const HISTORY = 100;

type Scores = Map<number, number>;

function addTo(scores: Scores, stop: number, weight: number): void {
  if (isKnown(stop)) scores.set(stop, (scores.get(stop) ?? 0) + weight);
}

/** Of equals, the first by name. */
function heaviest(scores: Scores, least: number): number {
  let [best, most] = [UNKNOWN_STATION, least];
  for (const [stop, weight] of scores)
    if (weight > most || (weight === most && stop < best)) [best, most] = [stop, weight];
  return best;
}

const aroundRide = (rides: readonly Ride[], at: number): Ride[] =>
  rides.slice(Math.max(0, at - HISTORY), at + HISTORY);

/** What the card's boardings say, without its habits. */
function scoresOf(rides: readonly Ride[], at: number, byMetro: Ride | undefined, near: NearStations): Scores {
  const [scores, ride, next] = [new Map<number, number>(), rides[at], rides.at(at + 1)];
  const { isMetro } = ride.service;
  const onward = isMetro ? byMetro : next;
  if (onward)
    addTo(
      scores,
      onward.origin,
      onward === next && next.day === ride.day
        ? WEIGHTS.direct
        : onward.day <= ride.day + 1
          ? WEIGHTS.next
          : WEIGHTS.far,
    );
  if (next && next !== onward && next.day === ride.day)
    for (const [station, share] of near.get(next.origin) ?? [])
      addTo(
        scores,
        station,
        share * (next.entered - ride.entered <= AFTER_METRO ? WEIGHTS.transfer : WEIGHTS.later),
      );
  if (onward?.day !== ride.day) {
    const firsts = aroundRide(rides, at)
      .filter(({ service }) => service.isMetro || !isMetro)
      .filter(({ day }, place, some) => place === 0 || day !== some[place - 1].day);
    for (const { origin, day } of firsts)
      addTo(scores, origin, WEIGHTS.home / firsts.length + (day === ride.day ? WEIGHTS.first : 0));
  }
  scores.delete(ride.origin);
  return scores;
}

/** Fills in the destinations that it can. */
export function inferExits(rides: readonly Ride[], near: NearStations, clock: Clock): void {
  if (rides.every(({ destination }) => isKnown(destination))) return;
  const byMetro = nextByMetro(rides);
  const scores = rides.map(({ destination }, at) =>
    isKnown(destination) ? undefined : scoresOf(rides, at, byMetro[at], near),
  );
  const seeming = rides.map(({ destination }, at) => (scores[at] ? heaviest(scores[at], 0) : destination));
  const walls = rides.map(({ entered }) => clock.local(entered));
  rides.forEach((ride, at) => {
    const [own, alike] = [scores[at], [] as number[]];
    if (!own) return;
    for (let other = Math.max(0, at - HISTORY); other < Math.min(rides.length, at + HISTORY); other++) {
      if (
        other === at ||
        rides[other].origin !== ride.origin ||
        !isKnown(ride.origin) ||
        !isKnown(seeming[other])
      )
        continue;
      const apart = Math.abs(walls[other] - walls[at]) % DAY;
      if (Math.min(apart, DAY - apart) <= SAME_HOUR && rides[other].service.isMetro === ride.service.isMetro)
        alike.push(seeming[other]);
    }
    for (const stop of alike) addTo(own, stop, WEIGHTS.usual / (alike.length + 1));
    own.delete(ride.origin);
    ride.destination = heaviest(own, ENOUGH);
    ride.isInferred = isKnown(ride.destination);
  });
}
