import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  createWriteStream,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ByteBuffer, copyOf } from '../columns/bytes.js';
import { fileError, usageError } from '../errors.js';
import { identityOf, localPath } from './files.js';
import { requireNotInUse, whenFree } from './in-use.js';
import { markTemporary, removeTemporary } from './leftovers.js';
import { OWNER, removeOrphans } from './orphans.js';
import type { RemoteFiles } from './remote.js';
import { swapIn } from './swap.js';

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

async function* copiesOf(chunks: Chunks): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield copyOf(chunk);
}

/** In one call where it can be, since a further one would wait for the thread that is making the next chunk. */
async function writeAll(file: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += (await file.write(bytes, at)).bytesWritten;
}

/** Writes a copy of each chunk while the next is being made. */
async function writeBehind(path: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const [file, copy] = [await open(path, 'w'), new ByteBuffer()];
  let writing = Promise.resolve();
  try {
    for await (const chunk of chunks) {
      await writing;
      copy.length = 0;
      copy.appendAll(chunk);
      signal?.throwIfAborted();
      writing = writeAll(file, copy.contents());
      // Its failure is met at the next wait.
      writing.catch(() => {});
    }
    await writing;
  } finally {
    await file.close();
  }
}

/** A hidden name, by which a later run knows what a killed one has left. */
export function draftBeside(target: string): string {
  removeOrphans(dirname(target));
  return join(
    dirname(target),
    `.${basename(target).slice(0, 60)}.${OWNER}${randomBytes(6).toString('hex')}.part`,
  );
}

/** A file that appears whole or not at all: it is written under another name beside its place. */
export class OutputFile {
  /** The file that this one will replace, if any. */
  readonly replaces?: string;
  readonly target: string;
  /** Where to write until `commit`. Devices and pipes cannot be replaced, so they are written directly. */
  readonly draft: string;

  /** A companion of another file that turned out not to be needed. An old one would mislead, so it goes. */
  isObsolete = false;
  /** Set if the file holds what the old one did, so that it may replace only that one. With `add`, it holds only what is new. */
  extendsOld?: { isUnchanged(): boolean; otherwise: Error; add?: (draft: string) => Promise<void> };
  private remoteDraft?: string;

  /** With `stagedAt`, the name is a URI: the file is written there first, and then sent. */
  constructor(
    readonly flag: string,
    readonly name: string,
    private readonly stagedAt?: string,
  ) {
    if (stagedAt !== undefined) {
      [this.target, this.draft] = [name, stagedAt];
      return;
    }
    name = localPath(name);
    try {
      const stats = statSync(name, { bigint: true, throwIfNoEntry: false });
      if (name === '' || stats?.isDirectory())
        throw usageError(
          flag === '-o' && name !== ''
            ? `-o ${name}: this is a folder. Name a file, or end the name in a slash for a folder of Parquet parts.`
            : `${flag} ${name}: this is a folder. Name a file.`,
        );
      const isDevice = stats && (!stats.isFile() || /^\/dev\/(std|fd\/)/.test(name));
      this.target = this.draft = stats && !isDevice ? realpathSync(name) : resolve(name);
      if (isDevice) return;
      this.replaces = stats && identityOf(stats, name);
      if (stats) requireNotInUse(this.target);
      this.draft = draftBeside(this.target);
      closeSync(openSync(this.draft, 'wx'));
      markTemporary(this.draft);
      if (stats) chmodSync(this.draft, Number(stats.mode) | 0o200);
    } catch (error) {
      throw fileError(name, error);
    }
  }

  get isRemote(): boolean {
    return this.stagedAt !== undefined;
  }

  get isDevice(): boolean {
    return this.draft === this.target;
  }

  async write(chunks: Chunks, signal?: AbortSignal): Promise<void> {
    try {
      if (!/\.gz$/i.test(this.name)) return await writeBehind(this.draft, chunks, signal);
      const gzip = (await import('node:zlib')).createGzip({ level: 2, chunkSize: 2 ** 18 });
      await pipeline(copiesOf(chunks), gzip, createWriteStream(this.draft), { signal });
    } catch (error) {
      throw fileError(this.name, error);
    }
  }

  /** Checks that a remote file can be written, and gives its identity. */
  async reserve(remote: RemoteFiles): Promise<string> {
    if (await remote.namesIn(this.name))
      throw usageError(`${this.flag} ${this.name}: this is a folder. Name a file.`);
    this.remoteDraft ??= await remote.newDraft(this.name, 'file');
    return remote.qualify(this.name);
  }

  async upload(remote: RemoteFiles): Promise<void> {
    await this.reserve(remote);
    await remote.upload(this.draft, this.remoteDraft!);
  }

  /** A file may have been opened during the run. Then no output should be replaced. */
  async awaitRelease(): Promise<void> {
    if (this.replaces === undefined) return;
    await whenFree(() => requireNotInUse(this.target)).catch((error) =>
      Promise.reject(fileError(this.name, error)),
    );
  }

  async commit(remote?: RemoteFiles): Promise<void> {
    if (this.isRemote) return remote!.rename(this.remoteDraft!, this.name);
    try {
      if (this.isObsolete) rmSync(this.target, { force: true });
      else if (this.extendsOld) {
        const { extendsOld: old } = this;
        if (!(await swapIn(this.draft, this.target, () => old.isUnchanged(), old.add))) throw old.otherwise;
      } else if (!this.isDevice) await whenFree(() => renameSync(this.draft, this.target));
    } catch (error) {
      throw fileError(this.name, error);
    }
  }

  /** Removes the draft, if it has not been committed. */
  discard(): void {
    if (!this.isDevice) removeTemporary(this.draft);
  }
}
