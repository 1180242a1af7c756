import { compareText } from '../../../columns/bytes.js';
import { DoubleList } from '../../../columns/lists.js';
import { record } from '../../../columns/record.js';
import type { Read } from '../conflict-rows.js';
import { comparePlaces } from '../network.js';
import { hasNoType, splitKey } from '../read/plate.js';

export interface KeyedRead extends Read {
  key: string;
  /** Its number in its stream, given as it arrives. */
  serial: number;
  /** Its row in the input, or NaN if an earlier run has accounted for it. */
  line: number;
}

interface Page {
  readonly bytes: Buffer;
  readonly view: DataView;
  /** How many of its reads still wait. */
  waiting: number;
}

const PAGE_BYTES = 2 ** 16;
/** The text follows: the read's key, a zero, and its id. */
const READ = record({
  x: 'float64',
  y: 'float64',
  camera: 'int32',
  looks: 'int32',
  serial: 'float64',
  line: 'float64',
  textBytes: 'uint16',
});

/** Reads that wait for earlier ones to arrive. A busy city has millions, so they lie in pages of bytes. */
export class WaitingRoom {
  /** A heap by time. Two numbers a read: its time, and its place in the pages. */
  private readonly heap = new DoubleList();
  private readonly pages: Page[] = [];
  private readonly freePages: number[] = [];
  private page = -1;
  private filled = PAGE_BYTES;
  /** Until both have come, no vehicle has two keys. */
  private hasTyped = false;
  private hasUntyped = false;

  constructor(private readonly cameraNames: readonly string[]) {}

  add(read: KeyedRead): void {
    const place = this.put(read);
    this.heap.reserve(2);
    const { values } = this.heap;
    let at = this.heap.length;
    this.heap.length += 2;
    for (let parent; at > 0 && values[(parent = ((at - 2) >> 2) << 1)] > read.time; at = parent) {
      values[at] = values[parent];
      values[at + 1] = values[parent + 1];
    }
    values[at] = read.time;
    values[at + 1] = place;
  }

  /** Takes out those before a time, each plate's in the order that `scan` gives them. */
  release(before: number, take: (read: KeyedRead) => void): void {
    const { heap } = this;
    while (heap.length > 0 && heap.values[0] < before) {
      const together = [this.pop()];
      while (heap.length > 0 && heap.values[0] === together[0].time) together.push(this.pop());
      if (together.length > 1) this.orderWithinPlates(together);
      for (const read of together) take(read);
    }
  }

  private orderWithinPlates(together: KeyedRead[]): void {
    const [keys, repeated] = [new Set<string>(), new Set<string>()];
    const isMixed = this.hasTyped && this.hasUntyped;
    const plateOf = ({ key }: KeyedRead): string => (isMixed ? splitKey(key)[0] : key);
    for (const read of together) if (keys.size === keys.add(plateOf(read)).size) repeated.add(plateOf(read));
    if (repeated.size === 0) return;
    const sorted = together
      .filter((read) => repeated.has(plateOf(read)))
      .sort((a, b) => comparePlaces(this.cameraNames, b, a) || compareText(b.id, a.id));
    together.forEach((read, at) => repeated.has(plateOf(read)) && (together[at] = sorted.pop()!));
  }

  private pop(): KeyedRead {
    const { values } = this.heap;
    const first = this.takeOut(values[0], values[1]);
    const end = (this.heap.length -= 2);
    let at = 0;
    for (let child = 2; child < end; at = child, child = 2 * at + 2) {
      if (child + 2 < end && values[child + 2] < values[child]) child += 2;
      if (values[child] >= values[end]) break;
      values[at] = values[child];
      values[at + 1] = values[child + 1];
    }
    values[at] = values[end];
    values[at + 1] = values[end + 1];
    return first;
  }

  private put({ x, y, camera, looks, key, id, serial, line }: KeyedRead): number {
    const text = `${key}\0${id}`;
    if (this.filled + READ.bytes + 3 * text.length > PAGE_BYTES) this.turnPage();
    const page = this.pages[this.page];
    const at = this.filled;
    const length = page.bytes.write(text, at + READ.bytes);
    const { view } = page;
    READ.x.set(view, at, x);
    READ.y.set(view, at, y);
    READ.camera.set(view, at, camera);
    READ.looks.set(view, at, looks);
    READ.serial.set(view, at, serial);
    READ.line.set(view, at, line);
    READ.textBytes.set(view, at, length);
    page.waiting++;
    this.filled += READ.bytes + length;
    return this.page * PAGE_BYTES + at;
  }

  private turnPage(): void {
    if (this.pages[this.page]?.waiting === 0) this.freePages.push(this.page);
    if (this.freePages.length === 0) {
      const bytes = Buffer.alloc(PAGE_BYTES);
      this.freePages.push(this.pages.push({ bytes, view: new DataView(bytes.buffer), waiting: 0 }) - 1);
    }
    [this.page, this.filled] = [this.freePages.pop()!, 0];
  }

  private takeOut(time: number, place: number): KeyedRead {
    const number = Math.floor(place / PAGE_BYTES);
    const at = place - number * PAGE_BYTES;
    const page = this.pages[number];
    if (--page.waiting === 0 && number !== this.page) this.freePages.push(number);
    const { view, bytes } = page;
    const text = bytes.toString('utf8', at + READ.bytes, at + READ.bytes + READ.textBytes.get(view, at));
    const split = text.indexOf('\0');
    const key = text.slice(0, split);
    if (hasNoType(key)) this.hasUntyped = true;
    else this.hasTyped = true;
    return {
      time,
      camera: READ.camera.get(view, at),
      x: READ.x.get(view, at),
      y: READ.y.get(view, at),
      looks: READ.looks.get(view, at),
      id: text.slice(split + 1),
      key,
      serial: READ.serial.get(view, at),
      line: READ.line.get(view, at),
    };
  }
}
