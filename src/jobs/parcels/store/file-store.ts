import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { ByteBuffer, utf8 } from '../../../columns/bytes.js';
import { firstWhere } from '../../../columns/sort.js';
import { type CitytraceError, fileError, inputError } from '../../../errors.js';
import { recordsIn, splitsOfRecords } from '../../../formats/features/records.js';
import type { Chunks, RowChunks } from '../../../io/chunks.js';
import { identityOf } from '../../../io/files.js';
import { CellSearch } from '../quadtree.js';
import {
  boxIn,
  type EntryLabel,
  type ParcelStore,
  type Place,
  requireKnownFormat,
  STORE_FORMAT,
  type StoreFacts,
} from './store.js';
import { textEntriesIn } from './text-entries.js';

// A store in one file, which is never changed: a load writes a new one and puts it in the old one's place.
// `docs/parcels.md` describes the format.

const MAGIC = 'citytrace store ';
const PAGE_BYTES = 2 ** 15;
const CELLS_A_BOX = 256;
const TRAILER_BYTES = 8;
/** Where features with no geometry are filed. */
export const NO_CELL = '0';

type Page = [firstCode: string, offset: number, length: number, checksum: number];

interface Footer extends StoreFacts {
  readonly pages: Page[];
}

/** A feature has an entry under each of its codes. They come in the order of the codes. */
export async function* encodeStore(facts: StoreFacts, entries: RowChunks): Chunks {
  const header = utf8(`${MAGIC}${STORE_FORMAT}\n`);
  yield header;
  const pages: Page[] = [];
  let offset = header.length;
  for await (const chunk of entries) {
    let [start, code] = [0, undefined as string | undefined];
    for (const entry of recordsIn(chunk)) {
      code ??= entry.key as string;
      if (entry.end - start < PAGE_BYTES && entry.end < chunk.length) continue;
      pages.push([code, offset + start, entry.end - start, crc32(chunk.subarray(start, entry.end))]);
      [start, code] = [entry.end, undefined];
    }
    offset += chunk.length;
    yield chunk;
  }
  const [footer, trailer] = [
    utf8(JSON.stringify({ ...facts, pages } satisfies Footer)),
    Buffer.alloc(TRAILER_BYTES),
  ];
  trailer.writeUInt32LE(crc32(footer), trailer.writeUInt32LE(footer.length));
  yield Buffer.concat([footer, trailer]);
}

export class FileStore implements ParcelStore {
  readonly facts: StoreFacts;
  readonly identity: string;
  private readonly pages: Page[];
  /** Kept open, so that a load which replaces the file does not disturb a search. */
  private readonly descriptor: number;
  private isOpen = true;

  constructor(readonly name: string) {
    try {
      this.descriptor = openSync(name, 'r');
    } catch (error) {
      throw fileError(`--store ${name}`, error);
    }
    try {
      const stats = fstatSync(this.descriptor, { bigint: true });
      this.identity = identityOf(stats, name);
      ({ pages: this.pages, ...this.facts } = this.readFooter(Number(stats.size)));
    } catch (error) {
      this.close();
      throw fileError(`--store ${name}`, error);
    }
  }

  search(place?: Place): ReturnType<ParcelStore['search']> {
    const { extent, level } = this.facts;
    const cells =
      place &&
      ('code' in place
        ? new CellSearch([place.code])
        : CellSearch.of(place.boxes, extent, level, CELLS_A_BOX));
    const pages = cells ? this.pagesOf(cells) : this.pages;
    return {
      estimatedSize: pages.length * PAGE_BYTES,
      // Tasks could find the file only by its name, which a load may since have given to another.
      splits: (size) => splitsOfRecords(this.entriesIn(pages, cells), size),
    };
  }

  close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }

  private readFooter(size: number): Footer {
    const format = new RegExp(`^${MAGIC}(\\d+)\n`).exec(
      this.read(0, Math.min(size, 64)).toString('latin1'),
    )?.[1];
    if (format === undefined)
      throw inputError(
        `--store ${this.name}: this is not a parcel store. Name one that parcels load has made, or a new path for it to make.`,
      );
    requireKnownFormat(this.name, Number(format));
    const trailer = this.read(size - TRAILER_BYTES, TRAILER_BYTES);
    const start = size - TRAILER_BYTES - trailer.readUInt32LE();
    if (start < 0) throw this.damaged();
    return JSON.parse(this.read(start, trailer.readUInt32LE(), trailer.readUInt32LE(4)).toString()) as Footer;
  }

  private pagesOf({ cells, ancestors }: CellSearch): Page[] {
    const { pages } = this;
    const isWanted = new Uint8Array(pages.length);
    // The page before the first that begins with a code may end with it.
    const mark = (low: string, high: string): unknown =>
      isWanted.fill(
        1,
        Math.max(0, firstWhere(0, pages.length, (page) => pages[page][0] >= low) - 1),
        firstWhere(0, pages.length, (page) => pages[page][0] > high),
      );
    for (const cell of cells) mark(cell, `${cell}9`);
    for (const ancestor of ancestors) mark(ancestor, ancestor);
    return pages.filter((_, page) => isWanted[page]);
  }

  private async *entriesIn(pages: readonly Page[], cells?: CellSearch): Chunks {
    const isFound = (code: string): boolean => cells?.finds(code) ?? true;
    const entriesOf = this.facts.format === 1 ? textEntriesIn : recordsIn;
    const out = new ByteBuffer();
    // Entries come in runs of one code, which is looked up once.
    let [code, isCodeFound] = ['', false];
    for (const [, offset, length, checksum] of pages) {
      try {
        for (const entry of entriesOf(this.read(offset, length, checksum))) {
          const own = entry.key as string;
          if (own !== code) [code, isCodeFound] = [own, isFound(own)];
          if (!isCodeFound) continue;
          const label = entry.label as EntryLabel;
          // A feature is given at the first of its codes that the search finds, so nothing has to be remembered.
          if (label[1] !== code && (label[1] || NO_CELL).split(' ').find(isFound) !== code) continue;
          if (cells?.wants(boxIn(label)!) ?? true) entry.copyTo(out);
        }
      } catch (error) {
        throw error instanceof RangeError ? this.damaged() : error;
      }
      if (out.length < 2 ** 18) continue;
      yield out.contents();
      out.length = 0;
      await setImmediate();
    }
    if (out.length > 0) yield out.contents();
  }

  private read(offset: number, length: number, checksum?: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.descriptor, bytes, 0, length, offset) < length) throw this.damaged();
    if (checksum !== undefined && crc32(bytes) !== checksum) throw this.damaged();
    return bytes;
  }

  private damaged(): CitytraceError {
    return inputError(
      `--store ${this.name}: the store is truncated or damaged. Copy it again, or remove it and load the files anew.`,
    );
  }
}
