import type { Read } from '../conflict-rows.js';
import { foldKey, KEY_SEPARATOR, splitKey } from '../read/plate.js';
import type { Detector } from './detector.js';
import { isAbout } from './plate-store.js';

/**
 * Restores stored plates under the keys that reads get today. Those that have become one are merged, and those
 * that are no plates are dropped. The next save does the same to the stored ones.
 */
export class Refolder {
  private readonly moved = new Map<string, { key: string; reads: Read[] }>();
  /** Plates with several types, each as its key with none. */
  private readonly shared = new Set<string>();

  constructor(private readonly detector: Detector) {}

  add(stored: string, reads: Read[]): void {
    const key = foldKey(stored);
    if (key === stored) return this.restore(key, reads);
    this.detector.changes?.plates.add(stored);
    if (key !== undefined) this.moved.set(stored, { key, reads });
  }

  /** Once all have been added, since they come in any order, and some twice. */
  finish(): void {
    const { store, changes } = this.detector;
    for (const { key, reads } of this.moved.values()) this.merge(key, reads);
    for (const untyped of this.shared) {
      if (store.load(untyped).length === 0) continue;
      const reads = store.take(untyped);
      const typed = store.namesakesOf(untyped);
      changes?.plates.add(untyped);
      if (typed.length === 1) this.merge(typed[0], reads);
    }
  }

  private restore(key: string, reads: Read[]): void {
    this.detector.restorePlate(key, reads);
    if (this.detector.store.namesakesOf(key).length > 0) this.shared.add(splitKey(key)[0] + KEY_SEPARATOR);
  }

  private merge(key: string, more: Read[]): void {
    const all = [...this.detector.store.load(key), ...more].sort((a, b) => a.time - b.time);
    // Of two alike the later stays, since only the last read of each list has its id.
    this.restore(
      key,
      all.filter((read, at) => at + 1 === all.length || !isAbout(read, all[at + 1])),
    );
    this.detector.changes?.plates.add(key);
  }
}
