import { Clock } from '../../../columns/time/clock.js';
import { DAY, HOUR } from '../../../columns/time/units.js';
import type { Sighting } from '../network.js';
import { hourOf } from './faulty.js';

// When clocks go back, one car's two rounds of an hour look like two journeys at once. With a zone such reads
// are rejected. Without one, nothing tells whether the clocks did go back, so no such conflict may accuse.

/** One zone for each of the usual dates and hours. */
const ZONES = [
  'Europe/London',
  'Europe/Berlin',
  'Europe/Athens',
  'America/New_York',
  'America/Mexico_City',
  'America/Santiago',
  'Australia/Sydney',
  'Africa/Cairo',
];

export const REPEATED_HOUR_NOTE =
  'Some conflicts are unclear, as they fall in an hour that clocks repeat in some countries. Name the zone, as in --timezone Asia/Shanghai.';

/** Zones are slow to load, and most times are far from any change: those come at night, in spring and autumn. */
function mayBeRepeated(hour: number): boolean {
  const date = new Date((hour * HOUR) / 1000);
  const [isWeekend, month] = [[4, 6, 0].includes(date.getUTCDay()), date.getUTCMonth() + 1];
  return hour * HOUR > 365 * DAY && (hour + 1) % 24 <= 4 && isWeekend && [3, 4, 5, 9, 10, 11].includes(month);
}

export class RepeatedHours {
  /** Whether any conflict has fallen in one. */
  wasMet = false;
  private readonly known = new Map<number, boolean>();
  private clocks?: Clock[];

  constructor(private readonly zone?: string) {}

  mayExplain(from: Sighting, to: Sighting): boolean {
    const may = this.has(from.time) || this.has(to.time);
    this.wasMet ||= may;
    return may;
  }

  has(time: number): boolean {
    return this.zone === undefined && this.isRepeated(hourOf(time));
  }

  private isRepeated(hour: number): boolean {
    let isRepeated = this.known.get(hour);
    if (isRepeated !== undefined) return isRepeated;
    isRepeated =
      mayBeRepeated(hour) &&
      (this.clocks ??= ZONES.map((zone) => new Clock(zone))).some(
        (clock) => clock.instants(hour * HOUR).length > 1,
      );
    this.known.set(hour, isRepeated);
    return isRepeated;
  }
}
