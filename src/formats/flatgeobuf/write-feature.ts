import { type ByteBuffer, copyBytes } from '../../columns/bytes.js';
import type { Field, Layer } from '../features/layer.js';
import { LEAD_BYTES, NULL, NUMBER, TRUE, RecordReader } from '../features/records.js';
import { BOOL, DOUBLE, FEATURE, GEOMETRY, LONG, STRING } from './schema.js';

const TYPES: Partial<Record<Field['type'], number>> = { integer: LONG, decimal: DOUBLE, boolean: BOOL };

export const columnType = ({ type }: Field): number => TYPES[type] ?? STRING;

const [POINT, POLYGON, MULTI_POINT, MULTI_POLYGON] = [1, 3, 4, 6];
/** Of the byte order and the type, with which each WKB geometry begins. */
const WKB_LEAD = 5;

/**
 * After its length, every feature of a layer of flat points begins alike: the root's offset; the feature's list of
 * fields and its table; those of the geometry; and the count of its numbers. Then come x, y and the properties.
 */
const POINT_START = new Int32Array(
  Uint16Array.of(12, 0, 8, 12, 4, 8, 8, 0, 16, 0, 40, 0, 8, 8, 0, 4, 8, 0, 4, 0, 2, 0).buffer,
);
/** More than a property takes beyond its cell. */
const PROPERTY_ROOM = 8;

/**
 * Turns records into features, straight from their WKB. The library's builder works backwards and a number at a
 * time, which takes ten times as long. Here each table comes first, and its offsets are filled in as their targets follow.
 */
export class FeatureWriter {
  count = 0;
  private readonly types: number[];
  private readonly hasFlatPoints: boolean;
  /** The place in the WKB and the count of the vertices of each path of one geometry table. */
  private readonly paths: number[] = [];
  private pathsEnd = 0;

  /** `ordinates` has 1 for Z and 2 for M. Every feature must have those that the header names. */
  constructor(
    private readonly out: ByteBuffer,
    { fields, geometry }: Layer,
    private readonly ordinates: number,
  ) {
    this.types = fields.map(columnType);
    this.hasFlatPoints = geometry === 'Point' && ordinates === 0;
  }

  addAll(records: Uint8Array): void {
    for (const record = new RecordReader(records); record.next(); this.count++) this.add(record);
  }

  private add(record: RecordReader): void {
    const { out } = this;
    const { view: cells, wkbType } = record;
    const wkb = record.geometryAt + LEAD_BYTES;
    const start = out.length;
    if (this.hasFlatPoints && wkbType === POINT) {
      out.extend(68);
      const { view } = out;
      for (let word = 0; word < POINT_START.length; word++)
        view.setInt32(start + 4 + 4 * word, POINT_START[word], true);
      view.setFloat64(start + 48, cells.getFloat64(wkb + WKB_LEAD, true), true);
      view.setFloat64(start + 56, cells.getFloat64(wkb + WKB_LEAD + 8, true), true);
    } else {
      const present = (wkbType > 0 ? 1 << FEATURE.geometry : 0) | (1 << FEATURE.properties);
      const fields = this.table(out.extend(8) + 4, present);
      if (wkbType > 0) this.geometry(fields, cells, wkb);
      this.vector(wkbType > 0 ? fields + 4 : fields, 0, 1);
    }
    this.properties(record);
    out.view.setInt32(start, out.length - start - 4, true);
  }

  /** Adds a table with 4 bytes for each field whose bit is set, and returns where the first is. */
  private table(pointer: number, present: number): number {
    const { out } = this;
    const slots = (33 - Math.clz32(present)) & ~1;
    const list = out.extend(4 + 2 * slots);
    const { view } = out;
    let size = 4;
    for (let slot = 0; slot < slots; slot++)
      view.setUint16(list + 4 + 2 * slot, present & (1 << slot) ? (size += 4) - 4 : 0, true);
    view.setUint16(list, 4 + 2 * slots, true);
    view.setUint16(list + 2, size, true);
    const table = out.extend(size);
    out.view.setInt32(table, table - list, true);
    out.view.setUint32(pointer, table - pointer, true);
    return table + 4;
  }

  /** Adds a vector for the caller to fill, and returns where its items begin. */
  private vector(pointer: number, count: number, itemBytes: number): number {
    const { out } = this;
    const padding = itemBytes === 8 && out.length % 8 === 0 ? 4 : 0;
    const start = out.extend(padding + 4 + count * itemBytes) + padding;
    out.view.setUint32(start - padding, 0);
    out.view.setUint32(start, count, true);
    out.view.setUint32(pointer, start - pointer, true);
    return start + 4;
  }

  /** Returns where the WKB ends. */
  private geometry(pointer: number, wkb: DataView, start: number): number {
    const { out, paths, ordinates } = this;
    const word = wkb.getUint32(start + 1, true);
    const type = word % 1000;
    if (type === MULTI_POLYGON) {
      const fields = this.table(pointer, (1 << GEOMETRY.type) | (1 << GEOMETRY.parts));
      out.view.setUint32(fields, type, true);
      const count = wkb.getUint32(start + WKB_LEAD, true);
      const parts = this.vector(fields + 4, count, 4);
      let at = start + WKB_LEAD + 4;
      for (let part = 0; part < count; part++) at = this.geometry(parts + 4 * part, wkb, at);
      return at;
    }
    const own = (word / 1000) | 0;
    const stride = 16 + 8 * ((own & 1) + (own >> 1));
    this.pathsEnd = 0;
    const end = this.findPaths(wkb, start, stride);
    const { pathsEnd } = this;
    const hasEnds = pathsEnd > 2 && type !== MULTI_POINT;
    let field = this.table(
      pointer,
      (hasEnds ? 1 << GEOMETRY.ends : 0) |
        (1 << GEOMETRY.xy) |
        (ordinates << GEOMETRY.z) |
        (1 << GEOMETRY.type),
    );
    const ends = hasEnds ? this.vector((field += 4) - 4, pathsEnd / 2, 4) : 0;
    let vertices = 0;
    for (let path = 0; path < pathsEnd; path += 2) {
      vertices += paths[path + 1];
      if (hasEnds) out.view.setUint32(ends + 2 * path, vertices, true);
    }
    this.gather(this.vector(field, 2 * vertices, 8), wkb, stride, 0, 2);
    if (ordinates & 1) this.gather(this.vector((field += 4), vertices, 8), wkb, stride, own & 1 ? 16 : -1, 1);
    if (ordinates & 2)
      this.gather(this.vector((field += 4), vertices, 8), wkb, stride, own & 2 ? stride - 8 : -1, 1);
    out.view.setUint32(field + 4, type, true);
    return end;
  }

  /** Returns where the WKB ends. */
  private findPaths(wkb: DataView, start: number, stride: number): number {
    const type = wkb.getUint32(start + 1, true) % 1000;
    let at = start + WKB_LEAD;
    for (let left = type < POLYGON ? 1 : wkb.getUint32((at += 4) - 4, true); left > 0; left--) {
      if (type > POLYGON) {
        at = this.findPaths(wkb, at, stride);
        continue;
      }
      const count = type === POINT ? 1 : wkb.getUint32((at += 4) - 4, true);
      this.paths[this.pathsEnd++] = at;
      this.paths[this.pathsEnd++] = count;
      at += count * stride;
    }
    return at;
  }

  /** Copies `width` numbers from `offset` in each vertex of the paths. An offset of -1 gives NaN. */
  private gather(start: number, wkb: DataView, stride: number, offset: number, width: 1 | 2): void {
    const { paths, pathsEnd } = this;
    const { view } = this.out;
    for (let path = 0, to = start; path < pathsEnd; path += 2) {
      for (let at = paths[path] + offset, left = paths[path + 1]; left > 0; left--, at += stride) {
        view.setFloat64(to, offset < 0 ? NaN : wkb.getFloat64(at, true), true);
        if (width === 2) view.setFloat64(to + 8, wkb.getFloat64(at + 8, true), true);
        to += 8 * width;
      }
    }
  }

  /** Fills the vector that was added last, and ends the feature at a multiple of 8. */
  private properties(record: RecordReader): void {
    const { out, types } = this;
    const { bytes, view: cells, valuesAt, end } = record;
    const start = out.extend(end - valuesAt + PROPERTY_ROOM * (types.length + 1));
    const { view } = out;
    let to = start;
    for (let column = 0, at = valuesAt, next; at < end; column++, at = next) {
      next = record.after(at);
      const tag = bytes[at];
      if (tag === NULL) continue;
      const type = types[column];
      view.setUint16(to, column, true);
      to += 2;
      if (type === STRING) {
        // A text's length comes before it here too.
        copyBytes(cells, at + 1, next - at - 1, view, to);
        to += next - at - 1;
      } else if (type === BOOL) view.setUint8(to++, Number(tag === TRUE));
      else {
        const value = tag === NUMBER ? cells.getFloat64(at + 1, true) : NaN;
        if (type === DOUBLE) view.setFloat64(to, value, true);
        else if (tag === NUMBER) {
          view.setUint32(to, value, true);
          view.setInt32(to + 4, Math.floor(value / 2 ** 32), true);
        } else view.setBigInt64(to, BigInt(record.valueAt(at) as string), true);
        to += 8;
      }
    }
    view.setInt32(start - 4, to - start, true);
    view.setFloat64(to, 0);
    out.length = (to + 7) & ~7;
  }
}
