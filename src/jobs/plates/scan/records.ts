import { record, type RecordLayout } from '../../../columns/record.js';
import { kernel } from '../../../engine/engine.js';
import { KeyedWriter } from '../../../table/keyed.js';
import type { TablePiece } from '../../../table/reader.js';
import { newInts } from '../../../columns/workspace.js';
import type { OpenedReads } from '../read/open.js';
import { TYPE_BITS } from '../read/plate.js';
import { PlateReader, type ReadPlatesParams, type ReadPlatesResult } from '../read/plate-reader.js';
import { TrailCollector, type TrailRead } from '../trail.js';

// Reads go to the partition of their plate, whatever its type, so that those with no type meet the others.

export const RECORDS = 'reads';

/** What the input has, of the things that a record may hold. */
export interface Carried {
  readonly positions: boolean;
  readonly looks: boolean;
  readonly ids: boolean;
}

/** `codes` has the camera above the plate's type. The id, if there is one, follows as text. */
export const readRecord = ({
  positions,
  looks,
}: Carried): RecordLayout<'time' | 'codes' | 'x' | 'y' | 'looks'> =>
  record({
    time: 'float64',
    codes: 'int32',
    x: positions && 'float64',
    y: positions && 'float64',
    looks: looks && 'int32',
  });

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
    const [x, y] = reader.positions.map(({ values }) => values);
    const trail = params.trail === undefined ? undefined : new TrailCollector(reader, params.trail);
    const { rows, kept, rawShift, listsRejects } = reader.table;
    const sent = { rows, rawShift, listsRejects, kept: params.onlyTrail ? trail!.matches : kept };
    const writer = new KeyedWriter(task, sent, partitions, {
      key: reader.plates,
      payload: readRecord(carried),
      columns: { time: reader.times.values, codes: words, x, y, looks: reader.looks },
      texts: carried.ids ? [reader.ids] : [],
    });
    while (reader.next()) {
      trail?.addBatch();
      packCodes(reader.cameras.codes, reader.types.codes, rows.count, words);
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return { ...reader.finish(), trail: trail?.reads ?? [] };
  },
);
