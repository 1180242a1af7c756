import { createHash } from 'node:crypto';
import { bufferOf } from '../../../columns/bytes.js';
import { type CitytraceError, inputError } from '../../../errors.js';
import type { Value } from '../../../formats/features/layer.js';
import { BadGeometry, type Box, type Geometry } from '../../../geo/geometry.js';
import { writeWkb } from '../../../geo/wkb.js';
import { type IdFault, whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';
import { plural, printable } from '../../../wording.js';

// When a feature that is loaded is one that the store has already.

export const digest = (text: string): string =>
  createHash('sha256').update(text).digest('base64url').slice(0, 27);

/** Stands for an id where there is none. Documents of an index are named by it, so it cannot change. */
export function contentId(
  geometry: Geometry | undefined,
  names: readonly string[],
  values: readonly Value[],
): string {
  const pairs = names.flatMap((name, at) => (values[at] === null ? [] : [[name, String(values[at])]]));
  return digest(
    (geometry ? bufferOf(writeWkb(geometry)).toString('base64') : '') + JSON.stringify(pairs.sort()),
  );
}

export const idOf = (value: Value): string => withoutZeroFraction(String(value ?? '').trim());

/** Parcels are often numbered through, so these are ids unless several features have them. */
const COUNTED = /^9{6,8}$/;

/** Rejects the feature if its id is none. */
export function requireId(value: Value, id: string): void {
  const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  const fault = isRounded ? 'rounded_id' : whyNoId(id);
  if (fault && !COUNTED.test(id)) throw new BadGeometry(fault === 'missing' ? 'missing_id' : fault);
}

/** For an id that several features of one file have. That is the evidence against a `0`, or a long number that ends in zeros. */
export const whyNoSharedId = (id: string): IdFault | undefined => whyNoId(id, { isCut: true, isLong: true });

/** A parcel that was surveyed again, split or joined still covers some of its old box. Neighbours only touch. */
export function liesElsewhere(old: Box | null, next: Box | null): boolean {
  if (!old || !next) return old !== null;
  return [0, 1].some((axis) => {
    const shared = Math.min(old[axis + 2], next[axis + 2]) - Math.max(old[axis], next[axis]);
    return shared < 0 || (shared === 0 && old[axis] < old[axis + 2] && next[axis] < next[axis + 2]);
  });
}

export const displacement = (store: string, count: number, example: string): CitytraceError =>
  inputError(
    `--store ${store}: ${plural(count, 'feature')} would be replaced by one of the same id that lies elsewhere, such as ${printable(example)}, so the load was stopped. ` +
      'If they have moved, add --replace. If they are different features, load them into a new store with no --id, or with one that tells them apart.',
  );
