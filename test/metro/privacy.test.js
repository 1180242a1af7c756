import { metroFlows, metroTrips } from 'citytrace';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const trip = (card, origin, destination = 'Birch', hour = '08') => ({
  card,
  origin,
  destination,
  entered: `2018-09-01 ${hour}:00`,
  exited: `2018-09-01 ${hour}:30`,
});
const riders = (count, ...route) => Array.from({ length: count }, (_, at) => trip(`60214110${at}`, ...route));

describe('under --pseudonymize', () => {
  beforeAll(() => vi.stubEnv('CITYTRACE_KEY', 'a key that nobody would guess'));
  afterAll(() => vi.unstubAllEnvs());
  const hidden = (trips, options) => collect(metroTrips(trips, { pseudonymize: true, ...options }));

  it.each([
    ["the row's own card", 'ann', 'ann'],
    ["another row's card", 'ann', '602141101'],
    ['a card inside a name', 'ann', 'Alder 602141101站'],
    ['a card in groups', 'ann', '6021 4110-1'],
    ['a card run into a name', 'ann', 'Alder602141101'],
    ['a card that is in no other cell', 'Alder', '713252239'],
  ])('a station cell with %s is never shown', async (_, card, station) => {
    const stations = fileWith('Alder\nBirch\n');
    const { rows, summary } = await hidden([...riders(3, 'Alder'), trip(card, station)], { stations });
    expect(rows).toHaveLength(3);
    expect(summary.rejected).toEqual({ unknown_station: 1 });
    expect(JSON.stringify([rows, summary])).not.toContain(station);
  });

  it('a station that many cards use, or that --stations lists, may have the number of a card', async () => {
    expect((await hidden([...riders(5, '7'), trip('7', 'Alder')])).rows).toHaveLength(6);
    expect((await hidden([trip('7', '7')], { stations: fileWith('7\nBirch\n') })).rows).toHaveLength(1);
  });
});

describe.each([[undefined], ['hour'], ['day']])('under --min-count, by %s', (by) => {
  it('the report is the same with and without the suppressed trips', async () => {
    const stations = fileWith('Birch\n');
    const published = [...riders(4, 'Alder'), ...riders(3, 'Cedar', 'Birch', '18')];
    const pageOf = async (trips) => {
      const report = newPath('flows.html');
      const { summary } = await collect(metroFlows(trips, { by, minCount: 3, stations, report }));
      expect(summary.unknown_stations).toEqual(['Alder', 'Cedar']);
      return readText(report);
    };
    const page = await pageOf([...published, trip('ann', 'Clinic', 'Birch', '23'), trip('6021***', 'Alder')]);
    expect(page === (await pageOf(published))).toBe(true);
    expect(page).toContain('hold 7 trips');
  });
});
