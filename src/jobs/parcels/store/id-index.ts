import { crc32 } from 'node:zlib';
import { ByteBuffer } from '../../../columns/bytes.js';
import { firstWhere } from '../../../columns/sort.js';

// Finds the pages of a segment that may hold an id, so that a load need not read the others. An item is a page's
// number and then the CRC-32 of an id on it, which sorts by the hash when it is taken as one 64-bit number.

export type IdPage = [firstHash: number, offset: number, length: number, checksum: number];

const [ITEM_BYTES, ID_PAGE_BYTES] = [8, 2 ** 13];

export class IdIndexWriter {
  private readonly items = new ByteBuffer();

  add(id: string, page: number): void {
    const at = this.items.extend(ITEM_BYTES);
    this.items.view.setUint32(at, page, true);
    this.items.view.setUint32(at + 4, crc32(id), true);
  }

  /** `offset` is where the bytes will lie in the file. */
  finish(offset: number): { bytes: Buffer; ids: IdPage[] } {
    const bytes = Buffer.from(new BigUint64Array(this.items.contents().slice().buffer).sort().buffer);
    const ids: IdPage[] = [];
    for (let at = 0; at < bytes.length; at += ID_PAGE_BYTES) {
      const page = bytes.subarray(at, at + ID_PAGE_BYTES);
      ids.push([page.readUInt32LE(4), offset + at, page.length, crc32(page)]);
    }
    return { bytes, ids };
  }
}

export function pagesWithIds(
  index: readonly IdPage[],
  ids: Iterable<string>,
  read: (offset: number, length: number, checksum: number) => Buffer,
): Set<number> {
  const hashes = new Set(Array.from(ids, (id) => crc32(id)));
  const isWanted = new Uint8Array(index.length);
  for (const hash of hashes) {
    // The page before the first that begins with a hash may end with it.
    const first = Math.max(0, firstWhere(0, index.length, (page) => index[page][0] >= hash) - 1);
    isWanted.fill(
      1,
      first,
      firstWhere(0, index.length, (page) => index[page][0] > hash),
    );
  }
  const pages = new Set<number>();
  for (const [, ...block] of index.filter((_, page) => isWanted[page])) {
    const items = read(...block);
    for (let at = 0; at < items.length; at += ITEM_BYTES)
      if (hashes.has(items.readUInt32LE(at + 4))) pages.add(items.readUInt32LE(at));
  }
  return pages;
}
