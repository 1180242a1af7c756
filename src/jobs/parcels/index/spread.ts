import { Readable } from 'node:stream';
import { utf8 } from '../../../columns/bytes.js';
import { clamp } from '../../../columns/sort.js';
import { type Dataset, kernel, type Piece, type PieceResult, type Stage } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { SearchView } from '../../../services/search-view.js';
import { type IndexAddress, SearchClient } from '../../../services/search.js';
import type { FeaturePlan } from '../../../table/features/plan.js';
import { type Clipped, clipParcels, type ClipParams, mergeClipped } from '../clip/stage.js';
import type { Place, StoreFacts } from '../store/store.js';
import { POSITION, queryFor } from './document.js';
import { type IndexStore, recordsFound } from './index-store.js';

// On a cluster each task fetches one range of codes from the index itself. All share one view of it.

const RANGES = 'ranges';
const PARCELS_A_RANGE = 50_000;
const [MOST_RANGES, SAMPLES] = [1000, 5000];

interface RangeParams {
  readonly clip: ClipParams;
  readonly plan: FeaturePlan;
  readonly address: IndexAddress;
  readonly facts: StoreFacts;
  readonly view: string;
  readonly query: object;
  /** Where each range but the first begins. */
  readonly bounds: readonly number[];
}

/** Gives each range a block, so that it gets a task. */
export const dealRanges = kernel<number, PieceResult, Piece<undefined>>(
  import.meta.url,
  'dealRanges',
  (count) => (task) => {
    for (let range = 0; range < count; range++) task.emit(RANGES, range, [new Uint8Array(8)]);
    return {};
  },
);

export const clipRange = kernel<RangeParams, Clipped>(
  import.meta.url,
  'clipRange',
  ({ clip, plan, address, facts, view, query, bounds }, broadcast) => {
    const clipPiece = clipParcels.prepare(clip, broadcast);
    return async (task) => {
      const range = {
        range: { [POSITION]: { gte: bounds[task.partition - 1] ?? 0, lt: bounds[task.partition] } },
      };
      const results: Clipped[] = [];
      for await (const bytes of recordsFound(new SearchView(new SearchClient(address), view), facts, {
        bool: { filter: [query, range] },
      })) {
        results.push(await clipPiece(task, { plan, bytes, source: 0, first: false, final: true }));
        task.commit();
      }
      return mergeClipped(results);
    };
  },
);

/** Bounds that share the hits out evenly, from a sample of their keys. */
async function boundsOf(view: SearchView, query: object, least: number): Promise<number[]> {
  const sample = {
    query: { function_score: { query, random_score: {}, boost_mode: 'replace' } },
    size: SAMPLES,
  };
  const { total, hits } = await view.search({
    ...sample,
    _source: false,
    docvalue_fields: [POSITION],
    track_total_hits: true,
  });
  const codes = hits.map(({ fields }) => fields![POSITION][0] as number).sort((a, b) => a - b);
  const ranges = clamp(Math.ceil(total!.value / PARCELS_A_RANGE), least, MOST_RANGES);
  return [...new Set(codes.filter((_, at) => at > 0 && at % Math.ceil(codes.length / ranges) === 0))];
}

export async function clipOnCluster(
  { engine }: Run,
  store: IndexStore,
  place: Place | undefined,
  given: Pick<RangeParams, 'clip' | 'plan'>,
  broadcast: Record<string, Dataset>,
): Promise<Stage<Clipped>> {
  const { facts, client } = store;
  const [query, view] = [queryFor(facts, place), await store.openView()];
  try {
    const bounds = await boundsOf(view, query, engine.limits.threads);
    const line = {
      name: 'ranges',
      content: () => Readable.from([utf8('ranges\n')]),
      estimatedSize: 8,
      newline: 0x0a,
      preamble: 0,
      plan: undefined,
    };
    const dealt = await engine.map('clip', dealRanges, bounds.length + 1, [line]);
    const params = { ...given, address: client.address, facts, view: view.id, query, bounds };
    return await engine.group('clip', clipRange, params, {
      inputs: { [RANGES]: dealt.output(RANGES) },
      broadcast,
    });
  } finally {
    await view.close();
  }
}
