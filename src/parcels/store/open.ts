import { usageError } from '../../errors.js';
import { findFiles, localPath } from '../../table/files.js';
import type { OpenContext } from '../../table/open.js';
import { FileStore } from './file-store.js';
import type { ParcelStore } from './store.js';

export interface StoreOptions {
  /** The path of a store's file. */
  store?: string;
}

export function requireStore({ store }: StoreOptions): string {
  if (store) return store;
  throw usageError('Name the store with --store PATH.');
}

/** Opens a store for reading. It is closed at the end of the run. */
export async function openStore(context: OpenContext, options: StoreOptions): Promise<ParcelStore> {
  const store = new FileStore(localPath(requireStore(options)));
  context.temp.onRemove(() => store.close());
  await context.claimInputs(await findFiles([store.name]));
  return store;
}
