import { compareText } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import { bowed, mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import type { CheckedParams } from '../scan/checked.js';
import { type Listed, notePlace } from '../traffic/drives.js';

/** Trips by the hour of their start, and by their whole minutes. The last of those is for all longer ones. */
export interface TripSurvey {
  readonly byHour: Int32Array;
  readonly byMinutes: Int32Array;
}

const LONGEST_MINUTES = 120;

export const newTripSurvey = (): TripSurvey => ({
  byHour: new Int32Array(24),
  byMinutes: new Int32Array(LONGEST_MINUTES + 1),
});

export function reportTrips(run: Run, input: Input, surveys: readonly TripSurvey[]): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { trips, plates, trip_reads, lone_reads }] = [report, run.ledger.counts];
  const chart = (title: string, caption: string, x: string, name: keyof TripSurvey): Section => {
    const counts = Array.from(newTripSurvey()[name], (_, bin) =>
      sum(surveys.map((survey) => survey[name][bin])),
    );
    return {
      title,
      caption,
      isHalf: true,
      view: { kind: 'histogram', x, y: say('Trips'), from: 0, width: 1, counts },
    };
  };
  report.tell('plates trips', [input], {
    title: say('Trips past the cameras'),
    headline: say`${formatCount(trip_reads)} reads make ${plural(trips, 'trip')}.`,
    figures: [
      [say('Trips'), trips],
      [say('Plates read'), plates],
      [say('Reads in no trip'), lone_reads],
    ],
    sections:
      trips === 0
        ? []
        : [
            chart(
              say('When trips start'),
              say('By the first camera of each trip.'),
              say('Hour of the day'),
              'byHour',
            ),
            chart(
              say('How long they take'),
              say`From the first camera to the last. The last bar has all of ${LONGEST_MINUTES} minutes or more.`,
              say('Minutes'),
              'byMinutes',
            ),
          ],
  });
}

/** Over all intervals. `slow` is the 85th percentile of the seconds. */
export interface TimedSection {
  readonly from: number;
  readonly to: number;
  readonly drives: number;
  readonly seconds: number;
  readonly slow: number;
  readonly speed: number;
}

const SHOWN_SECTIONS = 2000;

export const busiest = (sections: readonly TimedSection[], names: readonly string[]): TimedSection[] =>
  sections
    .toSorted(
      (a, b) =>
        b.drives - a.drives ||
        compareText(names[a.from], names[b.from]) ||
        compareText(names[a.to], names[b.to]),
    )
    .slice(0, SHOWN_SECTIONS);

/** The share of the sections that the map marks as slow. */
const SLOWEST_SHARE = 0.2;

export function reportTimes(
  run: Run,
  input: Input,
  { names, roads }: CheckedParams,
  listed: readonly Listed[],
  all: readonly TimedSection[],
): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { sections, drives, stopped_drives, doubtful_drives }, shown] = [
    report,
    run.ledger.counts,
    busiest(all, names),
  ];
  const places: Listed['places'] = new Map();
  for (const own of listed) for (const [camera, [x, y]] of own.places) notePlace(places, camera, x, y);
  const placeOf = (camera: number): readonly number[] =>
    places.get(camera) ?? roads.positions[camera].slice(0, 2);
  const columns = [
    say('From'),
    say('To'),
    say('Drives'),
    say('Median (s)'),
    say('85th percentile (s)'),
    say('Speed (km/h)'),
  ];
  const cellsOf = (one: TimedSection): Cell[] => [
    names[one.from],
    names[one.to],
    one.drives,
    ...[one.seconds, one.slow, one.speed].map((value) => (Number.isNaN(value) ? null : Math.round(value))),
  ];
  const lines = shown
    .filter(({ speed }) => !Number.isNaN(speed))
    .sort((a, b) => a.speed - b.speed)
    .map((one) => ({
      paths: [bowed([...placeOf(one.from), ...placeOf(one.to)], roads.planar, 0.08)],
      weight: 0.5 * Math.sqrt(one.drives / shown[0].drives),
      cells: cellsOf(one),
    }));
  const cameras = [
    ...new Set(shown.filter(({ speed }) => !Number.isNaN(speed)).flatMap(({ from, to }) => [from, to])),
  ].map((camera) => ({ paths: [[...placeOf(camera)]], label: names[camera] }));
  const [slowCount, top] = [
    Math.floor(SLOWEST_SHARE * lines.length),
    topOf(say, shown.length, sections, say('busiest')),
  ];
  const map: Section = {
    title: say('Where traffic is slow'),
    caption:
      top + say('Each line joins two cameras, and is wider for more drives. The slowest fifth are orange.'),
    view: mapOf(roads.planar, [
      {
        name: say('Other sections'),
        shape: 'line',
        tone: 'main',
        columns,
        direction: 'flow',
        items: lines.slice(slowCount),
      },
      {
        name: say('Slowest'),
        shape: 'line',
        tone: 'second',
        columns,
        direction: 'flow',
        items: lines.slice(0, slowCount),
      },
      { name: say('Cameras'), shape: 'point', tone: 'muted', items: cameras },
    ]),
  };
  const table: Section = {
    title: say('The busiest sections'),
    caption:
      top + say('Times are over the whole input. Speeds are in a straight line, so cars drive faster.'),
    view: { kind: 'table', columns, items: shown.map((one) => ({ cells: cellsOf(one) })) },
  };
  report.tell('plates times', [input], {
    title: say('Travel times between cameras'),
    headline: say`${plural(sections, 'section')} timed from ${plural(drives, 'drive')}.`,
    figures: [
      [say('Sections'), sections],
      [say('Drives'), drives],
      [say('Left out as stops'), stopped_drives],
      [say('Left out as doubtful'), doubtful_drives],
    ],
    sections: [...(lines.length > 0 ? [map] : []), ...(shown.length > 0 ? [table] : [])],
  });
}
