import {
  chmodSync,
  statSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { errorCode, fileError, usageError } from '../errors.js';
import type { Chunks } from './chunks.js';
import { localPath } from './files.js';
import { whenFree } from './in-use.js';
import { markTemporary, removeTemporary } from './leftovers.js';
import { draftBeside } from './output-file.js';
import { isRemote, type RemoteFiles } from './remote.js';
import { writeFromTask } from './task-file.js';
import type { TempFolder } from './temp.js';

export const isFolderName = (name: string): boolean => name.endsWith('/') || name.endsWith(sep);

/** Within a draft, the folder that takes the output's place. Unfinished files lie beside it. */
const PARTS = 'parts';
/** Tells Hadoop's tools that the folder is whole. */
const MARKER = '_SUCCESS';
const OURS = /^\.?(part-\d{5,}\.parquet|_SUCCESS|DS_Store)(\.crc)?$/;

const partName = (number: number): string => `part-${String(number).padStart(5, '0')}.parquet`;

export const writePart = (draft: string, number: number, chunks: Chunks): Promise<void> =>
  writeFromTask(draft, `${PARTS}/${partName(number)}`, chunks);

/** A folder of parts that appears whole or not at all. It replaces only a folder of such parts. */
export class OutputFolder {
  readonly target: string;
  readonly isRemote: boolean;
  /** Where this process writes. */
  readonly draft: string;
  private remoteDraft?: string;

  constructor(
    readonly flag: string,
    readonly name: string,
    temp: TempFolder,
    private readonly remote?: RemoteFiles,
  ) {
    this.isRemote = remote !== undefined && isRemote(name);
    const path = this.isRemote ? name.replace(/\/+$/, '') : resolve(localPath(name));
    try {
      this.target = this.isRemote || !existsSync(path) ? path : realpathSync(path);
      if (this.target === realpathSync('.'))
        throw usageError(
          `${flag} ${name}: the current folder cannot be replaced. Name a new or an empty folder.`,
        );
      const old = this.isRemote ? undefined : statSync(path, { throwIfNoEntry: false });
      if (old) this.requireOnlyParts(this.localNames());
      this.draft = this.isRemote ? temp.newFile('') : draftBeside(this.target);
      mkdirSync(this.draft);
      markTemporary(this.draft);
      mkdirSync(join(this.draft, PARTS));
      writeFileSync(join(this.draft, PARTS, MARKER), '');
      // A folder that was private stays so.
      if (old)
        for (const folder of [this.draft, join(this.draft, PARTS)]) chmodSync(folder, old.mode | 0o700);
    } catch (error) {
      throw fileError(errorCode(error) === 'ENOENT' ? dirname(path) : name, error);
    }
  }

  /** Whether any of these files would go with the old folder. */
  async holdsAny(names: readonly string[]): Promise<boolean> {
    const start = this.isRemote ? `${await this.remote!.qualify(this.target)}/` : this.target + sep;
    return names.some((name) => (existsSync(name) ? realpathSync(name) : name).startsWith(start));
  }

  async reserve(): Promise<void> {
    if (!this.isRemote) return;
    this.requireOnlyParts(await this.remote!.namesIn(this.target));
    this.remoteDraft ??= await this.remote!.newDraft(this.target, 'folder');
  }

  /** `write` has tasks call `writePart` with the draft that it is given, and returns how many parts they wrote. */
  async writeByTasks(write: (draft: string) => Promise<number>): Promise<number> {
    await this.reserve();
    const staged = this.remoteDraft ?? (await this.remote?.newStagingFolder());
    if (staged === undefined) return write(this.draft);
    await this.remote!.upload(join(this.draft, PARTS, MARKER), `${staged}/${PARTS}/${MARKER}`);
    const parts = await write(staged);
    for (let part = 0; part < parts && !this.isRemote; part++)
      await this.remote!.download(
        `${staged}/${PARTS}/${partName(part)}`,
        join(this.draft, PARTS, partName(part)),
      );
    return parts;
  }

  /** Sends what this process has written itself. */
  async upload(): Promise<void> {
    await this.reserve();
    for (const name of readdirSync(join(this.draft, PARTS)))
      await this.remote!.upload(join(this.draft, PARTS, name), `${this.remoteDraft}/${PARTS}/${name}`);
  }

  async commit(): Promise<void> {
    if (this.isRemote) return this.remote!.rename(`${this.remoteDraft}/${PARTS}`, this.target);
    const [names, old] = [this.localNames(), join(this.draft, 'old')];
    this.requireOnlyParts(names);
    try {
      if (names) await whenFree(() => renameSync(this.target, old));
      await whenFree(() => renameSync(join(this.draft, PARTS), this.target));
    } catch (error) {
      if (existsSync(old)) renameSync(old, this.target);
      throw fileError(this.name, error);
    }
  }

  discard(): void {
    removeTemporary(this.draft);
  }

  private localNames(): string[] | undefined {
    if (!existsSync(this.target)) return undefined;
    return readdirSync(this.target, { withFileTypes: true }).map(
      (entry) => entry.name + (entry.isDirectory() ? '/' : ''),
    );
  }

  private requireOnlyParts(names: readonly string[] = []): void {
    const other = names.find((name) => !OURS.test(name));
    if (other !== undefined)
      throw usageError(
        `${this.flag} ${this.name}: this folder holds ${other}, and would be replaced. Name a new or an empty folder.`,
      );
  }
}
