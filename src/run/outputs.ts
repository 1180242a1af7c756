import { usageError } from '../errors.js';
import type { InputFile } from '../table/files.js';
import { OutputFile } from '../table/output-file.js';

/** The files that a run writes. They appear together at its end, or not at all. */
export class Outputs {
  private readonly files: OutputFile[] = [];

  /** Opens the draft at once, so that a bad path fails before the work and not after it. */
  add(flag: string, path: string): OutputFile {
    const file = new OutputFile(flag, path);
    const twin = this.files.find((other) => other.target === file.target && !file.isDevice);
    this.files.push(file);
    if (twin) throw usageError(`${twin.flag} and ${flag} both name ${path}. Give each its own file.`);
    return file;
  }

  protect(inputs: readonly InputFile[]): void {
    const identities = new Set(inputs.map((input) => input.identity));
    const clash = this.files.find((file) => file.replaces !== undefined && identities.has(file.replaces));
    if (clash) throw usageError(`${clash.flag} ${clash.name}: this is also an input. Write to another file.`);
  }

  commit(): void {
    for (const file of this.files) file.commit();
  }

  discard(): void {
    for (const file of this.files) file.discard();
  }
}
