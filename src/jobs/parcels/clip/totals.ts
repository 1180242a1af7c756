import { ByteBuffer, compareText } from '../../../columns/bytes.js';
import { type OutputColumn, RowEncoder, type RowFormat } from '../../../formats/encode/encoder.js';
import { type Field, fieldNamed, type Value } from '../../../formats/features/layer.js';
import { roundArea } from '../measures.js';
import { requireField } from '../read/input.js';

/** By `keyOf` their values. Areas are whole numbers of a tiny unit, so that their sum does not depend on their order. */
export type Totals = Map<string, { pieces: number; area: bigint }>;

const UNITS_IN_ONE = 2 ** 80;

export const inUnits = (area: number): bigint => BigInt(Math.round(area * UNITS_IN_ONE));
export const fromUnits = (area: bigint): number => Number(area) / UNITS_IN_ONE;

export const keyOf = (values: readonly Value[]): string =>
  JSON.stringify(values.map((value) => String(value ?? '')));
export const valuesIn = (key: string): string[] => JSON.parse(key) as string[];

/** The attributes that `--totals` names, each once. One of the patches' may lack its `patch_`, and keeps the name that it was given. */
export function totalledFields(
  attributes: readonly Field[],
  given: string | readonly string[],
): { field: number; name: string }[] {
  const has = (name: string): boolean => fieldNamed(attributes, name) >= 0;
  const names = [given]
    .flat()
    .flatMap((list) => (has(list) || has(`patch_${list}`) ? [list] : list.split(/\s*[,，]\s*/)));
  const all = names.map((name) => {
    const isPatchField = !has(name) && has(`patch_${name}`);
    const field = requireField('--totals', attributes, isPatchField ? `patch_${name}` : name);
    return { field, name: isPatchField ? name : attributes[field].name };
  });
  return all.filter(({ field }, at) => all.findIndex((other) => other.field === field) === at);
}

export function addTotal(totals: Totals, key: string, pieces: number, area: bigint): void {
  const total = totals.get(key) ?? { pieces: 0, area: 0n };
  totals.set(key, { pieces: total.pieces + pieces, area: total.area + area });
}

export function mergeTotals(all: readonly Totals[]): Totals {
  const merged: Totals = new Map();
  for (const totals of all) for (const [key, { pieces, area }] of totals) addTotal(merged, key, pieces, area);
  return merged;
}

export const totalsColumns = (names: readonly string[]): OutputColumn[] => [
  ...names.map((name) => ({
    name: name === 'pieces' || name === 'area_m2' ? `${name}_input` : name,
    type: 'text' as const,
  })),
  { name: 'pieces', type: 'integer' },
  { name: 'area_m2', type: 'decimal' },
];

export function encodeTotals(totals: Totals, format: RowFormat): { bytes: Uint8Array; guarded: number } {
  const out = new ByteBuffer();
  const row = new RowEncoder(out, format);
  const rows = Array.from(totals, ([key, total]) => ({ values: valuesIn(key), ...total }));
  rows.sort((a, b) => a.values.reduce((order, value, at) => order || compareText(value, b.values[at]), 0));
  for (const { values, pieces, area } of rows) {
    for (const value of values) row.string(value);
    row
      .integer(pieces)
      .verbatim(String(roundArea(fromUnits(area))))
      .end();
  }
  return { bytes: out.contents(), guarded: row.guarded };
}
