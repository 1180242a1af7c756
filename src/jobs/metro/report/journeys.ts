import { compareText } from '../../../columns/bytes.js';
import type { Clock } from '../../../columns/time/clock.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
import { isKnown, type Ride } from '../journeys/rides.js';
import { countHour, countRoute } from '../read/card-trips.js';
import type { Loaded } from '../read/load.js';
import { linesGround } from './lines.js';
import { flowSections, flowsOf, hoursOf, type Tallies } from './network.js';

const LISTED_MODES = 12;

export interface Overview extends Tallies {
  /** Journeys by their modes in order. */
  readonly modes: Map<string, number>;
}

export const noOverview = (): Overview => ({
  hours: new Array<number>(24).fill(0),
  routes: new Map(),
  modes: new Map(),
});

export function addToOverview(
  { hours, routes, modes }: Overview,
  journey: readonly Ride[],
  ownModes: string,
  clock: Clock,
): void {
  const [{ origin, entered }, { destination }] = [journey[0], journey[journey.length - 1]];
  countHour(hours, clock.local(entered));
  if (isKnown(origin) && isKnown(destination)) countRoute(routes, origin, destination);
  const name = ownModes || journey.map(() => '?').join('+');
  modes.set(name, (modes.get(name) ?? 0) + 1);
}

export function reportJourneys(run: Run, loaded: Loaded, input: Input, overviews: readonly Overview[]): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { cards, rides, journeys, inferred }] = [report, run.ledger.counts];
  const modes = new Map<string, number>();
  for (const [name, count] of overviews.flatMap((overview) => [...overview.modes]))
    modes.set(name, (modes.get(name) ?? 0) + count);
  const bars = [...modes]
    .sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))
    .slice(0, LISTED_MODES)
    .map(([label, value]) => ({ label, value }));
  const unit = say('Journeys');
  report.tell('metro journeys', [input], {
    title: say('Whole journeys'),
    headline:
      rides === 0
        ? say('No rides were found.')
        : say`${plural(cards, 'card')} made ${plural(journeys, 'journey')}, with ${plural(rides - journeys, 'transfer')}.`,
    figures: [
      [unit, journeys],
      [say('Rides'), rides],
      [say('Cards'), cards],
      [say('Exits inferred'), inferred],
    ],
    grounds: linesGround(say, loaded.lines),
    sections:
      rides === 0
        ? []
        : [
            {
              title: say('By which modes'),
              caption: topOf(say, bars.length, modes.size, say('commonest')),
              isHalf: true,
              view: { kind: 'bars', unit, bars },
            },
            {
              title: say('Journeys by hour'),
              isHalf: true,
              view: {
                kind: 'histogram',
                x: say('Hour of the first boarding'),
                y: unit,
                from: 0,
                width: 1,
                counts: hoursOf(overviews),
              },
            },
            ...flowSections(say, loaded, flowsOf(overviews.map(({ routes }) => routes)), [
              say('Origin'),
              say('Destination'),
              unit,
            ]),
          ],
  });
}
