import { generatePlates, platesScan } from 'citytrace';
import { expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { fileWith, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { clockOf } from './reference.js';

/** A read every two minutes and every kilometre east, from a place in kilometres. */
const journey = (plate, second, [x, y], count, looks = ',') =>
  Array.from(
    { length: count },
    (_, at) =>
      `${plate},${clockOf(second + 120 * at)},K${x + at}-${y},${1000 * (x + at)},${1000 * y},${looks}`,
  );

async function judge(...journeys) {
  const cases = newPath('cases.csv');
  const input = fileWith(['plate,time,camera,x_m,y_m,make,colour', ...journeys.flat()].join('\n'));
  const { rows, summary } = await collect(platesScan(input, { cases }));
  return { verdicts: [...new Set(rows.map(({ verdict }) => verdict))], cases: readCsv(cases), summary };
}

const asRead = (lines, plate, ...wrong) =>
  lines.map((line, at) => (wrong.includes(at) ? line.replace(/^\w+/, plate) : line));

it('takes a far read in the middle of a look-alike’s route for a misread', async () => {
  const other = asRead(journey('ABB123', 60, [0, 30], 5), 'AB8123', 2);
  expect(await judge(journey('AB8123', 0, [0, 0], 6), other)).toMatchObject({
    verdicts: ['misread'],
    cases: [],
  });
  expect((await judge(journey('AB8123', 200, [0, 0], 1), other)).verdicts).toEqual(['misread']);
});

it('does so also when the misreads look like a journey, but not when the plates are unlike', async () => {
  const withOther = (plate) =>
    judge(journey('AB8123', 0, [0, 0], 8), asRead(journey(plate, 60, [0, 30], 7), 'AB8123', 2, 3, 4));
  expect(await withOther('ABB123')).toMatchObject({ verdicts: ['misread'], cases: [] });
  expect((await withOther('XY7654')).verdicts).toEqual(['clone']);
});

it('takes a lone stray for a misread, and two lone reads for unclear', async () => {
  const stray = journey('A1', 250, [0, 30], 1, '丰田,红');
  expect(await judge(journey('A1', 0, [0, 0], 6, '大众,白'), stray)).toMatchObject({
    verdicts: ['misread'],
    cases: [],
  });
  expect(await judge(journey('A1', 200, [0, 0], 1), stray)).toMatchObject({
    verdicts: ['unclear'],
    cases: [],
  });
});

it.each([60, 500])('takes two journeys, %i seconds apart, for a clone', async (second) => {
  const { verdicts, cases } = await judge(journey('A1', 0, [0, 0], 5), journey('A1', second, [0, 30], 4));
  expect({ verdicts, cases }).toMatchObject({
    verdicts: ['clone'],
    cases: [{ plate: 'A1', days: '1', evidence: expect.stringMatching(/^conflicts/) }],
  });
});

it('ranks cases by their days, and names the evidence and its reads', async () => {
  const clone = (plate, day, looks) => [
    ...journey(plate, 86_400 * day, [10 * day, 0], 3, '大众,白色'),
    ...journey(plate, 86_400 * day + 60, [10 * day, 30], 3, looks),
  ];
  const { cases } = await judge(
    clone('AA11', 0, '大众,白'),
    clone('MM44', 1, '丰田,红'),
    clone('XX77', 2, ','),
    clone('XX77', 3, ','),
  );
  expect(cases.map(({ plate, evidence }) => `${plate} ${evidence}`)).toEqual([
    'XX77 conflicts',
    'AA11 conflicts',
    'MM44 conflicts looks',
  ]);
  expect(cases[2].reason).toMatch(
    /K10-30 at .*, then K11-0 at .*30.0 km and 60 s apart.*as 大众 白.* in 3 reads.*as 丰田 红 in 3 reads/,
  );
});

it('takes lone conflicts that recur day after day for a clone, unless one camera may be to blame', async () => {
  const days = (placeOf) =>
    [0, 1, 2, 3, 4, 5, 6].flatMap((day) => [
      ...journey('A1', 86_400 * day, [day, 0], 1),
      ...journey('A1', 86_400 * day + 200, placeOf(day), 1),
    ]);
  expect((await judge(days((day) => [day, 30]))).verdicts).toEqual(['clone']);
  expect((await judge(days(() => [0, 30]))).verdicts).toEqual(['unclear']);
});

it.each([600, -600])(
  'corrects a clock that is %i seconds off, and accuses nobody even if few pass it',
  async (error) => {
    const car = (number) =>
      journey(`P${111 * number}`, 900 * number, [0, 0], 14).map((line, at) =>
        at === 6 ? line.replace(/,[^,]+/, `,${clockOf(900 * number + 720 + error)}`) : line,
      );
    const many = await judge(...Array.from({ length: 9 }, (_, at) => car(at + 1)));
    expect(many).toMatchObject({
      verdicts: ['camera'],
      cases: [],
      summary: { faulty_cameras: ['K6-0'], clock_offsets: { 'K6-0': error } },
    });
    expect(await judge(car(1))).toMatchObject({ verdicts: ['unclear'], cases: [] });
  },
);

function expectAccurate(cases, clones, conflicting) {
  const accused = readCsv(cases).map(({ plate }) => plate);
  expect(conflicting.length).toBeGreaterThan(30);
  expect(accused.filter((plate) => clones.includes(plate)).length / accused.length).toBeGreaterThanOrEqual(
    0.95,
  );
  expect(
    conflicting.filter((plate) => accused.includes(plate)).length / conflicting.length,
  ).toBeGreaterThanOrEqual(0.9);
}

it('finds the clones and the wrong clocks of a generated city', async () => {
  const [reads, truth, cases] = ['reads.csv', 'truth.csv', 'cases.csv'].map(newPath);
  const made = await generatePlates({ vehicles: 8000, clones: 0.01, output: reads, truth });
  const { summary } = await platesScan(reads, { cases, output: newPath('conflicts.csv') });
  const clones = readCsv(truth);
  expectAccurate(
    cases,
    clones.map(({ plate }) => plate),
    clones.filter(({ conflicts }) => conflicts > 0).map(({ plate }) => plate),
  );
  expect(summary.faulty_cameras.toSorted()).toEqual(made.summary.faulty_cameras);
  const offsets = Object.values(summary.clock_offsets);
  expect(offsets.length).toBeGreaterThan(3);
  for (const offset of offsets) expect(Math.abs(Math.abs(offset) - 600)).toBeLessThan(30);
});

it('does as well in a world that the generator knows nothing of: random walks on a sparse grid, and digits misread', async () => {
  const random = new Random(7);
  const plates = Array.from({ length: 3000 }, (_, at) => String(100_000 + 3 * at));
  const clones = plates.filter((_, at) => at % 60 === 0);
  const lines = ['plate,time,x_m,y_m'];
  const conflicting = new Set();
  const starts = new Map();
  for (const plate of [...plates, ...clones]) {
    for (let day = 0; day < 4; day++) {
      let [second, x, y] = [86_400 * day + random.below(5400), random.below(25), random.below(25)];
      const other = starts.get(`${plate} ${day}`);
      if (other && Math.abs(other.second - second) < 1500 && Math.hypot(other.x - x, other.y - y) > 8)
        conflicting.add(plate);
      starts.set(`${plate} ${day}`, { second, x, y });
      for (let step = 0; step < 8; step++, second += 200 + random.below(300)) {
        if (random.chance(0.5)) x += random.chance(0.5) ? 1 : -1;
        else y += random.chance(0.5) ? 1 : -1;
        const shown = random.chance(0.03)
          ? [...plate].with(2 + random.below(4), random.below(10)).join('')
          : plate;
        lines.push(
          `${shown},${clockOf(second + (x === 12 && y % 6 === 0 ? 600 : 0))},${3000 * x},${3000 * y}`,
        );
      }
    }
  }
  const cases = newPath('cases.csv');
  await platesScan(fileWith(lines.join('\n')), { cases, output: newPath('conflicts.csv') });
  expectAccurate(cases, clones, [...conflicting]);
});

it('keeps a case when a look-alike drives a parallel road in the same seconds', async () => {
  const days = [0, 86_400].flatMap((day) => [
    ...journey('A12345', day, [0, 0], 8),
    ...journey('A12345', day + 60, [0, 20], 8),
    ...journey('A72345', day, [0, 1], 8),
  ]);
  expect((await judge(days)).verdicts).toEqual(['clone']);
});

it('blames two cameras that are wrong together for an hour of a week', async () => {
  const cars = Array.from({ length: 2000 }, (_, car) => {
    const [plate, second] = [`P${7 * car + 1}`, 300 * car];
    const wrong = journey(plate, second - (car >= 900 && car < 912 ? 600 : 0), [0, 0], 9);
    return journey(plate, second, [0, 0], 9).map((line, at) => (at === 6 || at === 7 ? wrong[at] : line));
  });
  expect(await judge(...cars)).toMatchObject({ verdicts: ['camera'], cases: [] });
});

it('accuses nobody for driving one section fast', async () => {
  const input = fileWith(
    ['plate,time,camera,x_m,y_m,make,colour', ...journey('A1', 0, [0, 0], 8)].join('\n'),
  );
  const { rows } = await collect(
    platesScan(input, { sections: fileWith('from,to,min_seconds\nK3-0,K4-0,250') }),
  );
  expect(rows).toMatchObject([{ verdict: 'unclear' }]);
});
