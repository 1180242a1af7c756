import { sum } from '../../../columns/sort.js';
import { bowed, mapOf, zonesLayer } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import type { Survey, TripsResult } from '../read/card-trips.js';
import type { Loaded } from '../read/load.js';
import { linesGround } from './lines.js';

// The report of `trips`, `flows` and `commutes`.

const [MATRIX_STATIONS, STRESSED_FLOWS, MAPPED_FLOWS, LISTED_FLOWS] = [40, 25, 150, 2000];

type Flow = [origin: number, destination: number, count: number];

/** The largest first. */
export function flowsOf(tallies: readonly Map<number, number>[]): Flow[] {
  const all = new Map<number, number>();
  for (const tally of tallies)
    for (const [route, count] of tally) all.set(route, (all.get(route) ?? 0) + count);
  return Array.from(all, ([route, count]): Flow => [route >>> 16, route & 0xffff, count]).sort(
    (a, b) => b[2] - a[2] || a[0] - b[0] || a[1] - b[1],
  );
}

export function flowSections(
  say: Say,
  { params: { stations }, zones, positions }: Loaded,
  flows: readonly Flow[],
  columns: string[],
): Section[] {
  if (flows.length === 0) return [];
  const [[from, to, unit], traffic] = [columns, stations.map(() => 0)];
  for (const [origin, destination, count] of flows)
    for (const station of [origin, destination]) traffic[station] += count;
  const used = [...stations.keys()]
    .filter((station) => traffic[station] > 0)
    .sort((a, b) => traffic[b] - traffic[a]);
  const busiest = used.slice(0, MATRIX_STATIONS);
  const places = new Map(busiest.map((station, place) => [station, place]));
  const cells = flows.flatMap(([origin, destination, count]): Flow[] =>
    places.has(origin) && places.has(destination)
      ? [[places.get(origin)!, places.get(destination)!, count]]
      : [],
  );
  const cellsOf = ([origin, destination, count]: Flow): Cell[] => [
    stations[origin],
    stations[destination],
    count,
  ];
  const placed = flows
    .filter(([origin, destination]) => positions[origin] && positions[destination])
    .slice(0, MAPPED_FLOWS);
  const lines = placed.map((flow) => ({
    paths: [bowed([...positions[flow[0]]!, ...positions[flow[1]]!], false)],
    weight: flow[2] / placed[0][2],
    cells: cellsOf(flow),
  }));
  const dots = used.flatMap((station) => {
    const weight = 0.3 * Math.sqrt(traffic[station] / traffic[used[0]]);
    return positions[station]
      ? [
          {
            paths: [positions[station]],
            weight,
            label: stations[station],
            cells: [stations[station], traffic[station]],
          },
        ]
      : [];
  });
  const place = zones ? say('Zone') : say('Station');
  const map = mapOf(false, [
    zonesLayer(say, zones ?? []),
    {
      name: say('Smaller flows'),
      shape: 'line',
      tone: 'muted',
      columns,
      items: lines.slice(STRESSED_FLOWS).map((line) => ({ ...line, weight: line.weight / 20 })),
    },
    {
      name: say('Flows'),
      shape: 'line',
      tone: 'main',
      direction: 'flow',
      columns,
      items: lines.slice(0, STRESSED_FLOWS),
    },
    {
      name: zones ? say('Zones') : say('Stations'),
      shape: 'point',
      tone: 6,
      columns: [place, unit],
      items: dots,
    },
  ]);
  const mapped = say`The ${placed.length} largest between stations with a position. A wider line carries more. Click one for its numbers.`;
  const unmapped = say('For a map, give --stations a file with longitudes and latitudes.');
  return [
    ...(map ? [{ title: say('The largest flows on the map'), caption: mapped, view: map }] : []),
    {
      title: say('From where to where'),
      caption:
        topOf(say, busiest.length, used.length, say('busiest stations')) + say('The busiest come first.'),
      view: {
        kind: 'heatmap',
        x: to,
        y: from,
        unit,
        names: busiest.map((station) => stations[station]),
        cells,
      },
    },
    {
      title: say('The largest flows'),
      caption:
        topOf(say, Math.min(flows.length, LISTED_FLOWS), flows.length, say('largest')) +
        (map ? '' : unmapped),
      view: {
        kind: 'table',
        columns,
        items: flows.slice(0, LISTED_FLOWS).map((flow) => ({ cells: cellsOf(flow) })),
      },
    },
  ];
}

interface Subject {
  readonly command: 'trips' | 'flows' | 'commutes';
  readonly input: Input;
}

export type Tallies = Pick<Survey, 'hours' | 'routes'>;

export const stationsIn = (tallies: readonly Tallies[], names: readonly string[]): Set<string> =>
  new Set(flowsOf(tallies.map(({ routes }) => routes)).flatMap(([from, to]) => [names[from], names[to]]));

export const hoursOf = (tallies: readonly Tallies[]): number[] =>
  Array.from({ length: 24 }, (_, hour) => sum(tallies.map(({ hours }) => hours[hour])));

const placesLabel = (say: Say, { params }: Loaded): string =>
  params.places ? say('Zones') : say('Stations');

const tripLabels = (say: Say): string[] => [say('Origin'), say('Destination'), say('Trips')];

const hourSection = (say: Say, counts: number[]): Section => ({
  title: say('Trips by hour'),
  view: {
    kind: 'histogram',
    x: say('Hour of entry'),
    y: say('Trips'),
    from: 0,
    width: 1,
    counts,
  },
});

/** Under `--min-count`, only sums of the table's cells: from any other total, a subtraction would give the suppressed ones. */
export function reportPublished(
  run: Run,
  loaded: Loaded,
  published: readonly Tallies[],
  input: Input,
  minCount: number,
): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const { say } = report;
  report.showsAccount = false;
  const [flows, hours] = [flowsOf(published.map(({ routes }) => routes)), hoursOf(published)];
  const trips = sum(flows.map(([, , count]) => count));
  report.tell('metro flows', [input], {
    title: say('Metro flows'),
    headline: say`The cells of ${minCount} or more trips hold ${plural(trips, 'trip')}. Smaller cells are left out, so the totals on this page are lower than the truth.`,
    figures: [
      [say('Trips'), trips],
      [say('Cells of the matrix'), ledger.counts.cells],
      [placesLabel(say, loaded), stationsIn(published, loaded.params.stations).size],
    ],
    sections: [
      ...(sum(hours) > 0 ? [hourSection(say, hours)] : []),
      ...flowSections(say, loaded, flows, tripLabels(say)),
    ],
    grounds: linesGround(say, loaded.lines),
  });
}

export function reportNetwork(
  run: Run,
  loaded: Loaded,
  results: readonly TripsResult[],
  { command, input }: Subject,
): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const { say } = report;
  const { trips, cards, commuters, cells } = ledger.counts;
  const surveys = results.map(({ survey }) => survey!);
  const hours = hoursOf(surveys);
  const isCommutes = command === 'commutes';
  const flows = flowsOf(surveys.map(({ routes, commutes }) => (isCommutes ? commutes : routes)));
  const labels = isCommutes ? [say('Home'), say('Work'), say('Commuters')] : tripLabels(say);
  const peak = hours.indexOf(Math.max(...hours));
  const route =
    flows.length > 0 && `${loaded.params.stations[flows[0][0]]} → ${loaded.params.stations[flows[0][1]]}`;
  const found = isCommutes
    ? say`${formatCount(commuters)} of ${plural(cards, 'card')} commute${route ? say`, most often ${route}` : ''}.`
    : say`${plural(cards, 'card')} made ${plural(trips, 'trip')}. The busiest hour begins at ${peak}:00${route ? say`, and the busiest route is ${route}` : ''}.`;
  const [title, ...own] = (
    {
      trips: [say('Metro trips'), say('Routes'), flows.length],
      flows: [say('Metro flows'), say('Cells of the matrix'), cells],
      commutes: [say('Metro commutes'), say('Commuters'), commuters],
    } as const
  )[command];
  report.tell(`metro ${command}`, [input], {
    title,
    headline: trips === 0 ? say('No trips were found.') : found,
    figures: [
      [say('Trips'), trips],
      [say('Cards'), cards],
      own,
      [placesLabel(say, loaded), new Set(flows.flatMap(([from, to]) => [from, to])).size],
    ],
    sections: trips === 0 ? [] : [hourSection(say, hours), ...flowSections(say, loaded, flows, labels)],
    grounds: linesGround(say, loaded.lines),
  });
}
