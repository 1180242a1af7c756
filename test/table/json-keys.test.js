import { gzipSync } from 'node:zlib';
import { dedupe, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { keysIn } from '../../src/formats/json/json-keys.js';
import { parseRecord } from '../../src/formats/json/line-rows.js';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

it('finds the keys that parsing every line finds', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\:{[_站', 'long_name'), maxLength: 3 });
  const value = fc.oneof(text, fc.dictionary(text, text), fc.array(fc.dictionary(text, fc.nat())));
  const line = fc
    .tuple(fc.dictionary(text, value, { maxKeys: 3 }), fc.constantFrom(':', ' \t: '), fc.option(fc.nat(30)))
    .map(([record, colon, cut]) => {
      const pairs = Object.entries(record).map((pair) =>
        pair.map((part) => JSON.stringify(part)).join(colon),
      );
      return `{${pairs}}`.slice(0, cut !== null && cut < 5 ? -1 - cut : undefined);
    });
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: 'max' }), (lines) => {
      const expected = new Set(lines.flatMap((one) => Object.keys(parseRecord(one) ?? {})));
      expect([...keysIn(Buffer.from(lines.join('\n')), 10).keys()]).toEqual([...expected]);
    }),
  );
});

const fixes = (count, padding = '') => [
  ...Array.from({ length: count }, (_, n) => ({
    vehicle: 'a',
    time: 1.7e9 + n,
    lon: 11.5,
    lat: 48,
    padding,
  })),
  { vehicle: 'b', time: 1.7e9, lon: 11.5, lat: 48, speed_ms: 0, note: 'late' },
];
const linesOf = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

it.each([
  ['a file', () => fileWith(linesOf(fixes(6000)))],
  ['a file that threads share', () => fileWith(linesOf(fixes(6000, 'x'.repeat(6000))))],
  ['gzip', () => fileWith(gzipSync(linesOf(fixes(6000))))],
  ['an array', () => fileWith(JSON.stringify(fixes(6000)))],
  ['rows that come only once', () => fixes(6000).values()],
])('reads a key that only the last row has, in %s', async (_, input) => {
  const { rows } = await collect(tracesConvert(input(), { keep: 'note', threads: 2 }));
  expect([rows.length, rows.at(-1)]).toMatchObject([6001, { vehicle: 'b', speed: 0, note: 'late' }]);
});

it('keeps a late key in whole rows', async () => {
  const { rows } = await collect(dedupe(fileWith(linesOf(fixes(6000))), { same: 'vehicle', emit: 'unique' }));
  expect(rows.at(-1).note).toBe('late');
});

it('knows a number with an exponent for a rounded id', async () => {
  const text = linesOf(fixes(1)).replace('"b"', '1.23e+17');
  expect((await collect(tracesConvert(fileWith(text)))).summary.rejected).toEqual({ rounded_id: 1 });
});
