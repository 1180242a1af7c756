import { metroTrips } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { anyCard, iso, referenceTrips, serviceDay, tapRow, tripRow } from './reference.js';

/** Taps such as 'A 23:50 in Luohu'. Hours past 24 are the next day's. */
const taps = (...lines) =>
  lines.map((line) => {
    const [card, clock, type, station = ''] = line.split(' ');
    const [hours, minutes] = clock.split(':');
    return tapRow({ card, type, station, time: hours * 3600 + minutes * 60 });
  });
const run = (rows, options) => collect(metroTrips(rows, options));
const routes = ({ rows }) => rows.map((trip) => `${trip.origin}>${trip.destination}`);

describe('pairing', () => {
  it('keeps a ride that ends after midnight in the day it began', async () => {
    const { rows } = await run(taps('A 23:50 in Luohu', 'A 24:20 out Laojie'));
    expect(rows).toEqual([
      {
        card: 'A',
        day: '2018-09-01',
        origin: 'Luohu',
        destination: 'Laojie',
        entered: '2018-09-01T23:50:00',
        exited: '2018-09-02T00:20:00',
        inferred: null,
      },
    ]);
  });

  it('drops a ride across the start of the day, unless the metro never closes', async () => {
    const ride = taps('A 27:50 in X', 'A 28:00 out Y');
    expect((await run(ride)).summary.rejected).toEqual({ different_days: 2 });
    expect((await run(ride, { dayStart: 'none' })).rows).toMatchObject([{ day: '2018-09-02' }]);
    expect((await run(ride, { dayStart: '05:00' })).rows).toMatchObject([{ day: '2018-09-01' }]);
  });

  it('keeps a trip of exactly --max-trip', async () => {
    const result = await run(taps('A 8:00 in X', 'A 9:00 out Y', 'A 10:00 in Y', 'A 11:01 out X'), {
      maxTrip: '1h',
    });
    expect(routes(result)).toEqual(['X>Y']);
    expect(result.summary.rejected).toEqual({ too_long: 2 });
  });

  it('lets an exit close the open trip before an entry at the same instant', async () => {
    expect(routes(await run(taps('A 8:00 in X', 'A 8:30 in Y', 'A 8:30 out Y', 'A 9:00 out Z')))).toEqual([
      'X>Y',
      'Y>Z',
    ]);
  });

  it('does not pair across a tap whose station is unknown', async () => {
    const result = await run(taps('A 8:00 in X', 'A 8:30 out -', 'A 9:00 in', 'A 9:30 out Z'));
    expect(result.rows).toEqual([]);
    expect(result.summary.rejected).toEqual({ unknown_station: 4 });
    expect(result.summary.notes[0]).toMatch(/no trip was found.*unknown_station/);
  });

  it('knows further type words from --entry and --exit', async () => {
    const rows = taps('A 8:00 1 X', 'A 8:30 -1 Y', 'B 8:00 IN X', 'B 8:30 Exit Z');
    expect(routes(await run(rows, { entry: '1', exit: ['-1'] }))).toEqual(['X>Y', 'X>Z']);
    await expect(run(rows.slice(0, 2))).rejects.toThrow(
      /no row is an entry or an exit. The types are: -1, 1/,
    );
  });

  it('keeps rows from --from and before --to', async () => {
    const rows = taps('A 7:59 in W', 'A 8:00 in X', 'A 8:30 out Y', 'A 9:00 in Y');
    const result = await run(rows, { from: '2018-09-01 08:00', to: '2018-09-01 09:00' });
    expect(routes(result)).toEqual(['X>Y']);
    expect(result.summary.rejected).toEqual({ filtered: 2 });
  });
});

describe('stations', () => {
  const rides = taps('A 8:00 in 罗湖站', 'A 8:30 out 老街站', 'A 9:00 in 老街', 'A 9:30 out ?I岭');

  it('prints the shortest spelling seen', async () => {
    expect(routes(await run(rides))).toEqual(['罗湖站>老街', '老街>?I岭']);
  });

  it('takes spellings and aliases from --stations, and lists the names that it lacks', async () => {
    const result = await run(rides, { stations: fileWith('station,alias\n老街站\n孖岭,?I岭|马岭\n') });
    expect(routes(result)).toEqual(['罗湖站>老街站', '老街站>孖岭']);
    expect(result.summary.unknown_stations).toEqual(['罗湖站']);
  });

  it('finds the columns of --stations through --map', async () => {
    const options = {
      stations: fileWith('x;y\n孖岭;?I岭\n'),
      map: { 'stations.station': 'x', 'stations.alias': 2 },
    };
    expect(routes(await run(rides, options))[1]).toBe('老街>孖岭');
  });

  it('refuses an alias that names two stations', async () => {
    const stations = fileWith('station,alias\n孖岭,岭\n红岭,岭\n');
    await expect(run(rides, { stations })).rejects.toThrow(/row 3: "岭" cannot mean both/);
  });

  it('takes a tap repeated under another spelling as a repeat', async () => {
    const { summary } = await run(taps('A 8:00 in 罗湖', 'A 8:00 in 罗湖站', 'A 8:30 out 老街'));
    expect(summary.rejected).toEqual({ duplicate: 1 });
  });
});

describe.each(RESOURCES)('%s', (_, resources, numRuns) => {
  const anyTap = fc.record({
    card: anyCard,
    time: fc.oneof(
      fc.nat(5).map((n) => 8 * 3600 + 600 * n),
      fc.nat(50).map((n) => n * 3600),
    ),
    station: fc.constantFrom('X', 'Y', 'Z', 'X', 'Y', '罗湖', '', '-'),
    type: fc.constantFrom('in', 'out', 'in', 'out', 'bus'),
  });

  it('gives the trips and the account of the plain rules, and lists every reject once', async () => {
    const property = fc.asyncProperty(
      fc.array(anyTap, { minLength: 1, maxLength: 250, size: 'max' }),
      async (all) => {
        const lines = all.map((tap) => Object.values(tapRow(tap)).join(','));
        const rejects = newPath('rejects.csv');
        const { rows, summary } = await run(fileWith(`id,time,station,type\n${lines.join('\n')}`), {
          ...resources,
          rejects,
        });
        const { trips, rejected } = referenceTrips(all);
        const dayOf = (trip) => iso(serviceDay(trip.entered) * 86400).slice(0, 10);
        expect(rows).toEqual(trips.map((trip) => ({ ...tripRow(trip), day: dayOf(trip) })));
        expect(summary).toMatchObject({ rows: all.length, kept: 2 * trips.length });
        expect(summary.rejected).toEqual(rejected);

        const listed = readCsv(rejects);
        expect(listed.map(({ row }) => lines[row - 2])).toEqual(listed.map(({ text }) => text));
        expect(listed.map(({ row }) => Number(row))).toEqual(
          [...new Set(listed.map(({ row }) => Number(row)))].sort((a, b) => a - b),
        );
        expect(listed).toHaveLength(all.length - summary.kept);
      },
    );
    await fc.assert(property, { numRuns });
  });
});
