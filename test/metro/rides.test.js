import { metroJourneys, metroTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

const ridesWith = (header, ...cells) =>
  fileWith(
    [
      `card,origin,destination,entered,${header}`,
      ...cells.map((cell, at) => `c${at},X,Y,2018-09-01 08:00:00,${cell}`),
    ].join('\n'),
  );
const exitsOf = async (...call) =>
  (await collect(metroTrips(...call))).rows.map(({ exited }) => exited.slice(11));

describe('a duration stands for the exit', () => {
  it.each([
    ['duration', '12.5'],
    ['duration', '750'],
    ['duration', '750000000000'],
    ['duration_ms', '750000'],
    ['duration_min', '12:30'],
    ['duration', 'PT12M30S'],
    ['duration', '0:12:30'],
    ['duration', '12分30秒'],
    ['duration', '12.5 min'],
    ['Duration (s)', '750'],
    ['乘车时长（分钟）', '12.5'],
    ['Ride_Time', '12.499'],
  ])('under %s as %s', async (header, cell) => {
    expect(await exitsOf(ridesWith(header, cell))).toEqual(['08:12:30']);
  });

  it("takes the unit from the flag, then from the column's name, and asks where its size does not tell", async () => {
    expect(await exitsOf(ridesWith('duration_s', '30'))).toEqual(['08:00:30']);
    expect(await exitsOf(ridesWith('duration_s', '30'), { durationUnit: 'min' })).toEqual(['08:30:00']);
    await expect(metroTrips(ridesWith('duration', '150'))).rejects.toThrow(
      /cannot tell the unit.*--duration-unit/,
    );
  });

  it('asks whether 12:30 begins with minutes or hours', async () => {
    await expect(metroTrips(ridesWith('duration', '12:30'))).rejects.toThrow(
      /minutes or with hours.*--duration-unit/,
    );
  });

  it('rejects a ride whose duration is missing, negative or no duration', async () => {
    const { summary } = await collect(
      metroTrips(ridesWith('duration_min', '5', '6', '', 'NULL', '-5', 'long')),
    );
    expect(summary).toMatchObject({
      kept: 2,
      rejected: { unpaired: 2, exit_before_entry: 1, bad_duration: 1 },
    });
  });
});

describe('of rides by several modes', () => {
  const withModes = (...modes) => ridesWith('duration,mode', ...modes.map((mode) => `20,${mode}`));

  it("takes the metro's, and names a mode that it does not know", async () => {
    const { rows, summary } = await collect(
      metroTrips(withModes('Bus', 'RTS', '地铁', 'Rail replacement bus', 'Gondola', '')),
    );
    expect(rows.map(({ card }) => card)).toEqual(['c1', 'c2', 'c5']);
    expect(summary).toMatchObject({
      rejected: { not_metro: 3 },
      notes: [expect.stringContaining('Gondola')],
    });
  });

  it('asks which code is the metro', async () => {
    await expect(metroTrips(withModes('1', '2'))).rejects.toThrow(
      /which mode is the metro, of 1, 2.*--metro-mode/,
    );
    expect((await collect(metroTrips(withModes('1', '2'), { metroMode: '2' }))).rows).toMatchObject([
      { card: 'c1' },
    ]);
  });

  it('keeps every trip where a column of that name holds something else', async () => {
    const trips = ridesWith('exited,mode', '2018-09-01 08:20:00,QR', '2018-09-01 08:20:00,card');
    expect((await collect(metroTrips(trips))).rows).toHaveLength(2);
  });
});

it('says what can be done with entries alone', async () => {
  const { summary } = await collect(
    metroTrips(fileWith('card,time,station,type\nA,2018-09-01 08:00,X,in\nA,2018-09-01 18:00,Y,in\n')),
  );
  expect(summary.notes).toEqual([expect.stringMatching(/entries and no exits\. metro journeys/)]);
});

it('does not take taps whose type has a strange name for boardings', async () => {
  const taps = fileWith('card,time,station,flag\nA,2018-09-01 08:00,X,in\nA,2018-09-01 08:20,Y,out\n');
  await expect(metroJourneys(taps)).rejects.toThrow(/no column for "type".*flag/);
  expect((await collect(metroJourneys(taps, { map: { type: 'flag' } }))).rows).toMatchObject([
    { origin: 'X', destination: 'Y' },
  ]);
});

it('does not drop a time of exit that has a strange name', async () => {
  const rides = ridesWith('arrivedAt', '2018-09-01 08:20');
  await expect(metroJourneys(rides)).rejects.toThrow(/no column for "exited" or "duration".*arrivedAt/);
  expect((await collect(metroJourneys(rides, { map: { exited: 'arrivedAt' } }))).rows).toMatchObject([
    { exited: '2018-09-01T08:20:00' },
  ]);
});
