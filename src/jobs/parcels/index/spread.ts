import { ByteBuffer } from '../../../columns/bytes.js';
import { clamp } from '../../../columns/sort.js';
import type { Split } from '../../../engine/engine.js';
import { openerOf } from '../../../engine/splits.js';
import type { Decode } from '../../../formats/features/decoder.js';
import { chunksOfRows, recordsIn, type Row } from '../../../formats/features/records.js';
import type { Chunks } from '../../../io/chunks.js';
import { SearchView } from '../../../services/search-view.js';
import { type IndexAddress, SearchClient } from '../../../services/search.js';
import type { StoreFacts } from '../store/store.js';
import { documentReader, ORDER, POSITION } from './document.js';

// An index's answer, fetched by this process or spread over tasks. Each of those fetches one range of codes, and
// all share one view.

const PARCELS_A_RANGE = 50_000;
const [LEAST_RANGES, SAMPLES] = [8, 5000];

interface CodeRange {
  readonly address: IndexAddress;
  readonly facts: StoreFacts;
  readonly view: string;
  readonly query: object;
}

export async function* entriesFound(view: SearchView, facts: StoreFacts, query: object): Chunks {
  const read = documentReader(facts);
  for await (const hits of view.pages<Record<string, unknown>>(query, ORDER)) {
    yield* chunksOfRows(
      hits.map(({ _source: source }): Row => {
        const { codes, geometry, values } = read(source);
        return [['', codes.join(' ')], geometry, values];
      }),
    );
  }
}

/** Ranges that share the hits out evenly, from a sample of their keys. */
export async function rangesOf(view: SearchView, whole: Omit<CodeRange, 'view'>): Promise<Split[]> {
  const { query } = whole;
  const { total, hits } = await view.search({
    query: { function_score: { query, random_score: {}, boost_mode: 'replace' } },
    size: SAMPLES,
    _source: false,
    docvalue_fields: [POSITION],
    track_total_hits: true,
  });
  const codes = hits.map(({ fields }) => fields![POSITION][0] as number).sort((a, b) => a - b);
  const ranges = clamp(Math.ceil(total!.value / PARCELS_A_RANGE), LEAST_RANGES, SAMPLES);
  const bounds = [
    ...new Set([0, ...codes.filter((_, at) => at > 0 && at % Math.ceil(codes.length / ranges) === 0)]),
  ];
  return bounds.map((gte, at) => {
    const filter = [query, { range: { [POSITION]: { gte, lt: bounds.at(at + 1) } } }];
    const part: CodeRange = { ...whole, view: view.id, query: { bool: { filter } } };
    return { content: new Uint8Array(0), part, opener: openerOf(import.meta.url) };
  });
}

export async function openPart({ address, view, facts, query }: CodeRange): Promise<Decode> {
  const entries = new ByteBuffer();
  for await (const chunk of entriesFound(new SearchView(new SearchClient(address), view), facts, query))
    entries.appendAll(chunk);
  return () => recordsIn(entries.contents());
}
