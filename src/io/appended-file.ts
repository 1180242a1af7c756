import {
  appendFileSync,
  closeSync,
  createReadStream,
  createWriteStream,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  statSync,
  truncateSync,
  writeSync,
} from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { fileError } from '../errors.js';
import { identityOf, localPath } from './files.js';

/** A file that a stream's rows are added to as they come. */
export class AppendedFile {
  readonly identity: string;
  /** Not a device or a pipe. */
  readonly isRegular: boolean;
  length: number;
  private readonly descriptor: number;
  private isSynced = true;
  private isEndKnown = false;

  constructor(
    readonly flag: string,
    readonly name: string,
  ) {
    this.descriptor = this.attempt(() => openSync(localPath(name), 'a'));
    const stats = fstatSync(this.descriptor, { bigint: true });
    [this.identity, this.isRegular, this.length] = [
      identityOf(stats, localPath(name)),
      stats.isFile(),
      Number(stats.size),
    ];
  }

  append(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.attempt(() => {
      // A killed run or an editor may have left the last line open.
      if (!this.isEndKnown && this.endsInMidLine()) appendFileSync(this.descriptor, '\n');
      this.writeWhole(bytes);
    });
    this.isEndKnown = true;
    [this.length, this.isSynced] = [fstatSync(this.descriptor).size, false];
  }

  /**
   * Cuts off what was written after a saved length, as it will be written again. What was there before this run may
   * be another's, so given `warn`, it is set aside.
   */
  async rewind(length: number, warn?: (text: string) => void): Promise<void> {
    if (length >= this.length) return;
    if (warn) {
      const path = localPath(this.name);
      await pipeline(
        createReadStream(path, { start: length }),
        createWriteStream(`${path}.cut`, { flags: 'a' }),
      ).catch((error) => Promise.reject(fileError(`${path}.cut`, error)));
      warn(
        `${this.name} had grown since this group last saved. The rest is now in ${this.name}.cut; this group's part of it will come again.`,
      );
    }
    this.attempt(() => this.cutTo((this.length = length)));
    this.isEndKnown = false;
  }

  /** Returns once the bytes are on disk. */
  sync(): void {
    if (!this.isSynced) this.attempt(() => fdatasyncSync(this.descriptor));
    this.isSynced = true;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** A full disk takes a part of the bytes before it refuses more. That part would end in half a row. */
  private writeWhole(bytes: Uint8Array): void {
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(this.descriptor, bytes, written);
    } catch (error) {
      if (written > 0 && this.isRegular) this.cutTo(fstatSync(this.descriptor).size - written);
      throw error;
    }
  }

  /** Windows shortens no file through a descriptor that appends. So this goes by name, unless the file has been moved. */
  private cutTo(length: number): void {
    const path = localPath(this.name);
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (stats && identityOf(stats, path) === this.identity) truncateSync(path, length);
    else ftruncateSync(this.descriptor, length);
  }

  private endsInMidLine(): boolean {
    if (!this.isRegular || this.length === 0) return false;
    const [descriptor, last] = [openSync(localPath(this.name), 'r'), Buffer.from('\n')];
    readSync(descriptor, last, 0, 1, this.length - 1);
    closeSync(descriptor);
    return last.toString() !== '\n';
  }

  private attempt<Value>(action: () => Value): Value {
    try {
      return action();
    } catch (error) {
      throw fileError(this.name, error);
    }
  }
}
