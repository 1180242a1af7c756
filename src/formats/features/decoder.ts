import type { Piece } from '../../engine/engine.js';
import {
  BadGeometry,
  type Geometry,
  geometryOf,
  MAX_VERTICES,
  typeNumber,
  vertexCount,
} from '../../geo/geometry.js';
import type { SourceFeature, Value } from './layer.js';
import { recordsIn } from './records.js';

// How a task reads the features of its split. A format's `openPart` gives a `Decode`, and a split with no part holds records.

/** Each feature is good until the next is asked for. */
export type Decode = (bytes: Uint8Array) => Iterable<SourceFeature>;

export const featuresIn = ({
  bytes,
  part = recordsIn,
}: Pick<Piece<unknown>, 'bytes' | 'part'>): Iterable<SourceFeature> => (part as Decode)(bytes);

const isPlaced = ([position]: number[][]): boolean => !position.every(Number.isNaN);

/** A point of NaN is how binary formats write an empty one. */
function withoutEmptyPoints(points: Geometry): Geometry | undefined {
  const { parts, zm } = points;
  if (parts.every(isPlaced)) return points;
  const ordinates = zm?.filter((_, at) => isPlaced(parts[at]));
  return geometryOf(typeNumber(points), parts.filter(isPlaced), ordinates);
}

/** What `read` gives, or the reason that it cannot be used. */
export function geometryOrFault(read: () => Geometry | undefined): Geometry | undefined | { fault: string } {
  try {
    const geometry = read();
    if (geometry && vertexCount(geometry.parts) > MAX_VERTICES) return { fault: 'too_many_vertices' };
    return geometry?.dimension === 0 ? withoutEmptyPoints(geometry) : geometry;
  } catch (error) {
    if (error instanceof BadGeometry) return { fault: error.message };
    // A length in the file points past its end.
    if (error instanceof RangeError) return { fault: 'bad_geometry' };
    throw error;
  }
}

/** `values` is called after `read`. */
export function decodedFeature(
  row: number,
  read: () => Geometry | undefined,
  values: () => Value[],
  wkt?: string,
): SourceFeature {
  const cell = geometryOrFault(read);
  const geometry = (): Geometry | undefined => {
    if (cell && 'fault' in cell) throw new BadGeometry(cell.fault);
    return cell;
  };
  return { row, wkt, geometry, values };
}
