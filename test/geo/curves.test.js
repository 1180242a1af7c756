import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arcAbout, bezier } from '../../dist/geo/curves.js';
import { codeOfZone, meridianOf, zoneOfCode } from '../../dist/geo/gauss-kruger.js';
import { crsOfCode } from '../../dist/geo/crs.js';
import { reversed, signedArea } from '../../dist/geo/geometry.js';
import { readWkt } from '../../dist/geo/wkt.js';
import { pairsOf } from '../parcels/features.js';

const between = (min, max) => fc.integer({ min: 1000 * min, max: 1000 * max }).map((value) => value / 1000);

it('cuts an arc within a millimetre, with its own area, and alike from either end', () => {
  const centre = [38_500_000, 3_400_000];
  fc.assert(
    fc.property(
      between(1, 3000),
      between(0, 7),
      between(0.1, 6),
      between(0.1, 0.9),
      (radius, start, sweep, share) => {
        const at = (angle) =>
          `${centre[0] + radius * Math.cos(angle)} ${centre[1] + radius * Math.sin(angle)}`;
        const points = [0, share, 1].map((part) => at(start + part * sweep));
        const [[[line]], [[back]]] = [points, points.toReversed()].map(
          (own) => readWkt(`CIRCULARSTRING (${own})`).parts,
        );
        expect(reversed(back)).toEqual(line);
        const vertices = pairsOf(line);
        const middles = vertices
          .slice(1)
          .map(([x, y], edge) => [(x + vertices[edge][0]) / 2, (y + vertices[edge][1]) / 2]);
        const errors = [...vertices, ...middles].map(([x, y]) =>
          Math.abs(Math.hypot(x - centre[0], y - centre[1]) - radius),
        );
        expect(Math.max(...errors)).toBeLessThan(0.001);
        expect(signedArea([...centre, ...line, ...centre])).toBeCloseTo((radius * radius * sweep) / 2, 2);
      },
    ),
    { numRuns: 40 },
  );
});

it('reads whole circles, arcs in degrees, arcs that are straight, and heights along an arc', () => {
  const areaOf = (wkt) => Math.abs(signedArea(readWkt(wkt).parts[0][0]));
  expect(areaOf('CURVEPOLYGON (CIRCULARSTRING (0 0, 20 0, 0 0))')).toBeCloseTo(100 * Math.PI, 8);
  expect(readWkt('CIRCULARSTRING (118 32, 118.001 32.001, 118.002 32)').parts[0][0].length).toBeGreaterThan(
    600,
  );
  expect(readWkt('CIRCULARSTRING (0 0, 1 1, 3 3)').parts).toEqual([[[0, 0, 1, 1, 3, 3]]]);
  const heights = pairsOf(readWkt('CIRCULARSTRING Z (0 0 1, 5 5 2, 10 0 4)').zm[0][0]).map(([z]) => z);
  expect([heights[0], heights[(heights.length - 1) / 2], heights.at(-1)]).toEqual([1, 2, 4]);
  expect(heights).toEqual(heights.toSorted((a, b) => a - b));
  expect(() => readWkt('CIRCULARSTRING (0 0, 1 1)')).toThrow('bad_geometry');
});

it('refuses a few bytes that stand for millions of vertices', () => {
  const circles = Array(300).fill('CIRCULARSTRING (0 0, 9e6 0, 0 0)');
  expect(() => readWkt(`MULTICURVE (${circles})`)).toThrow('too_many_vertices');
});

it('cuts ellipses and Bézier curves', () => {
  const ellipse = arcAbout([0, 40], [0, 40], [0, 0], true, { rotation: Math.PI / 2, ratio: 0.25 });
  expect(signedArea([0, 40, ...ellipse, 0, 40])).toBeCloseTo(400 * Math.PI, 8);
  // This one is the parabola y = x(30 - x)/10.
  const errors = pairsOf(bezier([30, 0], [20, 30], [10, 30], [0, 0])).map(([x, y]) =>
    Math.abs(y - (x * (30 - x)) / 10),
  );
  expect([errors.length > 100, Math.max(...errors) < 1e-9]).toEqual([true, true]);
});

it("has the register's code for the first and last Gauss-Krüger zone of each kind", () => {
  for (const datum of ['CGCS2000', "Xi'an 1980", 'Beijing 1954']) {
    for (const [width, number] of [
      [3, 25],
      [3, 45],
      [6, 13],
      [6, 23],
    ]) {
      for (const isPrefixed of [true, false]) {
        const zone = { datum, width, number, isPrefixed };
        const { definition } = crsOfCode(codeOfZone(zone));
        expect(definition).toContain(
          `PROJCRS["${datum.replace("'", '')} / ${width === 3 ? '3-degree ' : ''}Gauss-Kruger`,
        );
        expect(definition).toContain(`"Longitude of natural origin",${meridianOf(zone)},`);
        expect(definition).toContain(`"False easting",${isPrefixed ? number : ''}500000,`);
        expect(zoneOfCode(codeOfZone(zone))).toEqual(zone);
      }
    }
  }
});
