import { platesScan } from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { cutAt } from '../../dist/jobs/plates/score/chance.js';
import { divide, STRAY, strayOf, turnOf } from '../../dist/jobs/plates/score/divide.js';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { clockOf } from './reference.js';

const DAYS = Array.from({ length: 14 }, (_, day) => day);
const [MAKES, COLOURS] = ['ABCDEFGH', 'stuvwxyz'];

/** A drive along one street of a grid, past a camera every 2 km. */
const drive = (plate, day, hour, [street, from, to], look) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, at) => {
    const x = from + Math.sign(to - from) * at;
    return `${plate},${clockOf(Math.round(86_400 * day + 3600 * hour) + 200 * at)},K${x}-${street},${2000 * x},${2000 * street},${look}`;
  });

const outAndBack = (plate, days, hours, [street, from, to], look = 'A,s') =>
  days.flatMap((day) => [
    ...drive(plate, day, hours[0], [street, from, to], look),
    ...drive(plate, day, hours[1], [street, to, from], look),
  ]);

describe('among commuters', () => {
  const [home, far, early, late] = [[0, 0, 4], [9, 9, 5], DAYS.slice(0, 7), DAYS.slice(7)];
  let cases;
  beforeAll(async () => {
    const random = new Random(3);
    const commuters = Array.from({ length: 300 }, (_, car) => {
      const [from, look] = [random.below(6), `${MAKES[random.below(8)]},${COLOURS[random.below(8)]}`];
      const hours = [7 + random.next(), 17 + random.next()];
      return outAndBack(`P${1000 + 37 * car}Q${car}`, DAYS, hours, [random.below(10), from, from + 4], look);
    });
    const lines = [
      commuters,
      outAndBack('JUMPER', DAYS, [7, 17], home),
      outAndBack('JUMPER', DAYS, [11, 21], far),
      outAndBack('TWOLOOKS', DAYS, [7, 10], home),
      outAndBack('TWOLOOKS', DAYS, [14, 17], home, 'B,t'),
      ...Array.from({ length: 30 }, (_, car) =>
        DAYS.flatMap((day) => [
          ...drive(`SILVER${37 * car}X${car}`, day, 8, [car % 10, 1, 5], `${MAKES[car % 8]},silver`),
          ...drive(`SILVER${37 * car}X${car}`, day, 19, [car % 10, 5, 1], `${MAKES[car % 8]},grey`),
        ]),
      ),
      outAndBack('CLEAN8', DAYS, [7, 17], home),
      // Most days it is read rightly, and on the others always as its look-alike.
      outAndBack('CLEAN3', DAYS, [9, 19], far, 'C,u').map((line, at) =>
        at % 30 < 10 || at % 30 === 12 ? line.replace('CLEAN3', 'CLEAN8') : line,
      ),
      outAndBack('SOLD', early, [7, 17], home),
      outAndBack('SOLD', late, [9, 19], far),
      outAndBack('REPAINTED', early, [7, 17], home),
      outAndBack('REPAINTED', late, [7, 17], home, 'A,t'),
      outAndBack('NEWCAR', early, [7, 17], home),
      outAndBack('NEWCAR', late, [9, 19], far, 'B,t'),
      outAndBack('TOWED', DAYS.toSpliced(5, 1), [7, 17], home),
      drive('TOWED', 5, 7, home, 'A,s'),
      drive('TOWED', 5, 15, far, 'A,s'),
    ].flat(2);
    const path = newPath('cases.csv');
    await platesScan(fileWith(['plate,time,camera,x_m,y_m,make,colour', ...lines].join('\n')), {
      cases: path,
      falseShare: 0.05,
      output: newPath('conflicts.csv'),
    });
    cases = Object.fromEntries(readCsv(path).map((row) => [row.plate, row]));
  });

  it('makes no case of a car that was sold, repainted, replaced or towed, looks grey at night, or has a muddy look-alike', () => {
    expect(Object.keys(cases).sort()).toEqual(['JUMPER', 'TWOLOOKS']);
  });

  it('finds two cars that are never out at once by their jumps', () => {
    expect(cases.JUMPER).toMatchObject({ evidence: 'jumps', conflicts: '0', days: '14' });
    expect(cases.JUMPER.reason).toMatch(/K0-0 at \S+ \S+, then K5-9 at \S+ \S+, 20.6 km and 4 h apart/);
  });

  it('finds two cars on one road by their looks', () => {
    expect(cases.TWOLOOKS).toMatchObject({ evidence: 'looks', conflicts: '0' });
    expect(cases.TWOLOOKS.reason).toMatch(/as A s in 140 reads.*as B t in 140 reads/);
    expect(Number(cases.TWOLOOKS.chance)).toBeLessThan(0.05);
  });
});

it.each(['one', 'change', 'two'])(
  'divides reads as well as trying every division, for the story %s',
  (story) => {
    for (let seed = 0; seed < 40; seed++) {
      const [random, count] = [new Random(seed), 7];
      let time = 0;
      const track = {
        count,
        times: Array.from({ length: count }, () => (time += 1e6 * (30 + random.below(4000)))),
      };
      const lifts = Array.from({ length: count * count }, () =>
        random.chance(0.15) ? -Infinity : 6 * random.next() - 3,
      );
      const steps = {
        lift: (_, from, to) => lifts[from * count + to],
        model: { farLifts: [-5, -5, -4, -4, -2, -2] },
      };
      const looks = [0, 1].map(() => Float64Array.from({ length: count }, () => 2 * random.next() - 1));
      const worthOf = (cars) => {
        const lasts = [-1, -1];
        return [...cars].reduce((total, car, at) => {
          if (car === STRAY) return total + strayOf(track, steps, at);
          const [own, other] = [lasts[car], lasts[1 - car]];
          if (story === 'one' && car === 1) return -Infinity;
          lasts[car] = at;
          return (
            total +
            turnOf(track, story, own, other, at) +
            (own < 0 ? 0 : steps.lift(track, own, at)) +
            looks[car][at]
          );
        }, 0);
      };
      const every = Array.from({ length: 3 ** count }, (_, number) =>
        [...number.toString(3).padStart(count, '0')].map(Number),
      );
      const best = Math.max(...every.map(worthOf));
      expect(worthOf(divide(track, steps, story, looks, Infinity))).toBeCloseTo(best, 9);
      expect(worthOf(divide(track, steps, story, looks))).toBeGreaterThan(best - 3);
    }
  },
);

it.each([0.02, 0.1])(
  'lets through no more innocent plates than is asked for, and keeps most clones: %f',
  (share) => {
    const random = new Random(5);
    const draw = (count, mean) => Array.from({ length: count }, () => -mean * Math.log(1 - random.next()));
    const [innocent, clones] = [draw(10_000, 2.5), draw(7500, 35)];
    const { scores, chances } = cutAt(share, [...innocent, ...clones], 5e8);
    const listed = innocent.filter((score) => score >= scores.at(-1)).length / scores.length;
    expect(listed).toBeLessThan(share);
    expect(scores.length).toBeGreaterThan(0.4 * clones.length);
    expect(chances.at(-1)).toBeLessThanOrEqual(share);
  },
);

it('does not fill the share with plates that are probably innocent', () => {
  const weak = Array.from({ length: 300 }, (_, at) => at / 100);
  expect(cutAt(0.02, [...Array(1000).fill(120), ...weak], 3e7).scores).toHaveLength(1000);
});
