import { chmodSync, constants, copyFileSync, existsSync, statSync } from 'node:fs';
import { fileError, inputError } from '../../errors.js';
import type { OutputFile } from '../../io/output-file.js';
import { readAt, streamAt } from '../../io/read-at.js';
import { spool } from '../../io/spool.js';
import type { SinkContext } from '../context.js';

// A GeoPackage may hold other layers, so ours is written into a copy of it, which then takes its place.

const MAGIC = 'SQLite format 3\0';

/** Our SQLite cannot take another program's locks, and a log that was left beside the new file would ruin it. */
function requireClosed({ flag, name, target }: OutputFile): void {
  const isChanging = statSync(`${target}-journal`, { throwIfNoEntry: false })?.size;
  if (isChanging || existsSync(`${target}-wal`))
    throw inputError(
      `${flag} ${name}: another program has this GeoPackage open, or did not close it (${name}-${isChanging ? 'journal' : 'wal'} is there). ` +
        'Close it in that program, or write to another file.',
    );
}

function versionOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return [stats?.ino, stats?.size, stats?.mtimeNs].join();
}

function isDatabase(path: string): boolean {
  const start = Buffer.alloc(MAGIC.length);
  return existsSync(path) && readAt(path, 0, start) > 0 && start.toString('latin1') === MAGIC;
}

/** Its function gives the path to write at, which has a copy of the database that the file will replace, if there is one. */
export function geoPackageDraft(context: SinkContext, file: OutputFile): () => Promise<string> {
  const { temp, remote } = context;
  if (!file.isRemote) requireClosed(file);
  return async () => {
    if (file.isRemote) {
      const { found, isGlob } = await remote!.list(file.name);
      const copy = !isGlob && (await spool(context, streamAt(found[0].uri, found[0].size))).path;
      return copy && isDatabase(copy) ? copy : file.draft;
    }
    if (file.isDevice) return temp.newFile('.gpkg');
    const [path, version] = [file.draft, versionOf(file.target)];
    file.extendsOld = {
      isUnchanged() {
        requireClosed(file);
        return versionOf(file.target) === version;
      },
      otherwise: inputError(
        `${file.flag} ${file.name}: another program changed it meanwhile, so it was left as it is. Run this again.`,
      ),
    };
    try {
      if (!isDatabase(file.target)) return path;
      const { mode } = statSync(path);
      copyFileSync(file.target, path, constants.COPYFILE_FICLONE);
      chmodSync(path, mode);
      return path;
    } catch (error) {
      throw fileError(file.name, error);
    }
  };
}
