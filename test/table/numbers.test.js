import { tracesConvert } from 'citytrace';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

// `traces convert` is the shortest way from the parsers of columns to their encoder.

const digits = (most) => fc.stringMatching(new RegExp(`^\\d{1,${most}}$`), { size: 'max' });
const decimal = fc.oneof(
  fc
    .tuple(fc.constantFrom('', '-'), digits(9), digits(12))
    .map(([sign, whole, part]) => `${sign}${whole}.${part}`),
  fc.tuple(digits(2), digits(17)).map((parts) => parts.join('.')),
  fc.stringMatching(/^-?[001]{1,9}(\.[001]{0,8})?$/),
  fc.double({ noNaN: true, min: -1e22, max: 1e22 }).map(String),
);

async function converted(lines, options) {
  const output = newPath('out.csv');
  await tracesConvert(fileWith(['id,time,x,y', ...lines].join('\n')), { ...options, planar: true, output });
  return parse(readText(output), { columns: true });
}

it('reads a number as Number does, and writes it so that it reads back the same', async () => {
  const texts = fc.sample(decimal, 30_000);
  const rows = await converted(texts.map((text) => `a,1,${text},1`));
  expect(rows.map((row) => Number(row.x))).toEqual(texts.map((text) => Number(text) + 0));
  expect(rows.filter(({ x }) => Math.abs(x) >= 1e-6 && x !== String(Number(x)))).toEqual([]);
});

it.each(['1.2.3', '1..', '-', '--1', '1-', '1:5', '1/2', '1e', '12a'])(
  'takes %s for no number',
  async (text) => {
    expect(await converted([`a,1,${text},1`, 'a,1,2.5,1', 'a,1,3.5,1'])).toMatchObject([
      { x: '2.5' },
      { x: '3.5' },
    ]);
  },
);

it.each(['Europe/Berlin', 'Australia/Lord_Howe', 'America/St_Johns'])(
  'writes times on the clock of %s',
  async (timezone) => {
    const times = Array.from({ length: 20_000 }, (_, at) => Date.UTC(2021, 0, 1) + at * 1_577_003);
    const rows = await converted(
      times.map((time) => `a,${time},1,1`),
      { timezone },
    );
    const clock = new Intl.DateTimeFormat('sv', {
      timeZone: timezone,
      dateStyle: 'short',
      timeStyle: 'medium',
    });
    expect(rows.map((row) => Date.parse(row.time))).toEqual(times);
    expect(rows.map((row) => row.time.slice(0, 19).replace('T', ' '))).toEqual(
      times.map((time) => clock.format(time)),
    );
  },
);

it('writes any text so that it reads back the same', async () => {
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'a,"\n\\\t=粤\x01'), size: 'medium' }), 3000);
  const ids = [...texts, 'x'.repeat(200_000)].map((text) => `<${text}>`);
  const lines = ids.map((id) => `"${id.replaceAll('"', '""')}",1,1,1`);
  expect((await converted(lines)).map((row) => row.vehicle)).toEqual(ids);
  const { rows } = await collect(tracesConvert(fileWith(['id,time,lon,lat', ...lines].join('\n'))));
  expect(rows.map((row) => row.vehicle)).toEqual(ids);
});

it('never guesses whether a comma marks thousands', async () => {
  await expect(converted(['a,1,"1,234",1'])).rejects.toThrow(/--decimal/);
  expect(await converted(['a,1,"1,234",1'], { decimal: 'comma' })).toMatchObject([{ x: '1.234' }]);
  expect(await converted(['a,1,"1,234",1.5'])).toMatchObject([{ x: '1234' }]);
});
