import { hash } from 'node:crypto';
import type { OutputColumn, RowEncoder } from '../table/encoder.js';
import { SECOND } from '../table/units.js';
import type { Network, Sighting } from './network.js';
import { splitKey } from './reads/plate.js';
import type { Verdict } from './verdicts/verdict.js';

export interface Conflict {
  /** Depends only on the two reads. */
  id: string;
  plate: string;
  plate_type: string | null;
  from_read: string | null;
  /** Its position, for a read that names no camera. */
  from_camera: string;
  from_time: string | number;
  to_read: string | null;
  to_camera: string;
  to_time: string | number;
  /** Missing between cameras with no positions. */
  distance_m: number | null;
  /** With the clock slack added to the time. */
  speed_kmh: number | null;
  verdict: Verdict;
}

/** A sighting with the id of its record, which may be empty. */
export interface Read extends Sighting {
  id: string;
}

export type TimeType = 'time' | 'seconds';

export const textColumns = (...names: string[]): OutputColumn[] =>
  names.map((name) => ({ name, type: 'text' }));

export const conflictColumns = (timeType: TimeType): OutputColumn[] => [
  ...textColumns('id', 'plate', 'plate_type'),
  ...['from', 'to'].flatMap((end) => [
    ...textColumns(`${end}_read`, `${end}_camera`),
    { name: `${end}_time`, type: timeType },
  ]),
  { name: 'distance_m', type: 'decimal' },
  { name: 'speed_kmh', type: 'decimal' },
  ...textColumns('verdict'),
];

export const placeOf = (names: readonly string[], { camera, x, y }: Sighting): string =>
  camera >= 0 ? names[camera] : `${x} ${y}`;

export function writeConflict(
  row: RowEncoder,
  network: Network,
  names: readonly string[],
  key: string,
  reads: readonly [Read, Read],
  verdict: Verdict,
): void {
  const [from, to] = reads;
  const facts = reads.map((read) => [read.id, placeOf(names, read), read.time]);
  // The letter keeps a spreadsheet from taking it for a number.
  row.string(`c${hash('sha256', JSON.stringify([key, facts])).slice(0, 20)}`);
  for (const part of splitKey(key)) row.string(part);
  for (const read of reads) row.string(read.id).string(placeOf(names, read)).time(read.time);
  const distance = network.distance(from, to);
  const speed = (3.6 * distance * SECOND) / (to.time - from.time + network.rule.slack);
  row
    .decimal(distance, 2)
    .decimal(Number.isFinite(speed) ? speed : NaN, 2)
    .string(verdict)
    .end();
}
