import { expect, it } from 'vitest';
import * as library from '../../dist/index.js';
import { fileWith, newPath } from '../support/files.js';

const { metroTrips, parcelsClip, CitytraceError } = library;
const taps = fileWith(
  'card,time,station,type\nsecret,2024-03-04 08:00,A,in\nsecret,2024-03-04 08:20,B,out\n',
);

it.each([
  [{ pseudonymise: true }, 'no option "pseudonymise". The nearest is "pseudonymize"'],
  [{ 'max-trip': '2h' }, 'The nearest is "maxTrip"'],
  [{ pseudonymize: 'false' }, '"pseudonymize" must be true or false, and not a string'],
  [{ impute: 0 }, '"impute" must be true or false'],
  [{ threads: NaN }, '"threads" must be a number, and not NaN'],
  [{ map: new Map([['card', 'id']]) }, '"map" must be an object'],
  [{ signal: new AbortController() }, '"signal" must be an AbortSignal'],
  ['--pseudonymize', 'the options must be an object'],
])('refuses the options %o', async (options, message) => {
  const error = await metroTrips(taps, options).catch((error) => error);
  expect(error).toBeInstanceOf(CitytraceError);
  expect(error).toMatchObject({ kind: 'usage', message: expect.stringContaining(message) });
});

it("does not take 'false' for true where that gives the opposite answer", async () => {
  await expect(parcelsClip(taps, taps, { erase: 'false' })).rejects.toThrow('true or false');
});

it('refuses a second object of options', async () => {
  await expect(metroTrips(taps, {}, { pseudonymize: true })).rejects.toThrow('one object of options');
});

it('takes an option that is undefined as one not given', async () => {
  const { summary } = await metroTrips(taps, { impute: undefined, output: newPath('trips.csv') });
  expect(summary.counts.trips).toBe(1);
});
