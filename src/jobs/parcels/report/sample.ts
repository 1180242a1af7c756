import type { Projection } from '../../../geo/crs.js';
import { type Path, type Polygon, signedArea } from '../../../geo/geometry.js';
import { following } from '../../../geo/proj/steps.js';
import { type Drawn, thinned } from '../../../report/marks.js';
import type { Cell } from '../../../report/model.js';
import type { Value } from '../../../formats/features/layer.js';

/** A parcel and its parts, as a report draws them. Those with the most area in their parts are shown. */
export interface Sampled {
  readonly area: number;
  readonly parcel: Drawn;
  readonly parts: Drawn[];
  readonly patches: number[];
}

const MAPPED_PARCELS = 3000;
const [MOST_RINGS, LONGEST_TEXT] = [40, 200];

/** Numbers that are attributes may be ids or years, so they are shown as written. */
export const cellsOf = (values: readonly Value[], measures = 0): Cell[] =>
  values.map((value, at) =>
    value === null || at >= values.length - measures ? (value as Cell) : String(value).slice(0, LONGEST_TEXT),
  );

/** Its largest rings, in degrees where the system allows. */
export function ringsOf(
  polygons: readonly Polygon[],
  projection: Projection | undefined,
  mostVertices: number,
): Path[] {
  const toDegrees = projection?.toDegrees ?? [];
  const rings = polygons.flat();
  if (rings.length > MOST_RINGS) rings.sort((a, b) => Math.abs(signedArea(b)) - Math.abs(signedArea(a)));
  return rings.slice(0, MOST_RINGS).map((ring) => following(toDegrees, thinned(ring, mostVertices)));
}

export class Sample {
  private kept: Sampled[] = [];
  /** What an area must exceed to be kept. */
  private least = -1;

  /** `make` is called only if it may be shown. */
  offer(area: number, make: () => Sampled): void {
    if (area > this.least && this.kept.push(make()) >= 2 * MAPPED_PARCELS) this.largest();
  }

  largest(): Sampled[] {
    this.kept = this.kept.sort((a, b) => b.area - a.area).slice(0, MAPPED_PARCELS);
    if (this.kept.length === MAPPED_PARCELS) this.least = this.kept.at(-1)!.area;
    return this.kept;
  }
}
