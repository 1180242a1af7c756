import { generateMetro, metroSimilar } from 'citytrace';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { anyRule, anyTrips, optionsFor, referencePairs, tripRow } from './reference.js';

const taps = newPath('taps.csv');
beforeAll(() => generateMetro({ cards: 400, days: 10, missing: 0.02, output: taps }));

async function inShards(input, options) {
  const stages = new Set();
  const onProgress = ({ stage }) => stages.add(stage);
  const found = await collect(metroSimilar(input, { ...options, threads: 1, memory: '100B', onProgress }));
  return { ...found, wasDealt: stages.has('deal') };
}

it.each(['together', 'slots', 'routine', 'points'])(
  '--match %s in shards equals brute force',
  async (match) => {
    let found = 0;
    const property = fc.asyncProperty(anyTrips, anyRule(match), async (trips, rule) => {
      const { rows, wasDealt } = await inShards(trips.map(tripRow), optionsFor(rule));
      expect(rows).toEqual(referencePairs(trips, rule));
      if (wasDealt) found += rows.length;
    });
    await fc.assert(property, { numRuns: 20 });
    expect(found).toBeGreaterThan(0);
  },
);

it.each([
  [{ minShared: 1, tolerance: '20m' }],
  [{ match: 'routine', threshold: 0.1, impute: true }],
  [{ match: 'points', threshold: 0.05 }],
  [{ match: 'routine', top: 2, threshold: 0.01 }],
])('shards give the pairs of one index, and what chance gives, for %j', async (options) => {
  const [whole, dealt] = [await collect(metroSimilar(taps, options)), await inShards(taps, options)];
  expect(dealt).toMatchObject({
    wasDealt: true,
    rows: whole.rows,
    summary: { notes: expect.arrayContaining(whole.summary.notes) },
  });
  expect(dealt.summary.counts.expected_by_chance).toBe(whole.summary.counts.expected_by_chance);
  expect(whole.rows.length).toBeGreaterThan(10);
});
