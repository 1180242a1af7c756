import fc from 'fast-check';
import { signedArea } from '../../dist/geo/geometry.js';

export const areaOf = (polygons) =>
  polygons
    .flatMap((rings) => rings.map((ring, at) => (at ? -1 : 1) * Math.abs(signedArea(ring))))
    .reduce((a, b) => a + b, 0);

const closed = (points) => [...points, points[0]].flat();

/** On a small grid nearly every pair of shapes has a shared vertex, a shared edge or a vertex on an edge. */
const onGrid = fc.integer({ min: 0, max: 6 });
/** Tenths are not exact, so what is meant to touch misses by a last digit. */
const inTenths = onGrid.map((value) => 118 + value * 0.1);
const anywhere = fc.integer({ min: 0, max: 2 ** 30 }).map((value) => (6 * value) / 2 ** 30);

/** Often invalid. */
const tangle = (number) => {
  const ring = fc.array(fc.tuple(number, number), { minLength: 3, maxLength: 9 }).map(closed);
  return fc.array(fc.array(ring, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 });
};

const boxes = (number) => {
  const box = fc.tuple(number, number, number, number).map(([a, b, c, d]) => [a, b, c, b, c, d, a, d, a, b]);
  return fc.array(fc.array(box, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 });
};

export const POLYGONS = {
  'on a grid': fc.oneof(tangle(onGrid), boxes(onGrid)),
  'that nearly touch': fc.oneof(tangle(inTenths), boxes(inTenths)),
  'in general position': tangle(fc.noBias(anywhere)),
};
