import { statSync } from 'node:fs';
import { viewOf } from '../../columns/bytes.js';
import { fileError } from '../../errors.js';
import { readAt } from '../../io/read-at.js';
import { damaged } from './source.js';

const WINDOW_BYTES = 2 ** 17;

/** Reads a binary file in small steps, with a system call only now and then. */
export class FileWindow {
  readonly size: number;
  private bytes = Buffer.alloc(0);
  private view = viewOf(this.bytes);
  private start = 0;
  private end = 0;

  constructor(
    readonly path: string,
    readonly name: string,
    private readonly format: string,
  ) {
    this.size = statSync(path).size;
  }

  /** Good until the next call. */
  read(offset: number, length: number): Buffer {
    const at = this.moveTo(offset, length);
    return this.bytes.subarray(at, at + length);
  }

  /** Of 32 bits, with no sign. */
  integer(offset: number, isLittleEndian = false): number {
    const at = this.moveTo(offset, 4);
    return this.view.getUint32(at, isLittleEndian);
  }

  /** Returns where the offset then is in the window. */
  private moveTo(offset: number, length: number): number {
    if (!(offset >= 0 && length >= 0 && offset + length <= this.size)) throw damaged(this.name, this.format);
    if (offset < this.start || offset + length > this.end) {
      // A jump backwards shows that the records are in no order.
      const wanted = Math.min(Math.max(length, offset < this.start ? 0 : WINDOW_BYTES), this.size - offset);
      if (wanted > this.bytes.length) this.view = viewOf((this.bytes = Buffer.allocUnsafeSlow(wanted)));
      try {
        if (readAt(this.path, offset, this.bytes.subarray(0, wanted)) < wanted)
          throw damaged(this.name, this.format);
      } catch (error) {
        throw fileError(this.name, error);
      }
      [this.start, this.end] = [offset, offset + wanted];
    }
    return offset - this.start;
  }
}
