import { kernel } from '../../engine/engine.js';
import { KeyedWriter, type PayloadField } from '../../table/keyed.js';
import type { TablePiece } from '../../table/reader.js';
import type { OpenedReads } from '../reads/open.js';
import { PlateReader, type ReadPlatesParams, type ReadPlatesResult } from '../reads/plate-reader.js';
import { TrailCollector, type TrailRead } from '../trail.js';

// Reads go to the partition of their plate, whatever its type, so that those with no type meet the others.

export const RECORDS = 'reads';

/** What a record holds after its time and its camera, in this order. */
export interface Carried {
  readonly positions: boolean;
  readonly looks: boolean;
  readonly types: boolean;
  readonly ids: boolean;
}

export function carriedBy({ sources, hasPositions }: OpenedReads): Carried {
  const has = (...roles: string[]): boolean =>
    sources.some(({ plan }) => roles.some((role) => role in plan.cells));
  return {
    positions: hasPositions,
    looks: has('make', 'colour', 'confidence'),
    types: has('plate_type'),
    ids: has('read'),
  };
}

interface PartitionParams extends ReadPlatesParams {
  readonly partitions: number;
  readonly carried: Carried;
  readonly trail?: string;
  /** The reads of other plates are of no further use. */
  readonly onlyTrail?: boolean;
}

export const partitionReads = kernel<PartitionParams, ReadPlatesResult & { trail: TrailRead[] }, TablePiece>(
  import.meta.url,
  'partitionReads',
  (params) => (task, piece) => {
    const { carried, partitions } = params;
    const reader = new PlateReader(task, piece, params);
    const payload: PayloadField[] = [
      [reader.times.values, 8],
      [reader.cameras.codes, 4],
    ];
    if (carried.positions) payload.push(...reader.positions.map(({ values }): PayloadField => [values, 8]));
    if (carried.looks) payload.push([reader.looks, 4]);
    if (carried.types) payload.push([reader.types.codes, 4]);
    const trail = params.trail === undefined ? undefined : new TrailCollector(reader, params.trail);
    const { rows, kept, rawShift } = reader.table;
    const writer = new KeyedWriter(
      task,
      { rows, rawShift, kept: params.onlyTrail ? trail!.matches : kept },
      reader.plates,
      payload,
      partitions,
      carried.ids ? [reader.ids] : [],
    );
    while (reader.next()) {
      trail?.addBatch();
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return { ...reader.finish(), trail: trail?.reads ?? [] };
  },
);
