import { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import { distanceFor } from '../../../geo/distance.js';
import type { Say } from '../../../language/say.js';
import { type DrawnLayer, mapOf } from '../../../report/marks.js';
import type { Scatter, Section } from '../../../report/model.js';
import { timeHeading, timeText } from '../../../report/report.js';
import type { FaultyCamera } from '../clocks/faulty.js';
import { placeOf } from '../conflict-rows.js';
import type { Roads, Sighting } from '../network.js';
import type { Wording } from '../scan/case-rows.js';

// A plate's reads on a map, and by time and distance.

export interface Trail {
  readonly plate: string;
  readonly reads: readonly Sighting[];
  /** Each read's vehicle, from 1. */
  readonly numbers: readonly number[];
  /** Where among the reads those are that are called A and B. */
  readonly marked: readonly number[];
  /** Which reads these are, and what they show. */
  readonly lead: string;
  readonly finding: string;
}

export const LETTERS = 'ABCDEF';

/** At the time that it really had, if its camera's clock was steadily wrong. */
export const corrected = <Read extends Sighting>(faulty: readonly FaultyCamera[], read: Read): Read => ({
  ...read,
  time: read.time - (faulty.find(({ camera }) => camera === read.camera)?.offset ?? 0),
});

/** What a reader must know of the cameras of some reads. */
export const cautionsOn = (say: Say, faulty: readonly FaultyCamera[], reads: readonly Sighting[]): string =>
  faulty
    .filter(({ camera }) => reads.some((read) => read.camera === camera))
    .map(({ name, offset }) =>
      offset === undefined
        ? say` Take care: the clock or position of ${name} is in doubt.`
        : offset > 0
          ? say` The clock of ${name} was ${offset / SECOND} s ahead.`
          : say` The clock of ${name} was ${-offset / SECOND} s behind.`,
    )
    .join('');

export const timeIn = ({ timeType, zone }: Wording, time: number): string =>
  timeType === 'seconds' ? String(time / SECOND) : timeText(new Clock(zone), time);

export function trailSections(
  say: Say,
  wording: Wording & { roads: Roads; faulty: readonly FaultyCamera[] },
  { plate, reads, numbers, marked, lead, finding }: Trail,
): Section[] {
  const { roads, names, zone, timeType } = wording;
  const [clock, between] = [new Clock(zone), distanceFor(roads.planar)];
  const positionOf = ({ x, y, camera }: Sighting): number[] =>
    Number.isNaN(x) ? (roads.positions[camera]?.slice(0, 2) ?? []) : [x, y];
  const isPlaced = (read: Sighting): boolean => positionOf(read).length > 0;
  const times = reads.map(({ time }) =>
    timeType === 'seconds' ? String(time / SECOND) : timeText(clock, time),
  );
  const nameOf = (vehicle: number): string => say`Vehicle ${vehicle}`;
  const columns = [say('Camera'), timeHeading(say('Time'), timeType, zone)];
  const vehicles = [...new Set(numbers)].sort((a, b) => a - b);
  const layers = vehicles.flatMap((vehicle): DrawnLayer[] => {
    const own = [...reads.keys()].filter((at) => numbers[at] === vehicle && isPlaced(reads[at]));
    const [name, tone] = [nameOf(vehicle), vehicle - 1];
    const steps = own
      .slice(1)
      .map((to, at) => ({ paths: [[own[at], to].flatMap((read) => positionOf(reads[read]))], weight: 0.1 }));
    const points = own.map((at) => ({
      paths: [positionOf(reads[at])],
      weight: 0.1,
      label:
        reads[at].camera < 0 || marked.some((own) => reads[own].camera === reads[at].camera)
          ? undefined
          : names[reads[at].camera],
      cells: [placeOf(names, reads[at]), times[at]],
    }));
    return [
      { name, tone, shape: 'line', direction: 'flow', items: steps },
      { name, tone, shape: 'point', columns, items: points },
    ];
  });
  const stressed = marked.flatMap((at, letter) => {
    const cells = [placeOf(names, reads[at]), times[at]];
    return isPlaced(reads[at])
      ? [{ paths: [positionOf(reads[at])], weight: 0.5, cells, label: `${LETTERS[letter]} ${cells[0]}` }]
      : [];
  });
  const map = mapOf(roads.planar, [
    ...layers,
    { name: say('A and B'), tone: 6, shape: 'point', columns, items: stressed },
  ]);

  // Without positions, cameras are told apart by the order in which they first saw the plate.
  const [arePlaced, cameras] = [reads.every(isPlaced), [...new Set(reads.map(({ camera }) => camera))]];
  const [x, y] = positionOf(reads[marked.at(0) ?? 0]);
  // Two places at one distance need not be near each other, so a line through them would show meetings that never were.
  const items = [...reads.keys()].sort((a, b) => numbers[a] - numbers[b]);
  const pointOf = (at: number): Scatter['items'][number] => {
    const [read, [ownX, ownY]] = [reads[at], positionOf(reads[at])];
    const away = arePlaced
      ? Math.round(between(x, y, ownX, ownY) / 10) / 100
      : cameras.indexOf(read.camera) + 1;
    return [
      timeType === 'seconds' ? read.time / SECOND : clock.local(read.time) / 1000,
      away,
      nameOf(numbers[at]),
      `${placeOf(names, read)}\n${times[at]}`,
    ];
  };
  const distance = marked.length > 0 ? say('Distance from A (km)') : say('Distance from the first read (km)');
  const view: Scatter = {
    kind: 'scatter',
    isTime: timeType !== 'seconds',
    x: columns[1],
    y: arePlaced ? distance : say('Camera, in order of appearance'),
    marked: marked.map((at, letter) => [items.indexOf(at), LETTERS[letter]]),
    items: items.map(pointOf),
  };
  const [chart, period] = [
    { title: say`${plate}: time and distance`, isHalf: true, view },
    `${times[0]} – ${times.at(-1)}`,
  ];
  const caption =
    say`${lead}, ${period}.` +
    (wording.faulty.some(({ camera, offset }) => offset && reads.some((read) => read.camera === camera))
      ? say(' Wrong clocks are corrected here.')
      : '');
  return map
    ? [
        { title: say`${plate}: trails`, caption, isHalf: true, view: map },
        { ...chart, caption: finding },
      ]
    : [{ ...chart, caption: `${caption} ${finding}` }];
}
