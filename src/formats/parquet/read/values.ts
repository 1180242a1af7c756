import { bytesAt, intsAt, NOWHERE, type Scratch, wasm } from '../../../columns/workspace.js';
import type { Leaf } from './schema.js';

/** The values of a dictionary or of one page, in the workspace. */
export interface Values {
  readonly count: number;
  /** End to end, if they have one width. A boolean has four bytes. */
  readonly bytes: Uint8Array;
  /** Where each is, if they are runs of bytes. Before each list lies an entry for the nulls. */
  readonly starts?: Int32Array;
  readonly ends?: Int32Array;
}

const [PLAIN, PLAIN_DICTIONARY, RLE, DELTAS, DELTA_LENGTHS, DELTA_TEXTS, RLE_DICTIONARY, BYTE_STREAMS] = [
  0, 2, 3, 5, 6, 7, 8, 9,
];

export const isCoded = (encoding: number): boolean =>
  encoding === PLAIN_DICTIONARY || encoding === RLE_DICTIONARY;
export const isKnown = (encoding: number): boolean => encoding <= BYTE_STREAMS;

/** A list for `count` values and, before them, the nulls. */
export function listFor(count: number, scratch: Scratch, forNulls = NOWHERE): Int32Array {
  const list = scratch.ints(count + 1);
  list[0] = forNulls;
  return list.subarray(1);
}

/** Texts as lengths, then their bytes. With `sharePrefixes`, what each shares with the one before comes first. */
function deltaTexts(
  page: Uint8Array,
  count: number,
  sharePrefixes: boolean,
  scratch: Scratch,
): Values | undefined {
  const [starts, ends] = [listFor(count, scratch), listFor(count, scratch)];
  const end = page.byteOffset + page.length;
  let at = page.byteOffset;
  if (sharePrefixes) at = wasm.unpackDeltas(at, end, starts.byteOffset, count, 4);
  else starts.fill(0);
  if (at < 0 || (at = wasm.unpackDeltas(at, end, ends.byteOffset, count, 4)) < 0) return undefined;
  let [total, stored] = [0, 0];
  for (let i = 0; i < count; i++) {
    if (ends[i] < 0 || starts[i] < 0 || starts[i] > (i > 0 ? starts[i - 1] + ends[i - 1] : 0))
      return undefined;
    [total, stored] = [total + starts[i] + ends[i], stored + ends[i]];
  }
  if (stored > end - at || total > 2 ** 30) return undefined;
  const bytes = scratch.bytes(total);
  const all = bytesAt(0, Math.max(end, bytes.byteOffset + total));
  for (let i = 0, to = bytes.byteOffset; i < count; i++) {
    const [shared, own] = [starts[i], ends[i]];
    starts[i] = to;
    for (let from = 0; from < shared; from++) all[to++] = all[starts[i - 1] + from];
    for (const stop = at + own; at < stop;) all[to++] = all[at++];
    ends[i] = to;
  }
  return { count, bytes, starts, ends };
}

function fixedValues(
  { type, width }: Leaf,
  encoding: number,
  page: Uint8Array,
  count: number,
  scratch: Scratch,
): Uint8Array | undefined {
  const [start, end] = [page.byteOffset, page.byteOffset + page.length];
  if (encoding === PLAIN && type !== 'BOOLEAN')
    return page.length < count * width ? undefined : page.subarray(0, count * width);
  if (encoding === DELTA_TEXTS) return deltaTexts(page, count, true, scratch)?.bytes;
  if (count * width > 2 ** 30) return undefined;
  const bytes = scratch.bytes(count * width);
  if (encoding === DELTAS && (width === 4 || width === 8))
    return wasm.unpackDeltas(start, end, bytes.byteOffset, count, width) < 0 ? undefined : bytes;
  if (encoding === RLE && type === 'BOOLEAN')
    return wasm.unpackRuns(start + 4, end, 1, bytes.byteOffset, count) < 0 ? undefined : bytes;
  if (encoding === PLAIN && 8 * page.length >= count) {
    const flags = intsAt(bytes.byteOffset, count);
    for (let i = 0; i < count; i++) flags[i] = (page[i >> 3] >> (i & 7)) & 1;
  } else if (encoding === BYTE_STREAMS && page.length >= bytes.length) {
    for (let byte = 0; byte < width; byte++)
      for (let i = 0; i < count; i++) bytes[i * width + byte] = page[byte * count + i];
  } else return undefined;
  return bytes;
}

/** Undefined if the page is damaged. */
export function decodeValues(
  leaf: Leaf,
  given: number,
  page: Uint8Array,
  count: number,
  scratch: Scratch,
): Values | undefined {
  const encoding = count === 0 || isCoded(given) ? PLAIN : given;
  if (leaf.type !== 'BYTE_ARRAY') {
    const bytes = fixedValues(leaf, encoding, page, count, scratch);
    return bytes?.length === count * leaf.width ? { count, bytes } : undefined;
  }
  if (encoding === DELTA_LENGTHS || encoding === DELTA_TEXTS)
    return deltaTexts(page, count, encoding === DELTA_TEXTS, scratch);
  if (encoding !== PLAIN || 4 * count > page.length) return undefined;
  const [starts, ends] = [listFor(count, scratch), listFor(count, scratch)];
  const end = wasm.findTexts(
    page.byteOffset,
    page.byteOffset + page.length,
    count,
    starts.byteOffset,
    ends.byteOffset,
  );
  return end < 0 ? undefined : { count, bytes: page.subarray(0, end - page.byteOffset), starts, ends };
}
