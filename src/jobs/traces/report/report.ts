import { sum } from '../../../columns/sort.js';
import { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import { mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, timeHeading, timeText } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import type { ScannedTracks } from '../tracks/by-vehicle.js';
import { EDGES, evenSample, type Measure, type Sampled, type Surveyed, VERTICES_A_TRIP } from './survey.js';

const MAPPED = 2000;

/** How many trips and stops each task keeps for a report: its share, with room for some to have more than others. */
export const sampledBy = (run: Run, { records }: ScannedTracks): number | undefined =>
  run.report && Math.min(MAPPED, Math.ceil((8 * MAPPED) / records.sizes.filter(Boolean).length));

interface Subject {
  readonly command: 'trips' | 'stops';
  readonly planar: boolean;
  readonly timeType: string;
  readonly zone?: string;
}

function binSections(say: Say, surveys: readonly Surveyed[], gap: number): Section[] {
  const duration = (seconds: number): string =>
    seconds < 60 || seconds % 30 > 0
      ? `${seconds} ${say('s')}`
      : seconds < 3600
        ? `${seconds / 60} ${say('min')}`
        : `${seconds / 3600} ${say('h')}`;
  const length = (metres: number): string => (metres < 1000 ? `${metres} m` : `${metres / 1000} km`);
  const section = (
    measure: Measure,
    spell: (value: number) => string,
    title: string,
    caption: string,
    unit: string,
  ): Section => {
    const edges = EDGES[measure];
    const rangeAt = (at: number): string =>
      at === 0
        ? `< ${spell(edges[0])}`
        : at === edges.length
          ? `≥ ${spell(edges[at - 1])}`
          : `${spell(edges[at - 1])}–${spell(edges[at])}`;
    const bars = [0, ...edges].map((from, at) => ({
      // A unit that both ends share is given once, and no line breaks inside a label.
      label: rangeAt(at)
        .replace(/ (\S+)(–\d+ \1)$/, '$2')
        .replaceAll(' ', '\u00a0')
        .replace('–', '–\u2060'),
      value: sum(surveys.map(({ bins }) => bins[measure][at])),
      tone: measure === 'gaps' && from * SECOND >= gap ? ('second' as const) : undefined,
    }));
    return { title, caption, isHalf: true, view: { kind: 'bars', unit, bars } };
  };
  const now = duration(gap / SECOND);
  const below = (bin: number): number => sum(surveys.flatMap(({ bins }) => bins.gaps.slice(0, bin + 1)));
  const usual = EDGES.gaps.find((_, bin) => below(bin) > 0 && below(bin) >= 0.9 * below(EDGES.gaps.length));
  return [
    section(
      'gaps',
      duration,
      say('Time between fixes'),
      (usual === undefined ? '' : say`Nine in ten are under ${duration(usual)}. `) +
        say`Gaps of ${now} or more (orange) end a trip. A good --gap is a few times the usual one, and shorter than any halt that should end a trip.`,
      say('gaps'),
    ),
    section(
      'lengths',
      length,
      say('Length of trips'),
      say('Many very short trips suggest that --gap is too short.'),
      say('trips'),
    ),
    section(
      'speeds',
      String,
      say('Speed between fixes (km/h)'),
      say('Rejected jumps are not counted. --max-speed sets the limit.'),
      say('steps'),
    ),
  ];
}

function mapSection(
  say: Say,
  surveys: readonly Surveyed[],
  totals: number[],
  { command, planar, timeType, zone }: Subject,
): Section {
  const clock = new Clock(zone);
  const [trips, stops] = (['trips', 'stops'] as const).map((kind) =>
    evenSample(
      surveys.flatMap((survey) => survey[kind]),
      MAPPED,
    ).sort((a, b) => a.start - b.start),
  );
  const timeOf = (time: number): Cell => (timeType === 'seconds' ? time / SECOND : timeText(clock, time));
  const cellsOf = ({ vehicle, start, seconds }: Sampled): Cell[] => [
    vehicle,
    timeOf(start),
    timeOf(start + seconds * SECOND),
    Math.round(seconds / 6) / 10,
  ];
  const columns = [
    say('Vehicle'),
    ...[say('Start'), say('End')].map((name) => timeHeading(name, timeType, zone)),
    say('Minutes'),
  ];
  const isTrips = command === 'trips';
  const lines = trips.map((one) => ({
    paths: [one.path],
    label: isTrips ? `${one.vehicle} #${one.trip}` : undefined,
    cells: [
      ...cellsOf(one).toSpliced(1, 0, ...(isTrips ? [one.trip!] : [])),
      Math.round(one.metres / 10) / 100,
    ],
  }));
  const dots = stops.map((stop) => ({
    paths: [stop.path],
    weight: Math.min(0.7, Math.sqrt(stop.seconds / 86_400)),
    label: isTrips ? undefined : say`${Math.round(stop.seconds / 60)} min at rest`,
    cells: cellsOf(stop),
  }));
  const view = mapOf(planar, [
    {
      name: say('Trips made'),
      shape: 'line',
      tone: isTrips ? 'main' : 'muted',
      isListed: isTrips,
      columns: [...columns.toSpliced(1, 0, ...(isTrips ? [say('Trip')] : [])), say('Length (km)')],
      direction: 'trip',
      items: lines,
    },
    {
      name: say('Stops'),
      shape: 'point',
      tone: 'second',
      isListed: !isTrips,
      columns,
      items: dots,
    },
  ]);
  const [shownTrips, shownStops, allTrips, allStops] = [trips.length, stops.length, ...totals].map(
    formatCount,
  );
  const sampled = say`Shown: an even sample, ${shownTrips} of ${allTrips} trips and ${shownStops} of ${allStops} stops. `;
  const defined = isTrips ? say('A stop is 5 minutes within 100 m. ') : '';
  return {
    title: say('Trips and stops on the map'),
    caption:
      (trips.length < totals[0] || stops.length < totals[1] ? sampled : '') +
      defined +
      (trips.some(({ fixes }) => fixes > VERTICES_A_TRIP)
        ? say`Routes are thinned to ${VERTICES_A_TRIP} points each; their lengths are not. `
        : '') +
      say(
        'A trip starts at a ring, follows its arrow, and ends at a square; where many crowd, zoom in to see them. ',
      ) +
      say('Larger dots are longer stops. Click the map, or choose a row.'),
    view,
  };
}

export function reportTraces(
  run: Run,
  command: Subject['command'],
  input: Input,
  { opened, zone, params }: ScannedTracks,
  results: readonly { survey?: Surveyed }[],
): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const [{ say }, surveys] = [report, results.map(({ survey }) => survey!)];
  const subject = { command, planar: params.planar, timeType: opened.timeType, zone };
  const [trips, stops, metres] = (['trips', 'stops', 'metres'] as const).map((name) =>
    sum(surveys.map(({ totals }) => totals[name])),
  );
  const [{ vehicles }, kilometres] = [ledger.counts, Math.round(metres / 100) / 10];
  const isTrips = command === 'trips';
  const emptyShare = ledger.counts.empty_share as number | undefined;
  const far = kilometres < 100 ? kilometres : formatCount(Math.round(kilometres));
  const found = isTrips
    ? say`${plural(vehicles, 'vehicle')} made ${plural(trips, 'trip')}, of ${far} km in all.`
    : say`${plural(vehicles, 'vehicle')} made ${plural(stops, 'stop')}.`;
  const none = isTrips ? say('No trips were found.') : say('No stops were found.');
  report.tell(`traces ${command}`, [input], {
    title: isTrips ? say('Vehicle trips') : say('Vehicle stops'),
    headline: (isTrips ? trips : stops) === 0 ? none : found,
    figures: [
      isTrips ? [say('Trips'), trips] : [say('Stops'), stops],
      [say('Vehicles'), vehicles],
      [say('Fixes kept'), ledger.kept],
      [say('Distance (km)'), kilometres],
      ...(emptyShare === undefined
        ? []
        : [[say('Driven empty (%)'), Math.round(1000 * emptyShare) / 10] as [string, number]]),
    ],
    sections: [
      ...(trips + stops > 0 ? [mapSection(say, surveys, [trips, stops], subject)] : []),
      ...(vehicles > 0 ? binSections(say, surveys, params.gap) : []),
    ],
  });
}
