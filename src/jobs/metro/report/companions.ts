import { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { columnsOf } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import type { Row, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import { parseRows } from '../../../run/rows.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { type CompanionPair, type Listing, writeCompanions } from '../companions/answer.js';
import { Gaps } from '../companions/gaps.js';
import { JourneyList } from '../companions/journeys.js';
import { MEETING, PairTest } from '../companions/meetings.js';
import type { City } from '../companions/stages.js';
import type { Evidence, Shown } from '../join/evidence.js';
import type { TripParams } from '../read/card-trips.js';
import { byChance } from '../read/findings.js';
import type { TripColumns } from '../read/legs.js';
import type { Loaded } from '../read/load.js';
import { METRO_COMPANIONS } from '../specs.js';
import { asJson, groupSections, PAIRS_SHOWN, TRIPS_SHOWN, tripsOfPairs } from './groups.js';
import { knownTime, timelineOf } from './pair.js';

interface Found {
  readonly input: Input;
  readonly loaded: Loaded;
  readonly city: City;
  readonly listing: Omit<Listing, 'format'>;
  readonly tested: Record<string, Dataset[]>;
  readonly pairs: Record<string, Dataset[]>;
}

const PATTERN_NAMES: Record<CompanionPair['pattern'], string> = {
  always: 'Always',
  mostly: 'Mostly',
  sometimes: 'Sometimes',
  weekdays: 'On weekdays',
  mornings: 'In the mornings',
  evenings: 'After noon',
  weekends: 'At weekends',
  parting: 'Enter together, and part',
};

/** Both cards' trips in time order, with those that meet side by side. */
function lineUp(
  test: PairTest,
  { rules, zone }: TripParams,
  ids: string[],
  trips: TripColumns[],
): Evidence[] {
  const list = new JourneyList(rules, new Clock(zone));
  const shown = trips.flatMap(({ origins, destinations, entered, exited, inferred }, side) => {
    list.add(Texts.from(ids), side, trips[side]);
    return [...list.sources].map((trip): Shown => ({
      origin: origins[trip],
      destination: destinations[trip],
      entered: entered[trip],
      exited: exited[trip],
      inferred: inferred[trip],
    }));
  });
  const journeys = list.journeys();
  test.meet(journeys, 0, journeys, 1, 0);
  const [partners, meetings] = [new Map<number, number>(), test.meetings.contents()];
  for (let at = 0; at < meetings.length; at += MEETING.width)
    partners.set(meetings[at + MEETING.a], meetings[at + MEETING.b]);
  const taken = new Set(partners.values());
  return shown
    .flatMap((one, at): Evidence[] =>
      at < journeys.starts[1] ? [{ a: one, b: shown[partners.get(at)!] }] : taken.has(at) ? [] : [{ b: one }],
    )
    .sort((x, y) => knownTime(x.a ?? x.b!) - knownTime(y.a ?? y.b!));
}

async function pairSections(
  run: Run,
  say: Say,
  { loaded, city, listing, tested }: Found,
): Promise<Section[]> {
  const format = asJson(columnsOf(METRO_COMPANIONS));
  const written = await run.engine.group(
    'report',
    writeCompanions,
    { ...listing, format },
    { inputs: tested },
  );
  const [best, byPattern] = [[] as CompanionPair[], new Map<CompanionPair['pattern'], number>()];
  for await (const pair of parseRows<CompanionPair>(
    run.sorted([written]),
    () => written.release(),
    run.signal,
  )) {
    byPattern.set(pair.pattern, (byPattern.get(pair.pattern) ?? 0) + 1);
    if (best.length < PAIRS_SHOWN) best.push(pair);
  }
  const [trips, test] = [
    await tripsOfPairs(run, loaded, best),
    new PairTest(new Gaps(city.facts), city.dayStart),
  ];
  const items = best.map(({ a, b, together, expected, days, median_gap_s: gap, pattern, chance }): Row => ({
    cells: [a, b, together, expected, days, gap, say(PATTERN_NAMES[pattern]), chance],
    detail: [
      timelineOf(
        say,
        loaded.params,
        [a, b],
        lineUp(test, loaded.params, [a, b], [trips.get(a)!, trips.get(b)!]),
        TRIPS_SHOWN,
      ),
    ],
  }));
  const columns = [
    ...[say('Card A'), say('Card B'), say('Together'), say('Expected')],
    ...[say('Days'), say('Median gap (s)'), say('Pattern'), say('Chance')],
  ];
  const bars = [...byPattern]
    .sort((x, y) => y[1] - x[1])
    .map(([pattern, value]) => ({ label: say(PATTERN_NAMES[pattern]), value }));
  return [
    {
      title: say('The pairs'),
      caption:
        topOf(say, best.length, run.ledger.counts.pairs, say('strongest')) +
        say(
          'Choose one to see its trips. "Expected" is how often two strangers with these habits would meet, and "Chance" the share of strangers ' +
            'among pairs at least this strong. A pair is a lead, not proof: two cards may also be one person.',
        ),
      view: { kind: 'table', columns, items },
    },
    {
      title: say('When they travel together'),
      isHalf: true,
      view: { kind: 'bars', unit: say('pairs'), bars },
    },
  ];
}

export async function reportCompanions(run: Run, found: Found): Promise<void> {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { pairs, expected_by_chance: strangers, cards, days } = run.ledger.counts;
  const { groups, sections } = await groupSections(run, say, found.pairs);
  report.tell('metro companions', [found.input], {
    title: say('Who travels together'),
    headline:
      pairs === 0
        ? say('No two cards can be shown to travel together.')
        : say`Found ${byChance(pairs, strangers)}.`,
    figures: [
      [say('Pairs'), pairs],
      [say('Groups'), groups],
      [say('Cards'), cards],
      [say('Days'), days],
    ],
    sections: pairs === 0 ? [] : [...(await pairSections(run, say, found)), ...sections],
  });
}
