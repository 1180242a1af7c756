import { generateMetro, metroCompanions, metroExplain, metroSimilar } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Random } from '../../src/columns/random.js';
import { cutAt, GRADES } from '../../src/jobs/metro/companions/chance.js';
import { learnFacts } from '../../src/jobs/metro/companions/facts.js';
import { Gaps } from '../../src/jobs/metro/companions/gaps.js';
import { newPath, readText } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { referenceCompanions } from './companions-reference.js';
import { tripRow } from './reference.js';

const anyTown = fc.record({
  seed: fc.nat(),
  cards: fc.integer({ min: 4, max: 14 }),
  days: fc.integer({ min: 5, max: 10 }),
  tick: fc.constantFrom(1, 1, 60),
  missing: fc.constantFrom(0, 0.15),
  gates: fc.constantFrom(0, 6),
  fans: fc.constantFrom(0, 0, 0, 90),
});

const CROWDED = { seed: 1, cards: 12, days: 8, tick: 1, missing: 0.15, gates: 6, fans: 60 };

/** Few stations and like habits, so that strangers meet too. Every third card follows the one before on some trips. */
function tripsOf({ seed, cards, days, tick, missing, gates, fans }) {
  const [random, trips] = [new Random(seed), []];
  function add(card, origin, destination, entered, seconds) {
    const times = [entered, entered + seconds].map((time) => tick * Math.floor(time / tick));
    if (random.chance(missing)) times[random.below(2)] = null;
    trips.push({
      card,
      origin,
      destination,
      entered: times[0],
      exited: times[1],
      ...(gates && { gate: 1 + random.below(gates) }),
    });
  }
  for (let day = 0; day < days; day++) {
    for (const [hour, origin] of [
      [8, 'Home'],
      [17, 'Work'],
    ]) {
      for (let card = 0, entered, seconds, to; card < cards; card++) {
        const follows = card % 3 === 1 && random.chance(card % 2 ? 0.9 : 0.5);
        entered = follows ? entered + random.around(0, 8) : 86400 * day + 3600 * hour + random.around(0, 400);
        seconds = follows ? seconds + random.around(0, 8) : 900 + random.below(200);
        if (!follows || card === 4) to = 'XYZ'[random.below(3)];
        if (random.chance(0.9)) add(`c${card}`, origin, to, entered, seconds);
      }
    }
    for (let fan = 0; fan < (day % 4 === 1 ? fans : 0); fan++)
      add(
        `fan${fan}`,
        'Arena',
        fan % 5 ? 'X' : 'Y',
        86400 * day + 22 * 3600 + random.below(25) + 150 * random.below(1.2),
        900 + random.below(200),
      );
  }
  return trips;
}

describe.each(RESOURCES)('lists the pairs of the plain rule', (name, resources, runs) => {
  it(name, async () => {
    const property = fc.asyncProperty(anyTown, fc.constantFrom(0.01, 1), async (town, falseShare) => {
      const trips = tripsOf(town);
      const { rows } = await collect(metroCompanions(trips.map(tripRow), { ...resources, falseShare }));
      const plain = new Map(
        referenceCompanions(trips, town.tick, falseShare).map((pair) => [`${pair.a} ${pair.b}`, pair]),
      );
      if (town === CROWDED) expect(plain.size).toBeGreaterThan(2);
      expect(rows.map(({ a, b }) => `${a} ${b}`).sort()).toEqual([...plain.keys()].sort());
      let above = Infinity;
      for (const row of rows) {
        const { score, expected, chance, ...exact } = plain.get(`${row.a} ${row.b}`);
        expect(row).toEqual({
          ...exact,
          expected: expect.closeTo(expected, 2.9),
          chance: expect.closeTo(chance, 5.9),
        });
        expect(score).toBeLessThan(above + 1e-6);
        above = score;
      }
    });
    await fc.assert(property, {
      numRuns: 1 + Math.ceil(runs / 5),
      examples: [[CROWDED, 1]],
      endOnFailure: true,
    });
  });
});

it.each([1, 60])('gives gaps chances that add up, on a clock of %i s', (tick) => {
  const gaps = new Gaps({ tick, exitGaps: new Array(300 / tick + 1).fill(0), gatePairs: [0, 0] });
  let within = 0;
  for (let gap = -60; gap <= 60; gap += tick) within += tick * gaps.entries[0][Math.abs(gap)];
  // A share of g / (g + 4) is within g seconds, and a coarse clock reaches half a tick further.
  expect(within).toBeCloseTo((60 + tick / 2) / (64 + tick / 2), 2);
  expect(gaps.strangers[128] * tick).toBeCloseTo(tick === 1 ? 40 : 60, -0.5);
});

it.each([
  [1, [1]],
  [10, [10]],
  [60, [60]],
  [60, [1, 1, 60]],
  [300, [300]],
])('takes the clock for one of %i s where the gates cut to %j', (tick, steps) => {
  const random = new Random(1);
  const times = Float64Array.from({ length: 3000 }, (_, at) => steps[at % steps.length]).map(
    (step) => step * random.below(86_400 / step),
  );
  const [routes, durations, gates] = [new Int32Array(3000), new Uint16Array(3000), new Uint16Array(3000)];
  expect(learnFacts({ routes, times, durations, gates }).tick).toBe(tick);
});

it('cuts where the moved pairs come to the false share, and trusts no empty tail', () => {
  const counts = (byGrade) => Object.assign(new Float64Array(GRADES), byGrade);
  const [real, moved] = [counts({ 0: 100, 500: 1000 }), counts({ 0: 100, 500: 10 })];
  expect(cutAt(0.01, real, moved)).toMatchObject({ pairs: 1000, strangers: 5.5 });
  expect(cutAt(0.05, real, moved)).toMatchObject({ pairs: 1100 - 100, grade: 1 });
  expect(cutAt(0.06, real, moved)).toMatchObject({ pairs: 1100, strangers: 55.5 });
  expect(cutAt(0.06, real, moved, 4)).toMatchObject({ pairs: 1000, strangers: 22 });
  expect(cutAt(0.01, counts({ 16: 1 }), counts({})).pairs).toBe(0);
  expect(cutAt(0.01, counts({ 400: 1 }), counts({})).pairs).toBe(1);
});

describe('in a small town', () => {
  const town = { seed: 1, cards: 9, days: 21, tick: 1, missing: 0, gates: 0, fans: 0 };
  const trips = tripsOf(town).map(tripRow);

  it('names the companions, their pattern, and what chance would give', async () => {
    const groups = newPath('groups.csv');
    const { rows, summary } = await collect(metroCompanions(trips, { groups }));
    expect(rows.map(({ a, b }) => `${a} ${b}`).sort()).toEqual(['c0 c1', 'c3 c4', 'c6 c7']);
    expect(rows.find(({ a }) => a === 'c3').pattern).toBe('parting');
    expect(summary.notes).toEqual(['3 pairs, of which fewer than one is expected by chance.']);
    expect(readText(groups)).toMatch(/^group,card,size\n1,c0,2\n1,c1,2\n/);
  });

  it('gives the same row under --card, and the same evidence in explain', async () => {
    const { rows } = await collect(metroCompanions(trips));
    const pair = rows.find(({ a }) => a === 'c6');
    expect((await collect(metroCompanions(trips, { card: 'c7' }))).rows).toEqual([pair]);
    const { summary } = await collect(metroExplain('c7', 'c6', trips));
    const { together, expected, days, median_gap_s: gap, pattern } = pair;
    expect(summary.counts).toMatchObject({ together, expected, days, median_gap_s: gap });
    expect(summary.meetings).toHaveLength(together);
    expect(summary.meetings[0]).toMatch(/^2018-09-01 (07|08|16|17):\d\d:\d\d (Home|Work) \d+ s$/);
    expect(summary.notes.join()).toContain(`pattern: ${pattern}`);
  });

  it('shows no id under --pseudonymize, in the answer or the report', async () => {
    vi.stubEnv('CITYTRACE_KEY', 'a key that is long enough');
    const [report, named] = [
      newPath('a.html'),
      trips.map((trip) => ({ ...trip, card: `rider-${trip.card}` })),
    ];
    const { rows, summary } = await collect(
      metroCompanions(named, { pseudonymize: true, report, card: 'rider-c0' }),
    );
    vi.unstubAllEnvs();
    expect(rows).toHaveLength(1);
    expect(readText(report)).toContain(rows[0].a);
    expect(JSON.stringify([rows, summary, readText(report)])).not.toContain('rider-');
  });

  it('lists nothing from too few days, and says why', async () => {
    const { rows, summary } = await collect(metroCompanions(tripsOf({ ...town, days: 3 }).map(tripRow)));
    expect(rows).toEqual([]);
    expect(summary.notes).toEqual([expect.stringMatching(/cover 3 days, which is too short/)]);
  });
});

describe('takes strangers for strangers', () => {
  /** Commuters of one station over 14 days. The first 40 are 20 couples. `arrives` turns a planned second into that of the entry. */
  function commuters(arrives) {
    const [random, trips] = [new Random(3), []];
    const usual = Array.from({ length: 500 }, () => [random.around(8 * 3600, 1500), `S${random.below(15)}`]);
    for (let day = 2; day < 16; day++) {
      for (let card = 0, entered, exited; card < 500; card++) {
        const follows = card < 40 && card % 2 === 1;
        const [planned, destination] = usual[card - follows];
        entered = follows
          ? entered + random.below(6)
          : Math.round(86_400 * day + arrives(random.around(planned, 300), card, random));
        exited = follows ? exited + random.below(6) : entered + 900 + random.below(200);
        trips.push({ card: `c${card + 1000}`, origin: 'Home', destination, entered, exited });
      }
    }
    return trips;
  }

  it.each([
    ['on a feeder bus', (time, card, random) => (card < 300 ? time : time - (time % 600) + random.below(40))],
    [
      'in the queue at opening time',
      (time, card, random) => (card < 440 ? time : 6 * 3600 + random.below(40)),
    ],
  ])('%s', async (_, arrives) => {
    const trips = commuters(arrives).map(tripRow);
    const { rows } = await collect(metroCompanions(trips));
    expect(rows.map(({ a, b }) => a + b).sort()).toEqual(
      Array.from({ length: 20 }, (_, at) => `c${1000 + 2 * at}c${1001 + 2 * at}`),
    );
    const { counts } = (await collect(metroExplain('c1498', 'c1499', trips))).summary;
    expect(counts.expected).toBeGreaterThan(counts.together / 4);
  });

  it('who pass one gate all day', async () => {
    const random = new Random(4);
    const staff = Array.from({ length: 6000 }, (_, at) => {
      const entered = 86_400 * (2 + (at % 14)) + 6 * 3600 + random.below(16 * 3600);
      return {
        card: `staff${Math.floor(at / 3000)}`,
        origin: 'Home',
        destination: 'S1',
        entered,
        exited: entered + 20,
      };
    });
    const { counts } = (
      await collect(metroExplain('staff0', 'staff1', [...commuters((time) => time), ...staff].map(tripRow)))
    ).summary;
    expect(counts.expected / counts.together).toBeCloseTo(1, 0);
  });
});

it('says that exits alone cannot tell', async () => {
  const trips = tripsOf({ ...CROWDED, missing: 0 }).map((trip) => tripRow({ ...trip, entered: null }));
  expect((await collect(metroCompanions(trips))).summary.notes).toEqual([
    expect.stringContaining('only exits'),
  ]);
});

it('says how many of the pairs of similar chance would give', async () => {
  const random = new Random(1);
  const strangers = Array.from({ length: 600 }, (_, card) => {
    const entered = 30_000 + random.below(20_000);
    return tripRow({ card: `c${card + 10}`, origin: 'X', destination: 'Y', entered, exited: entered + 900 });
  });
  const { counts, notes } = (await collect(metroSimilar(strangers, { minTrips: 1 }))).summary;
  expect(counts.expected_by_chance / counts.pairs).toBeCloseTo(1, 0.6);
  expect(notes).toEqual([expect.stringMatching(/pairs, of which about [\d,]+ are expected by chance/)]);
});

it('finds the companions of a made-up city, through a coarse clock, crowds and lost taps', async () => {
  const [output, truth] = [newPath('taps.csv'), newPath('truth.csv')];
  const difficulties = {
    couples: 0.1,
    companionGap: '4s',
    headway: '3m',
    clock: '1m',
    matches: 3,
    gates: 8,
    missing: 0.05,
  };
  await generateMetro({ cards: 3000, days: 21, ...difficulties, output, truth });
  const riders = readText(truth)
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(','));
  const groupOf = new Map(riders.filter((rider) => rider[4]).map((rider) => [rider[0], rider[4]]));
  const { rows, summary } = await collect(metroCompanions(output));
  const right = rows.filter(({ a, b }) => groupOf.has(a) && groupOf.get(a) === groupOf.get(b));
  expect(summary.counts).toMatchObject({ clock_s: 60, days: 21 });
  expect(right.length / rows.length).toBeGreaterThan(0.96);
  expect(new Set(right.map(({ a }) => groupOf.get(a))).size / new Set(groupOf.values()).size).toBeGreaterThan(
    0.8,
  );
});
