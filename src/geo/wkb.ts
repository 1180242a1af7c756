import { ByteBuffer, viewOf } from '../columns/bytes.js';
import { CIRCULAR_STRING, compositeOf, MEMBER_TYPES, simpleOf, TRIANGLE } from './composite.js';
import type { Room } from './curves.js';
import {
  BadGeometry,
  type Geometry,
  MAX_NESTING,
  MAX_VERTICES,
  ordinatesNumber,
  type Path,
  typeNumber,
} from './geometry.js';

/** The flags of PostGIS's extended form. */
const [HAS_Z, HAS_M, HAS_SYSTEM] = [0x80000000, 0x40000000, 0x20000000];

class WkbReader implements Room {
  private little = true;
  vertices = MAX_VERTICES;

  constructor(
    private readonly view: DataView,
    private at: number,
    private readonly end: number,
  ) {}

  geometry(depth: number): Geometry | undefined {
    if (depth > MAX_NESTING || this.at >= this.end) throw new BadGeometry();
    this.little = this.view.getUint8(this.at++) === 1;
    const word = this.integer();
    if (word & HAS_SYSTEM) this.at += 4;
    const type = (word & 0xffff) % 1000;
    const thousands = Math.floor((word & 0xffff) / 1000);
    const z = thousands & 1 || word & HAS_Z ? 8 : 0;
    const m = thousands & 2 || word & HAS_M ? 8 : 0;
    if (type in MEMBER_TYPES)
      return compositeOf(
        type,
        Array.from({ length: this.count(4) }, () => this.geometry(depth + 1)),
      );
    const hasRings = type === 3 || type === TRIANGLE;
    if (!hasRings && type !== 1 && type !== 2 && type !== CIRCULAR_STRING) throw new BadGeometry();
    const paths: Path[] = [];
    const zm: Path[] | undefined = z + m > 0 ? [] : undefined;
    for (let left = hasRings ? this.count(4) : 1; left > 0; left--) {
      const count = type === 1 ? 1 : this.integer();
      const start = this.at;
      paths.push(this.path(count, 16 + z + m));
      zm?.push(this.ordinatesSince(start, z, m));
    }
    return type === 1 && paths[0].every(Number.isNaN) ? undefined : simpleOf(type, paths, zm, this);
  }

  private integer(): number {
    if (this.at + 4 > this.end) throw new BadGeometry();
    return this.view.getUint32((this.at += 4) - 4, this.little);
  }

  /** Checked against the bytes that are left, so that a damaged one allocates nothing. */
  private count(leastBytesEach: number): number {
    const count = this.integer();
    if (count * leastBytesEach > this.end - this.at) throw new BadGeometry();
    return count;
  }

  private path(count: number, stride: number): Path {
    const { view, little } = this;
    const path: Path = [];
    if (this.at + count * stride > this.end) throw new BadGeometry();
    if ((this.vertices -= count) < 0) throw new BadGeometry('too_many_vertices');
    for (let at = this.at, end = (this.at += count * stride); at < end; at += stride)
      path.push(view.getFloat64(at, little), view.getFloat64(at + 8, little));
    return path;
  }

  /** Of the path that was just read. `z` and `m` are their bytes. */
  private ordinatesSince(start: number, z: number, m: number): Path {
    const { view, little } = this;
    const zm: Path = [];
    for (let at = start + 16; at < this.at; at += 16 + z + m)
      zm.push(z ? view.getFloat64(at, little) : NaN, m ? view.getFloat64(at + z, little) : NaN);
    return zm;
  }
}

export const readWkbIn = (view: DataView, start: number, end: number): Geometry | undefined =>
  new WkbReader(view, start, end).geometry(0);

export const readWkb = (bytes: Uint8Array): Geometry | undefined => readWkbIn(viewOf(bytes), 0, bytes.length);

function wkbLength({ dimension, isMulti, parts, hasZ, hasM }: Geometry): number {
  const vertexBytes = 16 + (hasZ ? 8 : 0) + (hasM ? 8 : 0);
  let length = isMulti ? 9 : 0;
  for (const part of parts) {
    length += dimension === 2 ? 9 : 5;
    for (const path of part) length += (dimension > 0 ? 4 : 0) + (vertexBytes * path.length) / 2;
  }
  return length;
}

function writeInteger(view: DataView, at: number, value: number): number {
  view.setUint32(at, value, true);
  return at + 4;
}

/** Little-endian, with Z and M as ISO has them. */
export function appendWkb(out: ByteBuffer, geometry: Geometry): void {
  const { dimension, isMulti, parts, zm, hasZ, hasM } = geometry;
  const thousands = 1000 * ordinatesNumber(geometry);
  let at = out.extend(wkbLength(geometry));
  const { bytes, view } = out;
  if (isMulti) {
    bytes[at] = 1;
    at = writeInteger(view, writeInteger(view, at + 1, thousands + typeNumber(geometry)), parts.length);
  }
  for (let number = 0; number < parts.length; number++) {
    const part = parts[number];
    bytes[at] = 1;
    at = writeInteger(view, at + 1, thousands + dimension + 1);
    if (dimension === 2) at = writeInteger(view, at, part.length);
    for (let ring = 0; ring < part.length; ring++) {
      const path = part[ring];
      const ordinates = zm?.[number][ring];
      if (dimension > 0) at = writeInteger(view, at, path.length / 2);
      for (let i = 0; i < path.length; i += 2, at += 16) {
        view.setFloat64(at, path[i], true);
        view.setFloat64(at + 8, path[i + 1], true);
        if (hasZ) view.setFloat64((at += 8) + 8, ordinates![i], true);
        if (hasM) view.setFloat64((at += 8) + 8, ordinates![i + 1], true);
      }
    }
  }
}

export function writeWkb(geometry: Geometry): Uint8Array {
  const out = new ByteBuffer(wkbLength(geometry));
  appendWkb(out, geometry);
  return out.bytes;
}
