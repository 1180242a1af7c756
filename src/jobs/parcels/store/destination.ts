import { closeSync, fsyncSync, openSync, statSync } from 'node:fs';
import { inputError, usageError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { identityOf } from '../../../io/files.js';
import { encodeStore, FileStore } from './file-store.js';
import { type Destination, sourceOf } from './store.js';

export function fileDestination(run: Run, path: string): Destination {
  const file = run.outputFile('--store', path);
  if (file.isDevice) throw usageError(`--store ${path}: a store must be an ordinary file.`);
  const current = (): string | undefined => {
    const stats = statSync(file.target, { bigint: true, throwIfNoEntry: false });
    return stats?.size ? identityOf(stats, path) : undefined;
  };
  const old = current() === undefined ? undefined : new FileStore(path);
  run.temp.onRemove(() => old?.close());
  file.extendsOld = {
    isUnchanged() {
      const isSame = current() === old?.identity;
      // Windows does not replace a file that is open.
      old?.close();
      return isSame;
    },
    otherwise: inputError(
      `--store ${path}: another load changed the store meanwhile, so this one changed nothing. Run it again.`,
    ),
  };
  return {
    facts: old?.facts,
    held: old && sourceOf(old),
    async write(facts, entries) {
      await file.write(encodeStore(facts, entries()), run.signal);
      // Otherwise a power cut could leave the new name on a file that is not whole.
      const descriptor = openSync(file.draft, 'r+');
      fsyncSync(descriptor);
      closeSync(descriptor);
    },
  };
}
