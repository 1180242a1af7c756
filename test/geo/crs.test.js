import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ellipsoidalArea } from '../../dist/geo/area.js';
import { toPrj, toProjJson, toWkt } from '../../dist/geo/crs-text.js';
import { codeOf, crsOf, crsOfCode, isSameCrs, projectionOf, WGS84 } from '../../dist/geo/crs.js';
import { datumShiftOf } from '../../dist/geo/datum-shift.js';
import { ringAround } from '../../dist/geo/geometry.js';
import { interpolating } from '../../dist/geo/proj/interpolation.js';
import { following } from '../../dist/geo/proj/steps.js';
import { planReprojection, reproject } from '../../dist/geo/reprojection.js';
import { readText } from '../support/files.js';

// From pyproj 3.7.2, with PROJ 9.5.1 and no grid files: see make-grids.py.
const GRIDS = JSON.parse(readText(new URL('grids.json', import.meta.url)));

const moved = (from, to, position, datumShift) =>
  reproject(planReprojection('a point', from, to, datumShiftOf({ datumShift })), {
    dimension: 0,
    parts: [[position]],
  }).parts[0][0];
const near = (position, digits) => position.map((value) => expect.closeTo(value, digits));

describe.each(GRIDS)('EPSG:$code', ({ code, position, degrees, area, prj }) => {
  it('is placed where pyproj places it, from its code and from its .prj', () => {
    for (const crs of [crsOfCode(code), crsOf(prj)]) {
      expect(moved(crs, WGS84, position)).toEqual(near(degrees, 7));
      expect(moved(WGS84, crs, degrees)).toEqual(near(position, 1));
    }
  });

  it('has the areas that pyproj finds', () => {
    const ring = ringAround([...position, ...position.map((value) => value + 100)]);
    expect(ellipsoidalArea(projectionOf(crsOfCode(code)))([[ring]])).toBeCloseTo(area, 2);
  });

  it('is one system in every notation', () => {
    const crs = crsOfCode(code);
    for (const text of [prj, toWkt(crs), toPrj(crs), JSON.stringify(toProjJson(crsOf(prj)))])
      expect(isSameCrs(crsOf(text), crs), text).toBe(true);
    expect(isSameCrs(crsOfCode(codeOf(crsOf(prj))), crs)).toBe(true);
  });
});

it('interpolates to within a hundredth of a millimetre of PROJ', () => {
  const offsets = fc.array(fc.integer({ min: -2e7, max: 2e7 }), { minLength: 8, maxLength: 8 });
  const nearPole = { code: 3031, position: [0, 0] };
  const near180 = { code: 3460, position: [2_130_000, 4_020_000] };
  fc.assert(
    fc.property(fc.constantFrom(...GRIDS, nearPole, near180), offsets, ({ code, position }, millimetres) => {
      const { toDegrees, metres } = projectionOf(crsOfCode(code));
      const path = millimetres.map((offset, at) => position[at % 2] + offset / 1000);
      expect(interpolating(toDegrees, metres)(path)).toEqual(near(following(toDegrees, path), 10));
    }),
    { numRuns: 500, seed: 1 },
  );
});

it.each([
  [4326, 4490, true],
  ['ESRI:102100', 3857, true],
  [4549, '+proj=tmerc +lon_0=120 +x_0=500000 +ellps=GRS80', true],
  [4549, 4528, false],
  [4549, 2385, false],
  // The same grid and ellipsoid, on datums 1.8 m apart.
  [28356, 7856, false],
  ['metres', 'feet', false],
])('tells whether %s and %s are one system', (a, b, same) =>
  expect(isSameCrs(crsOf(String(a)), crsOf(String(b)))).toBe(same),
);

describe('where no shift is known', () => {
  const [XIAN, BEIJING, CGCS] = [2385, 2437, 4549].map(crsOfCode);
  const [NANJING, SUZHOU] = [
    [386_000, 3_547_000],
    [556_000, 3_464_000],
  ];

  it('stops, also on a coast for whose sea there is one', () => {
    for (const from of [XIAN, BEIJING])
      for (const place of [NANJING, SUZHOU]) {
        expect(() => moved(from, CGCS, place)).toThrow(/no shift is known.*--datum-shift/s);
        expect(() => moved(CGCS, from, place)).toThrow(/no shift is known/);
      }
    expect(() => moved(BEIJING, XIAN, NANJING)).toThrow(/no shift is known/);
    const zeros = crsOf('+proj=tmerc +lon_0=120 +x_0=500000 +ellps=krass +towgs84=0,0,0');
    expect(() => moved(zeros, CGCS, NANJING)).toThrow(/no shift is known/);
  });

  it('needs none within one datum', () =>
    expect(moved(XIAN, crsOfCode(2364), NANJING)).toEqual(near([40_386_000, 3_547_000], 4)));

  // From pyproj, with the parameters as +towgs84.
  it.each([
    ['none', [386001.915, 3546937.019]],
    ['15.8,-154.4,-82.3', [386062.536, 3546944.829]],
    [
      [31.4, -144.3, -74.8, 0.1, -0.2, 0.814, -0.38],
      [386069.062, 3546950.144],
    ],
    ['31.4 -144.3 -74.8 -0.1 0.2 -0.814 -0.38 coordinate-frame', [386069.062, 3546950.144]],
  ])('takes the shift %s, either way', (shift, expected) => {
    expect(moved(BEIJING, CGCS, NANJING, shift)).toEqual(near(expected, 2));
    expect(moved(CGCS, BEIJING, expected, shift)).toEqual(near(NANJING, 2));
  });

  it.each(['', '1,2', '1,2,x', '1,,3', '1,2,3,4', '1,2,3,0,0,0,1000001'])(
    'refuses the shift "%s"',
    (datumShift) => expect(() => datumShiftOf({ datumShift })).toThrow(/--datum-shift.*dx,dy,dz/),
  );

  it('does not use one shift for two datums', () => {
    const shift = datumShiftOf({ datumShift: '1,2,3' });
    planReprojection('a', XIAN, CGCS, shift);
    planReprojection('b', WGS84, XIAN, shift);
    expect(() => planReprojection('c', BEIJING, CGCS, shift)).toThrow(/needs two/);
  });
});
