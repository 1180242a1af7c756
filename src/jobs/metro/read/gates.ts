import { newInts } from '../../../columns/workspace.js';
import type { PieceReader } from '../../../table/reader.js';
import type { Role, TableSpec } from '../../../table/spec.js';
import { TAPS } from './tables.js';

// The gate of a tap, or of a trip's entry. Gates that stand side by side are taken to be numbered in a row.

export const NO_GATE = 0;

const gate: Role = {
  names: [
    ...['entry_gate', 'in_gate', '进站闸机', 'gate', 'gate_id', 'gate_no', '闸机', '闸机号', '闸机编号'],
    ...['equ_no', 'device_id', '设备编号', '设备编码'],
  ],
  optional: true,
};

export const TAPS_WITH_GATES: TableSpec = {
  ...TAPS,
  shapes: TAPS.shapes.map((shape) => ({ ...shape, roles: { ...shape.roles, gate } })),
};

/** From the last four digits of its name. */
function gateNumber(name: string): number {
  const digits = /(\d{1,4})\D*$/.exec(name.normalize('NFKC').replace(/\.0+$/, ''));
  return digits ? 1 + Number(digits[1]) : NO_GATE;
}

/** Undefined if either gate is not known. */
export const areSideBySide = (a: number, b: number): boolean | undefined =>
  a === NO_GATE || b === NO_GATE ? undefined : Math.abs(a - b) <= 1;

/** `read` gives each kept row of the batch the number of its gate. */
export function gateColumn(reader: PieceReader, hasGates: boolean): { numbers: Int32Array; read(): void } {
  const [names, numbers, known] = [reader.coded('gate'), newInts(reader.rows.capacity), [] as number[]];
  function read(): void {
    names.read();
    names.dictionary.explain(known, gateNumber);
    for (let row = 0; row < reader.rows.count; row++) numbers[row] = known[names.codes[row]];
  }
  return { numbers, read: hasGates ? read : () => {} };
}
