import { ByteBuffer } from '../../../columns/bytes.js';
import { RowEncoder } from '../../../formats/encode/encoder.js';
import type { Sink } from '../../../formats/sink.js';
import { textColumns } from '../conflict-rows.js';
import { Network, type Roads, type Sighting } from '../network.js';
import { parseRule } from '../options.js';
import { PLATE_TYPE, type Vehicle } from './fleet.js';

/** The cloned plates, and how often the two cars conflict by the default rule. */
export class Truth {
  private readonly network: Network;
  private readonly clones = new Map<string, { conflicts: number; last?: Sighting & { vehicle: Vehicle } }>();

  constructor(roads: Roads, clones: readonly Vehicle[]) {
    this.network = new Network(roads, parseRule({}));
    for (const { plate } of clones) this.clones.set(plate, { conflicts: 0 });
  }

  /** For reads with the right plate and the right time, in order. */
  note(vehicle: Vehicle, camera: number, time: number): void {
    const clone = this.clones.get(vehicle.plate);
    if (!clone) return;
    const read = { vehicle, camera, time, x: NaN, y: NaN, looks: 0 };
    if (clone.last && clone.last.vehicle !== vehicle && this.network.conflicts(clone.last, read))
      clone.conflicts++;
    clone.last = read;
  }

  async write(sink: Sink): Promise<void> {
    const format = sink.format([
      ...textColumns('plate', 'plate_type'),
      { name: 'conflicts', type: 'integer' },
    ]);
    const out = new ByteBuffer();
    const row = new RowEncoder(out, format);
    for (const [plate, { conflicts }] of this.clones)
      row.string(plate).string(PLATE_TYPE).integer(conflicts).end();
    await sink.write(format, [out.contents()]);
  }
}
