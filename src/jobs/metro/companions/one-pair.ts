import { unpack, unpackEach } from '../../../columns/block.js';
import { compareText, copyOf } from '../../../columns/bytes.js';
import { firstWhere, sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import { timeText } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { plural } from '../../../wording.js';
import { findCards } from '../named-cards.js';
import type { Loaded } from '../read/load.js';
import { RECORDS } from '../read/records.js';
import { bunchingOf, bunchSteps, surroundings } from './bunches.js';
import { evidenceOf } from './evidence.js';
import type { CityFacts } from './facts.js';
import { Gaps } from './gaps.js';
import { Habits } from './habits.js';
import { destinationOf, hasEntry, JourneyList, type Journeys, originOf } from './journeys.js';
import { MEETING, PairTest, PATTERNS } from './meetings.js';
import { LEAST_DAYS, sampleEvery, surveyCity } from './search.js';
import { makeJourneys } from './stages.js';
import type { Traffic } from './traffic.js';

/** One card's entries at one station, in order. */
interface Entries {
  readonly card: number;
  readonly station: number;
  readonly times: number[];
}

/** For each list, how many entries are close to one of its own, and how many around one. */
export const countNeighbours = kernel<{ facts: CityFacts; lists: Entries[] }, number[][]>(
  import.meta.url,
  'countNeighbours',
  ({ facts, lists }) => {
    const gaps = new Gaps(facts);
    const [near, far] = surroundings(gaps);
    const byStation = new Map(
      lists.map(({ station }) => [station, [...lists.keys()].filter((at) => lists[at].station === station)]),
    );
    return (task) => {
      const [[{ routes, times }], counts] = [
        unpackEach<Journeys>(task.blocks('journeys')),
        lists.map(() => [0, 0]),
      ];
      routes.forEach((route, journey) => {
        for (const list of byStation.get(originOf(route)) ?? []) {
          const [own, time] = [lists[list].times, times[journey]];
          for (
            let at = firstWhere(0, own.length, (place) => own[place] >= time - far);
            own[at] <= time + far;
            at++
          ) {
            const gap = Math.abs(own[at] - time);
            if (gap <= gaps.atGates || gap > near) counts[list][Number(gap > near)]++;
          }
        }
      });
      return counts;
    };
  },
);

async function bunchingOfPair(
  { engine }: Run,
  journeys: Dataset,
  facts: CityFacts,
  both: Journeys,
): Promise<Uint8Array> {
  const found = new Map<string, Entries>();
  both.routes.forEach((route, at) => {
    const [card, station] = [Number(at >= both.starts[1]), originOf(route)];
    const key = `${card} ${station}`;
    if (hasEntry(route))
      (found.get(key) ?? found.set(key, { card, station, times: [] }).get(key)!).times.push(both.times[at]);
  });
  const [lists, gaps] = [[...found.values()], new Gaps(facts)];
  const { results } = await engine.group(
    'stations',
    countNeighbours,
    { facts, lists },
    { inputs: { journeys } },
  );
  const bunched = lists.flatMap(({ card, station, times: { length } }, at) => {
    const [close, around] = [0, 1].map((kind) => sum(results.map((counts) => counts[at][kind])));
    return [card, station, bunchSteps(gaps, length, close - length, around)];
  });
  return bunchingOf(both, 0, [Int32Array.from(bunched)]);
}

export interface Meeting {
  readonly station: string;
  /** On the local clock, of the card that comes first by its id. */
  readonly time: string;
  readonly seconds: number;
}

export interface OnePair {
  readonly counts: Record<string, number>;
  readonly note: string;
  readonly meetings: Meeting[];
}

/** What `metro companions` would show of two cards. Undefined if either has no tap. */
export async function testOnePair(
  run: Run,
  { params, records }: Loaded,
  ids: readonly string[],
): Promise<OnePair | undefined> {
  const settings = { ...params, keepsLoneTaps: true, every: sampleEvery(run) };
  const made = await run.engine.group('habits', makeJourneys, settings, { inputs: { [RECORDS]: records } });
  const { city, traffic } = await surveyCity(run, made, params.rules.dayStart);
  const cards = findCards(ids, params.key, made.results).sort((x, y) => compareText(x.id, y.id));
  if (cards.some(({ trips }) => !trips)) return undefined;
  if (city.facts.days.length < LEAST_DAYS)
    return {
      counts: {},
      note: `The taps cover too few days to tell whether they meet by chance: that takes ${LEAST_DAYS}.`,
      meetings: [],
    };

  let habits!: Habits;
  for await (const block of run.engine.ordered([traffic]))
    habits = new Habits(unpack<Traffic>(copyOf(block)), city.facts);
  const [list, gaps] = [new JourneyList(params.rules, new Clock(params.zone)), new Gaps(city.facts)];
  cards.forEach(({ id, trips }) => list.add(Texts.from([id]), 0, trips!));
  const journeys = list.journeys();
  const bunching = await bunchingOfPair(run, made.output('journeys'), city.facts, journeys);
  made.release();
  const [both, test] = [
    { ...journeys, ...habits.surprises(journeys), bunching },
    new PairTest(gaps, city.dayStart),
  ];
  const count = test.meet(both, 0, both, 1, 0);
  const meetings = Array.from({ length: count }, (_, at): Meeting => {
    const [a, b, seconds] = [MEETING.a, MEETING.b, MEETING.gap].map(
      (field) => test.meetings.values[MEETING.width * at + field],
    );
    const [route, byEntry] = [both.routes[a], hasEntry(both.routes[a]) && hasEntry(both.routes[b])];
    const wall = (both.times[a] + (byEntry ? 0 : both.durations[a])) * SECOND + city.dayStart;
    return {
      station: params.stations[byEntry ? originOf(route) : destinationOf(route)],
      time: timeText(new Clock(), wall),
      seconds,
    };
  });
  test.score(both, 0, both, 1, 0);
  const { days, medianGap, pattern, ...evidence } = evidenceOf(test, habits, gaps, both, 0, both, 1);
  const expected = Number(evidence.expected.toFixed(3));
  const [counts, habit] = [
    { together: count, expected, days },
    `strangers with their habits would meet ${expected} times`,
  ];
  if (count === 0) return { counts, note: `They never meet at the gates; ${habit}.`, meetings };
  return {
    counts: { ...counts, median_gap_s: medianGap },
    note: `They meet at the gates ${plural(count, 'time')} on ${plural(days, 'day')}, a median of ${medianGap} s apart (pattern: ${PATTERNS[pattern]}); ${habit}.`,
    meetings,
  };
}
