import { bytesAt, wasm } from '../../columns/workspace.js';

const STRIPE = 32;
const DATA_BYTES = 2 ** 14;

/** The checksum of zstd, of bytes that come in parts. The sums are in `assembly/xxh64.ts`. */
export class Xxh64 {
  private readonly area = bytesAt(wasm.hashArea(), STRIPE + DATA_BYTES);
  /** The lanes, and then the bytes of a stripe that is not yet whole. Several streams share the area. */
  private state: Uint8Array;
  private length = 0;

  constructor() {
    wasm.startHash();
    this.state = this.area.slice(0, STRIPE);
  }

  add(bytes: Uint8Array): void {
    const { area } = this;
    area.set(this.state);
    let end = this.state.length;
    for (let at = 0; at < bytes.length;) {
      const part = bytes.subarray(at, (at += area.length - end));
      area.set(part, end);
      end += part.length;
      const left = end % STRIPE;
      wasm.hashStripes(end - left - STRIPE);
      area.copyWithin(STRIPE, end - left, end);
      end = STRIPE + left;
    }
    this.state = area.slice(0, end);
    this.length += bytes.length;
  }

  lowHalf(): number {
    this.area.set(this.state);
    return wasm.endHash(this.length) >>> 0;
  }
}
