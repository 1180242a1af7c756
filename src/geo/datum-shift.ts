import { usageError } from '../errors.js';
import { backwards, forwards, type Step } from './proj/steps.js';
import type { Datum } from './proj/system.js';

export interface DatumShiftOptions {
  /**
   * The shift from a local datum to WGS 84 or CGCS2000: `dx,dy,dz` in metres, or `dx,dy,dz,rx,ry,rz,scale` with
   * rotations in arc-seconds and scale in parts per million. Rotations are of the position vector, unless
   * `,coordinate-frame` follows. `none` applies no shift. The default is the registered shift that suits the place.
   */
  datumShift?: string | readonly number[];
}

/** What `--datum-shift` gave one run. */
export interface DatumShift {
  /** Seven, with the rotations of the position vector. Missing for `none`. */
  readonly parameters?: readonly number[];
  /** The two datums that they have been used for. They cannot also be right for others. */
  usedFor?: { readonly key: string; readonly names: string };
}

/** No datum is so far off: larger numbers are in other units, or are those of a shift within the grid. */
const LARGEST = [5000, 5000, 5000, 300, 300, 300, 1000];

export function datumShiftOf({ datumShift }: DatumShiftOptions): DatumShift | undefined {
  if (datumShift === undefined) return undefined;
  const text = String(datumShift).normalize('NFKC').trim().toLowerCase();
  if (text === 'none') return {};
  const words = text.split(/\s*,\s*|\s+/);
  const convention = /^(position.vector|coordinate.frame)$/.test(words.at(-1)!) ? words.pop()! : '';
  const numbers = words.map((word) => (word === '' ? NaN : Number(word)));
  if (![3, 7].includes(numbers.length) || !numbers.every((value, at) => Math.abs(value) <= LARGEST[at]))
    throw usageError(
      `--datum-shift ${String(datumShift)}: give dx,dy,dz in metres, or dx,dy,dz,rx,ry,rz,scale with rotations in arc-seconds and scale in parts per million, or none.`,
    );
  const sign = convention.startsWith('coordinate') ? -1 : 1;
  return { parameters: LARGEST.map((_, at) => (numbers[at] ?? 0) * (at >= 3 && at < 6 ? sign : 1)) };
}

/** Helmert's shift, from degrees on one datum to degrees on another. `isReversed` if the parameters lead the other way. */
export function helmertSteps(
  parameters: readonly number[],
  from: Datum,
  to: Datum,
  isReversed: boolean,
): Step[] {
  if (isReversed) return backwards(helmertSteps(parameters, to, from, false));
  const cartesian = ({ radius, flattening }: Datum): string => `+proj=cart +a=${radius} +f=${flattening}`;
  const values = ['x', 'y', 'z', 'rx', 'ry', 'rz', 's'].map((name, at) => `+${name}=${parameters[at]}`);
  const steps = [
    '+proj=unitconvert +xy_in=deg +xy_out=rad',
    '+proj=push +v_3',
    cartesian(from),
    `+proj=helmert ${values.join(' ')} +convention=position_vector`,
    `+inv ${cartesian(to)}`,
    '+proj=pop +v_3',
    '+proj=unitconvert +xy_in=rad +xy_out=deg',
  ];
  return forwards(['+proj=pipeline', ...steps].join(' +step '));
}
