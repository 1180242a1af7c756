import fc from 'fast-check';
import geographiclib from 'geographiclib-geodesic';
import { beforeAll, describe, expect, it } from 'vitest';
import { ellipsoidalArea } from '../../dist/geo/area.js';
import { projectionOf, WGS84 } from '../../dist/geo/crs.js';
import { BadGeometry, reversed } from '../../dist/geo/geometry.js';
import { checkedOverlay, sharedArea } from '../../dist/geo/overlay/checked.js';
import * as geos from '../../dist/geo/overlay/geos.js';
import { figureOf, intersects } from '../../dist/geo/overlay/intersects.js';
import { nest } from '../../dist/geo/overlay/nest.js';
import { overlay, plainOverlay } from '../../dist/geo/overlay/overlay.js';
import { isPlainlyValid, shapeOf, validShape } from '../../dist/geo/overlay/validity.js';
import { areaOf, POLYGONS } from './shapes.js';

beforeAll(geos.loadGeos);

function valid(polygons) {
  try {
    return validShape(polygons).shape;
  } catch (error) {
    if (!(error instanceof BadGeometry)) throw error;
    fc.pre(false);
  }
}

const RUNS = Number(process.env.CITYTRACE_RUNS ?? 1000);

describe.each(Object.entries(POLYGONS))('polygons %s', (_, polygons) => {
  it('give the result that GEOS gives, wherever the plain clipper answers', () => {
    let answered = 0;
    fc.assert(
      fc.property(polygons, polygons, (first, second) => {
        const [a, b] = [valid(first), valid(second)];
        for (const operation of ['intersection', 'difference', 'union']) {
          const ours = plainOverlay(a, b, operation);
          if (!ours) continue;
          answered++;
          const theirs = checkedOverlay(a, b, operation);
          expect(areaOf(ours)).toBeCloseTo(areaOf(theirs), 8);
          if (ours.length === 0) continue;
          expect(geos.isValid(ours)).toBe(true);
          if (theirs.length > 0)
            expect(sharedArea(shapeOf(ours), shapeOf(theirs))).toBeCloseTo(areaOf(ours), 8);
        }
      }),
      { numRuns: RUNS },
    );
    expect(answered).toBeGreaterThan(RUNS / 2);
  });

  it('share all of a piece with the polygon that it was cut from, though their edges only nearly coincide', () => {
    fc.assert(
      fc.property(polygons, polygons, (first, second) => {
        const [a, b] = [valid(first), valid(second)];
        const piece = overlay(a, b, 'intersection');
        fc.pre(piece.length > 0);
        expect(areaOf(overlay(valid(piece), b, 'intersection'))).toBeCloseTo(areaOf(piece), 8);
      }),
      { numRuns: RUNS / 4 },
    );
  });

  it('are plainly valid only if GEOS finds them valid', () => {
    let passed = 0;
    fc.assert(
      fc.property(polygons, (given) => {
        if (!isPlainlyValid(shapeOf(given))) return;
        passed++;
        expect(geos.isValid(given)).toBe(true);
      }),
      { numRuns: 5 * RUNS },
    );
    expect(passed).toBeGreaterThan(50);
  });

  it('are put together again from their rings, in any direction', () => {
    fc.assert(
      fc.property(polygons, fc.infiniteStream(fc.boolean()), (given, turns) => {
        const { parts } = valid(given);
        fc.pre(parts.flat().every((ring) => areaOf([[ring]]) > 1e-9));
        const nested = nest(
          parts
            .flat()
            .reverse()
            .map((ring) => (turns.next().value ? reversed(ring) : ring)),
        );
        expect(nested).toHaveLength(parts.length);
        expect(areaOf(nested)).toBeCloseTo(areaOf(parts), 9);
      }),
      { numRuns: RUNS / 2 },
    );
  });
});

it('finds that polygons intersect just when they share an area', () => {
  const polygons = POLYGONS['in general position'];
  fc.assert(
    fc.property(polygons, polygons, (first, second) => {
      const [a, b] = [valid(first), valid(second)].map(({ parts }) => ({ dimension: 2, parts }));
      expect(intersects(figureOf(a), figureOf(b))).toBe(
        geos.overlay(a.parts, b.parts, 'intersection').length > 0,
      );
    }),
    { numRuns: RUNS / 2 },
  );
});

it('measures the area that solving each geodesic gives', () => {
  const unit = fc.double({ min: 0, max: 1, noNaN: true });
  const corners = fc.array(fc.tuple(unit, unit), { minLength: 3, maxLength: 12 });
  fc.assert(
    fc.property(
      fc.integer({ min: -85, max: 85 }),
      fc.constantFrom(0.0001, 0.003, 0.029, 2),
      corners,
      (lat, size, points) => {
        const ring = [...points, points[0]].map(([x, y]) => [118 + size * x, lat + size * y]);
        const polygon = geographiclib.Geodesic.WGS84.Polygon(false);
        for (const [x, y] of ring.slice(1)) polygon.AddPoint(y, x);
        const expected = Math.abs(polygon.Compute(false, true).area);
        expect(Math.abs(ellipsoidalArea(projectionOf(WGS84))([[ring.flat()]]) - expected)).toBeLessThan(
          0.002,
        );
      },
    ),
    { numRuns: 2000 },
  );
});
