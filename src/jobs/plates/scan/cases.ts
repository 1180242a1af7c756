import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { HOUR } from '../../../columns/time/units.js';
import type { OutputColumn } from '../../../formats/encode/encoder.js';
import type { SortedWriter } from '../../../formats/encode/sorted.js';
import { plural } from '../../../wording.js';
import { textColumns, type TimeType } from '../conflict-rows.js';
import type { Sighting } from '../network.js';
import { splitKey } from '../read/plate.js';
import type { CheckedTracks } from './conflicts.js';
import { contextOf, type Judged } from './suspects.js';
import { sightingsOf } from './tracks.js';

export const caseColumns = (timeType: TimeType): OutputColumn[] => [
  ...textColumns('plate', 'plate_type'),
  ...['score', 'conflicts', 'days'].map((name): OutputColumn => ({ name, type: 'integer' })),
  ...['first_time', 'last_time'].map((name) => ({ name, type: timeType })),
  ...textColumns('reason'),
];

/** A longer journey proves no more. */
const MOST_CAMERAS = 5;

/** How far a case's reads reach on each side of its strongest conflict. */
const [REACH, MOST_READS] = [2 * HOUR, 100];

export interface Case {
  readonly key: string;
  readonly score: number;
  readonly conflicts: number;
  readonly days: number;
  readonly times: [first: number, last: number];
  /** How many cameras each of two journeys passed, or 0 if there are no such two. */
  readonly cameras: number;
  readonly differing: string[];
  readonly reason: string;
  readonly reads: Sighting[];
}

const strengthOf = ({ cameras, differing }: Judged): number =>
  Math.min(cameras, MOST_CAMERAS) + differing.length;

/** `clones` are a vehicle's conflicts with that verdict. Each day counts once, by its strongest. */
export function caseOf(
  tracks: CheckedTracks,
  vehicle: number,
  clones: readonly Judged[],
): Omit<Case, 'conflicts'> {
  const byDay = new Map<number, number>();
  for (const one of clones) byDay.set(one.day, Math.max(byDay.get(one.day) ?? 0, strengthOf(one)));
  const journeys = clones.filter(({ recurs }) => !recurs);
  const cameras = journeys.reduce((most, one) => Math.max(most, one.cameras), 0);
  const differing = ['make', 'colour'].filter((look) => clones.some((one) => one.differing.includes(look)));
  const reason = [
    journeys.length > 0
      ? `Two journeys at once, each past ${cameras} cameras or more`
      : 'Conflicts that no camera or look-alike plate explains',
    ...(byDay.size > 1 ? [`on ${plural(byDay.size, 'day')}`] : []),
    ...(differing.length > 0 ? [`the cars differ in ${differing.join(' and ')}`] : []),
  ].join('; ');
  const { at, from, to } = clones.reduce((best, one) => (strengthOf(one) > strengthOf(best) ? one : best));
  return {
    key: tracks.keys.string(vehicle),
    score: sum(byDay.values()),
    days: byDay.size,
    times: [clones[0].from.time, clones.at(-1)!.to.time],
    cameras,
    differing,
    reason,
    reads: sightingsOf(tracks, ...contextOf(tracks, vehicle, at, MOST_READS)).filter(
      ({ time }) => time >= from.time - REACH && time <= to.time + REACH,
    ),
  };
}

export function writeCase(writer: SortedWriter, { key, score, conflicts, days, times, reason }: Case): void {
  writer.key
    .number(-score)
    .number(-conflicts)
    .text(Texts.from([key]), 0);
  for (const part of splitKey(key)) writer.row.string(part);
  writer.row
    .integer(score)
    .integer(conflicts)
    .integer(days)
    .time(times[0])
    .time(times[1])
    .string(reason)
    .end();
  writer.add();
}
