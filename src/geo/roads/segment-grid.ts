import { combine, mix } from '../../columns/bytes.js';
import { IntList } from '../../columns/lists.js';
import { accumulate, clamp, powerOfTwoAtLeast } from '../../columns/sort.js';
import { type Lines, metresEast, metresNorth } from './lines.js';

// Each segment is filed under every cell that it comes within a radius of, so a search reads one cell. Cells are
// hashed to buckets, since roads may lie in towns that are far apart. A segment is known by its first vertex.

export interface SegmentGrid {
  /** In the units of the positions. */
  readonly cellSide: number;
  /** Bucket `b` has `segments[buckets[b] .. buckets[b + 1]]`, in rising order. One may come twice. */
  readonly buckets: Int32Array;
  readonly segments: Int32Array;
}

const LEAST_SIDE_METRES = 100;

const hashOf = (column: number, row: number): number => mix(combine(mix(column | 0), row | 0));

export const bucketAt = ({ cellSide, buckets }: SegmentGrid, x: number, y: number): number =>
  hashOf(Math.floor(x / cellSide), Math.floor(y / cellSide)) & (buckets.length - 2);

/** Adds the hash of each cell that lies within a reach of the segment, along either axis. */
function addCells(
  hashes: IntList,
  xy: Float64Array,
  at: number,
  side: number,
  east: number,
  north: number,
): void {
  const x = xy[at];
  const y = xy[at + 1];
  const dx = xy[at + 2] - x;
  const dy = xy[at + 3] - y;
  const lastRow = Math.floor((Math.max(y, y + dy) + north) / side);
  for (let row = Math.floor((Math.min(y, y + dy) - north) / side); row <= lastRow; row++) {
    const one = x + dx * (dy === 0 ? 0 : clamp((row * side - north - y) / dy, 0, 1));
    const other = x + dx * (dy === 0 ? 1 : clamp(((row + 1) * side + north - y) / dy, 0, 1));
    const lastColumn = Math.floor((Math.max(one, other) + east) / side);
    for (let column = Math.floor((Math.min(one, other) - east) / side); column <= lastColumn; column++)
      hashes.push(hashOf(column, row));
  }
}

export function gridOf({ xy, starts }: Lines, planar: boolean, radius: number): SegmentGrid {
  const cellSide = Math.max(LEAST_SIDE_METRES, 2 * radius) / metresNorth(planar);
  const [hashes, ends, north] = [new IntList(), new Int32Array(xy.length / 2), radius / metresNorth(planar)];
  for (let line = 0; line + 1 < starts.length; line++) {
    for (let vertex = starts[line]; vertex < starts[line + 1]; vertex++) {
      if (vertex + 1 < starts[line + 1]) {
        const farthest = Math.max(Math.abs(xy[2 * vertex + 1]), Math.abs(xy[2 * vertex + 3])) + north;
        addCells(
          hashes,
          xy,
          2 * vertex,
          cellSide,
          radius / metresEast(planar, Math.min(89, farthest)),
          north,
        );
      }
      ends[vertex] = hashes.length;
    }
  }
  const [{ values, length }, segments] = [hashes, new Int32Array(hashes.length)];
  const buckets = new Int32Array(powerOfTwoAtLeast(length / 2) + 1);
  const mask = buckets.length - 2;
  for (let at = 0; at < length; at++) buckets[(values[at] & mask) + 1]++;
  accumulate(buckets);
  const next = buckets.slice();
  for (let vertex = 0, at = 0; vertex < ends.length; vertex++)
    for (; at < ends[vertex]; at++) segments[next[values[at] & mask]++] = vertex;
  return { cellSide, buckets, segments };
}
