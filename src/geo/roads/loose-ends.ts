import { clamp, countEach, firstWhere } from '../../columns/sort.js';
import { footOn, type Lines, metresEast, metresNorth, squareTo } from './lines.js';
import { bucketAt, type SegmentGrid } from './segment-grid.js';

// A drawn line often ends on another that has no vertex there, or just short of it.

const JOINED_METRES = 1;

/** The nearest segment of another line, if it is near enough. */
function segmentBy(
  { xy, starts }: Lines,
  grid: SegmentGrid,
  planar: boolean,
  line: number,
  end: number,
): number {
  const [x, y] = [xy[2 * end], xy[2 * end + 1]];
  const [east, north, bucket] = [metresEast(planar, y), metresNorth(planar), bucketAt(grid, x, y)];
  let [nearest, least] = [-1, JOINED_METRES ** 2];
  for (let at = grid.buckets[bucket]; at < grid.buckets[bucket + 1]; at++) {
    const segment = grid.segments[at];
    if (segment >= starts[line] && segment < starts[line + 1]) continue;
    const share = clamp(footOn(xy, segment, x, y, east, north), 0, 1);
    const square = squareTo(xy, segment, share, x, y, east, north);
    if (square < least) [nearest, least] = [segment, square];
  }
  return nearest;
}

/** The lines with each loose end on a vertex of the line that it touches. Undefined if none touches one. */
export function withEndsJoined(
  lines: Lines,
  grid: SegmentGrid,
  places: Int32Array,
  planar: boolean,
): Lines | undefined {
  const [{ starts }, xy, uses] = [lines, lines.xy.slice(), countEach(places, places.length)];
  const added: { segment: number; share: number; end: number }[] = [];
  let isChanged = false;
  for (let line = 0; line + 1 < starts.length; line++) {
    for (let side = 0; side < 2; side++) {
      const end = starts[line + side] - side;
      const segment = uses[places[end]] === 1 ? segmentBy(lines, grid, planar, line, end) : -1;
      if (segment < 0) continue;
      const [x, y] = xy.subarray(2 * end);
      const scales = [metresEast(planar, y), metresNorth(planar)] as const;
      const squareAt = (vertex: number): number => squareTo(xy, segment, vertex - segment, x, y, ...scales);
      const inner = 2 * (end + 1 - 2 * side);
      const [vertex] = [segment, segment + 1]
        .filter((one) => squareAt(one) <= JOINED_METRES ** 2)
        .sort((a, b) => squareAt(a) - squareAt(b));
      if (vertex === undefined) added.push({ segment, share: footOn(xy, segment, x, y, ...scales), end });
      else if (xy[inner] === xy[2 * vertex] && xy[inner + 1] === xy[2 * vertex + 1]) continue;
      else {
        xy.copyWithin(2 * end, 2 * vertex, 2 * vertex + 2);
        uses[places[vertex]]++;
      }
      isChanged = true;
    }
  }
  if (!isChanged) return undefined;
  added.sort((a, b) => a.segment - b.segment || a.share - b.share);
  const joined = new Float64Array(xy.length + 2 * added.length);
  let copied = 0;
  added.forEach(({ segment, end }, before) => {
    joined.set(xy.subarray(copied, 2 * segment + 2), copied + 2 * before);
    copied = 2 * segment + 2;
    joined.set(xy.subarray(2 * end, 2 * end + 2), copied + 2 * before);
  });
  joined.set(xy.subarray(copied), copied + 2 * added.length);
  const addedBefore = (vertex: number): number =>
    firstWhere(0, added.length, (at) => added[at].segment >= vertex);
  return { xy: joined, starts: starts.map((start) => start + addedBefore(start)) };
}
