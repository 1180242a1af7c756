import { sum } from '../../columns/sort.js';
import type { OutputColumn } from '../../table/encoder.js';
import type { SortedWriter } from '../../table/sorted.js';
import { plural } from '../../table/units.js';
import { textColumns, type TimeType } from '../conflict-rows.js';
import { splitKey } from '../reads/plate.js';
import type { Tracks } from './tracks.js';
import type { Judged } from './suspects.js';

export const caseColumns = (timeType: TimeType): OutputColumn[] => [
  ...textColumns('plate', 'plate_type'),
  ...['score', 'conflicts', 'days'].map((name): OutputColumn => ({ name, type: 'integer' })),
  ...['first_time', 'last_time'].map((name) => ({ name, type: timeType })),
  ...textColumns('reason'),
];

/** A longer journey proves no more. */
const MOST_CAMERAS = 5;

function reasonOf(clones: readonly Judged[], days: number): string {
  const journeys = clones.filter(({ recurs }) => !recurs);
  const cameras = journeys.reduce((most, { cameras }) => Math.max(most, cameras), 0);
  const differing = ['make', 'colour'].filter((look) => clones.some((one) => one.differing.includes(look)));
  return [
    journeys.length > 0
      ? `Two journeys at once, each past ${cameras} cameras or more`
      : 'Conflicts that no camera or look-alike plate explains',
    ...(days > 1 ? [`on ${plural(days, 'day')}`] : []),
    ...(differing.length > 0 ? [`the cars differ in ${differing.join(' and ')}`] : []),
  ].join('; ');
}

/** `clones` are a vehicle's conflicts with that verdict. Each day counts once, by its strongest. */
export function writeCase(
  writer: SortedWriter,
  { keys }: Tracks,
  vehicle: number,
  clones: readonly Judged[],
): void {
  const byDay = new Map<number, number>();
  for (const { day, cameras, differing } of clones)
    byDay.set(day, Math.max(byDay.get(day) ?? 0, Math.min(cameras, MOST_CAMERAS) + differing.length));
  const score = sum(byDay.values());
  const { key, row } = writer;
  key.number(-score).number(-clones.length).text(keys, vehicle);
  for (const part of splitKey(keys.string(vehicle))) row.string(part);
  row.integer(score).integer(clones.length).integer(byDay.size);
  row.time(clones[0].from.time).time(clones.at(-1)!.to.time).string(reasonOf(clones, byDay.size)).end();
  writer.add();
}
