import { closeSync, fstatSync, openSync, writeSync } from 'node:fs';
import { copyInto, viewOf } from '../../columns/bytes.js';
import { bytesAt, copyIn, intsIn, newInts, wasm } from '../../columns/workspace.js';
import { readAt } from '../../io/read-at.js';
import type { Field } from '../features/layer.js';
import { inSlices } from '../features/slices.js';

// Fills an empty table of a SQLite file by writing its pages, as "Database File Format" at sqlite.org describes
// them. Inserting the rows through SQLite in WebAssembly takes many times as long.

export const PAGE_BYTES = 2 ** 15;
const [INTERIOR, LEAF] = [0x05, 0x0d];
const [INTERIOR_HEAD, LEAF_HEAD] = [12, 8];
/** The most and the least of a row that its leaf holds. The rest goes to a chain of pages. */
const [MOST_LOCAL, LEAST_LOCAL] = [PAGE_BYTES - 35, Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23];
const CHAINED_BYTES = PAGE_BYTES - 4;
/** An entry of an interior page takes at most 15 bytes. */
const CHILDREN = 2000;
/** SQLite keeps the page at 1 GiB for locks. */
const LOCK_PAGE = 2 ** 30 / PAGE_BYTES + 1;
const PAGE_COUNT_AT = 28;
const ROWS_A_SLICE = 2 ** 12;
/** More than a cell takes beyond its record. */
const ROW_ROOM = 32;

/** Of a number below 2³¹, as all sizes and numbers of rows here are. */
const varintBytes = (value: number): number => (value < 128 ? 1 : (((31 - Math.clz32(value)) / 7) | 0) + 1);

/** Returns where it ends. */
function writeVarint(view: DataView, start: number, value: number): number {
  let at = start;
  for (let shift = 7 * (varintBytes(value) - 1); shift > 0; shift -= 7)
    view.setUint8(at++, (value >> shift) | 128);
  view.setUint8(at, value & 127);
  return at + 1;
}

/** Whether a database's pages are as these are: of this size, with no log, no reserved bytes and no maps of pointers. */
export function hasPlainPages(path: string): boolean {
  const header = Buffer.alloc(100);
  readAt(path, 0, header);
  return (
    header.readUInt16BE(16) === PAGE_BYTES &&
    header[18] === 1 &&
    header[20] === 0 &&
    header.readUInt32BE(52) === 0
  );
}

type Child = [page: number, lastRow: number];

/** Takes the records of a layer, and numbers them from 1. */
export class TableWriter {
  rows = 0;
  /** A bit for each kind of geometry that has come: flat, with Z, with M, and with both. */
  kinds = 0;
  private readonly file: number;
  private pages: number;
  private readonly page = new Uint8Array(PAGE_BYTES);
  private readonly view = viewOf(this.page);
  private cells = 0;
  /** Cells fill a page from its end. */
  private cellsStart = PAGE_BYTES;
  private readonly leaves: Child[] = [];

  constructor(
    path: string,
    private readonly rootPage: number,
  ) {
    this.file = openSync(path, 'r+');
    this.pages = fstatSync(this.file).size / PAGE_BYTES;
  }

  add(records: Uint8Array, fields: readonly Field[], system: number): void {
    const areIntegers = Uint8Array.from(fields, ({ type }) => Number(type === 'integer'));
    const convert = (start: number, end: number): number => {
      const cells = wasm.allocate(end - start + ROWS_A_SLICE * ROW_ROOM);
      const [ends, kinds] = [newInts(ROWS_A_SLICE), intsIn([this.kinds])];
      const lists = [ends, kinds, copyIn(areIntegers)].map(({ byteOffset }) => byteOffset);
      const stop = wasm.cellsOfRecords(start, end, ROWS_A_SLICE, cells, ...lists, system, this.rows);
      this.kinds = kinds[0];
      this.place(cells, ends.subarray(0, wasm.featuresMade()));
      return stop;
    };
    Array.from(inSlices(records, convert));
  }

  /** Writes the last leaf and the pages above the leaves. The topmost takes the place of the empty root. */
  finish(): void {
    this.endLeaf(this.leaves.length > 0 ? this.newPage() : this.rootPage);
    for (let level = this.leaves; level.length > 1;) {
      const [children, count] = [level, Math.ceil(level.length / CHILDREN)];
      // Evenly, since a page must have two children.
      const bound = (number: number): number => Math.floor((number * children.length) / count);
      level = Array.from({ length: count }, (_, number) =>
        this.interior(
          count > 1 ? this.newPage() : this.rootPage,
          children.slice(bound(number), bound(number + 1)),
        ),
      );
    }
    this.view.setUint32(0, this.pages);
    this.write(this.page.subarray(0, 4), PAGE_COUNT_AT);
  }

  close(): void {
    closeSync(this.file);
  }

  private newPage(): number {
    return ++this.pages === LOCK_PAGE ? ++this.pages : this.pages;
  }

  /** Fills leaves with cells that lie end to end in the workspace, as many with each copy as there is room for. */
  private place(first: number, ends: Int32Array): void {
    for (let from = 0, start = first, to; from < ends.length; from = to, start = ends[to - 1]) {
      const room = this.cellsStart - LEAF_HEAD - 2 * this.cells;
      // The longest cells are checked one by one, since they may have to spill.
      const most = Math.min(room, MOST_LOCAL);
      for (to = from; to < ends.length && ends[to] - start + 2 * (to + 1 - from) <= most;) to++;
      if (to === from) {
        this.placeOne(bytesAt(start, ends[to++] - start));
        continue;
      }
      this.cellsStart -= ends[to - 1] - start;
      copyInto(this.page, this.cellsStart, bytesAt(start, ends[to - 1] - start));
      for (let cell = from, at = start; cell < to; at = ends[cell++])
        this.view.setUint16(LEAF_HEAD + 2 * this.cells++, this.cellsStart + at - start);
      this.rows += to - from;
    }
  }

  /** Begins a new leaf if need be. */
  private placeOne(cell: Uint8Array): void {
    const lead = cell.findIndex((byte) => byte < 128) + 1 + varintBytes(this.rows + 1);
    const size = cell.length - lead;
    let local = size;
    if (size > MOST_LOCAL) local = LEAST_LOCAL + ((size - LEAST_LOCAL) % CHAINED_BYTES);
    if (local > MOST_LOCAL) local = LEAST_LOCAL;
    const length = lead + local + (local < size ? 4 : 0);
    if (LEAF_HEAD + 2 * (this.cells + 1) + length > this.cellsStart) this.endLeaf(this.newPage());
    const end = copyInto(this.page, this.newCell(LEAF_HEAD, length), cell.subarray(0, lead + local));
    if (local < size) this.view.setUint32(end, this.chain(cell.subarray(lead + local)));
    this.rows++;
  }

  private newCell(headerBytes: number, length: number): number {
    this.view.setUint16(headerBytes + 2 * this.cells++, (this.cellsStart -= length));
    return this.cellsStart;
  }

  /** Returns the number of its first page. */
  private chain(bytes: Uint8Array): number {
    const [first, page] = [this.newPage(), Buffer.alloc(PAGE_BYTES)];
    for (let at = 0, number = first, next; at < bytes.length; at += CHAINED_BYTES, number = next) {
      page.writeUInt32BE((next = at + CHAINED_BYTES < bytes.length ? this.newPage() : 0));
      page.set(bytes.subarray(at, at + CHAINED_BYTES), 4);
      this.write(page, (number - 1) * PAGE_BYTES);
    }
    return first;
  }

  private endLeaf(number: number): void {
    this.leaves.push([number, this.rows]);
    this.endPage(number, LEAF);
  }

  private interior(number: number, children: Child[]): Child {
    const [rightmost, lastRow] = children.pop()!;
    for (const [child, row] of children) {
      const at = this.newCell(INTERIOR_HEAD, 4 + varintBytes(row));
      this.view.setUint32(at, child);
      writeVarint(this.view, at + 4, row);
    }
    this.view.setUint32(8, rightmost);
    this.endPage(number, INTERIOR);
    return [number, lastRow];
  }

  private endPage(number: number, kind: number): void {
    const { page, view } = this;
    page[0] = kind;
    view.setUint16(3, this.cells);
    view.setUint16(5, this.cellsStart);
    this.write(page, (number - 1) * PAGE_BYTES);
    page.fill(0);
    [this.cells, this.cellsStart] = [0, PAGE_BYTES];
  }

  private write(bytes: Uint8Array, position: number): void {
    for (let at = 0; at < bytes.length;)
      at += writeSync(this.file, bytes, at, bytes.length - at, position + at);
  }
}
