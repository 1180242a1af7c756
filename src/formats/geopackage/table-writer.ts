import { closeSync, fstatSync, openSync, writeSync } from 'node:fs';
import { viewOf } from '../../columns/bytes.js';
import { readAt } from '../../io/read-at.js';

// Fills an empty table of a SQLite file by writing its pages, as "Database File Format" at sqlite.org describes
// them. Inserting the rows through SQLite in WebAssembly takes twenty times as long.

export const PAGE_BYTES = 2 ** 15;
const [INTERIOR, LEAF] = [0x05, 0x0d];
/** The most and the least of a row that its leaf holds. The rest goes to a chain of pages. */
const [MOST_LOCAL, LEAST_LOCAL] = [PAGE_BYTES - 35, Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23];
const CHAINED_BYTES = PAGE_BYTES - 4;
/** An entry of an interior page takes at most 15 bytes. */
const CHILDREN = 2000;
/** SQLite keeps the page at 1 GiB for locks. */
const LOCK_PAGE = 2 ** 30 / PAGE_BYTES + 1;
const PAGE_COUNT_AT = 28;

/** Of a number below 2³¹, as all sizes and numbers of rows here are. */
export const varintBytes = (value: number): number =>
  value < 128 ? 1 : (((31 - Math.clz32(value)) / 7) | 0) + 1;

/** Returns where it ends. */
export function writeVarint(view: DataView, start: number, value: number): number {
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

/** For each row: `beginRow`, write it into `target`, and `endRow`. The rows are numbered from 1. */
export class TableWriter {
  rows = 0;
  target!: DataView;
  /** The bytes of the latest row that go into its leaf. */
  private local = 0;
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

  /** Returns where in `target` the row goes. */
  beginRow(size: number): number {
    const { view } = this;
    let local = size;
    if (size > MOST_LOCAL) local = LEAST_LOCAL + ((size - LEAST_LOCAL) % CHAINED_BYTES);
    if (local > MOST_LOCAL) local = LEAST_LOCAL;
    const length = varintBytes(size) + varintBytes(this.rows + 1) + local + (local < size ? 4 : 0);
    if (8 + 2 * (this.cells + 1) + length > this.cellsStart) this.endLeaf(this.newPage());
    const at = writeVarint(view, writeVarint(view, this.newCell(8, length), size), ++this.rows);
    this.local = local;
    this.target = local < size ? viewOf(new Uint8Array(size)) : view;
    return local < size ? 0 : at;
  }

  endRow(): void {
    const { target, local, view } = this;
    if (target === view) return;
    const row = new Uint8Array(target.buffer);
    const at = this.cellsStart + varintBytes(row.length) + varintBytes(this.rows);
    this.page.set(row.subarray(0, local), at);
    view.setUint32(at + local, this.chain(row.subarray(local)));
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
      const at = this.newCell(12, 4 + varintBytes(row));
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
