import { createRequire } from 'node:module';
import type Geographiclib from 'geographiclib-geodesic';
import { degreesIn, type Projection } from './crs.js';
import { RADIANS } from './distance.js';
import { type Path, type Polygon, signedArea } from './geometry.js';

export type AreaOf = (polygons: readonly Polygon[]) => number;

// Only long edges need it.
const load = createRequire(import.meta.url);
const geographiclib = (): typeof Geographiclib => load('geographiclib-geodesic') as typeof Geographiclib;

/** Within these, in degrees, the series is off by less than 0.001 m² an edge. */
const [LONGEST_EDGE, HIGHEST_LATITUDE] = [0.03, 75];

function fromEquator(sine: number, e2: number): number {
  const u = e2 * sine * sine;
  return sine * (1 + u * (2 / 3 + u * (3 / 5 + u * (4 / 7 + u * (5 / 9 + (u * 6) / 11)))));
}

/**
 * The area of a ring of geodesics, given in degrees. Each edge adds the strip between it and the equator: by the
 * trapezium rule, with the next term for the bend of the geodesic. It is some fifty times as fast as solving each
 * geodesic. NaN if an edge is too long for it.
 */
function seriesArea(ring: Path, radius: number, flattening: number): number {
  const e2 = flattening * (2 - flattening);
  let sine = Math.sin(ring[1] * RADIANS);
  const base = fromEquator(sine, e2);
  let height = 0;
  let total = 0;
  for (let at = 2; at < ring.length; at += 2) {
    const east = ring[at] - ring[at - 2];
    const north = ring[at + 1] - ring[at - 1];
    if (
      Math.abs(east) > LONGEST_EDGE ||
      Math.abs(north) > LONGEST_EDGE ||
      Math.abs(ring[at + 1]) > HIGHEST_LATITUDE
    )
      return NaN;
    const nextSine = Math.sin(ring[at + 1] * RADIANS);
    const nextHeight = fromEquator(nextSine, e2) - base;
    const middle = (sine + nextSine) / 2;
    const w2 = 1 - e2 * middle * middle;
    const bend =
      ((middle * RADIANS * RADIANS) / w2) *
      ((east * east * (1 - middle * middle)) / (1 - e2) + (3 * north * north * (1 - e2)) / (w2 * w2));
    total += east * ((height + nextHeight) / 2 + bend / 12);
    sine = nextSine;
    height = nextHeight;
  }
  return Math.abs(total) * RADIANS * radius * radius * (1 - e2);
}

const overRings =
  (ringArea: (ring: Path) => number): AreaOf =>
  (polygons) => {
    let total = 0;
    for (const polygon of polygons)
      for (let ring = 0; ring < polygon.length; ring++)
        total += ring === 0 ? ringArea(polygon[0]) : -ringArea(polygon[ring]);
    return total;
  };

/** In square metres on the system's own ellipsoid, with geodesics between the vertices. */
export function ellipsoidalArea(projection: Projection): AreaOf {
  const { radius, flattening } = projection;
  const toDegrees = degreesIn(projection);
  let geodesic: InstanceType<typeof Geographiclib.Geodesic.Geodesic> | undefined;
  return overRings((given) => {
    const ring = toDegrees(given);
    const area = seriesArea(ring, radius, flattening);
    if (!Number.isNaN(area)) return area;
    geodesic ??= new (geographiclib().Geodesic.Geodesic)(radius, flattening);
    const polygon = geodesic.Polygon(false);
    for (let at = 2; at < ring.length; at += 2) polygon.AddPoint(ring[at + 1], ring[at]);
    return Math.abs(polygon.Compute(false, true).area!);
  });
}

/** In square metres of a grid whose unit is so many metres. */
export const planarArea = (metres: number): AreaOf =>
  overRings((ring) => Math.abs(signedArea(ring)) * metres * metres);
