import { closeSync, fstatSync, openSync, writeSync } from 'node:fs';
import { ByteBuffer, copyBytes, viewOf } from '../../columns/bytes.js';

// Fills an empty table of a new SQLite file by writing its pages, as "Database File Format" at sqlite.org describes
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

/** Serial types. */
const [NULL, INT8, INT16, INT32, INT64, REAL, BLOB, TEXT] = [0, 1, 2, 4, 6, 7, 12, 13];

function varintBytes(value: number): number {
  let bytes = 1;
  for (let limit = 128; value >= limit; limit *= 128) bytes++;
  return bytes;
}

/** Returns where it ends. */
function writeVarint(bytes: Uint8Array, start: number, value: number): number {
  const end = start + varintBytes(value);
  for (let at = end - 1, rest = value; at >= start; at--, rest = Math.floor(rest / 128))
    bytes[at] = (rest & 127) | (at < end - 1 ? 128 : 0);
  return end;
}

function appendVarint(out: ByteBuffer, value: number): void {
  if (value < 128) return out.push(value);
  const at = out.extend(varintBytes(value));
  writeVarint(out.bytes, at, value);
}

type Child = [page: number, lastRow: number];

/** Takes the cells of each row in turn, and then `endRow`. The rows are numbered from 1. */
export class TableWriter {
  rows = 0;
  /** The bytes of a text or a blob are added here, before the call that says which it was. */
  readonly body = new ByteBuffer();
  private readonly types = new ByteBuffer();
  private readonly whole = new ByteBuffer();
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

  empty(): void {
    this.types.push(NULL);
  }

  integer(value: number | bigint): void {
    const { body } = this;
    const size = typeof value === 'bigint' ? Infinity : Math.abs(value);
    const bytes = size < 2 ** 7 ? 1 : size < 2 ** 15 ? 2 : size < 2 ** 31 ? 4 : 8;
    const at = body.extend(bytes);
    this.types.push(bytes === 1 ? INT8 : bytes === 2 ? INT16 : bytes === 4 ? INT32 : INT64);
    if (bytes === 1) body.view.setInt8(at, value as number);
    else if (bytes === 2) body.view.setInt16(at, value as number);
    else if (bytes === 4) body.view.setInt32(at, value as number);
    else body.view.setBigInt64(at, BigInt(value));
  }

  real(value: number): void {
    const at = this.body.extend(8);
    this.body.view.setFloat64(at, value);
    this.types.push(REAL);
  }

  /** What `body` has from `start` on. */
  text(start: number): void {
    appendVarint(this.types, TEXT + 2 * (this.body.length - start));
  }

  blob(start: number): void {
    appendVarint(this.types, BLOB + 2 * (this.body.length - start));
  }

  endRow(): void {
    const { types, body, page, view } = this;
    // The header's length counts itself.
    const header = types.length + varintBytes(types.length + varintBytes(types.length));
    const size = header + body.length;
    let local = size;
    if (size > MOST_LOCAL) local = LEAST_LOCAL + ((size - LEAST_LOCAL) % CHAINED_BYTES);
    if (local > MOST_LOCAL) local = LEAST_LOCAL;
    const length = varintBytes(size) + varintBytes(this.rows + 1) + local + (local < size ? 4 : 0);
    if (8 + 2 * (this.cells + 1) + length > this.cellsStart) this.endLeaf(this.newPage());
    let at = writeVarint(page, writeVarint(page, this.newCell(8, length), size), ++this.rows);
    if (local === size) {
      at = writeVarint(page, at, header);
      copyBytes(types.view, 0, types.length, view, at);
      copyBytes(body.view, 0, body.length, view, at + types.length);
    } else {
      const { whole } = this;
      whole.length = 0;
      appendVarint(whole, header);
      for (const part of [types, body]) whole.appendAll(part.contents());
      copyBytes(whole.view, 0, local, view, at);
      view.setUint32(at + local, this.chain(whole.contents().subarray(local)));
    }
    types.length = body.length = 0;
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
      writeVarint(this.page, at + 4, row);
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
