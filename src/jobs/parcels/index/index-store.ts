import type { Split } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import { splitsOfRecords } from '../../../formats/features/records.js';
import type { Chunks } from '../../../io/chunks.js';
import { SearchView } from '../../../services/search-view.js';
import type { SearchClient } from '../../../services/search.js';
import { type ParcelStore, type Place, requireKnownFormat, type StoreFacts } from '../store/store.js';
import { queryFor } from './document.js';
import { entriesFound, rangesOf } from './spread.js';

/** Format 1 has no Z or M. */
export const INDEX_FORMAT = 2;

export interface IndexFacts extends StoreFacts {
  /** The names of the files whose load has begun and not ended. Never empty. */
  readonly loading?: readonly string[];
}

/** Undefined if there is no such index. One that citytrace did not make is an error. */
export async function readFacts(client: SearchClient): Promise<IndexFacts | undefined> {
  type Mappings = Record<string, { mappings?: { _meta?: { citytrace?: IndexFacts } } } | null>;
  const reply = await client.send<Mappings>(
    'GET',
    `${client.path}/_mapping`,
    undefined,
    'index_not_found_exception',
  );
  if (!reply) return undefined;
  const indices = Object.values(reply);
  const facts = indices.length === 1 ? indices[0]?.mappings?._meta?.citytrace : undefined;
  if (!facts)
    throw inputError(
      `--store ${client.name}: citytrace did not make this index, so it neither reads nor changes it. Name a new one for parcels load to make.`,
    );
  requireKnownFormat(client.name, facts.format, INDEX_FORMAT);
  return facts;
}

/** A guess, which only sets how finely work is divided. */
const USUAL_BYTES = 2 ** 22;

export class IndexStore implements ParcelStore {
  readonly name: string;
  /** Those that tasks fetch from, which must outlast their splits. */
  private readonly sharedViews: SearchView[] = [];

  private constructor(
    readonly client: SearchClient,
    readonly facts: IndexFacts,
  ) {
    this.name = client.name;
  }

  static async open(client: SearchClient): Promise<IndexStore> {
    const facts = await readFacts(client);
    if (!facts)
      throw inputError(
        `--store ${client.name}: there is no such index. Check its name, or make it with parcels load.`,
      );
    return new IndexStore(client, facts);
  }

  search(place?: Place): ReturnType<ParcelStore['search']> {
    return {
      estimatedSize: USUAL_BYTES,
      splits: (size) => splitsOfRecords(this.entriesAt(place), size),
      remoteSplits: () => this.rangesAt(place),
    };
  }

  async close(): Promise<void> {
    for (const view of this.sharedViews.splice(0)) await view.close();
  }

  private async *entriesAt(place?: Place): Chunks {
    const view = await SearchView.open(this.client);
    try {
      yield* entriesFound(view, this.facts, queryFor(this.facts, place));
    } finally {
      await view.close();
    }
  }

  private async *rangesAt(place?: Place): AsyncGenerator<Split> {
    const [{ client, facts }, view] = [this, await SearchView.open(this.client)];
    this.sharedViews.push(view);
    yield* await rangesOf(view, { address: client.address, facts, query: queryFor(facts, place) });
  }
}
