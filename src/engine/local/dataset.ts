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

/** The directory of a dataset's blocks, in shared memory and on disk. */
export class LocalDataset implements Dataset {
  readonly sizes: number[] = [];
  readonly broadcastSizes: number[] = [];
  readonly addresses: Addresses[] = [];
  /** The key of each block of partition 0, where ordered blocks go. */
  readonly keys: Uint8Array[] = [];
  private owned: Parameters<typeof discard>[1][] = [];

  constructor(private readonly store: Store) {}

  add({ place, offset, size, partitions, lengths, keys }: Segment): void {
    this.owned.push({ place, offset, size });
    for (const key of keys ?? []) this.keys.push(key);
    let at = offset;
    partitions.forEach((partition, i) => {
      this.reach(partition);
      this.addresses[partition].push(place, at, lengths[i]);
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
