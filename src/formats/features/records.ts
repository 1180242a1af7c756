import { setImmediate } from 'node:timers/promises';
import { bufferOf, ByteBuffer } from '../../columns/bytes.js';
import { BadGeometry, type Geometry, MAX_VERTICES, vertexCount } from '../../geo/geometry.js';
import { appendWkb, readWkbIn } from '../../geo/wkb.js';
import { readWkt } from '../../geo/wkt.js';
import type { Chunks } from '../../io/chunks.js';
import type { Feature, Value } from './layer.js';

// Every format is brought to records, which engines can cut into pieces as they do any text. A record is a line
// of three cells between tabs: a label, which from a file is its row; the geometry; and the values as JSON.
// The geometry is WKB in base64, or WKT after a `~`, or after a `!` the reason that it could not be read.
// A `*` before the WKB marks a partial geometry.

export type FeatureRecord = [label: string, geometry: string, values: string];

export function appendRecord(
  out: ByteBuffer,
  label: string | number,
  geometry: string,
  values: readonly Value[],
): void {
  out.appendText(`${label}\t`);
  if (geometry[0] === '~') out.appendText(geometry);
  else {
    const at = out.extend(geometry.length);
    out.asBuffer().write(geometry, at, 'latin1');
  }
  out.appendText(`\t${JSON.stringify(values)}\n`);
}

/** WKB on its way to or from base64. */
const scratch = new ByteBuffer();

export function geometryCell(geometry: Geometry | undefined): string {
  scratch.length = 0;
  if (geometry) appendWkb(scratch, geometry);
  return scratch.asBuffer().toString('base64', 0, scratch.length);
}

export const wktCell = (wkt: string): string => wkt && `~${wkt.replace(/[^\S ]/g, ' ')}`;

/** The longest WKB that is passed on, with four numbers for each vertex. */
export const MAX_WKB_BYTES = 40 * MAX_VERTICES;

export const wkbCell = (bytes: Uint8Array): string =>
  bytes.length > MAX_WKB_BYTES ? '!too_many_vertices' : bufferOf(bytes).toString('base64');

export function cellOrFault(read: () => Geometry | undefined): string {
  try {
    const geometry = read();
    return geometry && vertexCount(geometry.parts) > MAX_VERTICES
      ? '!too_many_vertices'
      : (geometry?.isPartial ? '*' : '') + geometryCell(geometry);
  } catch (error) {
    if (error instanceof BadGeometry) return `!${error.message}`;
    // A length in the file points past its end.
    if (error instanceof RangeError) return '!bad_geometry';
    throw error;
  }
}

export function geometryIn(cell: string): Geometry | undefined {
  if (cell === '') return undefined;
  if (cell[0] === '!') throw new BadGeometry(cell.slice(1));
  if (cell[0] === '~') return readWkt(cell.slice(1));
  if (cell[0] === '*') return { ...geometryIn(cell.slice(1))!, isPartial: true };
  scratch.length = 0;
  scratch.extend(cell.length);
  return readWkbIn(scratch.view, scratch.asBuffer().write(cell, 'base64'));
}

/** Whether a cell that we wrote has Z and M, as `ordinatesNumber` has it. The type lies in its first four characters. */
export function ordinatesIn(cell: string): number {
  return Math.floor(Buffer.from(cell.slice(0, 4), 'base64').readUInt16LE(1) / 1000);
}

export const featureIn = ([, geometry, values]: FeatureRecord): Feature => ({
  geometry: geometryIn(geometry),
  values: JSON.parse(values) as Value[],
});

const [TAB, LF] = [0x09, 0x0a];

export function* recordsIn(lines: Uint8Array): Generator<FeatureRecord> {
  const bytes = bufferOf(lines);
  for (let start = 0, end; start < bytes.length; start = end + 1) {
    const first = bytes.indexOf(TAB, start);
    const second = bytes.indexOf(TAB, first + 1);
    end = (bytes.indexOf(LF, second) + 1 || bytes.length + 1) - 1;
    yield [
      bytes.toString('latin1', start, first),
      bytes.toString('latin1', first + 1, second),
      bytes.toString('utf8', second + 1, end),
    ];
  }
}

export type Row = [label: string | number, geometry: string, values: readonly Value[]];

/** Gathers records into chunks, and lets other work in between them. */
export async function* chunksOfRows(rows: Iterable<Row>): Chunks {
  let out = new ByteBuffer(2 ** 12);
  for (const row of rows) {
    appendRecord(out, row[0], row[1], row[2]);
    if (out.length < 2 ** 18) continue;
    yield out.contents();
    out = new ByteBuffer(2 ** 18 + 2 ** 14);
    await setImmediate();
  }
  if (out.length > 0) yield out.contents();
}

/** Cuts chunks again, so that each ends with a line. */
export async function* wholeLines(chunks: Chunks | Iterable<Uint8Array>): AsyncGenerator<Buffer> {
  const held: Uint8Array[] = [];
  for await (const chunk of chunks) {
    const end = bufferOf(chunk).lastIndexOf(LF) + 1;
    if (end > 0) yield Buffer.concat([...held.splice(0), chunk.subarray(0, end)]);
    if (end < chunk.length) held.push(Buffer.from(chunk.subarray(end)));
  }
  if (held.length > 0) yield Buffer.concat([...held, Buffer.of(LF)]);
}
