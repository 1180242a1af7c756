import { expect, it } from 'vitest';
import { IntList } from '../../src/columns/lists.js';
import { record, tuple } from '../../src/columns/record.js';

it('lays fields end to end, least byte first, wherever the record begins', () => {
  const layout = record({ a: 'uint8', b: 'uint16', c: 'int32', d: 'float32', e: 'float64' });
  const values = { a: 0xff, b: 0xfe01, c: -2, d: 1.5, e: -0.1 };
  const bytes = Buffer.alloc(1 + layout.bytes);
  const view = new DataView(bytes.buffer);
  for (const [name, field] of layout.fields.toReversed()) field.set(view, 1, values[name]);
  expect(bytes.toString('hex')).toBe(
    ['00', 'ff', '01fe', 'feffffff', '0000c03f', '9a9999999999b9bf'].join(''),
  );
  expect(Object.fromEntries(layout.fields.map(([name, field]) => [name, field.get(view, 1)]))).toEqual(
    values,
  );
});

it('gives an absent field no room, and reads it as NaN', () => {
  const { x, looks, bytes } = record({ x: false, looks: 'int32' });
  const view = new DataView(new ArrayBuffer(bytes));
  looks.set(view, 0, 7);
  x.set(view, 0, 1);
  expect([bytes, x.get(view, 0), looks.get(view, 0)]).toEqual([4, NaN, 7]);
});

it('numbers the places of a tuple', () => {
  expect(tuple('cell', 'card')).toEqual({ cell: 0, card: 1, width: 2 });
});

it('keeps the values of a list that is extended by more than its size', () => {
  const list = IntList.of(5);
  const at = list.extend(1000);
  list.values[at + 999] = 6;
  expect([at, list.length, list.values[0], list.contents().at(-1)]).toEqual([1, 1001, 5, 6]);
});
