import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ratioOf, reaches } from '../../src/jobs/setjoin/measure.js';
import { leastDifference } from '../../src/jobs/setjoin/ppjoin/suffix-filter.js';

it('takes a threshold as the fraction that was meant', () => {
  expect([0.85, 2 / 3, 1, 0.333333].map((value) => Object.values(ratioOf(value)))).toEqual([
    [17, 20],
    [2, 3],
    [1, 1],
    [333_333, 1e6],
  ]);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e7 }), (units) => {
      const { numerator, denominator } = ratioOf(units / 1e7);
      expect(numerator * 1e7).toBe(units * denominator);
    }),
  );
});

it('stays exact where the products pass 2^53', () => {
  const criterion = { measure: 'cosine', threshold: ratioOf(0.999999), minShared: 1 };
  expect(reaches(criterion, 999_999_000, 1e9, 1e9)).toBe(true);
  expect(reaches(criterion, 999_998_999, 1e9, 1e9)).toBe(false);
});

it('never has the suffix filter overstate a difference, and often sees more than the lengths', () => {
  const anyRun = fc
    .uniqueArray(fc.nat(40), { maxLength: 25 })
    .map((tokens) => Int32Array.from(tokens).sort());
  let tighter = 0;
  fc.assert(
    fc.property(anyRun, anyRun, fc.nat(30), fc.nat(4), (a, b, allowed, depth) => {
      const bound = leastDifference(a, 0, a.length, b, 0, b.length, allowed, depth);
      expect(bound).toBeLessThanOrEqual(
        a.length + b.length - 2 * a.filter((token) => b.includes(token)).length,
      );
      if (bound > Math.abs(a.length - b.length)) tighter++;
    }),
    { numRuns: 2000 },
  );
  expect(tighter).toBeGreaterThan(200);
});
