import { generateMetro, metroSimilar, metroTrips, setjoin } from 'citytrace';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { newPath, readCsv, readText } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { anyRule, anyTrips, groupBy, optionsFor, referencePairs, tripRow } from './reference.js';

const MATCHES = ['together', 'slots', 'routine', 'points'];
const similar = (trips, options) => collect(metroSimilar(trips.map(tripRow), options));
const trip = (card, entered, exited = entered + 1200, origin = 'X') => ({
  card,
  origin,
  destination: 'Y',
  entered,
  exited,
});
const daily = (card, days, second = 8 * 3600) =>
  Array.from({ length: days }, (_, day) => trip(card, day * 86400 + second));

describe.each(RESOURCES)('%s', (_, resources, numRuns) => {
  it.each(MATCHES)('--match %s equals brute force', async (match) => {
    let found = 0;
    const property = fc.asyncProperty(anyTrips, anyRule(match), async (trips, rule) => {
      const { rows } = await similar(trips, { ...optionsFor(rule), ...resources });
      expect(rows).toEqual(referencePairs(trips, rule));
      found += rows.length;
    });
    await fc.assert(property, { numRuns });
    expect(found).toBeGreaterThan(0);
  });
});

describe('similarity', () => {
  it('counts a pair that is exactly on the threshold', async () => {
    const { rows } = await similar([...daily('A', 20), ...daily('B', 17), ...daily('C', 14)]);
    expect(rows).toEqual([{ a: 'A', b: 'B', similarity: 0.85, shared: 17, a_trips: 20, b_trips: 17 }]);
  });

  it('finds companions across the edge of a slot, where slots do not', async () => {
    const trips = [...daily('A', 4, 8 * 3600 - 5), ...daily('B', 4, 8 * 3600 + 5)];
    expect((await similar(trips)).rows).toHaveLength(1);
    expect((await similar(trips, { match: 'slots' })).rows).toEqual([]);
  });

  it('counts repeats in a routine', async () => {
    const later = daily('B', 15).map((ride) => trip('B', ride.entered + 40 * 86400 + 600));
    const { rows } = await similar([...daily('A', 20), ...later], { match: 'routine', threshold: 0.5 });
    expect(rows).toMatchObject([{ shared: 15, similarity: 0.75 }]);
  });

  it('takes the largest matching where the first free trip is the wrong one', async () => {
    const trips = [
      trip('A', 30000, 31100),
      trip('A', 30010, 30900),
      trip('B', 30000, 31000),
      trip('B', 30010, 31200),
    ];
    expect((await similar(trips, { minTrips: 1 })).rows).toMatchObject([{ shared: 2 }]);
  });

  it('has no threshold under --min-shared unless one is given', async () => {
    const trips = [
      ...daily('A', 5),
      ...daily('B', 5),
      ...daily('A', 5, 18 * 3600),
      ...daily('B', 5, 19 * 3600),
    ];
    expect((await similar(trips, { minShared: 5 })).rows).toMatchObject([{ similarity: 0.333333 }]);
    expect((await similar(trips, { minShared: 5, threshold: 0.5 })).summary.notes[0]).toMatch(
      /--threshold 0.5 and --min-shared 5/,
    );
  });
});

describe.each(MATCHES)('under --match %s, candidates stay few (long)', (match) => {
  it('when 20,000 cards share one trip and little else', async () => {
    const own = (card) =>
      [1, 2, 3].map((day) => ({
        ...trip(`c${card}`, day * 86400 + 30000, undefined, `S${card}`),
        destination: `T${card}`,
      }));
    const trips = Array.from({ length: 20_000 }, (_, card) => [trip(`c${card}`, 30000), ...own(card)]).flat();
    const { summary } = await similar(trips, { match });
    expect(summary.counts).toMatchObject({ cards: 20_000, candidates: 0, pairs: 0 });
  });

  it('beside a staff card with 200,000 taps', async () => {
    const staff = Array.from({ length: 100_000 }, (_, n) =>
      trip('staff', Math.floor(n / 2000) * 86400 + 18000 + (n % 2000) * 30, undefined),
    );
    const riders = Array.from({ length: 200 }, (_, card) => daily(`c${card}`, 4, 18000 + card * 300)).flat();
    const { rows } = await similar([...staff, ...riders], {
      match,
      minShared: 4,
      ...(match === 'together' ? {} : { slot: '5m' }),
    });
    expect(rows.filter((pair) => pair.b === 'staff')).toHaveLength(200);
    expect(rows).toHaveLength(200);
  });
});

describe('on a generated city', () => {
  const [taps, truth] = [newPath('taps.csv'), newPath('truth.csv')];
  beforeAll(() => generateMetro({ cards: 4000, days: 21, seed: 7, output: taps, truth }));

  it('finds the companions who share all their trips, and no strangers', async () => {
    const groups = new Map(readCsv(truth).map((rider) => [rider.card, rider]));
    const planted = [
      ...groupBy(
        readCsv(truth).filter((rider) => rider.shares === 'all'),
        (rider) => rider.group,
      ).values(),
    ];
    const { rows } = await collect(metroSimilar(taps));
    expect(
      rows.filter(({ a, b }) => groups.get(a).group === '' || groups.get(a).group !== groups.get(b).group),
    ).toEqual([]);
    const pairCount = planted.reduce((all, { length }) => all + (length * (length - 1)) / 2, 0);
    expect(rows.filter(({ a }) => groups.get(a).shares === 'all').length).toBeGreaterThanOrEqual(
      0.97 * pairCount,
    );
  });

  it('holds every kind of dirt, in time order', async () => {
    const { summary } = await metroTrips(taps, { output: newPath('trips.csv') });
    expect(Object.keys(summary.rejected).sort()).toEqual(
      'bad_time different_days duplicate missing_card not_metro same_station too_long unknown_station unpaired'.split(
        ' ',
      ),
    );
    const times = readCsv(taps)
      .map(({ time }) => time)
      .filter((time) => time.startsWith('2018'));
    expect(times.every((time, i) => i === 0 || times[i - 1] <= time)).toBe(true);
  });

  it('is made again, byte for byte, by the same seed', async () => {
    const output = newPath('again.csv');
    await generateMetro({ cards: 4000, days: 21, seed: 7, output });
    expect(readText(output) === readText(taps)).toBe(true);
  });

  it('gives the same bytes and counts whatever the threads and memory', async () => {
    const runs = [];
    for (const resources of [{ threads: 1 }, { threads: 3 }, { threads: 2, memory: '5MB' }]) {
      const [output, rejects] = [newPath('pairs.csv'), newPath('rejects.csv')];
      const { summary } = await metroSimilar(taps, { ...resources, minShared: 3, output, rejects });
      // Shards that share a pair each count it as a candidate.
      const counts = { ...summary.counts, candidates: undefined };
      runs.push({ pairs: readText(output), rejects: readText(rejects), counts });
    }
    expect(runs).toEqual([runs[0], runs[0], runs[0]]);
  });

  it.each(['csv', 'tsv', 'jsonl', 'csv.gz', 'parquet'])(
    'gives the same pairs from its trips as .%s',
    async (extension) => {
      const output = newPath(`trips.${extension}`);
      await metroTrips(taps, { output });
      expect((await collect(metroSimilar(output))).rows).toEqual((await collect(metroSimilar(taps))).rows);
    },
  );

  it('gives under --match slots what PPJoin gives for the same tokens', async () => {
    const tokens = (await collect(metroTrips(taps))).rows.map(
      ({ card, origin, destination, entered, exited }) => ({
        id: card,
        token: [origin, destination, entered.slice(0, 15), exited.slice(0, 15)].join(),
      }),
    );
    const bySets = (await collect(setjoin(tokens, { threshold: 0.2 }))).rows;
    const { rows } = await collect(metroSimilar(taps, { match: 'slots', threshold: 0.2, minTrips: 1 }));
    expect(rows.length).toBeGreaterThan(50);
    expect(rows.map(({ a, b, similarity }) => `${a} ${b} ${similarity}`).sort()).toEqual(
      bySets.map((pair) => Object.values(pair).join(' ')),
    );
  });
});
