import { sep } from 'node:path';
import { utf8 } from '../columns/bytes.js';
import { usageError } from '../errors.js';
import type { InputFile } from '../io/files.js';
import { OutputFile } from '../io/output-file.js';
import type { OutputFolder } from '../io/output-folder.js';
import type { RemoteFiles } from '../io/remote.js';

/** The files that a run writes. They appear together at its end, or not at all. */
export class Outputs {
  private readonly files: OutputFile[] = [];
  private readonly folders: OutputFolder[] = [];

  /** Opens the draft at once, so that a bad path fails before the work and not after it. */
  add(file: OutputFile): OutputFile {
    const twin = this.files.find((other) => other.target === file.target && !file.isDevice);
    this.files.push(file);
    if (twin)
      throw usageError(`${twin.flag} and ${file.flag} both name ${file.name}. Give each its own file.`);
    this.requireApart();
    return file;
  }

  addFolder(folder: OutputFolder): OutputFolder {
    this.folders.push(folder);
    this.requireApart();
    return folder;
  }

  async protect(inputs: readonly InputFile[], remote?: RemoteFiles): Promise<void> {
    const identities = new Set(inputs.map((input) => input.identity));
    for (const file of this.files) {
      const replaces = file.isRemote ? await file.reserve(remote!) : file.replaces;
      if (replaces !== undefined && identities.has(replaces)) {
        throw usageError(`${file.flag} ${file.name}: this is also an input. Write to another file.`);
      }
    }
    for (const folder of this.folders) {
      await folder.reserve();
      if (await folder.holdsAny(inputs.map(({ name }) => name)))
        throw usageError(`${folder.flag} ${folder.name}: this is also an input. Write to another folder.`);
    }
  }

  async commit(remote?: RemoteFiles): Promise<void> {
    for (const output of [...this.files, ...this.folders]) if (output.isRemote) await output.upload(remote!);
    for (const file of this.files) await file.awaitRelease();
    for (const folder of this.folders) await folder.commit();
    // Those that may find their place taken go first.
    for (const file of this.files) if (file.extendsOld) await file.commit(remote);
    for (const file of this.files) if (!file.extendsOld) await file.commit(remote);
  }

  discard(): void {
    for (const output of [...this.files, ...this.folders]) output.discard();
  }

  private requireApart(): void {
    for (const folder of this.folders) {
      const inside = [...this.files, ...this.folders].find(
        (other) =>
          other !== folder &&
          `${other.target}/`.replaceAll(sep, '/').startsWith(`${folder.target}/`.replaceAll(sep, '/')),
      );
      if (inside)
        throw usageError(
          `${inside.flag} ${inside.name}: ${folder.flag} replaces that whole folder. Write it elsewhere.`,
        );
    }
  }
}

/** Writes texts to files, given by path, for a command that is no job. */
export async function writeTogether(texts: Record<string, string>, signal?: AbortSignal): Promise<void> {
  const outputs = new Outputs();
  try {
    for (const [path, text] of Object.entries(texts))
      await outputs.add(new OutputFile('-o', path)).write([utf8(text)]);
    signal?.throwIfAborted();
    await outputs.commit();
  } finally {
    outputs.discard();
  }
}
