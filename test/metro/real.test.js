import { metroSimilar, metroTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { DATA, readText, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';

describe.skipIf(!DATA)('the Shenzhen files', () => {
  it.each(['shenzhen.csv', 'shenzhen-page.json'])(
    '%s gives the independently computed counts',
    async (name) => {
      const expected = JSON.parse(readText(realFile('expected.json')))[`metro/${name}`];
      const { rows, summary } = await collect(metroTrips(realFile(`metro/${name}`)));
      expect(rows).toHaveLength(expected.trips_different_stations);
      expect(summary).toMatchObject({
        rows: expected.rows,
        rejected: { not_metro: expected.other, same_station: 2 * expected.trips_same_station },
      });
      expect(summary.rejected.unknown_station ?? 0).toBe(
        2 * expected.unknown_stations_kept_in_sequence.pairs_dropped_unknown_end,
      );
    },
  );

  it.each([
    ['together', 144],
    ['slots', 243],
  ])('has under --match %s %i pairs of single trips', async (match, pairs) => {
    expect(
      (await collect(metroSimilar(realFile('metro/shenzhen.csv'), { minTrips: 1, match }))).rows,
    ).toHaveLength(pairs);
  });

  it('says why the defaults find nothing', async () => {
    const { rows, summary } = await collect(metroSimilar(realFile('metro/shenzhen.csv')));
    expect(rows).toEqual([]);
    expect(summary.notes).toEqual([
      expect.stringMatching(/no card has 4 or more trips \(the most that any has is 1\)/),
    ]);
  });

  it.each(['stations.csv', 'stations.json'])('takes %s as --stations', async (name) => {
    const { rows, summary } = await collect(
      metroTrips(realFile('metro/shenzhen.csv'), { stations: realFile(`metro/${name}`) }),
    );
    expect(rows).toHaveLength(388);
    expect(rows[0].origin).toBe('世界之窗');
    expect(summary.unknown_stations).toEqual(['?I岭', '深圳大学', '马鞍山']);
  });
});
