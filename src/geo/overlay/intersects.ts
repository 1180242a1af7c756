import type { Geometry } from '../geometry.js';
import { edgesMeet, Shape } from './shape.js';

/** A geometry of any dimension, ready to be tested. A point is an edge of no length. */
export interface Figure {
  readonly shape: Shape;
  readonly isArea: boolean;
}

export const figureOf = ({ dimension, parts }: Geometry): Figure => ({
  shape: new Shape(parts.map((part) => part.map((path) => (path.length > 2 ? path : [...path, ...path])))),
  isArea: dimension === 2,
});

/** Whether they have a point in common. Exact. */
export function intersects(a: Figure, b: Figure): boolean {
  const edges = b.shape.search(...a.shape.box);
  if (
    edges.some((edge) =>
      a.shape.near(b.shape, edge).some((own) => edgesMeet(a.shape.xy, own, b.shape.xy, edge)),
    )
  )
    return true;
  // No outlines meet, so each path is wholly inside the other figure, or wholly outside.
  if (b.isArea && a.shape.paths.some(([x, y]) => b.shape.covers(x, y))) return true;
  const nearPaths = new Set(edges.map((edge) => b.shape.pathOf(edge)));
  return (
    a.isArea && [...nearPaths].some((path) => a.shape.covers(b.shape.paths[path][0], b.shape.paths[path][1]))
  );
}
