import { setImmediate } from 'node:timers/promises';
import { bufferOf, ByteBuffer, viewOf } from '../../columns/bytes.js';
import type { Split } from '../../engine/engine.js';
import { BadGeometry, type Geometry, MAX_VERTICES } from '../../geo/geometry.js';
import { appendWkb, readWkbIn } from '../../geo/wkb.js';
import { readWkt } from '../../geo/wkt.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import type { SourceFeature, Value } from './layer.js';

// Records are how features travel when no file holds them: between stages, to a writer, and in a store. A record
// is its length and the place of its geometry, as 32-bit numbers, and then cells: a label's, the geometry, and the
// values. A cell is a tag, and after it nothing, a double, or a 32-bit length and bytes. All is little-endian.

export const [NULL, FALSE, TRUE, NUMBER, TEXT, WKB] = [0, 1, 2, 3, 4, 6];
/** Text with half a surrogate pair, which UTF-8 cannot hold. */
const UTF16 = 5;
/** A fault is the reason that the geometry could not be read. */
const [PARTIAL_WKB, WKT, FAULT] = [7, 8, 9];
const HEAD_BYTES = 8;
/** Of a tag and a length. */
export const LEAD_BYTES = 5;

/** The longest WKB that is passed on, with four numbers for each vertex. */
const MAX_WKB_BYTES = 40 * MAX_VERTICES;

/** Bytes are WKB. */
export type GeometryCell = Geometry | Uint8Array | { wkt: string } | { fault: string } | undefined;

/** From a file, the label is the feature's row. */
export type Row = [label: readonly Value[], geometry: GeometryCell, values: readonly Value[]];

/** Returns where its bytes begin, which `endCell` wants once they have been added. */
function beginCell(out: ByteBuffer, tag: number): number {
  const at = out.extend(LEAD_BYTES);
  out.bytes[at] = tag;
  return out.length;
}

const endCell = (out: ByteBuffer, start: number): void =>
  out.view.setUint32(start - 4, out.length - start, true);

function appendTextCell(out: ByteBuffer, tag: number, text: string): void {
  const start = beginCell(out, tag);
  out.appendText(text);
  if (tag === TEXT && out.length - start > text.length && /\p{Cs}/u.test(text)) {
    [out.length, out.bytes[start - LEAD_BYTES]] = [start, UTF16];
    out.appendAll(Buffer.from(text, 'utf16le'));
  }
  endCell(out, start);
}

function appendValue(out: ByteBuffer, value: Value | undefined): void {
  if (typeof value === 'number' && Number.isFinite(value)) {
    const at = out.extend(9);
    out.bytes[at] = NUMBER;
    out.view.setFloat64(at + 1, value + 0, true);
  } else if (typeof value === 'string') appendTextCell(out, TEXT, value);
  else if (Array.isArray(value)) appendTextCell(out, TEXT, value.join(' '));
  else out.push(value === true ? TRUE : value === false ? FALSE : NULL);
}

function appendGeometry(out: ByteBuffer, geometry: GeometryCell): void {
  if (!geometry) return out.push(NULL);
  if ('wkt' in geometry) return appendTextCell(out, WKT, geometry.wkt);
  if ('fault' in geometry) return appendTextCell(out, FAULT, geometry.fault);
  const isBytes = geometry instanceof Uint8Array;
  if (isBytes && geometry.length > MAX_WKB_BYTES) return appendTextCell(out, FAULT, 'too_many_vertices');
  const start = beginCell(out, !isBytes && geometry.isPartial ? PARTIAL_WKB : WKB);
  if (isBytes) out.appendAll(geometry);
  else appendWkb(out, geometry);
  endCell(out, start);
}

/** Adds all that comes before the geometry. Returns where the record begins, for `endRecord`. */
function beginRecord(out: ByteBuffer, label: readonly Value[]): number {
  const start = out.extend(HEAD_BYTES);
  for (const value of label) appendValue(out, value);
  out.view.setUint32(start + 4, out.length - start, true);
  return start;
}

const endRecord = (out: ByteBuffer, start: number): void =>
  out.view.setUint32(start, out.length - start, true);

export function appendRecord(out: ByteBuffer, ...[label, geometry, values]: Row): void {
  const start = beginRecord(out, label);
  appendGeometry(out, geometry);
  for (let at = 0; at < values.length; at++) appendValue(out, values[at]);
  endRecord(out, start);
}

/** Steps through whole records, standing before the first. */
export class RecordReader implements SourceFeature {
  readonly bytes: Buffer;
  readonly view: DataView;
  start = 0;
  /** Where the cell of the geometry begins, and that of the first value. */
  geometryAt = 0;
  valuesAt = 0;
  end = 0;

  constructor(records: Uint8Array) {
    [this.bytes, this.view] = [bufferOf(records), viewOf(records)];
  }

  next(): boolean {
    const { view, end: start } = this;
    if (start === view.byteLength) return false;
    this.start = start;
    this.end = start + view.getInt32(start, true);
    this.geometryAt = start + view.getInt32(start + 4, true);
    this.valuesAt = this.after(this.geometryAt);
    if (this.valuesAt > this.end || this.end <= start) throw new RangeError('This is no record.');
    return true;
  }

  /** Where the cell that begins here ends. */
  after(at: number): number {
    const tag = this.bytes[at];
    return at + (tag < NUMBER ? 1 : tag === NUMBER ? 9 : LEAD_BYTES + this.view.getInt32(at + 1, true));
  }

  valueAt(at: number): Value {
    const tag = this.bytes[at];
    if (tag < NUMBER) return tag === NULL ? null : tag === TRUE;
    if (tag === NUMBER) return this.view.getFloat64(at + 1, true);
    return this.bytes.toString(tag === UTF16 ? 'utf16le' : 'utf8', at + LEAD_BYTES, this.after(at));
  }

  /** The label's first cell. */
  get key(): Value {
    return this.valueAt(this.start + HEAD_BYTES);
  }

  get row(): number {
    return this.key as number;
  }

  get label(): Value[] {
    return this.cells(this.start + HEAD_BYTES, this.geometryAt);
  }

  get wkt(): string | undefined {
    return this.bytes[this.geometryAt] === WKT ? (this.valueAt(this.geometryAt) as string) : undefined;
  }

  /** The number of the type in WKB that we wrote, or 0 if there is no geometry. */
  get wkbType(): number {
    const at = this.geometryAt;
    return this.bytes[at] === NULL ? 0 : this.view.getInt32(at + LEAD_BYTES + 1, true);
  }

  geometry(): Geometry | undefined {
    const tag = this.bytes[this.geometryAt];
    if (tag === NULL) return undefined;
    if (tag === FAULT) throw new BadGeometry(this.valueAt(this.geometryAt) as string);
    if (tag === WKT) return readWkt(this.wkt!);
    const geometry = readWkbIn(this.view, this.geometryAt + LEAD_BYTES, this.valuesAt);
    return tag === PARTIAL_WKB ? { ...geometry!, isPartial: true } : geometry;
  }

  values(): Value[] {
    return this.cells(this.valuesAt, this.end);
  }

  /** One of them, without decoding the others. */
  value(field: number): Value {
    let at = this.valuesAt;
    for (let left = field; left > 0 && at < this.end; left--) at = this.after(at);
    return at < this.end ? this.valueAt(at) : null;
  }

  /** Adds the record to `out`, perhaps under another label. */
  copyTo(out: ByteBuffer, label?: readonly Value[]): void {
    if (!label) return out.append(this.view, this.start, this.end);
    const start = beginRecord(out, label);
    out.append(this.view, this.geometryAt, this.end);
    endRecord(out, start);
  }

  private cells(start: number, end: number): Value[] {
    const values: Value[] = [];
    for (let at = start; at < end; at = this.after(at)) values.push(this.valueAt(at));
    return values;
  }
}

/** Each is good until the next is asked for. */
export function* recordsIn(bytes: Uint8Array): Generator<RecordReader> {
  for (const reader = new RecordReader(bytes); reader.next();) yield reader;
}

/** Gathers records into chunks, and lets other work in between them. Each is good until the next is asked for. */
export async function* chunksOfRows(rows: Iterable<Row>): Chunks {
  const out = new ByteBuffer(2 ** 12);
  for (const row of rows) {
    appendRecord(out, row[0], row[1], row[2]);
    if (out.length < 2 ** 18) continue;
    yield out.contents();
    out.length = 0;
    await setImmediate();
  }
  if (out.length > 0) yield out.contents();
}

/** Joins chunks of whole records into splits of about `size` bytes. */
export async function* splitsOfRecords(chunks: RowChunks, size: number): AsyncGenerator<Split> {
  const held = new ByteBuffer();
  for await (const chunk of chunks) {
    held.appendAll(chunk);
    if (held.length < size) continue;
    yield { content: held.contents().slice() };
    held.length = 0;
  }
  if (held.length > 0) yield { content: held.contents().slice() };
}
