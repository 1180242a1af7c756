import { inputError } from '../../errors.js';
import type { Field, Value } from '../features/layer.js';
import type { FileWindow } from '../features/window.js';
import { shortestFloat } from '../parquet/read/spelling.js';
import { Cursor } from './cursor.js';

// One table of a geodatabase. Its .gdbtable file has the columns and the rows, and its .gdbtablx says where each row is.

export const FORMAT = 'File Geodatabase';
const [TEXT, OBJECT_ID, GEOMETRY, RASTER] = [4, 6, 7, 9];
/** The types whose description has no default value. */
const HAS_NO_DEFAULT = [OBJECT_ID, 8, 10, 11, 12];

export interface Column {
  readonly name: string;
  readonly type: number;
  readonly isNullable: boolean;
}

/** A coordinate is stored as a whole number of steps from an origin. */
export type Axis = [origin: number, stepsInUnit: number];

export interface TableLayout {
  readonly columns: Column[];
  readonly encoding: 'utf8' | 'utf16le';
  /** Missing in a table with no geometry. */
  readonly grid?: { wkt: string; x: Axis; y: Axis; z?: Axis; m?: Axis };
}

const DAYS_BEFORE_1970 = 25_569;

/** From days since 30 December 1899, to the millisecond. */
const isoOf = (days: number): string =>
  new Date(Math.round((days - DAYS_BEFORE_1970) * 864e5)).toJSON()?.replace(/(\.000)?Z$/, '') ?? '';

function offsetOf(row: Cursor): string {
  const minutes = row.bytes.readInt16LE(row.skip(2));
  return (minutes < 0 ? '-' : '+') + isoOf(Math.abs(minutes) / 1440).slice(11, 16);
}

function guidOf(row: Cursor): string {
  const swapped = [4, 2, 2].map((size) =>
    row
      .integer(size)
      .toString(16)
      .padStart(2 * size, '0'),
  );
  return `{${[...swapped, row.text(2, 'hex'), row.text(6, 'hex')].join('-').toUpperCase()}}`;
}

function longOf(row: Cursor): Value {
  const value = row.bytes.readBigInt64LE(row.skip(8));
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** By a column's type. */
const CELLS: Record<number, [Field['type'], read: (row: Cursor, layout: TableLayout) => Value]> = {
  0: ['integer', (row) => row.bytes.readInt16LE(row.skip(2))],
  1: ['integer', (row) => row.bytes.readInt32LE(row.skip(4))],
  2: ['decimal', (row) => shortestFloat(row.bytes.readFloatLE(row.skip(4)))],
  3: ['decimal', (row) => row.double()],
  [TEXT]: ['text', (row, { encoding }) => row.text(row.varying(), encoding)],
  5: ['text', (row) => isoOf(row.double())],
  8: ['text', (row) => row.text(row.varying(), 'hex')],
  10: ['text', guidOf],
  11: ['text', guidOf],
  12: ['text', (row) => row.text(row.varying(), 'utf8')],
  13: ['integer', longOf],
  14: ['date', (row) => isoOf(row.double()).slice(0, 10)],
  15: ['text', (row) => isoOf(row.double()).slice(11)],
  16: ['text', (row) => isoOf(row.double()) + offsetOf(row)],
};

export const fieldsOf = ({ columns }: TableLayout): Field[] =>
  columns.flatMap(({ name, type }) => (type in CELLS ? [{ name, type: CELLS[type][0] }] : []));

export const objectIdName = ({ columns }: TableLayout): string | undefined =>
  columns.find(({ type }) => type === OBJECT_ID)?.name;

/** `boundedAxes` is how many of Z and M have their least and greatest value noted. */
function gridOf(from: Cursor, boundedAxes: number): TableLayout['grid'] {
  const wkt = from.text(from.integer(2), 'utf16le');
  const has = from.byte();
  const [x, y, steps] = [from.double(), from.double(), from.double()];
  const [m, z] = [2, 4].map((bit): Axis | undefined =>
    has & bit ? [from.double(), from.double()] : undefined,
  );
  const tolerances = 1 + (m ? 1 : 0) + (z ? 1 : 0);
  from.skip(8 * (tolerances + 4 + 2 * boundedAxes) + 1);
  // The sizes of the spatial index's cells.
  from.skip(8 * from.integer(4));
  return { wkt, x: [x, steps], y: [y, steps], z, m };
}

function offsetAt(file: FileWindow, at: number): number {
  return file.integer(at, true) + 2 ** 32 * file.integer(at + 4, true);
}

/** Undefined for a table of rasters, or of another type of cell that is not read. */
export function layoutOf(table: FileWindow): TableLayout | undefined {
  if (![3, 4].includes(table.integer(0, true))) throw new RangeError('This is no table.');
  const start = offsetAt(table, 32);
  const from = new Cursor(table.read(start + 4, table.integer(start, true)));
  from.skip(4);
  const flags = from.integer(4);
  const columns: Column[] = [];
  let grid: TableLayout['grid'];
  for (let left = from.integer(2); left > 0; left--) {
    const name = from.text(2 * from.byte(), 'utf16le');
    // Its alias.
    from.skip(2 * from.byte());
    const type = from.byte();
    if (type === RASTER || !(type in CELLS || type === OBJECT_ID || type === GEOMETRY)) return undefined;
    from.skip(type === TEXT ? 4 : 1);
    const traits = from.byte();
    columns.push({ name, type, isNullable: type !== OBJECT_ID && (traits & 1) === 1 });
    if (type === GEOMETRY) grid = gridOf(from, (flags >>> 31) + ((flags >>> 30) & 1));
    else if (!HAS_NO_DEFAULT.includes(type)) {
      const defaultBytes = type === TEXT ? from.varying() : from.byte();
      if (traits & 4) from.skip(defaultBytes);
    }
  }
  return { columns, encoding: flags & 0x100 ? 'utf8' : 'utf16le', grid };
}

/** A row's values, and the bytes of its geometry. The row begins with a bit for each cell that may be null. */
export function readRow(row: Cursor, layout: TableLayout): { values: Value[]; shape?: Cursor } {
  let [nullable, shape] = [0, undefined as Cursor | undefined];
  for (const { isNullable } of layout.columns) if (isNullable) nullable++;
  const [nulls, values] = [row.skip((nullable + 7) >> 3), [] as Value[]];
  let bit = 0;
  for (const { type, isNullable } of layout.columns) {
    const isNull = isNullable && (row.bytes[nulls + (bit >> 3)] >> (bit++ & 7)) & 1;
    if (type === GEOMETRY)
      shape = isNull ? undefined : new Cursor(row.bytes, row.skip(row.varying()), row.at);
    else if (type !== OBJECT_ID) values.push(isNull ? null : CELLS[type][1](row, layout));
  }
  return { values, shape };
}

const [INDEX_HEADER_BYTES, BLOCK_ROWS] = [16, 1024];

/** The index leaves out blocks in which every row was deleted. These are the numbers of the others. */
function blocksIn(index: FileWindow, count: number, trailer: number): number[] {
  const hasWideIds = index.integer(0, true) === 4;
  if (count === 0 || index.integer(trailer + (hasWideIds ? 8 : 0), true) === 0)
    return Array.from({ length: count }, (_, block) => block);
  if (hasWideIds)
    throw inputError(
      `${index.name}: the layer has 64-bit object ids with wide gaps, which are not read. Export it to a new layer.`,
    );
  const all = index.integer(trailer + 4, true);
  const bits = index.read(trailer + 16, Math.ceil(all / 8));
  const blocks: number[] = [];
  for (let block = 0; block < all; block++) if ((bits[block >> 3] >> (block & 7)) & 1) blocks.push(block);
  if (blocks.length !== count) throw new RangeError('The index contradicts itself.');
  return blocks;
}

/** Each row that has not been deleted: its object id, and its place with the length that leads it. */
export function* rowsIn(
  table: FileWindow,
  index: FileWindow,
): Generator<[id: number, start: number, end: number]> {
  const [count, width] = [index.integer(4, true), index.integer(12, true)];
  const trailer = INDEX_HEADER_BYTES + count * BLOCK_ROWS * width;
  if (width < 4 || width > 6 || trailer > index.size) throw new RangeError('This is no index.');
  let left = table.integer(table.integer(0, true) === 4 ? 16 : 4, true);
  for (const [place, block] of blocksIn(index, count, trailer).entries()) {
    const offsets = index.read(INDEX_HEADER_BYTES + place * BLOCK_ROWS * width, BLOCK_ROWS * width);
    for (let row = 0; row < BLOCK_ROWS; row++) {
      const start = offsets.readUIntLE(row * width, width);
      if (start === 0) continue;
      const end = start + 4 + table.integer(start, true);
      if (end > table.size) throw new RangeError('A row runs past the table.');
      left--;
      yield [block * BLOCK_ROWS + row + 1, start, end];
    }
  }
  if (left > 0) throw new RangeError('The index lacks rows.');
}
