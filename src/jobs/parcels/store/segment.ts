import { crc32 } from 'node:zlib';
import { utf8 } from '../../../columns/bytes.js';
import { fieldNamed } from '../../../formats/features/layer.js';
import { recordsIn } from '../../../formats/features/records.js';
import type { Box } from '../../../geo/geometry.js';
import type { Chunks, RowChunks } from '../../../io/chunks.js';
import { IdIndexWriter, type IdPage } from './id-index.js';
import { idOf } from './identity.js';
import type { StoreCounts, StoreFacts } from './store.js';

// What one load writes into a store's file. `docs/parcel-store.md` describes the format.

/** Format 1 has no Z or M, and its entries are text. Format 2 is one segment, with no index of ids. */
export const FILE_FORMAT = 3;
export const MAGIC = 'citytrace store ';
export const PAGE_BYTES = 2 ** 15;
export const TRAILER_BYTES = 8;
/** Where features with no geometry are filed. */
export const NO_CELL = '0';

export type Block = [offset: number, length: number, checksum: number];
export type Page = [firstCode: string, ...Block];

export interface Footer extends StoreFacts {
  readonly pages: Page[];
  readonly ids?: IdPage[];
  /** The features of earlier segments that have just these boxes are no longer in the store. */
  readonly withdrawn?: (Box | null)[];
  /** The footers of the segments that are still in use, oldest first. */
  readonly earlier?: Block[];
  readonly counts?: StoreCounts;
}

/** A feature has an entry under each of its codes. They come in the order of the codes. */
export async function* encodeSegment(
  start: number,
  facts: Omit<Footer, 'pages' | 'ids'>,
  entries: RowChunks,
): Chunks {
  const [pages, index] = [[] as Page[], new IdIndexWriter()];
  const idField = facts.id === undefined ? undefined : fieldNamed(facts.fields, facts.id);
  let offset = start;
  for await (const chunk of entries) {
    let [from, code] = [0, undefined as string | undefined];
    for (const entry of recordsIn(chunk)) {
      code ??= entry.key as string;
      if (idField !== undefined) index.add(idOf(entry.value(idField)), pages.length);
      if (entry.end - from < PAGE_BYTES && entry.end < chunk.length) continue;
      pages.push([code, offset + from, entry.end - from, crc32(chunk.subarray(from, entry.end))]);
      [from, code] = [entry.end, undefined];
    }
    offset += chunk.length;
    yield chunk;
  }
  const { bytes, ids } = index.finish(offset);
  const footer = utf8(JSON.stringify({ ...facts, pages, ids } satisfies Footer));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(crc32(footer), trailer.writeUInt32LE(footer.length));
  yield Buffer.concat([bytes, footer, trailer]);
}

// The header says twice where the store ends. A load that adds a segment changes one copy and then the other, so one is always whole.

export const FIRST_LINE = utf8(`${MAGIC}${FILE_FORMAT}\n`);
const END_BYTES = 10;
export const END_PLACES = [FIRST_LINE.length, FIRST_LINE.length + END_BYTES];
export const HEADER_BYTES = FIRST_LINE.length + 2 * END_BYTES;

export function encodeEnd(end: number): Buffer {
  const bytes = Buffer.alloc(END_BYTES);
  const at = bytes.writeUIntLE(end, 0, 6);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, at)), at);
  return bytes;
}

/** 0 if neither copy is whole. */
export const endIn = (header: Buffer): number =>
  Math.max(
    ...END_PLACES.map((at) => {
      const end = header.readUIntLE(at, 6);
      return encodeEnd(end).equals(header.subarray(at, at + END_BYTES)) ? end : 0;
    }),
  );
