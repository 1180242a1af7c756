import { Clock } from '../../../columns/time/clock.js';
import type { Section } from '../../../report/model.js';
import { reportOf, type Say, timeText, topOf } from '../../../report/report.js';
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
  title: say('Their meetings at the gates', '在闸机的相遇'),
  caption:
    topOf(say, Math.min(meetings.length, TRIPS_SHOWN), meetings.length, 'first', '最早') +
    say(
      `Strangers with their habits would meet ${expected} times.`,
      `习惯相同的陌生人预计相遇 ${expected} 次。`,
    ),
  view: {
    kind: 'table',
    columns: [say('Time', '时间'), say('Station', '车站'), say('Seconds apart', '间隔（秒）')],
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
    title: say('The evidence for one pair', '卡对证据'),
    headline: say(
      `${cards[0]} and ${cards[1]} share ${shared} of their ${ofA} and ${ofB} trips.`,
      `${cards[0]} 与 ${cards[1]} 分别出行 ${ofA} 次和 ${ofB} 次，其中 ${shared} 次同行。`,
    ),
    figures: [
      [say('Similarity', '相似度'), similarity],
      [say('Shared', '同行次数'), shared],
      [say('Trips of A', 'A 的行程数'), ofA],
      [say('Trips of B', 'B 的行程数'), ofB],
    ],
    sections: [
      timelineOf(say, params, cards, lines, TRIPS_SHOWN),
      {
        title: say('Trip by trip', '行程明细'),
        caption:
          topOf(say, items.length, lines.length, 'first', '最早') +
          say(
            'A trip that many other cards also match says little. ',
            '其他卡也大量匹配的行程说明不了什么。',
          ) +
          leadNotProof(say),
        view: {
          kind: 'table',
          columns: [
            say('Origin', '起点'),
            say('Destination', '终点'),
            say('Time of A', 'A 的时间'),
            say('Time of B', 'B 的时间'),
            say('Other cards', '其他匹配的卡'),
          ],
          items,
        },
      },
      ...(meetings.length > 0 ? [meetingSection(say, meetings, ledger.counts.expected)] : []),
    ],
  });
}
