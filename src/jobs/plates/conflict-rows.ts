import { hash } from 'node:crypto';
import { Texts } from '../../columns/texts.js';
import { SECOND } from '../../columns/time/units.js';
import { columnsOf } from '../../command/spec.js';
import type { OutputColumn, RowEncoder } from '../../formats/encode/encoder.js';
import type { Network, Sighting } from './network.js';
import { splitKey } from './read/plate.js';
import { PLATES_SCAN } from './specs.js';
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

export const conflictColumns = (timeType: TimeType): OutputColumn[] => columnsOf(PLATES_SCAN, timeType);

export const placeOf = (names: readonly string[], { camera, x, y }: Sighting): string =>
  camera >= 0 ? names[camera] : `${x} ${y}`;

// The letter keeps a spreadsheet from taking it for a number.
const idOf = (keyJson: string, from: string, to: string): string =>
  `c${hash('sha256', `[${keyJson},[${from},${to}]]`).slice(0, 20)}`;

export function conflictId(names: readonly string[], key: string, ...reads: [Read, Read]): string {
  const [from, to] = reads.map((read) => JSON.stringify([read.id, placeOf(names, read), read.time]));
  return idOf(JSON.stringify(key), from, to);
}

/** Writes conflicts as rows. One plate may have a million, so what they share is made once. */
export class ConflictWriter {
  private vehicle = { key: '', json: '', parts: Texts.from([]) };
  private readonly cameras: { json: string; name: Texts }[] = [];
  /** A conflict often begins at the read where the one before it ended. */
  private readonly last = { id: '', camera: -1, time: NaN, facts: '' };

  constructor(
    private readonly row: RowEncoder,
    private readonly network: Network,
    private readonly names: readonly string[],
  ) {}

  write(key: string, from: Read, to: Read, verdict: Verdict): void {
    const { row, network } = this;
    if (key !== this.vehicle.key)
      this.vehicle = { key, json: JSON.stringify(key), parts: Texts.from(splitKey(key)) };
    const { json, parts } = this.vehicle;
    row.string(idOf(json, this.factsOf(from), this.factsOf(to)));
    row.text(parts, 0).text(parts, parts.byteLength(1) > 0 ? 1 : undefined);
    this.writeRead(from);
    this.writeRead(to);
    const distance = network.distance(from, to);
    const speed = (3.6 * distance * SECOND) / (to.time - from.time + network.rule.slack);
    row
      .decimal(distance, 2)
      .decimal(Number.isFinite(speed) ? speed : NaN, 2)
      .string(verdict)
      .end();
  }

  private camera(number: number): { json: string; name: Texts } {
    const name = this.names[number];
    return (this.cameras[number] ??= { json: JSON.stringify(name), name: Texts.from([name]) });
  }

  /** What a conflict's id takes from a read: `[id, place, time]` in JSON. */
  private factsOf(read: Read): string {
    const { id, camera, time } = read;
    const { last } = this;
    if (camera >= 0 && camera === last.camera && time === last.time && id === last.id) return last.facts;
    const place = camera < 0 ? `"${placeOf(this.names, read)}"` : this.camera(camera).json;
    last.id = id;
    last.camera = camera;
    last.time = time;
    return (last.facts = `[${JSON.stringify(id)},${place},${time}]`);
  }

  private writeRead(read: Read): void {
    const { row } = this;
    row.string(read.id);
    if (read.camera < 0) row.string(placeOf(this.names, read));
    else row.text(this.camera(read.camera).name, 0);
    row.time(read.time);
  }
}
