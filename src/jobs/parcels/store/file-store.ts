import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { ByteBuffer } from '../../../columns/bytes.js';
import { firstWhere, sum } from '../../../columns/sort.js';
import { type CitytraceError, fileError, inputError } from '../../../errors.js';
import { fieldNamed } from '../../../formats/features/layer.js';
import { type RecordReader, recordsIn, splitsOfRecords } from '../../../formats/features/records.js';
import type { Box } from '../../../geo/geometry.js';
import type { Chunks } from '../../../io/chunks.js';
import { identityOf } from '../../../io/files.js';
import { CellSearch, codesOf } from '../quadtree.js';
import { BoxMap } from './box-map.js';
import { pagesWithIds } from './id-index.js';
import { idOf } from './identity.js';
import {
  type Block,
  endIn,
  FILE_FORMAT,
  type Footer,
  HEADER_BYTES,
  MAGIC,
  NO_CELL,
  type Page,
  TRAILER_BYTES,
} from './segment.js';
import {
  boxIn,
  type EntryLabel,
  type ParcelStore,
  type Place,
  requireKnownFormat,
  type StoreFacts,
} from './store.js';
import { type Entry, textEntriesIn } from './text-entries.js';

// A store in one file. What is in it never changes: a load adds a segment at its end, or puts a new file in its place.

const CELLS_A_BOX = 256;

export interface Segment {
  readonly footer: Footer;
  /** Where that lies. */
  readonly block: Block;
  readonly bytes: number;
}

/** Some pages of a segment, and which of their features are wanted. */
export interface Reading {
  readonly segment: number;
  readonly pages: readonly Page[];
  readonly cells?: CellSearch;
  readonly wants?: (box: Box | null) => boolean;
}

/** The pages that may hold a code of any of the ranges. */
function pagesBetween(pages: readonly Page[], ranges: readonly [low: string, high: string][]): Page[] {
  const isWanted = new Uint8Array(pages.length);
  // The page before the first that begins with a code may end with it.
  for (const [low, high] of ranges)
    isWanted.fill(
      1,
      Math.max(0, firstWhere(0, pages.length, (page) => pages[page][0] >= low) - 1),
      firstWhere(0, pages.length, (page) => pages[page][0] > high),
    );
  return pages.filter((_, page) => isWanted[page]);
}

const rangesOf = ({ cells, ancestors }: CellSearch): [string, string][] => [
  ...cells.map((cell): [string, string] => [cell, `${cell}9`]),
  ...Array.from(ancestors, (ancestor): [string, string] => [ancestor, ancestor]),
];

const bytesIn = (pages: readonly Page[]): number => sum(pages.map(([, , length]) => length));

export class FileStore implements ParcelStore {
  readonly facts: StoreFacts;
  /** Oldest first. */
  readonly segments: Segment[];
  /** Anything after it was left by a load that did not finish. */
  readonly end: number;
  /** Changes with each load. */
  readonly state: string;
  /** For each box, the last segment that withdrew it. */
  private readonly withdrawn = new BoxMap<number>();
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
      this.end = this.readEnd();
      this.state = `${identityOf(fstatSync(this.descriptor, { bigint: true }), name)} ${this.end}`;
      const last = this.segmentAt(this.lastFooter());
      this.segments = [...(last.footer.earlier ?? []).map((block) => this.segmentAt(block)), last];
      this.facts = last.footer;
    } catch (error) {
      this.close();
      throw fileError(`--store ${name}`, error);
    }
    this.segments.forEach(({ footer }, at) =>
      footer.withdrawn?.forEach((box) => this.withdrawn.set(box, at)),
    );
  }

  search(place?: Place): ReturnType<ParcelStore['search']> {
    const { extent, level } = this.facts;
    const cells =
      place &&
      ('code' in place
        ? new CellSearch([place.code])
        : CellSearch.of(place.boxes, extent, level, CELLS_A_BOX));
    const ranges = cells && rangesOf(cells);
    return this.featuresOf(
      this.segments.map(({ footer: { pages } }, segment) => ({
        segment,
        pages: ranges ? pagesBetween(pages, ranges) : pages,
        cells,
        wants: cells && ((box) => cells.wants(box!)),
      })),
    );
  }

  /** `see` is shown the label of each feature as it is given. */
  featuresOf(
    readings: readonly Reading[],
    see?: (label: EntryLabel) => void,
  ): ReturnType<ParcelStore['search']> {
    return {
      estimatedSize: sum(readings.map(({ pages }) => bytesIn(pages))),
      // Tasks could find the file only by its name, which a load may since have given to another.
      splits: (size) => splitsOfRecords(this.chunksOf(readings, see), size),
    };
  }

  /** The features of a segment that have just these boxes. */
  withBoxes(segment: number, boxes: BoxMap<true>): Reading {
    const { extent, level } = this.facts;
    const codes = new Set(boxes.boxes().map((box) => (box ? codesOf(box, extent, level)[0] : NO_CELL)));
    const ranges = Array.from(codes, (code): [string, string] => [code, code]);
    const pages = pagesBetween(this.segments[segment].footer.pages, ranges);
    return { segment, pages, wants: (box) => boxes.get(box) === true };
  }

  /** The boxes of the features of a segment that have, or had, one of these ids. */
  *boxesOfIds(segment: number, ids: ReadonlySet<string>): Generator<Box | null> {
    const { pages, ids: index = [] } = this.segments[segment].footer;
    const field = fieldNamed(this.facts.fields, this.facts.id!);
    for (const page of pagesWithIds(index, ids, (...block) => this.read(...block))) {
      const [, ...block] = pages[page];
      for (const entry of recordsIn(this.read(...block)))
        if (ids.has(idOf(entry.value(field)))) yield boxIn(entry.label as EntryLabel);
    }
  }

  close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }

  private readEnd(): number {
    const sizeNow = (): number => fstatSync(this.descriptor).size;
    const header = this.read(0, Math.min(sizeNow(), 64));
    const format = new RegExp(`^${MAGIC}(\\d+)\n`).exec(header.toString('latin1'))?.[1];
    if (format === undefined)
      throw inputError(
        `--store ${this.name}: this is not a parcel store. Name one that parcels load has made, or a new path for it to make.`,
      );
    requireKnownFormat(this.name, Number(format), FILE_FORMAT);
    if (Number(format) < 3) return sizeNow();
    const end = header.length < HEADER_BYTES ? 0 : endIn(header);
    if (end < HEADER_BYTES) throw this.damaged();
    return end;
  }

  private lastFooter(): Block {
    const trailer = this.read(this.end - TRAILER_BYTES, TRAILER_BYTES);
    const start = this.end - TRAILER_BYTES - trailer.readUInt32LE();
    if (start < 0) throw this.damaged();
    return [start, trailer.readUInt32LE(), trailer.readUInt32LE(4)];
  }

  private segmentAt(block: Block): Segment {
    const footer = JSON.parse(this.read(...block).toString()) as Footer;
    return { footer, block, bytes: bytesIn(footer.pages) };
  }

  private async *chunksOf(readings: readonly Reading[], see?: (label: EntryLabel) => void): Chunks {
    const entriesOf: (page: Buffer) => Iterable<Entry | RecordReader> =
      this.facts.format === 1 ? textEntriesIn : recordsIn;
    const out = new ByteBuffer();
    for (const { segment, pages, cells, wants } of readings) {
      const isFound = (code: string): boolean => cells?.finds(code) ?? true;
      const mayBeWithdrawn = segment < this.segments.length - 1;
      // Entries come in runs of one code, which is looked up once.
      let [code, isCodeFound] = ['', false];
      for (const [, ...block] of pages) {
        try {
          for (const entry of entriesOf(this.read(...block))) {
            const own = entry.key as string;
            if (own !== code) [code, isCodeFound] = [own, isFound(own)];
            if (!isCodeFound) continue;
            const label = entry.label as EntryLabel;
            // A feature is given at the first of its codes that the search finds, so nothing has to be remembered.
            if (label[1] !== code && (label[1] || NO_CELL).split(' ').find(isFound) !== code) continue;
            if (wants?.(boxIn(label)) === false) continue;
            if (mayBeWithdrawn && (this.withdrawn.get(boxIn(label)) ?? 0) > segment) continue;
            see?.(label);
            entry.copyTo(out);
          }
        } catch (error) {
          throw error instanceof RangeError ? this.damaged() : error;
        }
        if (out.length < 2 ** 18) continue;
        yield out.contents();
        out.length = 0;
        await setImmediate();
      }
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
