import { isoDate } from '../../../columns/time/calendar.js';
import { Clock } from '../../../columns/time/clock.js';
import { DAY, HOUR } from '../../../columns/time/units.js';
import type { Section, Span, Timeline } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { topOf } from '../../../report/report.js';
import type { Evidence, Shown } from '../join/evidence.js';
import type { TripParams } from '../read/card-trips.js';
import { serviceDay } from '../read/rules.js';

export const knownTime = ({ entered, exited }: Shown): number => (Number.isNaN(entered) ? exited : entered);

/** Both cards' trips on one timeline. Trips that match on different days lie on the first card's. */
export function timelineOf(
  say: Say,
  { zone, stations, rules }: TripParams,
  cards: string[],
  lines: readonly Evidence[],
  most: number,
): Section {
  const clock = new Clock(zone);
  const dayOf = (trip: Shown): number => serviceDay(clock.local(knownTime(trip)), rules);
  const hourOf = (trip: Shown, time: number): number | null =>
    Number.isNaN(time) ? null : Math.round((1000 * (clock.local(time) - dayOf(trip) * DAY)) / HOUR) / 1000;
  const spanOf = (trip?: Shown): Span | null =>
    trip ? [hourOf(trip, trip.entered), hourOf(trip, trip.exited)] : null;
  const items = lines.slice(0, most).map(({ a, b }): Timeline['items'][number] => {
    const { origin, destination } = a ?? b!;
    const route = [origin, destination]
      .map((station) => (station === undefined ? '' : stations[station]))
      .join(' → ');
    return [isoDate(dayOf(a ?? b!)), route, spanOf(a), spanOf(b)];
  });
  const isApart = lines.some(({ a, b }) => a && b && dayOf(a) !== dayOf(b));
  return {
    title: say`The trips of ${cards[0]} and ${cards[1]}`,
    caption:
      topOf(say, items.length, lines.length, say('first')) +
      say('Shared trips are joined, and the others are pale. Point at one for its stations.') +
      (isApart ? say(" Trips that match on different days are drawn on the first card's day.") : ''),
    view: {
      kind: 'timeline',
      cards: [cards[0], cards[1]],
      items: items.sort((x, y) => x[0].localeCompare(y[0])),
    },
  };
}

export const leadNotProof = (say: Say): string =>
  say('Similarity is a lead, not proof: two cards may be strangers on one timetable, or one person.');
