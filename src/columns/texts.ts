import { ByteBuffer, compareBytes, copyBytes, hashBytes, sameBytes, textOf, viewOf } from './bytes.js';
import { IntList } from './lists.js';

/** A column of UTF-8 texts: text `i` is `bytes[starts[i] .. starts[i + 1]]`. */
export class Texts {
  readonly view: DataView;

  constructor(
    readonly bytes: Uint8Array,
    readonly starts: Int32Array,
  ) {
    this.view = viewOf(bytes);
  }

  static from(strings: Iterable<string>): Texts {
    const list = new TextList();
    for (const string of strings) list.addString(string);
    return list.texts();
  }

  get count(): number {
    return this.starts.length - 1;
  }

  string(index: number): string {
    return textOf(this.bytes, this.starts[index], this.starts[index + 1]);
  }

  strings(): string[] {
    return Array.from({ length: this.count }, (_, index) => this.string(index));
  }

  hash(index: number): number {
    return hashBytes(this.view, this.starts[index], this.starts[index + 1]);
  }

  /** Each text's partition. Partitions are ranges of the hash, so an order by hash does not depend on their number. */
  partitions(count: number): Int32Array {
    const partitions = new Int32Array(this.count);
    for (let i = 0; i < partitions.length; i++) partitions[i] = ((this.hash(i) >>> 16) * count) >>> 16;
    return partitions;
  }

  byteLength(index: number): number {
    return this.starts[index + 1] - this.starts[index];
  }

  /** Where the given texts would begin, laid end to end. */
  startsOf(indexes: Int32Array): Int32Array {
    const starts = new Int32Array(indexes.length + 1);
    for (let i = 0; i < indexes.length; i++) starts[i + 1] = starts[i] + this.byteLength(indexes[i]);
    return starts;
  }

  /** A copy of the given texts, in the given order. */
  pick(indexes: Int32Array): Texts {
    const starts = this.startsOf(indexes);
    const picked = new Texts(new Uint8Array(starts[indexes.length]), starts);
    for (let i = 0; i < indexes.length; i++) {
      copyBytes(this.view, this.starts[indexes[i]], starts[i + 1] - starts[i], picked.view, starts[i]);
    }
    return picked;
  }

  compare(index: number, other: Texts, otherIndex: number): number {
    return compareBytes(
      this.bytes,
      this.starts[index],
      this.starts[index + 1],
      other.bytes,
      other.starts[otherIndex],
      other.starts[otherIndex + 1],
    );
  }
}

/** Builds a column of texts. Bytes may also be written straight to `buffer`, and ended with `close`. */
export class TextList {
  readonly buffer = new ByteBuffer();
  readonly starts = IntList.of(0);

  get count(): number {
    return this.starts.length - 1;
  }

  close(): void {
    this.starts.push(this.buffer.length);
  }

  add(view: DataView, start: number, end: number): void {
    this.buffer.append(view, start, end);
    this.close();
  }

  addFrom(texts: Texts, index: number): void {
    this.add(texts.view, texts.starts[index], texts.starts[index + 1]);
  }

  addRange({ view, starts }: Texts, from: number, to: number): void {
    const shift = this.buffer.length - starts[from];
    this.buffer.append(view, starts[from], starts[to]);
    for (let index = from + 1; index <= to; index++) this.starts.push(starts[index] + shift);
  }

  addAll(texts: Texts): void {
    this.addRange(texts, 0, texts.count);
  }

  addString(text: string): void {
    this.buffer.appendText(text);
    this.close();
  }

  clear(): void {
    this.buffer.length = 0;
    this.starts.length = 1;
  }

  texts(): Texts {
    return new Texts(this.buffer.contents(), this.starts.contents());
  }
}

/** Numbers distinct byte strings from 0, in order of first appearance, without making strings of them. */
export class Dictionary {
  private readonly list = new TextList();
  /** Open addressing. A slot is two numbers: the hash, and the id plus one. */
  private slots = new Int32Array(2 * 64);

  get count(): number {
    return this.list.count;
  }

  static of(strings: Iterable<string>): Dictionary {
    const [dictionary, texts] = [new Dictionary(), Texts.from(strings)];
    for (let index = 0; index < texts.count; index++) dictionary.internFrom(texts, index);
    return dictionary;
  }

  has({ view, starts }: Texts, index: number): boolean {
    return this.find(view, starts[index], starts[index + 1]) >= 0;
  }

  /** The text's number, or -1. */
  find(view: DataView, start: number, end: number): number {
    return this.slots[this.slotOf(view, start, end, hashBytes(view, start, end)) + 1] - 1;
  }

  intern(view: DataView, start: number, end: number, hash = hashBytes(view, start, end)): number {
    const { slots, list } = this;
    const slot = this.slotOf(view, start, end, hash);
    if (slots[slot + 1] !== 0) return slots[slot + 1] - 1;
    list.add(view, start, end);
    slots[slot] = hash;
    slots[slot + 1] = list.count;
    if (list.count * (list.count < 4096 ? 16 : 4) > slots.length) this.slots = doubledSlots(slots);
    return list.count - 1;
  }

  internFrom({ view, starts }: Texts, index: number): number {
    return this.intern(view, starts[index], starts[index + 1]);
  }

  /** Interns each of the texts. */
  numbersOf(texts: Texts): Int32Array {
    const numbers = new Int32Array(texts.count);
    for (let i = 0; i < numbers.length; i++) numbers[i] = this.internFrom(texts, i);
    return numbers;
  }

  texts(): Texts {
    return this.list.texts();
  }

  /** The slot that holds the text, or else the free one where it would go. */
  private slotOf(view: DataView, start: number, end: number, hash: number): number {
    const { slots, list } = this;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const at = list.starts.values[slots[slot + 1] - 1];
      const length = list.starts.values[slots[slot + 1]] - at;
      if (length === end - start && sameBytes(view, start, list.buffer.view, at, length)) break;
    }
    return slot;
  }
}

/** For a table whose slots are a hash and a value, which is 0 where they are free. */
export function doubledSlots(old: Int32Array): Int32Array<ArrayBuffer> {
  const slots = new Int32Array(old.length * 2);
  const mask = slots.length - 1;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue;
    let slot = (old[from] << 1) & mask;
    while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
    slots[slot] = old[from];
    slots[slot + 1] = old[from + 1];
  }
  return slots;
}
