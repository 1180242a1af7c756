import { tracesConvert, tracesTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { DATA, readText, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';

describe.skipIf(!DATA)('real files', () => {
  it.each([
    ...['buses.csv', 'geolife.plt', 'new_abboip.txt', 'new_ugthfu.txt', 'roma.txt'].map((name) => [name]),
    ...['sumo-fcd.xml', 'track.gpx'].map((name) => [name]),
    ['tdrive.txt', { timezone: 'Asia/Shanghai' }],
    ['geolife.csv', { map: { lon: 'X', lat: 'Y' } }],
  ])('gives the independently counted runs of %s', async (name, options = {}) => {
    const expected = JSON.parse(readText(realFile('expected.json')))[`traces/${name}`];
    const path = realFile(`traces/${name}`);
    const { rows, summary } = await collect(tracesTrips(path, { ...options, maxSpeed: 'none' }));
    expect(rows).toHaveLength(expected.points_in_runs);
    expect(summary).toMatchObject({
      rows: expected.rows,
      counts: { vehicles: expected.vehicles, trips: expected.runs },
    });
    expect(summary.rejected.duplicate ?? 0).toBe(expected.duplicates_dropped);

    const instant = (time) =>
      typeof time === 'number' ? time : Date.parse(/Z|\+/.test(time) ? time : `${time}Z`);
    const times = (await collect(tracesConvert(path, options))).rows.map((fix) => instant(fix.time));
    expect(Math.min(...times)).toBe(instant(expected.first_utc ?? expected.first_second));
    expect(Math.max(...times)).toBe(instant(expected.last_utc ?? expected.last_second));
  });

  const tripsOf = (name, options) =>
    collect(tracesTrips(realFile(`traces/${name}`), { ...options, perTrip: true }));

  it('keeps each place that a ship reports within a minute', async () => {
    const lines = readText(realFile('traces/boats.csv')).trim().split(/\r?\n/);
    const { summary } = await tripsOf('boats.csv', { minPoints: 1 });
    expect(summary.rejected).toEqual({ duplicate: lines.length - new Set(lines).size });
  });

  it("tells the cars of Xi'an apart", async () => {
    expect((await tripsOf('xian.csv')).summary).toMatchObject({ rows: 2241, counts: { vehicles: 12 } });
  });

  it.each(['new_abboip.txt', 'new_ugthfu.txt'])(
    'gives %s no impossible trip, and loses no step',
    async (name) => {
      const [whole, split] = [await tripsOf(name), await tripsOf(name, { splitOn: 'occupied' })];
      const metres = ({ rows }) => rows.reduce((total, trip) => total + trip.length_m, 0);
      expect(metres(split) / metres(whole)).toBeCloseTo(1, 6);
      expect(
        Math.max(...split.rows.map((trip) => (3.6 * trip.length_m) / (trip.duration_s + 1))),
      ).toBeLessThan(250);
      expect(whole.summary.rejected.too_fast).toBeLessThan(0.005 * whole.summary.rows);
    },
  );

  it('reads two snapshots of King County', async () => {
    const { rows, summary } = await collect(tracesConvert(realFile('traces/king-county-*.pbf')));
    expect(summary).toMatchObject({ rows: 627 + 570, rejected: { zero_position: 1 } });
    expect(rows.every(({ lon, lat }) => lon > -123 && lon < -121 && lat > 47 && lat < 48.5)).toBe(true);
  });
});
