import { viewOf } from '../columns/bytes.js';
import { BadGeometry, collectionOf, type Geometry, geometryOf, MAX_NESTING, type Path } from './geometry.js';
import { typeNumber, vertexCount } from './geometry.js';

const COLLECTION = 7;
/** The flags of PostGIS's extended form. */
const [HAS_Z, HAS_M, HAS_SYSTEM] = [0x80000000, 0x40000000, 0x20000000];

class WkbReader {
  private at = 0;
  private little = true;

  constructor(private readonly view: DataView) {}

  geometry(depth: number): Geometry | undefined {
    if (depth > MAX_NESTING) throw new BadGeometry();
    this.little = this.view.getUint8(this.at++) === 1;
    const word = this.integer();
    if (word & HAS_SYSTEM) this.at += 4;
    const type = (word & 0xffff) % 1000;
    const isoExtras = (Math.floor((word & 0xffff) / 1000) + 1) >> 1;
    const stride = 8 * (2 + isoExtras + (word & HAS_Z ? 1 : 0) + (word & HAS_M ? 1 : 0));
    if (type < 1 || type > 17) throw new BadGeometry();
    if (type > COLLECTION) throw new BadGeometry('curved_geometry');
    if (type === 1) {
      const point = this.path(1, stride);
      return point.every(Number.isNaN) ? undefined : geometryOf(1, [[point]]);
    }
    if (type === 2) return geometryOf(2, [[this.path(this.count(stride), stride)]]);
    const count = this.count(4);
    if (type > 3) return collectionOf(Array.from({ length: count }, () => this.geometry(depth + 1)));
    const rings: Path[] = [];
    while (rings.length < count) rings.push(this.path(this.count(stride), stride));
    return geometryOf(3, [rings]);
  }

  private integer(): number {
    return this.view.getUint32((this.at += 4) - 4, this.little);
  }

  /** Checked against the bytes that are left, so that a damaged one allocates nothing. */
  private count(leastBytesEach: number): number {
    const count = this.integer();
    if (count * leastBytesEach > this.view.byteLength - this.at) throw new BadGeometry();
    return count;
  }

  private path(count: number, stride: number): Path {
    const { view, little } = this;
    const path: Path = [];
    for (let at = this.at, end = (this.at += count * stride); at < end; at += stride)
      path.push(view.getFloat64(at, little), view.getFloat64(at + 8, little));
    return path;
  }
}

export function readWkb(bytes: Uint8Array): Geometry | undefined {
  try {
    return new WkbReader(viewOf(bytes)).geometry(0);
  } catch (error) {
    throw error instanceof RangeError ? new BadGeometry() : error;
  }
}

/** Little-endian. */
export function writeWkb(geometry: Geometry): Buffer {
  const { dimension, isMulti, parts } = geometry;
  const heads = parts.reduce((size, part) => size + 9 + 4 * part.length, 9);
  const bytes = Buffer.allocUnsafe(heads + 16 * vertexCount(parts));
  const view = viewOf(bytes);
  let at = 0;
  const integer = (value: number): void => view.setUint32((at += 4) - 4, value, true);
  const begin = (type: number): void => {
    bytes[at++] = 1;
    integer(type);
  };
  if (isMulti) {
    begin(typeNumber(geometry));
    integer(parts.length);
  }
  for (const part of parts) {
    begin(dimension + 1);
    if (dimension === 2) integer(part.length);
    for (const path of part) {
      if (dimension > 0) integer(path.length / 2);
      for (let i = 0, to = at; i < path.length; i++, to += 8) view.setFloat64(to, path[i], true);
      at += 8 * path.length;
    }
  }
  return bytes.subarray(0, at);
}
