import { generateMetro, metroJourneys } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';

/** A ride is `mode route origin destination time minutes`, with `-` for what is not known and the day before the time if it is not the third. */
function ridesFile(rides) {
  const rows = rides.map((ride) => {
    const [mode, route, origin, destination, time, minutes, card = 'A'] = ride
      .split(' ')
      .map((cell) => (cell === '-' ? '' : cell));
    return [
      card,
      mode,
      route,
      origin,
      destination,
      `2018-09-0${time.length > 5 ? time.replace('/', ' ') : `3 ${time}`}`,
      minutes,
    ].join();
  });
  return fileWith(['card,mode,route,origin,destination,entered,duration_min', ...rows].join('\n'));
}
const run = async (rides, options) => (await collect(metroJourneys(ridesFile(rides), options))).rows;

describe('joins rides', () => {
  it('into a journey from the first boarding to the last exit', async () => {
    expect(
      await run(['MRT - X Y 08:20 20', 'Bus 7 a b 08:00 15', 'Bus 9 c d 08:50 5', 'Bus 9 d c 18:00 5']),
    ).toEqual([
      {
        journey: 1,
        card: 'A',
        origin: 'a',
        destination: 'd',
        entered: '2018-09-03T08:00:00',
        exited: '2018-09-03T08:55:00',
        rides: 3,
        modes: 'Bus+MRT+Bus',
      },
      expect.objectContaining({ journey: 2, rides: 1 }),
    ]);
  });

  it.each([
    ['that are 45 minutes apart', ['Bus 7 a b 08:00 10', 'Bus 9 b c 08:55 5'], [2]],
    ['but not 46', ['Bus 7 a b 08:00 10', 'Bus 9 b c 08:56 5'], [1, 1]],
    ['but not two on one route', ['Bus 7 a b 08:00 10', 'Bus 7 b a 08:20 10'], [1, 1]],
    ['but not two by metro', ['MRT - X Y 08:00 10', 'Bus 7 a b 08:15 5', 'MRT - Z X 08:25 10'], [2, 1]],
    ['for at most two hours', ['Bus 1 a b 08:00 50', 'Bus 2 b c 09:00 55', 'Bus 3 c d 10:01 5'], [2, 1]],
    [
      'with no exit, for an hour from the boarding',
      ['Bus 7 a - 08:00 -', 'Bus 8 b - 09:00 -', 'Bus 9 c - 10:01 -'],
      [2, 1],
    ],
  ])('%s', async (_, rides, sizes) => {
    expect((await run(rides)).map((journey) => journey.rides)).toEqual(sizes);
  });

  it('but none of a card that keeps failing to tap out where others do', async () => {
    const own = ['Bus 7 a - 08:00 -', 'Bus 8 b - 08:30 -', 'Bus 9 c - 09:00 -'];
    const others = Array.from({ length: 30 }, (_, at) => `Bus 7 a b 08:00 10 c${at}`);
    expect((await run(own))[0].rides).toBe(3);
    expect((await run([...own, ...others]))[0].rides).toBe(1);
  });

  it('that come as taps, and pairs no bus with an exit of the metro', async () => {
    const taps = ['08:00,a,bus', '08:20,X,in', '08:40,Y,out', '18:00,b,bus', '18:30,X,out'].map(
      (tap) => `A,2018-09-03 ${tap}`,
    );
    const { rows, summary } = await collect(
      metroJourneys(fileWith(['card,time,station,type', ...taps].join('\n'))),
    );
    expect(rows).toMatchObject([
      { origin: 'a', destination: 'Y', modes: 'bus+metro' },
      { origin: 'b', exited: null, modes: 'bus' },
    ]);
    expect(summary.rejected).toEqual({ unpaired: 1 });
  });
});

describe('infers an exit', () => {
  const endsOf = async (rides) =>
    (await run(rides, { perRide: true }))
      .filter(({ card }) => card === 'A')
      .map(({ destination, inferred }) => `${destination}${inferred ? '?' : ''}`);

  it("from the next boarding, and the day's last from its first", async () => {
    const boardings = fileWith(
      'card,time,stop\nA,2018-09-03 08:00,a\nA,2018-09-03 18:00,b\nB,2018-09-03 08:00,a\n',
    );
    expect((await collect(metroJourneys(boardings, { perRide: true }))).rows).toEqual([
      {
        journey: 1,
        card: 'A',
        origin: 'a',
        destination: 'b',
        entered: '2018-09-03T08:00:00',
        exited: null,
        mode: null,
        inferred: 'destination',
      },
      expect.objectContaining({ journey: 2, destination: 'a', inferred: 'destination' }),
      expect.objectContaining({ card: 'B', destination: null, inferred: null }),
    ]);
  });

  it("of the metro as the station that others walk to from the next bus's stop", async () => {
    const own = ['MRT - X - 08:00 -', 'Bus 7 a b 08:40 10'];
    expect(await endsOf(own)).toEqual(['null', 'b']);
    expect(await endsOf([...own, 'Bus 7 b a 18:00 10 B', 'MRT - Y - 18:15 - B'])).toEqual(['Y?', 'b']);
  });

  it('never as the stop where the ride began, and not from a boarding days later', async () => {
    expect(await endsOf(['Bus 7 a - 08:00 -', 'Bus 7 a - 4/08:00 -', 'Bus 7 b - 8/08:00 -'])).toEqual([
      'null',
      'null',
      'null',
    ]);
  });
});

it('gives the same rides whatever the threads and memory', async () => {
  const taps = newPath('taps.csv');
  await generateMetro({ cards: 200, days: 7, missing: 0.1, output: taps });
  const answers = [];
  for (const [, resources] of RESOURCES)
    answers.push(await collect(metroJourneys(taps, { ...resources, perRide: true })));
  expect(answers[0].summary.counts.inferred).toBeGreaterThan(50);
  expect(answers[0].summary.counts.rides).toBe(answers[0].rows.length);
  for (const { rows } of answers) expect(rows).toEqual(answers[0].rows);
});
