import { ByteBuffer, compareText } from '../../../columns/bytes.js';
import { type OutputColumn, RowEncoder, type RowFormat } from '../../../formats/encode/encoder.js';
import type { Value } from '../../../formats/features/layer.js';
import { roundArea } from '../measures.js';

/** By value. Areas are whole numbers of a tiny unit, so that their sum does not depend on their order. */
export type Totals = Map<string, { pieces: number; area: bigint }>;

const UNITS_IN_ONE = 2 ** 80;

export const inUnits = (area: number): bigint => BigInt(Math.round(area * UNITS_IN_ONE));
export const fromUnits = (area: bigint): number => Number(area) / UNITS_IN_ONE;

export const keyOf = (value: Value): string => String(value ?? '');

export function addTotal(totals: Totals, key: string, pieces: number, area: bigint): void {
  const total = totals.get(key) ?? { pieces: 0, area: 0n };
  totals.set(key, { pieces: total.pieces + pieces, area: total.area + area });
}

export function mergeTotals(all: readonly Totals[]): Totals {
  const merged: Totals = new Map();
  for (const totals of all) for (const [key, { pieces, area }] of totals) addTotal(merged, key, pieces, area);
  return merged;
}

export const totalsColumns = (name: string): OutputColumn[] => [
  { name: name === 'pieces' || name === 'area_m2' ? `${name}_input` : name, type: 'text' },
  { name: 'pieces', type: 'integer' },
  { name: 'area_m2', type: 'decimal' },
];

export function encodeTotals(totals: Totals, format: RowFormat): { bytes: Uint8Array; guarded: number } {
  const out = new ByteBuffer();
  const row = new RowEncoder(out, format);
  for (const [key, { pieces, area }] of [...totals].sort(([a], [b]) => compareText(a, b)))
    row
      .string(key)
      .integer(pieces)
      .verbatim(String(roundArea(fromUnits(area))))
      .end();
  return { bytes: out.contents(), guarded: row.guarded };
}
