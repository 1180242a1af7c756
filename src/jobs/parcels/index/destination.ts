import { isDeepStrictEqual } from 'node:util';
import { inputError, usageError } from '../../../errors.js';
import { mergeFields } from '../../../formats/features/layer.js';
import { recordsIn } from '../../../formats/features/records.js';
import { TYPE_NAMES } from '../../../geo/geometry.js';
import type { RowChunks } from '../../../io/chunks.js';
import type { Run } from '../../../run/run.js';
import { atStart, Outage, Unavailable } from '../../../services/outage.js';
import { type Document, sendAll } from '../../../services/search-bulk.js';
import type { Shards } from '../../../services/search-view.js';
import { type IndexAddress, SearchClient } from '../../../services/search.js';
import { displacement } from '../store/identity.js';
import { boxIn, codesIn, type Destination, type EntryLabel, type StoreFacts } from '../store/store.js';
import { lookUp, type Placed } from './displaced.js';
import { documentWriter, OWN_PROPERTIES, propertiesOf } from './document.js';
import { INDEX_FORMAT, type IndexFacts, readFacts } from './index-store.js';

/** How long a load waits for a server that is away or takes nothing. */
const PATIENCE_MILLISECONDS = 5 * 60_000;
const [MOST_FIELDS, MOST_TRIES] = [10_000, 10];

function placed(label: EntryLabel): Placed {
  const [id, replaces] = JSON.parse(label[0]) as string[];
  return { id, replaces, box: boxIn(label) };
}

async function* placesOf(entries: RowChunks): AsyncGenerator<Placed[]> {
  for await (const chunk of entries)
    yield Array.from(recordsIn(chunk), ({ label }) => placed(label as EntryLabel));
}

async function* documentsOf(
  facts: StoreFacts,
  entries: RowChunks,
  onCount: (count: number) => void,
): AsyncGenerator<(Document & Placed)[]> {
  const write = documentWriter(facts);
  let count = 0;
  for await (const chunk of entries) {
    const documents = Array.from(recordsIn(chunk), (entry) => {
      const label = entry.label as EntryLabel;
      const place = placed(label);
      const feature = { codes: codesIn(label), geometry: entry.geometry(), values: entry.values() };
      return { ...place, json: write(place.id, place.box, feature) };
    });
    onCount((count += documents.length));
    yield documents;
  }
}

/** What is in the index is not written again, so nothing that it depends on can change. */
function requireSameLayout(name: string, old: StoreFacts, facts: StoreFacts): void {
  const changed = (['id', 'level', 'extent'] as const).find((key) => String(old[key]) !== String(facts[key]));
  if (changed && (changed === 'id' || old.types.length > 0))
    throw usageError(
      `--${changed}: ${name} was made with ${old[changed] === undefined ? 'none' : String(old[changed])}, and an index cannot change it. Load into a new index.`,
    );
}

/** A server replaces the facts whole, so what other loads have added to them is kept by hand. */
function joinFacts(now: IndexFacts, own: StoreFacts, loading: readonly string[]): IndexFacts {
  return {
    ...own,
    fields: mergeFields([now.fields, own.fields]).fields,
    types: TYPE_NAMES.filter((type) => now.types.includes(type) || own.types.includes(type)),
    loading: loading.length > 0 ? [...new Set(loading)] : undefined,
  };
}

/** With `mayMove`, a feature replaces the one of its id wherever that lies. */
export async function indexDestination(
  run: Run,
  address: IndexAddress,
  mayMove: boolean,
): Promise<Destination> {
  const client = new SearchClient(address, run.signal);
  const old = await readFacts(client).catch(atStart);
  const warn = (warning: string): void => run.progress({ stage: 'store', warning });
  const outage = new Outage(warn, run.signal ?? new AbortController().signal, PATIENCE_MILLISECONDS);
  const overtaken = (): Error =>
    inputError(
      `--store ${client.name}: another load changed the index meanwhile, so this one changed nothing. Run it again.`,
    );

  /** Until it reads back what it wrote, since another load may write in between. */
  async function amend(change: (now: IndexFacts) => IndexFacts): Promise<void> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const now = await readFacts(client);
      if (!now)
        throw inputError(`--store ${client.name}: the index was deleted during the load. Run it again.`);
      const next = change(now);
      if (isDeepStrictEqual(JSON.parse(JSON.stringify(next)), now)) return;
      const properties = propertiesOf(next.fields.slice(now.fields.length));
      await client.send('PUT', `${client.path}/_mapping`, { _meta: { citytrace: next }, properties });
    }
    throw inputError(`--store ${client.name}: other loads keep changing the index. Run this one again.`);
  }

  /** Makes the index, or adds the new fields to it. It is looked at afresh, as it may have changed while the files were read. */
  async function begin(facts: StoreFacts, files: readonly string[]): Promise<void> {
    const now = await readFacts(client);
    if (!now) {
      const mappings = {
        dynamic: false,
        _meta: { citytrace: { ...facts, loading: [...new Set(files)] } },
        properties: { ...propertiesOf(facts.fields), ...OWN_PROPERTIES },
      };
      const settings = { 'index.mapping.total_fields.limit': MOST_FIELDS };
      if (await client.send('PUT', client.path, { settings, mappings }, 'resource_already_exists_exception'))
        return;
      throw overtaken();
    }
    const layoutOf = (one?: StoreFacts): string =>
      JSON.stringify([one?.fields, one?.level, one?.extent, one?.id, one?.crs]);
    if (![old, facts].map(layoutOf).includes(layoutOf(now))) throw overtaken();
    await amend((latest) => joinFacts(latest, facts, [...(latest.loading ?? []), ...files]));
  }

  /** Stops the load if it would replace features that lie elsewhere. Otherwise gives how many it would replace. */
  async function countReplaced(batches: AsyncIterable<Placed[]> | Placed[][]): Promise<number> {
    let [replaced, count, example] = [0, 0, undefined as string | undefined];
    for await (const batch of batches) {
      const { found, displaced } = await outage.retry(() => lookUp(client, batch));
      [replaced, count, example] = [replaced + found, count + displaced.length, example ?? displaced.at(0)];
    }
    if (example !== undefined) throw displacement(client.name, count, example);
    return replaced;
  }

  return {
    format: INDEX_FORMAT,
    facts: old,
    isIndex: true,
    async write(facts, entries, files) {
      if (old) requireSameLayout(client.name, old, facts);
      for (const [at, { name, type }] of old?.fields.entries() ?? [])
        if (type !== facts.fields[at].type && type !== 'boolean')
          run.notes.push(
            `${name} is mapped as ${type} in ${client.name}. Its other values are kept, but the server's own queries will not find them exactly.`,
          );
      const unfinished = old?.loading?.filter((name) => !files.includes(name)) ?? [];
      if (unfinished.length > 0)
        run.notes.push(
          `The load of ${unfinished.join(', ')} into ${client.name} is running, or was cut off. If it was cut off, run it again.`,
        );
      try {
        const checksPlaces = facts.id !== undefined && !mayMove;
        const areNew = checksPlaces && (!old || (await countReplaced(placesOf(entries()))) === 0);
        await outage.retry(() => begin(facts, files));
        const onCount = (count: number): void =>
          run.progress({ stage: 'store', fraction: count / run.ledger.counts.features });
        // Another load may be bringing the same ids just now.
        const onTaken = areNew ? (taken: Placed[]) => countReplaced([taken]) : undefined;
        await sendAll(client, outage, documentsOf(facts, entries(), onCount), onTaken);
        await outage.retry(async () => {
          const { _shards: shards } = await client.send<Shards>('POST', `${client.path}/_refresh`);
          if (shards!.failed > 0 || shards!.successful === 0)
            throw new Unavailable(`${client.name} could not refresh all its shards.`);
          const others = ({ loading = [] }: IndexFacts): string[] =>
            loading.filter((name) => !files.includes(name));
          await amend((now) => joinFacts(now, facts, others(now)));
        });
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        throw inputError(
          `${error.message} When it is back, run the same load again: nothing will be doubled.`,
          error,
        );
      }
    },
  };
}
