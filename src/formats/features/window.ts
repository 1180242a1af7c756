import { statSync } from 'node:fs';
import { fileError } from '../../errors.js';
import { readAt } from '../../io/read-at.js';
import { damaged } from './source.js';

const WINDOW_BYTES = 2 ** 20;

/** Reads a binary file in small steps, with a system call only now and then. */
export class FileWindow {
  readonly size: number;
  private bytes = Buffer.alloc(0);
  private start = 0;

  constructor(
    private readonly path: string,
    readonly name: string,
    private readonly format: string,
  ) {
    this.size = statSync(path).size;
  }

  read(offset: number, length: number): Buffer {
    if (!(offset >= 0 && length >= 0 && offset + length <= this.size)) throw damaged(this.name, this.format);
    if (offset < this.start || offset + length > this.start + this.bytes.length) {
      // A jump backwards shows that the records are in no order.
      const ahead = offset < this.start ? 0 : WINDOW_BYTES;
      const bytes = Buffer.allocUnsafeSlow(Math.min(Math.max(length, ahead), this.size - offset));
      try {
        if (readAt(this.path, offset, bytes) < bytes.length) throw damaged(this.name, this.format);
      } catch (error) {
        throw fileError(this.name, error);
      }
      [this.bytes, this.start] = [bytes, offset];
    }
    return this.bytes.subarray(offset - this.start, offset - this.start + length);
  }
}
