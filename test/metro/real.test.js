import { metroJourneys, metroLoads, metroSimilar, metroStations, metroTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { DATA, readCsv, readText, realFile } from '../support/files.js';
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

  it('counts all taps at their stations, and names most of the blank ones', async () => {
    const { rows, summary } = await collect(metroStations(realFile('metro/shenzhen.csv')));
    expect(rows.reduce((taps, { entries, exits }) => taps + entries + exits, 0)).toBe(18_881 - 1535 + 1482);
    expect(summary.counts.named_by_gate).toBe(1482);
  });

  it.each(['stations.csv', 'stations.json'])('takes %s as --network', async (name) => {
    const { summary } = await collect(
      metroLoads(realFile('metro/shenzhen.csv'), { network: realFile(`metro/${name}`) }),
    );
    expect(summary).toMatchObject({
      counts: { trips: 380 },
      outside_stations: ['?I岭', '深圳大学', '马鞍山'],
    });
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

describe.skipIf(!DATA)('the Singapore file', () => {
  const keyOf = (ride) => `${ride.CRD_NUM} ${ride.RIDE_Start_Date}T${ride.RIDE_Start_Time}`;
  const ridesInOrder = () =>
    readCsv(realFile('metro/singapore.csv')).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  /** Our row for each ride, which is found without the operator's journeys. */
  async function oursOf(rides) {
    const { rows } = await collect(
      metroJourneys(
        rides.map((ride) => ({ ...ride, JOURNEY_ID: '', Transfer_Number: '' })),
        { perRide: true },
      ),
    );
    const byKey = new Map(rows.map((row) => [`${row.card} ${row.entered}`, row]));
    return rides.map((ride) => byKey.get(keyOf(ride)));
  }

  it('gives its rail rides as trips', async () => {
    const { summary } = await collect(metroTrips(realFile('metro/singapore.csv')));
    expect(summary).toMatchObject({
      kept: 5346,
      rejected: { not_metro: 8824, same_station: 20, too_long: 1 },
    });
  });

  it("has the operator's links between rides, at an F1 of 0.95", async () => {
    const rides = ridesInOrder();
    const ours = (await oursOf(rides)).map((row, at) => (row ? `${row.card} ${row.journey}` : at));
    const [found, right] = [ours, rides.map((ride) => ride.JOURNEY_ID)].map((ids) =>
      ids.map((id, at) => id === ids[at - 1]),
    );
    const count = (links) => links.filter(Boolean).length;
    expect(
      (2 * count(found.map((link, at) => link && right[at]))) / (count(found) + count(right)),
    ).toBeGreaterThan(0.95);
  });

  it('gets four in five of its rail exits filled, and four in five of those right', async () => {
    const [rides, isRail] = [ridesInOrder(), (ride) => ride.TRAVEL_MODE === 'RTS'];
    const ours = await oursOf(
      rides.map((ride) => (isRail(ride) ? { ...ride, ALIGHTING_STOP_STN: '', Ride_Time: '' } : ride)),
    );
    const filled = rides.flatMap((ride, at) =>
      isRail(ride) && ours[at].inferred ? [ours[at].destination === ride.ALIGHTING_STOP_STN] : [],
    );
    expect(
      Math.min(filled.length / rides.filter(isRail).length, filled.filter(Boolean).length / filled.length),
    ).toBeGreaterThan(0.8);
  });
});
