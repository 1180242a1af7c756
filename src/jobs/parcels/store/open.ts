import { inputError, usageError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import { findFiles } from '../../../formats/find-files.js';
import { localPath } from '../../../io/files.js';
import { atStart } from '../../../services/outage.js';
import { addressOf, isIndexUrl, SearchClient } from '../../../services/search.js';
import { IndexStore } from '../index/index-store.js';
import { type SearchOptions, STORE } from '../specs.js';
import { FileStore } from './file-store.js';
import type { ParcelStore } from './store.js';

export function requireStore(options: SearchOptions): string {
  const { store } = options;
  if (!store) throw usageError(STORE.required!);
  if (isIndexUrl(store)) addressOf(store, options);
  else if (/^(?!file:)\w{2,}:\/\//i.test(store))
    throw usageError('--store: give a path, or a search index as http(s)://HOST:PORT/INDEX.');
  return store;
}

export async function connectStore(options: SearchOptions, signal?: AbortSignal): Promise<ParcelStore> {
  const store = requireStore(options);
  return isIndexUrl(store)
    ? IndexStore.open(new SearchClient(addressOf(store, options), signal))
    : new FileStore(localPath(store));
}

/** Opens a store for reading. It is closed at the end of the run. */
export async function openStore(context: OpenContext, options: SearchOptions): Promise<ParcelStore> {
  const store = await connectStore(options, context.signal).catch(atStart);
  context.temp.onRemove(() => void store.close());
  if (store instanceof IndexStore && store.facts.loading && options.unfinished !== true)
    throw inputError(
      `--store ${store.name}: the load of ${store.facts.loading.join(', ')} is running, or was cut off, so the answer would lack parcels. ` +
        'Wait for it, or run it again. --unfinished searches what is there.',
    );
  if (store instanceof FileStore) await context.claimInputs(await findFiles([store.name]));
  return store;
}
