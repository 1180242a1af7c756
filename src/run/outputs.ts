import { utf8 } from '../columns/bytes.js';
import { usageError } from '../errors.js';
import type { InputFile } from '../io/files.js';
import { OutputFile } from '../io/output-file.js';
import type { RemoteFiles } from '../io/remote.js';

/** The files that a run writes. They appear together at its end, or not at all. */
export class Outputs {
  private readonly files: OutputFile[] = [];

  /** Opens the draft at once, so that a bad path fails before the work and not after it. */
  add(file: OutputFile): OutputFile {
    const twin = this.files.find((other) => other.target === file.target && !file.isDevice);
    this.files.push(file);
    if (twin)
      throw usageError(`${twin.flag} and ${file.flag} both name ${file.name}. Give each its own file.`);
    return file;
  }

  async protect(inputs: readonly InputFile[], remote?: RemoteFiles): Promise<void> {
    const identities = new Set(inputs.map((input) => input.identity));
    for (const file of this.files) {
      const replaces = file.isRemote ? await file.reserve(remote!) : file.replaces;
      if (replaces !== undefined && identities.has(replaces)) {
        throw usageError(`${file.flag} ${file.name}: this is also an input. Write to another file.`);
      }
    }
  }

  async commit(remote?: RemoteFiles): Promise<void> {
    for (const file of this.files) if (file.isRemote) await file.upload(remote!);
    // Those that may find their place taken go first.
    for (const file of this.files) if (file.extendsOld) await file.commit(remote);
    for (const file of this.files) if (!file.extendsOld) await file.commit(remote);
  }

  discard(): void {
    for (const file of this.files) file.discard();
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
