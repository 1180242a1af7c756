import { compareText } from '../../columns/bytes.js';
import type { Read } from '../conflict-rows.js';
import { comparePlaces } from '../network.js';

export interface KeyedRead extends Read {
  key: string;
}

/** Reads that wait for earlier ones to arrive: a heap, by time. */
export class WaitingRoom {
  readonly reads: KeyedRead[] = [];
  /** Their times again, which spares the heap a visit to each. */
  private readonly times: number[] = [];

  constructor(private readonly cameraNames: readonly string[]) {}

  add(read: KeyedRead): void {
    const { reads, times } = this;
    let at = reads.length;
    for (
      let parent = (at - 1) >> 1;
      at > 0 && times[parent] > read.time;
      at = parent, parent = (at - 1) >> 1
    ) {
      reads[at] = reads[parent];
      times[at] = times[parent];
    }
    reads[at] = read;
    times[at] = read.time;
  }

  /** Takes out those before a time, each plate's in the order that `scan` gives them. */
  release(before: number, take: (read: KeyedRead) => void): void {
    const { times } = this;
    while (times.length > 0 && times[0] < before) {
      const together = [this.pop()];
      while (times.length > 0 && times[0] === together[0].time) together.push(this.pop());
      if (together.length > 1) this.orderWithinPlates(together);
      for (const read of together) take(read);
    }
  }

  private orderWithinPlates(together: KeyedRead[]): void {
    const [keys, repeated] = [new Set<string>(), new Set<string>()];
    for (const { key } of together) if (keys.size === keys.add(key).size) repeated.add(key);
    if (repeated.size === 0) return;
    const sorted = together
      .filter(({ key }) => repeated.has(key))
      .sort((a, b) => comparePlaces(this.cameraNames, b, a) || compareText(b.id, a.id));
    together.forEach(({ key }, at) => repeated.has(key) && (together[at] = sorted.pop()!));
  }

  private pop(): KeyedRead {
    const { reads, times } = this;
    const first = reads[0];
    const last = reads.pop()!;
    const time = times.pop()!;
    if (reads.length === 0) return first;
    let at = 0;
    for (let child = 1; child < times.length; at = child, child = 2 * at + 1) {
      if (child + 1 < times.length && times[child + 1] < times[child]) child++;
      if (times[child] >= time) break;
      reads[at] = reads[child];
      times[at] = times[child];
    }
    reads[at] = last;
    times[at] = time;
    return first;
  }
}
