import { sum } from '../../../columns/sort.js';
import { BoxMap } from './box-map.js';
import type { FileStore } from './file-store.js';
import { type Footer, FILE_FORMAT } from './segment.js';
import { boxIn, codesIn, type Held, type LoadedKeys, type StoreCounts } from './store.js';

// What a load takes out of a store, to write again with its own features: those that it may replace, and the last
// segments while they are small. So segments stay few, and a feature is written again only a few times in its life.

/** A segment stays as it is if it is this many times what is added after it. */
const GROWTH = 4;

/** How many segments stay. With none, the store is written anew. */
export function segmentsToKeep({ facts, segments, end }: FileStore, addedBytes: number): number {
  const isMostlyWaste = end > 2 * sum(segments.map(({ bytes }) => bytes));
  if (facts.format < FILE_FORMAT || isMostlyWaste) return 0;
  let [kept, bytes] = [segments.length, addedBytes];
  while (kept > 0 && segments[kept - 1].bytes < GROWTH * bytes) bytes += segments[--kept].bytes;
  return kept;
}

export class Addition implements Held {
  private readonly withdrawn = new BoxMap<true>();
  private readonly taken: StoreCounts = { features: 0, with_one_code: 0 };

  constructor(
    private readonly store: FileStore,
    readonly kept: number,
  ) {}

  get needsKeys(): boolean {
    return this.kept > 0;
  }

  get estimatedSize(): number {
    return sum(this.store.segments.slice(this.kept).map(({ bytes }) => bytes));
  }

  /** A feature that is alike in everything has the same box, and so has each copy of one whose id is loaded. */
  features({ ids, boxes }: LoadedKeys): ReturnType<Held['features']> {
    const { store, kept, taken } = this;
    const [wanted, wantedIds] = [new BoxMap<true>(), new Set(ids)];
    for (const box of boxes) wanted.set(box, true);
    for (let segment = 0; segment < kept && ids.length > 0; segment++)
      for (const box of store.boxesOfIds(segment, wantedIds)) wanted.set(box, true);
    const readings = store.segments.map(({ footer: { pages } }, segment) =>
      segment < kept ? store.withBoxes(segment, wanted) : { segment, pages },
    );
    return store.featuresOf(readings, (label) => {
      taken.features++;
      if (codesIn(label).length === 1) taken.with_one_code++;
      if (wanted.get(boxIn(label))) this.withdrawn.set(boxIn(label), true);
    });
  }

  /** What the new segment's footer says of the others, once `features` has been read. */
  links(written: StoreCounts): Required<Pick<Footer, 'counts'>> & Pick<Footer, 'earlier' | 'withdrawn'> {
    const { store, kept, taken, withdrawn } = this;
    if (kept === 0) return { counts: written };
    for (const { footer } of store.segments.slice(kept))
      footer.withdrawn?.forEach((box) => withdrawn.set(box, true));
    const before = store.segments.at(-1)!.footer.counts!;
    const countOf = (name: keyof StoreCounts): number => before[name] - taken[name] + written[name];
    return {
      earlier: store.segments.slice(0, kept).map(({ block }) => block),
      withdrawn: withdrawn.boxes(),
      counts: { features: countOf('features'), with_one_code: countOf('with_one_code') },
    };
  }
}
