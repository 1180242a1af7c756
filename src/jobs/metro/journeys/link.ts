import { HOUR, MINUTE } from '../../../columns/time/units.js';
import { modeOf, type Ride } from './rides.js';

export interface LinkRules {
  /** The longest time from an exit to the next boarding. */
  readonly maxTransfer: number;
  /** The modes whose exits are nearly always recorded. */
  readonly recording: readonly string[];
}

/** Where no exit is recorded, a ride is taken to last so long. */
const USUAL_RIDE = 15 * MINUTE;
/** From a journey's first boarding to its last. */
const LONGEST_JOURNEY = 2 * HOUR;

function continues(journey: readonly Ride[], ride: Ride, maxTransfer: number): boolean {
  const last = journey[journey.length - 1];
  const wait = ride.entered - (Number.isNaN(last.exited) ? last.entered + USUAL_RIDE : last.exited);
  if (wait > maxTransfer || ride.entered - journey[0].entered > Math.max(LONGEST_JOURNEY, 2 * maxTransfer))
    return false;
  // The metro's transfers are inside its gates, and to board one route again is to go back or go on after an errand.
  if (ride.service.isMetro) return !journey.some(({ service }) => service.isMetro);
  return (
    ride.service.route === '' ||
    ride.service.route !== last.service.route ||
    modeOf(ride.service) !== modeOf(last.service)
  );
}

/** A card that fails to tap out so often, and on this share of its rides by one mode, pays no fare by distance. */
const [SKIPPED, SKIPPED_SHARE] = [3, 1 / 3];

/** Such a card holds a pass. It has no transfers to be paid for, and operators count each of its rides as a journey. */
const skipsExits = (rides: readonly Ride[], { recording }: LinkRules): boolean =>
  recording.some((mode) => {
    const own = rides.filter(({ service }) => modeOf(service) === mode);
    return (
      own.filter(({ exited }) => Number.isNaN(exited)).length >= Math.max(SKIPPED, SKIPPED_SHARE * own.length)
    );
  });

/** Joins a card's rides, which are in time order. */
export function journeysOf(rides: readonly Ride[], rules: LinkRules): Ride[][] {
  if (skipsExits(rides, rules)) return rides.map((ride) => [ride]);
  const journeys: Ride[][] = [];
  for (const ride of rides) {
    const open = journeys.at(-1);
    if (open && continues(open, ride, rules.maxTransfer)) open.push(ride);
    else journeys.push([ride]);
  }
  return journeys;
}
