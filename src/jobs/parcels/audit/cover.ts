import Flatbush from 'flatbush';
import { compareText } from '../../../columns/bytes.js';
import { planarArea } from '../../../geo/area.js';
import type { Polygon } from '../../../geo/geometry.js';
import { sharedArea } from '../../../geo/overlay/checked.js';
import { overlay } from '../../../geo/overlay/overlay.js';
import type { Shape } from '../../../geo/overlay/shape.js';
import { stackedArea } from '../../../geo/overlay/stacked.js';
import { shapeOf } from '../../../geo/overlay/validity.js';
import type { Patch, PatchIndex } from '../clip/patches.js';

/** The part of a patch that one feature of a layer has. */
export interface Piece {
  readonly feature: Patch<Shape>;
  readonly polygons: Polygon[];
}

export const onGrid = planarArea(1);

/** The overlay walks all of its first shape, and only searches the second. */
const intersection = (feature: Shape, patch: Shape): Polygon[] =>
  feature.xy.length > 4 * patch.xy.length
    ? overlay(patch, feature, 'intersection')
    : overlay(feature, patch, 'intersection');

/** The smaller feature first, as it is usually the one that was drawn over the other. The order of the input plays no part. */
function byRight(pieces: readonly Piece[]): Piece[] {
  const areas = new Map(
    pieces.map(({ feature }) => [feature, Number(onGrid(feature.prepared.parts).toPrecision(9))]),
  );
  const nameOf = ({ values, prepared }: Patch<Shape>): string => String([...values, ...prepared.box]);
  return pieces.toSorted(
    ({ feature: a }, { feature: b }) => areas.get(a)! - areas.get(b)! || compareText(nameOf(a), nameOf(b)),
  );
}

/** Each piece without the ground that one before it has. */
function withoutOverlaps(pieces: readonly Piece[], speck: number): Piece[] {
  const [shapes, tree] = [pieces.map(({ polygons }) => shapeOf(polygons)), new Flatbush(pieces.length)];
  for (const { box } of shapes) tree.add(...box);
  tree.finish();
  return pieces.flatMap(({ feature }, at) => {
    let rest = shapes[at];
    for (const other of tree.search(...rest.box, (near) => near < at).sort((a, b) => a - b)) {
      if (sharedArea(rest, shapes[other]) < speck) continue;
      // The whole feature, since two pieces run along the patch's border with differently rounded vertices.
      const polygons = overlay(rest, pieces[other].feature.prepared, 'difference');
      if (polygons.length === 0) return [];
      rest = shapeOf(polygons);
    }
    return [{ feature, polygons: rest.parts }];
  });
}

/** What a layer has of a patch, with no ground twice. Its areas are on the grid. */
export interface Cover {
  readonly pieces: Piece[];
  readonly area: number;
  /** What was left out, so as not to count twice. */
  readonly overlap: number;
}

/** An overlap of less than a `speck` is ignored. */
export function coverOf(patch: Shape, layer: PatchIndex<Shape>, speck: number): Cover {
  const [all, polygons] = [[] as Piece[], [] as Polygon[]];
  for (const feature of layer.near(patch.box)) {
    const own = intersection(feature.prepared, patch);
    if (own.length > 0) all.push({ feature, polygons: own });
    for (const polygon of own) polygons.push(polygon);
  }
  const stacked = onGrid(polygons);
  if (all.length < 2 || stackedArea(polygons) < speck) return { pieces: all, area: stacked, overlap: 0 };
  const pieces = withoutOverlaps(byRight(all), speck / 100);
  const area = onGrid(pieces.flatMap((piece) => piece.polygons));
  return { pieces, area, overlap: stacked - area };
}
