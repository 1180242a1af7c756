import { copyInto } from '../../columns/bytes.js';
import type { Split } from '../engine.js';

export const SMALL_PIECE_BYTES = 2 ** 18;

/** Holds a stream's pieces in shared buffers that are used again. A message would copy each twice, into fresh memory. */
export class PieceShelf {
  private readonly spare: SharedArrayBuffer[] = [];
  private readonly lent = new Set<unknown>();

  /** A copy, which is good until it is taken back. */
  readonly keep = (bytes: Uint8Array): Uint8Array => {
    if (bytes.length <= SMALL_PIECE_BYTES) return bytes.slice();
    let buffer = this.spare.pop();
    if (!buffer || buffer.byteLength < bytes.length) buffer = new SharedArrayBuffer(bytes.length + 2 ** 16);
    const copy = new Uint8Array(buffer, 0, bytes.length);
    copyInto(copy, 0, bytes);
    this.lent.add(copy);
    return copy;
  };

  takeBack(content: Split['content']): void {
    if (this.lent.delete(content)) this.spare.push((content as Uint8Array<SharedArrayBuffer>).buffer);
  }
}
