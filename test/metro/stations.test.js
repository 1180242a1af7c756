import { metroFlows, metroTrips } from 'citytrace';
import { expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

const tapsFrom = (origins, exit = '08:30,Z,out') =>
  fileWith(
    `card,time,station,type\n${origins.map((name, at) => `c${at},2018-09-01 08:00,${name},in\nc${at},2018-09-01 ${exit}\n`).join('')}`,
  );

it('keeps the space that parts two numbers in a name', async () => {
  expect((await collect(metroFlows(tapsFrom(['1 11', '11 1'])))).rows).toHaveLength(2);
});

it.each([
  ['Harbour Front', ['HARBOUR FRONT', 'harbourfront', 'Harbour  Front', 'Ｈarbour Front', 'Harbour Front']],
  ['HarbourFront', ['Harbour Front', 'HarbourFront']],
  ['罗湖', ['罗 湖', '罗湖站', '罗\u3000湖', '罗湖\u200b', '罗湖']],
  ['70012', ['70012.0', '70012.00']],
])('prints the spellings of one station as %s', async (origin, spellings) => {
  expect((await collect(metroFlows(tapsFrom(spellings)))).rows).toMatchObject([
    { origin, trips: spellings.length },
  ]);
});

it.each(['未知', 'Unknown', '000000', '1.2E+11', '***'])('takes %s for no station', async (name) => {
  const { summary } = await collect(metroTrips(tapsFrom(['A', name])));
  expect(summary.rejected).toEqual({ unknown_station: 2 });
});

it('takes an entry and an exit over four hours apart for no trip', async () => {
  const keptOf = async (exit) => (await collect(metroTrips(tapsFrom(['A'], `${exit},Z,out`)))).summary.kept;
  expect([await keptOf('12:00'), await keptOf('12:01')]).toEqual([2, 0]);
});

it('stops where the word for an exit is not known, though that for an entry is', async () => {
  await expect(metroTrips(tapsFrom(['A', 'B'], '08:30,Z,leave'))).rejects.toThrow(
    /no row is an exit.*leave.*--exit/s,
  );
});
