import { kernel } from '../../../engine/engine.js';
import { KeyedWriter, type PayloadField } from '../../../table/keyed.js';
import type { TablePiece } from '../../../table/reader.js';
import { newInts } from '../../../columns/workspace.js';
import type { OpenedReads } from '../read/open.js';
import { TYPE_BITS } from '../read/plate.js';
import { PlateReader, type ReadPlatesParams, type ReadPlatesResult } from '../read/plate-reader.js';
import { TrailCollector, type TrailRead } from '../trail.js';

// Reads go to the partition of their plate, whatever its type, so that those with no type meet the others.

export const RECORDS = 'reads';

/** What a record holds after its time, and the word of its camera and type, in this order. */
export interface Carried {
  readonly positions: boolean;
  readonly looks: boolean;
  readonly ids: boolean;
}

export function carriedBy({ sources, hasPositions }: OpenedReads): Carried {
  const has = (...roles: string[]): boolean =>
    sources.some(({ plan }) => roles.some((role) => role in plan.cells));
  return {
    positions: hasPositions,
    looks: has('make', 'colour', 'confidence'),
    ids: has('read'),
  };
}

function packCodes(cameras: Int32Array, types: Int32Array, count: number, words: Int32Array): void {
  for (let row = 0; row < count; row++) words[row] = (cameras[row] << TYPE_BITS) | types[row];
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
    const words = newInts(reader.table.rows.capacity);
    const payload: PayloadField[] = [
      [reader.times.values, 8],
      [words, 4],
    ];
    if (carried.positions) payload.push(...reader.positions.map(({ values }): PayloadField => [values, 8]));
    if (carried.looks) payload.push([reader.looks, 4]);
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
      packCodes(reader.cameras.codes, reader.types.codes, rows.count, words);
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return { ...reader.finish(), trail: trail?.reads ?? [] };
  },
);
