import {
  type Geometry,
  geometryOf,
  type Path,
  type Polygon,
  reversed,
  signedArea,
  typeNumber,
} from './geometry.js';
import { Shape } from './overlay/shape.js';

// Z and M, through the steps that change a geometry's vertices.

/** Turns rings, with their Z and M, so that shells run anticlockwise and holes clockwise, or else the other way. */
export function wound(area: Geometry, isClockwise = false): Geometry {
  const { parts, zm } = area;
  const isRight = parts.map((polygon) =>
    polygon.map((ring, number) => (signedArea(ring) > 0 === (number === 0)) !== isClockwise),
  );
  const turn = (polygons: Polygon[]): Polygon[] =>
    polygons.map((polygon, at) =>
      polygon.map((ring, number) => (isRight[at][number] ? ring : reversed(ring))),
    );
  return { ...area, parts: turn(parts), zm: zm && turn(zm) };
}

/** The Z and M at the point of the shape's edges that is nearest to a position. */
function ordinatesAt(shape: Shape, zm: Path, x: number, y: number): number[] {
  const { xy } = shape;
  let edges = shape.search(x, y, x, y);
  // Rounding can put a crossing just beside its edges.
  for (let reach = 1e-9; edges.length === 0; reach *= 100)
    edges = shape.search(x - reach, y - reach, x + reach, y + reach);
  let nearest = { edge: 0, share: 0, distance: Infinity };
  for (const edge of edges) {
    const [dx, dy] = [xy[edge + 2] - xy[edge], xy[edge + 3] - xy[edge + 1]];
    const [px, py] = [x - xy[edge], y - xy[edge + 1]];
    const share = Math.min(1, Math.max(0, (px * dx + py * dy) / (dx * dx + dy * dy) || 0));
    const distance = Math.hypot(px - share * dx, py - share * dy);
    if (distance < nearest.distance) nearest = { edge, share, distance };
  }
  const { edge, share } = nearest;
  if (share === 0 || share === 1) return zm.slice(edge + 2 * share, edge + 2 * share + 2);
  return [edge, edge + 1].map((at) => zm[at] + share * (zm[at + 2] - zm[at]));
}

/** Gives repaired polygons the Z and M of the rings that they were made from. A new vertex gets those of its edge. */
export function draped(polygons: Polygon[], given: Geometry): Geometry {
  const closed = (parts: Polygon[]): Path[] => parts.flat().map((ring) => ring.concat(ring[0], ring[1]));
  const [shape, zm] = [new Shape([closed(given.parts)]), closed(given.zm!).flat()];
  const ordinates = polygons.map((polygon) =>
    polygon.map((ring) => ring.flatMap((x, at) => (at % 2 ? [] : ordinatesAt(shape, zm, x, ring[at + 1])))),
  );
  return geometryOf(given.isMulti || polygons.length > 1 ? 6 : 3, polygons, ordinates)!;
}

/** The same with no Z, or with no M. */
export function without(geometry: Geometry, dropsZ: boolean, dropsM: boolean): Geometry {
  const { parts, zm } = geometry;
  const kept = zm?.map((part) =>
    part.map((path) => path.map((value, at) => ((at % 2 ? dropsM : dropsZ) ? NaN : value))),
  );
  return geometryOf(typeNumber(geometry), parts, kept)!;
}
