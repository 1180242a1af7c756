import { metroStations } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath, readText } from '../support/files.js';
import { byBytes, collect, RESOURCES } from '../support/jobs.js';
import { groupBy, iso, tapRow, tripRow } from './reference.js';

const anyTaps = fc.array(
  fc.record({
    card: fc.constantFrom('A', 'B', 'C', ''),
    time: fc.nat(12).map((step) => 85_000 + 290 * step),
    station: fc.constantFrom('X', 'Y', 'Y', '-'),
    type: fc.constantFrom('in', 'in', 'out', 'out', 'bus'),
  }),
  { minLength: 1, maxLength: 60, size: 'max' },
);

describe.each(RESOURCES)('%s', (_, resources, runs) => {
  it('equals plain counting of the distinct taps', async () => {
    const property = fc.asyncProperty(
      anyTaps,
      fc.constantFrom(7, 15, 1440),
      fc.nat(3),
      async (taps, minutes, minCount) => {
        const distinct = [
          ...new Map(taps.map((tap, at) => [tap.card ? JSON.stringify(tap) : at, tap])).values(),
        ];
        const counted = distinct.filter(({ station, type }) => station !== '-' && type !== 'bus');
        const cells = groupBy(
          counted,
          ({ station, time }) => `${station} ${iso(time - ((time % 86_400) % (60 * minutes)))}`,
        );
        const expected = [...cells]
          .sort(([a], [b]) => byBytes(a, b))
          .map(([key, some]) => {
            const [entries, exits] = ['in', 'out']
              .map((kind) => some.filter(({ type }) => type === kind).length)
              .map((count) => (count > 0 && count < minCount ? null : count));
            return { station: key[0], time: key.slice(2), entries, exits };
          });
        const { rows, summary } = await collect(
          metroStations(taps.map(tapRow), { ...resources, every: `${minutes}m`, minCount }),
        );
        expect(rows).toEqual(expected.filter(({ entries, exits }) => entries || exits));
        expect(summary.kept).toBe(counted.length);
      },
    );
    await fc.assert(property, { numRuns: Math.ceil(runs / 2) });
  });
});

it('counts each known end of a row of trips', async () => {
  const trips = [
    ['X', 'Y'],
    ['X', '-'],
    ['-', '-'],
  ].map(([origin, destination], card) =>
    tripRow({ card: `c${card}`, origin, destination, entered: 100, exited: 1000 }),
  );
  const { rows, summary } = await collect(metroStations(trips));
  expect(rows.map(Object.values)).toEqual([
    ['X', iso(0), 2, 0],
    ['Y', iso(900), 0, 1],
  ]);
  expect(summary.rejected).toEqual({ unknown_station: 1 });
});

it('keeps a day whole when the clocks change, and the two hours of one name apart', async () => {
  const taps = ['00:30', '01:30', '20:00'].map((time) => ({
    card: 'A',
    time: `2018-10-28T${time}:00Z`,
    station: 'X',
    type: 'in',
  }));
  const timesBy = async (every) =>
    (await collect(metroStations(taps, { timezone: 'Europe/Berlin', every }))).rows.map(({ time }) =>
      time.slice(11),
    );
  expect(await timesBy('24h')).toEqual(['00:00:00+02:00']);
  expect(await timesBy('1h')).toEqual(['02:00:00+02:00', '02:00:00+01:00', '21:00:00+01:00']);
});

describe('a blank station', () => {
  const entriesAt = async (...taps) => {
    const file = fileWith(
      ['card,time,type,gate,station', ...taps.map((tap, at) => `c${at},2018-09-01 08:00,in,${tap}`)].join(
        '\n',
      ),
    );
    return (await collect(metroStations(file))).rows.map(({ station, entries }) => `${station} ${entries}`);
  };

  it('is named from the other taps of its gate', async () => {
    expect(await entriesAt('g1,罗湖', 'g1,罗湖站', 'g1,', 'g1,-', 'g2,老街', 'g3,', ',')).toEqual([
      '罗湖 4',
      '老街 1',
    ]);
  });

  it('stays unknown where each station numbers its gates for itself', async () => {
    expect(await entriesAt('1,X', '1,Y', '2,X', '2,Y', '3,X', '3,', '1,')).toEqual(['X 3', 'Y 2']);
  });
});

it('shows in its report nothing of a count that is hidden', async () => {
  const [taps, report] = [
    ['Busy', 'Busy', 'Lonely'].map((station, at) => tapRow({ card: `c${at}`, time: 0, station, type: 'in' })),
    newPath('a.html'),
  ];
  await collect(metroStations(taps, { minCount: 2, report }));
  expect(['Busy', 'Lonely', 'Rows read'].map((text) => readText(report).includes(text))).toEqual([
    true,
    false,
    false,
  ]);
});
