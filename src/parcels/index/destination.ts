import { inputError, usageError } from '../../errors.js';
import type { Box } from '../../geo/geometry.js';
import type { Run } from '../../run/run.js';
import { atStart, Outage, Unavailable } from '../../services/outage.js';
import { type Document, sendAll } from '../../services/search-bulk.js';
import type { Shards } from '../../services/search-view.js';
import { type IndexAddress, SearchClient } from '../../services/search.js';
import type { RowChunks } from '../../table/sink.js';
import { linesOf } from '../../table/streams.js';
import type { Value } from '../../vector/layer.js';
import { geometryIn } from '../../vector/records.js';
import type { Destination, StoreFacts } from '../store/store.js';
import { documentWriter, OWN_PROPERTIES, propertiesOf } from './document.js';
import { type IndexFacts, readFacts } from './index-store.js';

/** How long a load waits for a server that is away or takes nothing. */
const PATIENCE_MILLISECONDS = 5 * 60_000;
const MOST_FIELDS = 10_000;

async function* documentsOf(
  facts: StoreFacts,
  entries: RowChunks,
  onCount: (count: number) => void,
): AsyncGenerator<Document[]> {
  const write = documentWriter(facts);
  let count = 0;
  for await (const lines of linesOf(entries)) {
    onCount((count += lines.length));
    yield lines.map((line) => {
      const [key, box, codes, geometry, values] = line.split('\t');
      const id = JSON.parse(key) as string;
      const feature = {
        codes: codes.split(' ').filter(Boolean),
        geometry: geometryIn(geometry),
        values: JSON.parse(values) as Value[],
      };
      return { id, json: write(id, JSON.parse(box) as Box | null, feature) };
    });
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

export async function indexDestination(run: Run, address: IndexAddress): Promise<Destination> {
  const client = new SearchClient(address, run.signal);
  const old = await readFacts(client).catch(atStart);
  const warn = (warning: string): void => run.progress({ stage: 'store', warning });
  const outage = new Outage(warn, run.signal ?? new AbortController().signal, PATIENCE_MILLISECONDS);
  const putMapping = (facts: IndexFacts, properties = {}): Promise<unknown> =>
    client.send('PUT', `${client.path}/_mapping`, { _meta: { citytrace: facts }, properties });

  /** Makes the index, or adds the new fields to it. It is looked at afresh, as it may have changed while the files were read. */
  async function begin(facts: IndexFacts): Promise<void> {
    const now = await readFacts(client);
    if (!now) {
      const mappings = {
        dynamic: false,
        _meta: { citytrace: facts },
        properties: { ...propertiesOf(facts.fields), ...OWN_PROPERTIES },
      };
      await client.send('PUT', client.path, {
        settings: { 'index.mapping.total_fields.limit': MOST_FIELDS },
        mappings,
      });
      return;
    }
    const layoutOf = (one?: StoreFacts): string =>
      JSON.stringify([one?.fields, one?.level, one?.id, one?.crs]);
    if (![old, facts].map(layoutOf).includes(layoutOf(now)))
      throw inputError(
        `--store ${client.name}: another load changed the index meanwhile, so this one changed nothing. Run it again.`,
      );
    await putMapping(facts, propertiesOf(facts.fields.slice(now.fields.length)));
  }

  return {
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
        run.notes.push(`The load of ${unfinished.join(', ')} into ${client.name} was cut off. Run it again.`);
      try {
        await outage.retry(() => begin({ ...facts, loading: [...unfinished, ...new Set(files)] }));
        const onCount = (count: number): void =>
          run.progress({ stage: 'store', fraction: count / run.ledger.counts.features });
        await sendAll(client, outage, documentsOf(facts, entries, onCount));
        await outage.retry(async () => {
          const { _shards: shards } = await client.send<Shards>('POST', `${client.path}/_refresh`);
          if (shards!.failed > 0 || shards!.successful === 0)
            throw new Unavailable(`${client.name} could not refresh all its shards.`);
          if (!(await readFacts(client)))
            throw inputError(`--store ${client.name}: the index was deleted during the load. Run it again.`);
          await putMapping(unfinished.length > 0 ? { ...facts, loading: unfinished } : facts);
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
