const encoder = new TextEncoder();

export const utf8 = (text: string): Uint8Array => encoder.encode(text);

export const bufferOf = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export const textOf = (bytes: Uint8Array, start = 0, end = bytes.length): string =>
  bufferOf(bytes).toString('utf8', start, end);

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Returns where the copy ends. `set` would copy shared memory with atomic moves, several times as slowly. */
export function copyInto(target: Uint8Array, at: number, source: Uint8Array): number {
  if (source.length > 0) bufferOf(target).fill(source, at, at + source.length);
  return at + source.length;
}

export function copyOf(bytes: Uint8Array): Uint8Array {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copyInto(copy, 0, bytes);
  return copy;
}

/** Spreads the bits of a 32-bit number. The result is signed, which keeps it a small integer. */
export function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  value = Math.imul(value ^ (value >>> 15), 0x846ca68b);
  return value ^ (value >>> 16);
}

export const combine = (hash: number, value: number): number =>
  Math.imul((hash ^ (hash >>> 15)) + value, 0x9e3779b1);

// The three functions below work a word at a time. Words overlap, so that none passes the end, and so
// that texts of 4 to 16 bytes, as most ids and names are, take four words and no branch on the length.

const atMost4 = (value: number): number => 4 + ((value - 4) & ((value - 4) >> 31));

export function hashBytes(view: DataView, start: number, end: number): number {
  const last = end - 4;
  let hash = end - start;
  if (last < start) {
    for (let at = start; at < end; at++) hash = combine(hash << 8, view.getUint8(at));
    return mix(hash);
  }
  for (; last - start > 12; start += 4) hash = combine(hash, view.getInt32(start, true));
  const step = atMost4(last - start);
  hash = combine(Math.imul(hash, 0x85ebca6b), view.getInt32(start, true));
  hash = combine(hash, view.getInt32(start + step, true));
  hash = combine(hash, view.getInt32(last - step, true));
  return mix(combine(hash, view.getInt32(last, true)));
}

export function sameBytes(a: DataView, atA: number, b: DataView, atB: number, length: number): boolean {
  if (length < 4) {
    for (let i = 0; i < length; i++) if (a.getUint8(atA + i) !== b.getUint8(atB + i)) return false;
    return true;
  }
  for (; length > 16; length -= 4, atA += 4, atB += 4) {
    if (a.getInt32(atA, true) !== b.getInt32(atB, true)) return false;
  }
  const last = length - 4;
  const step = atMost4(last);
  const difference =
    (a.getInt32(atA, true) ^ b.getInt32(atB, true)) |
    (a.getInt32(atA + step, true) ^ b.getInt32(atB + step, true)) |
    (a.getInt32(atA + last - step, true) ^ b.getInt32(atB + last - step, true)) |
    (a.getInt32(atA + last, true) ^ b.getInt32(atB + last, true));
  return difference === 0;
}

export function copyBytes(from: DataView, start: number, length: number, to: DataView, at: number): void {
  if (length > 400) {
    const target = new Uint8Array(to.buffer, to.byteOffset + at, length);
    copyInto(target, 0, new Uint8Array(from.buffer, from.byteOffset + start, length));
    return;
  }
  if (length < 4) {
    for (let i = 0; i < length; i++) to.setUint8(at + i, from.getUint8(start + i));
    return;
  }
  const last = length - 4;
  for (let i = 0; i < last; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true);
  to.setInt32(at + last, from.getInt32(start + last, true), true);
}

export function compareBytes(
  a: Uint8Array,
  startA: number,
  endA: number,
  b: Uint8Array,
  startB: number,
  endB: number,
): number {
  const common = Math.min(endA - startA, endB - startB);
  for (let i = 0; i < common; i++) {
    const difference = a[startA + i] - b[startB + i];
    if (difference !== 0) return difference;
  }
  return endA - startA - (endB - startB);
}

/** Surrogates stand for characters that UTF-8 puts last. */
const rankOf = (unit: number): number => (unit >> 11 === 0x1b ? unit + 0x10000 : unit);

/** In the order of their UTF-8 bytes. */
export function compareText(a: string, b: string): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    if (a.charCodeAt(at) !== b.charCodeAt(at))
      return Math.sign(rankOf(a.charCodeAt(at)) - rankOf(b.charCodeAt(at)));
  }
  return Math.sign(a.length - b.length);
}

/** Bytes that grow at the end. `bytes` and `view` are replaced when it grows. */
export class ByteBuffer {
  bytes: Uint8Array;
  view: DataView;
  length = 0;
  private buffer?: Buffer;

  constructor(capacity = 256) {
    this.bytes = new Uint8Array(capacity);
    this.view = viewOf(this.bytes);
  }

  /** Adds `count` bytes for the caller to fill, and returns where they begin. */
  extend(count: number): number {
    const at = this.length;
    if (at + count > this.bytes.length) this.grow(at + count);
    this.length = at + count;
    return at;
  }

  push(byte: number): void {
    const at = this.extend(1);
    this.bytes[at] = byte;
  }

  append(from: DataView, start: number, end: number): void {
    const at = this.extend(end - start);
    copyBytes(from, start, end - start, this.view, at);
  }

  appendAll(bytes: Uint8Array): void {
    const at = this.extend(bytes.length);
    copyInto(this.bytes, at, bytes);
  }

  appendText(text: string): void {
    const at = this.extend(text.length * 3);
    let i = 0;
    // For short texts, a call to the encoder costs more than the copying.
    for (; i < text.length && text.length < 64 && text.charCodeAt(i) < 0x80; i++)
      this.bytes[at + i] = text.charCodeAt(i);
    this.length = at + (i === text.length ? i : this.asBuffer().write(text, at));
  }

  /** All of `bytes`, for the methods that only a Buffer has. */
  asBuffer(): Buffer {
    return (this.buffer ??= bufferOf(this.bytes));
  }

  contents(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  private grow(needed: number): void {
    const grown = new Uint8Array(Math.max(needed, Math.ceil(this.bytes.length * 1.5)));
    grown.set(this.contents());
    this.bytes = grown;
    this.view = viewOf(grown);
    this.buffer = undefined;
  }
}
