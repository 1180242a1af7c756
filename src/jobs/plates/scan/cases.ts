import { Clock } from '../../../columns/time/clock.js';
import { DAY } from '../../../columns/time/units.js';
import type { Read } from '../conflict-rows.js';
import { STRAY } from '../score/divide.js';
import { differing } from '../score/looks.js';
import { JUMP, type Scored } from '../score/score.js';
import type { CheckedTracks } from './conflicts.js';
import type { Judge } from './suspects.js';

/** So many reads on each side of a case's strongest step are shown. */
const SHOWN_READS = 100;

/** Two reads in a row, one of each car. */
export interface Step {
  readonly from: Read;
  readonly to: Read;
  /** NaN if a position is not known. */
  readonly metres: number;
  /** The time between them once wrong clocks are corrected, and the least that any car needs, or NaN. */
  readonly gap: number;
  readonly least: number;
}

export interface Case {
  readonly vehicle: number;
  readonly key: string;
  readonly score: number;
  /** Of the steps from one car to the other, those that no car could make, and those that few do. */
  readonly conflicts: { count: number; strongest?: Step };
  readonly jumps: { count: number; strongest?: Step };
  /** If the cars look unlike: each one's look, its reads that show it, and the first of those. */
  readonly looks?: { look: number; count: number; first: Read }[];
  /** How often the plate goes from one car to the other. */
  readonly changes: number;
  readonly days: number;
  readonly times: [first: number, last: number];
  /** By read of the block that was weighed, its car. Any other among them was a misread. */
  readonly cars: [read: number, car: number][];
  readonly range: [start: number, end: number];
  /** Those around the strongest step, with their cars from 1. */
  readonly reads: (Read & { car: number })[];
}

/** The evidence in the reads that the judge has just weighed. */
export function caseOf(
  { track, scorer }: Judge,
  tracks: CheckedTracks,
  vehicle: number,
  { score, cars, looks }: Scored,
  zone?: string,
): Case {
  const readAt = (at: number): Read => ({
    ...track.sighting(at),
    // As its camera wrote it, so that the record can be found.
    time: tracks.times[track.reads[at]],
    id: tracks.ids.count > 0 ? tracks.ids.string(track.reads[at]) : '',
  });
  const own = [...cars.keys()].filter((at) => cars[at] !== STRAY);
  const changes = own.slice(1).flatMap((to, at) => {
    const from = own[at];
    return cars[from] === cars[to]
      ? []
      : [{ from, to, lift: scorer.steps.lift(track, from, to), square: track.squareBetween(from, to) || 0 }];
  });
  const speedOf = ({ from, to, square }: (typeof changes)[0]): number =>
    Math.sqrt(square) / (track.times[to] - track.times[from] + track.network.rule.slack);
  const conflicts = changes
    .filter(({ lift }) => lift === -Infinity)
    .sort((a, b) => speedOf(b) - speedOf(a) || 0);
  const rare = changes
    .filter(({ lift }) => lift > -Infinity)
    .sort((a, b) => a.lift - b.lift || b.square - a.square);
  const isUnlike = differing(...looks).length > 0;
  // Where no one step stands out, all of them made the score.
  const clear = rare.filter(({ lift }) => lift < JUMP);
  const jumps = clear.length + conflicts.length > 0 || isUnlike ? clear : rare;
  const evidenceOf = (steps: typeof changes): Case['jumps'] => {
    const [from, to] = steps.length > 0 ? [readAt(steps[0].from), readAt(steps[0].to)] : [];
    return {
      count: steps.length,
      strongest: from &&
        to && {
          from,
          to,
          metres: track.network.distance(from, to),
          gap: track.times[steps[0].to] - track.times[steps[0].from],
          least: track.network.leastTime(from, to),
        },
    };
  };
  const [clock, telling] = [
    new Clock(zone),
    (isUnlike ? changes : [...conflicts, ...jumps]).toSorted((a, b) => a.to - b.to),
  ];
  const middle = own.indexOf([...conflicts, ...jumps, ...changes][0].to);
  return {
    vehicle,
    key: tracks.keys.string(vehicle),
    score,
    conflicts: evidenceOf(conflicts),
    jumps: evidenceOf(jumps),
    looks: isUnlike
      ? looks.map((look, car) => {
          const showing = own.filter(
            (at) => cars[at] === car && differing(track.looks[at], look).length === 0,
          );
          return { look, count: showing.length, first: readAt(showing.at(0) ?? cars.indexOf(car)) };
        })
      : undefined,
    changes: changes.length,
    days: new Set(telling.map(({ to }) => Math.floor(clock.local(track.times[to]) / DAY))).size,
    times: [readAt(telling[0].from).time, readAt(telling.at(-1)!.to).time],
    cars: own.map((at) => [track.reads[at], cars[at]]),
    range: [
      Math.min(...track.reads.subarray(0, track.count)),
      Math.max(...track.reads.subarray(0, track.count)) + 1,
    ],
    reads: own
      .slice(Math.max(0, middle - SHOWN_READS), middle + SHOWN_READS)
      .map((at) => ({ ...readAt(at), car: cars[at] + 1 })),
  };
}
