import { Clock } from '../../../columns/time/clock.js';
import type { Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import type { Meeting } from '../companions/one-pair.js';
import type { Evidence } from '../join/evidence.js';
import type { TripParams } from '../read/card-trips.js';
import { knownTime, leadNotProof, timelineOf } from './pair.js';

const TRIPS_SHOWN = 2000;

interface Explained {
  readonly input: Input;
  /** As the output spells them, so pseudonyms where it has those. */
  readonly cards: string[];
  readonly lines: readonly Evidence[];
  /** For each shared trip, the other cards that match it. */
  readonly others: readonly number[];
  readonly meetings: readonly Meeting[];
}

const meetingSection = (say: Say, meetings: readonly Meeting[], expected: number): Section => ({
  title: say('Their meetings at the gates'),
  caption:
    topOf(say, Math.min(meetings.length, TRIPS_SHOWN), meetings.length, say('first')) +
    say`Strangers with their habits would meet ${expected} times.`,
  view: {
    kind: 'table',
    columns: [say('Time'), say('Station'), say('Seconds apart')],
    items: meetings
      .slice(0, TRIPS_SHOWN)
      .map(({ time, station, seconds }) => ({ cells: [time, station, seconds] })),
  },
});

export function reportExplain(
  run: Run,
  params: TripParams,
  { input, cards, lines, others, meetings }: Explained,
): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const { say } = report;
  const { shared, a_trips: ofA, b_trips: ofB, similarity } = ledger.counts;
  const clock = new Clock(params.zone);
  const items = lines.slice(0, TRIPS_SHOWN).map(({ a, b, pair }) => {
    const ends = [(a ?? b!).origin, (a ?? b!).destination].map((station) =>
      station === undefined ? null : params.stations[station],
    );
    const times = [a, b].map((trip) => (trip ? timeText(clock, knownTime(trip)) : null));
    return { cells: [...ends, ...times, pair === undefined ? null : others[pair]] };
  });
  report.tell('metro explain', [...cards, input], {
    title: say('The evidence for one pair'),
    headline: say`${cards[0]} and ${cards[1]} share ${shared} of their ${ofA} and ${ofB} trips.`,
    figures: [
      [say('Similarity'), similarity],
      [say('Shared'), shared],
      [say('Trips of A'), ofA],
      [say('Trips of B'), ofB],
    ],
    sections: [
      timelineOf(say, params, cards, lines, TRIPS_SHOWN),
      {
        title: say('Trip by trip'),
        caption:
          topOf(say, items.length, lines.length, say('first')) +
          say('A trip that many other cards also match says little. ') +
          leadNotProof(say),
        view: {
          kind: 'table',
          columns: [
            say('Origin'),
            say('Destination'),
            say('Time of A'),
            say('Time of B'),
            say('Other cards'),
          ],
          items,
        },
      },
      ...(meetings.length > 0 ? [meetingSection(say, meetings, ledger.counts.expected)] : []),
    ],
  });
}
