import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { ByteBuffer, utf8, viewOf } from '../../../columns/bytes.js';
import { firstWhere } from '../../../columns/sort.js';
import { type CitytraceError, fileError, inputError } from '../../../errors.js';
import { wholeLines } from '../../../formats/features/records.js';
import type { Box } from '../../../geo/geometry.js';
import type { Chunks, RowChunks } from '../../../io/chunks.js';
import { identityOf } from '../../../io/files.js';
import { CellSearch } from '../quadtree.js';
import { type ParcelStore, type Place, requireKnownFormat, STORE_FORMAT, type StoreFacts } from './store.js';

// A store in one file, which is never changed: a load writes a new one and puts it in the old one's place.
// `docs/parcels.md` describes the format.

const MAGIC = 'citytrace store ';
const PAGE_BYTES = 2 ** 15;
const CELLS_A_BOX = 256;
const TRAILER_BYTES = 8;
const [TAB, LF] = utf8('\t\n');
/** Where features with no geometry are filed. */
export const NO_CELL = '0';

type Page = [firstCode: string, offset: number, length: number, checksum: number];

interface Footer extends StoreFacts {
  readonly pages: Page[];
}

/** A feature has an entry under each of its codes: the code, its box and its record, between tabs. They come in the order of the codes. */
export async function* encodeStore(facts: StoreFacts, entries: RowChunks): Chunks {
  const header = utf8(`${MAGIC}${STORE_FORMAT}\n`);
  yield header;
  const pages: Page[] = [];
  let offset = header.length;
  for await (const lines of wholeLines(entries)) {
    for (let start = 0, end; start < lines.length; start = end) {
      end = lines.indexOf(LF, Math.min(start + PAGE_BYTES, lines.length - 1)) + 1;
      pages.push([
        lines.toString('latin1', start, lines.indexOf(TAB, start)),
        offset + start,
        end - start,
        crc32(lines.subarray(start, end)),
      ]);
    }
    offset += lines.length;
    yield lines;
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
    return { estimatedSize: pages.length * PAGE_BYTES, content: () => this.recordsIn(pages, cells) };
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

  private async *recordsIn(pages: readonly Page[], cells?: CellSearch): Chunks {
    const isFound = (code: string): boolean => cells?.finds(code) ?? true;
    let out = new ByteBuffer();
    // Entries come in runs of one code, which is looked up once.
    let [code, isCodeFound] = ['', false];
    for (const [, offset, length, checksum] of pages) {
      const bytes = this.read(offset, length, checksum);
      const view = viewOf(bytes);
      for (let start = 0, end; start < length; start = end) {
        const box = bytes.indexOf(TAB, start) + 1;
        end = bytes.indexOf(LF, box) + 1;
        const own = bytes.toString('latin1', start, box - 1);
        if (own !== code) [code, isCodeFound] = [own, isFound(own)];
        if (!isCodeFound) continue;
        const record = bytes.indexOf(TAB, box) + 1;
        const label = bytes.toString('latin1', record, bytes.indexOf(TAB, record));
        // A feature is given at the first of its codes that the search finds, so nothing has to be remembered.
        if (label !== code && (label || NO_CELL).split(' ').find(isFound) !== code) continue;
        if (cells?.wants(JSON.parse(bytes.toString('latin1', box, record)) as Box) ?? true)
          out.append(view, record, end);
      }
      if (out.length < 2 ** 18) continue;
      yield out.contents();
      out = new ByteBuffer(2 ** 19);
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
