import { rmSync } from 'node:fs';
import { aligned } from '../../columns/block.js';
import type { Dataset } from '../engine.js';
import { free } from './arena.js';
import { type Addresses, IN_ARENA, type Segment, spillPath, type Store } from './store.js';

export function discard(
  store: Store,
  { place, offset, size }: Omit<Segment, 'partitions' | 'lengths'>,
): void {
  if (place === IN_ARENA) free(store.arena, offset, size);
  else rmSync(spillPath(store, place), { force: true });
}

export function addressesOf({ place, offset, lengths }: Segment): Addresses {
  return [...lengths].flatMap((length) => [place, (offset += aligned(length)) - aligned(length), length]);
}

/** What is left of a segment. Its first `passed` blocks, which end at `passedTo`, are done with. */
type Owned = Omit<Segment, 'offset' | 'size'> & Record<'offset' | 'size' | 'passed' | 'passedTo', number>;

/** The directory of a dataset's blocks, in shared memory and on disk. */
export class LocalDataset implements Dataset {
  readonly sizes: number[] = [];
  readonly broadcastSizes: number[] = [];
  readonly addresses: Addresses[] = [];
  /** By partition, the keys of ordered blocks. */
  readonly keys: Uint8Array[][] = [];
  private owned: Owned[] = [];

  constructor(private readonly store: Store) {}

  add(segment: Segment): void {
    const { place, offset, size, partitions, lengths, keys } = segment;
    this.owned.push({ place, offset, size, partitions, lengths, passed: 0, passedTo: offset });
    let at = offset;
    partitions.forEach((partition, i) => {
      this.reach(partition);
      this.addresses[partition].push(place, at, lengths[i]);
      if (keys) (this.keys[partition] ??= []).push(keys[i]);
      this.sizes[partition] += lengths[i];
      if (place !== IN_ARENA) this.broadcastSizes[partition] += lengths[i];
      at += aligned(lengths[i]);
    });
  }

  only(partitions: readonly number[]): LocalDataset {
    const part = new LocalDataset(this.store);
    for (const partition of partitions.filter((number) => number < this.sizes.length)) {
      part.reach(partition);
      part.addresses[partition] = this.addresses[partition];
      part.sizes[partition] = this.sizes[partition];
      part.broadcastSizes[partition] = this.broadcastSizes[partition];
    }
    return part;
  }

  /** Frees the pages at the front of each segment that hold only partitions up to this one. */
  releaseThrough(partition: number): void {
    const { arena } = this.store;
    for (const segment of this.owned.filter(({ place }) => place === IN_ARENA)) {
      while (segment.partitions[segment.passed] <= partition)
        segment.passedTo += aligned(segment.lengths[segment.passed++]);
      const freed = Math.floor((segment.passedTo - segment.offset) / arena.pageSize) * arena.pageSize;
      free(arena, segment.offset, freed);
      segment.offset += freed;
      segment.size -= freed;
    }
  }

  release(): void {
    for (const segment of this.owned) discard(this.store, segment);
    this.owned = [];
  }

  private reach(partition: number): void {
    while (this.sizes.length <= partition) {
      this.sizes.push(0);
      this.broadcastSizes.push(0);
      this.addresses.push([]);
    }
  }
}
