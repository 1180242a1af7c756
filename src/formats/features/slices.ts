import { copyIn, withScratch } from '../../columns/workspace.js';

const SLICE_BYTES = 2 ** 18;

/**
 * Passes rows through the workspace a slice at a time, and pauses after each. `convert` takes the whole rows that a
 * slice has, and returns the address at which it stopped.
 */
export function* inSlices(
  rows: Uint8Array,
  convert: (start: number, end: number) => number,
): Generator<void> {
  for (let at = 0, size = SLICE_BYTES; at < rows.length;) {
    const used = withScratch(() => {
      const { byteOffset, length } = copyIn(rows.subarray(at, at + size));
      return convert(byteOffset, byteOffset + length) - byteOffset;
    });
    if (used === 0 && at + size >= rows.length) throw new Error('A chunk ends within a row.');
    [at, size] = [at + used, used > 0 ? SLICE_BYTES : 2 * size];
    if (used > 0) yield;
  }
}
