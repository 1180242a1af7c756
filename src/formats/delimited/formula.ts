import { textOf } from '../../columns/bytes.js';
import { UNSIGNED_NUMBER } from '../../columns/spelling.js';

export const APOSTROPHE = 0x27;

const DASH_OR_NEGATIVE = new RegExp(`^-(?:${UNSIGNED_NUMBER})?$`, 'i');
const STARTS_FORMULA = new Uint8Array(256);
for (const character of '=+-@\t\r') STARTS_FORMULA[character.charCodeAt(0)] = 1;

/**
 * Whether a spreadsheet would run this text. Text that only looks guarded counts too, so that taking
 * one `'` off always gives back what was written.
 */
export function needsGuard(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && bytes[at] === APOSTROPHE) at++;
  if (at === end || STARTS_FORMULA[bytes[at]] === 0) return false;
  return !DASH_OR_NEGATIVE.test(textOf(bytes, at, end));
}
