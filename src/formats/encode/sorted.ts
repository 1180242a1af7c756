import { pack, unpack } from '../../columns/block.js';
import { ByteBuffer } from '../../columns/bytes.js';
import { clamp, sortedOrder } from '../../columns/sort.js';
import { TextList, Texts } from '../../columns/texts.js';
import type { Task } from '../../engine/engine.js';
import { RowEncoder, type RowFormat } from './encoder.js';

// Writing in order. Tasks format their rows and emit them in sorted runs of small blocks. The engine
// hands the blocks back by their first keys, and merging them needs one open block a run.

/** The output of every stage that writes rows. */
export const ROWS = 'rows';

/** The bytes of the rows follow it. */
interface SortedBlock {
  keys: Texts;
  starts: Int32Array;
  guarded: number;
}

/** Rows of this many bytes go into a block as they lie, and shorter ones are gathered first. */
const LONG_ROWS = 2 ** 11;

export const keyAt = ({ bytes, starts }: Texts, index: number): Uint8Array =>
  bytes.subarray(starts[index], starts[index + 1]);

export function packBlock(keys: Texts, texts: Texts, chosen: Int32Array, guarded: number): Uint8Array[] {
  const block = { keys: keys.pick(chosen), starts: texts.startsOf(chosen), guarded };
  const rows =
    block.starts[chosen.length] < LONG_ROWS * chosen.length
      ? [texts.pick(chosen).bytes]
      : Array.from(chosen, (index) => texts.bytes.subarray(texts.starts[index], texts.starts[index + 1]));
  return [...pack<SortedBlock>(block), ...rows];
}

export function openBlock(block: Uint8Array): { keys: Texts; texts: Texts; guarded: number } {
  const { keys, starts, guarded } = unpack<SortedBlock>(block);
  return { keys, texts: new Texts(block.subarray(block.length - starts[keys.count]), starts), guarded };
}

export const inOrderOfKeys = (blocks: Iterable<Uint8Array>): Uint8Array[] =>
  Array.from(blocks, (block) => ({ block, key: keyAt(openBlock(block).keys, 0) }))
    .sort((a, b) => Buffer.compare(a.key, b.key))
    .map(({ block }) => block);

/** Left by this thread's last writer. Fresh memory costs a page fault every 4 KB, which is more than the copying. */
let spareTexts: TextList | undefined;

/** Builds keys whose bytes sort as their parts do. */
export class SortKey {
  constructor(private readonly out: ByteBuffer) {}

  /** Not negative. */
  integer(value: number): this {
    const at = this.out.extend(4);
    this.out.view.setUint32(at, value);
    return this;
  }

  number(value: number): this {
    const at = this.out.extend(8);
    const { view } = this.out;
    view.setFloat64(at, value + 0);
    // Doubles sort as bytes once the sign is flipped, and all the bits of negative ones.
    const sign = view.getInt32(at) >> 31;
    view.setInt32(at, view.getInt32(at) ^ (sign | 0x80000000));
    view.setInt32(at + 4, view.getInt32(at + 4) ^ sign);
    return this;
  }

  text(texts: Texts, index: number): this {
    const start = texts.starts[index];
    const length = texts.starts[index + 1] - start;
    const at = this.out.extend(length + 1);
    const { bytes } = this.out;
    // UTF-8 never uses 255, so every byte can move up and leave 0 to end the text.
    for (let i = 0; i < length; i++) bytes[at + i] = texts.bytes[start + i] + 1;
    bytes[at + length] = 0;
    return this;
  }

  /** Printable ASCII. */
  ascii(text: string): this {
    this.out.appendText(text);
    this.out.push(0);
    return this;
  }

  /** A whole number that is text, with no zeros in front. */
  digits(texts: Texts, index: number): this {
    this.out.push(texts.byteLength(index));
    this.out.append(texts.view, texts.starts[index], texts.starts[index + 1]);
    return this;
  }
}

/** Write a key and one or more rows, then call `add`. Call `close` before the task ends. */
export class SortedWriter {
  readonly key: SortKey;
  readonly row: RowEncoder;
  private readonly keys = new TextList();
  private readonly texts = spareTexts ?? new TextList();
  private readonly runBytes: number;

  constructor(
    private readonly task: Task,
    format: RowFormat,
    private readonly output = ROWS,
  ) {
    spareTexts = undefined;
    this.key = new SortKey(this.keys.buffer);
    this.row = new RowEncoder(this.texts.buffer, format);
    this.runBytes = clamp(task.memory / 8, 2 ** 16, 2 ** 25);
  }

  add(): void {
    this.keys.close();
    this.texts.close();
    if (this.keys.buffer.length + this.texts.buffer.length + 16 * this.keys.count > this.runBytes)
      this.flush();
  }

  /** Like `add`, for rows from a `BatchEncoder`, in which it gave so many cells a `'`. */
  addEncoded(rows: Uint8Array, guarded: number): void {
    this.texts.buffer.appendAll(rows);
    this.row.guarded += guarded;
    this.add();
  }

  close(): void {
    this.flush();
    spareTexts = this.texts;
  }

  private flush(): void {
    const [keys, texts] = [this.keys.texts(), this.texts.texts()];
    const order = sortedOrder(keys);
    // The engine keeps some 500 bytes for each block, and a merge one block for each run. This size makes their sum least.
    const blockBytes = Math.min(Math.sqrt(500 * this.runBytes), 2 ** 16);
    for (let next = 0; next < order.length;) {
      let end = next;
      for (let size = 0; end < order.length && size < blockBytes; end++) {
        size += keys.byteLength(order[end]) + texts.byteLength(order[end]);
      }
      const block = packBlock(keys, texts, order.subarray(next, end), this.row.guarded);
      this.task.emitOrdered(this.output, keyAt(keys, order[next]).slice(), block);
      this.row.guarded = 0;
      next = end;
    }
    this.task.commit();
    this.keys.clear();
    this.texts.clear();
  }
}

interface Cursor {
  keys: Texts;
  texts: Texts;
  at: number;
  /** The first six bytes of the key at `at`, which settle most comparisons. */
  lead: number;
}

function leadOf({ bytes, starts }: Texts, index: number): number {
  let lead = 0;
  for (let at = starts[index], end = at + 6; at < end; at++)
    lead = 256 * lead + (at < starts[index + 1] ? bytes[at] : 0);
  return lead;
}

const before = (a: Cursor, b: Cursor): boolean =>
  a.lead === b.lead ? a.keys.compare(a.at, b.keys, b.at) < 0 : a.lead < b.lead;

/** Merges blocks that come in the order of their first keys into chunks of whole rows. */
export async function* mergeSorted(
  blocks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  onGuarded: (cells: number) => void,
): AsyncGenerator<Uint8Array> {
  const CHUNK_BYTES = 2 ** 20;
  const heap: Cursor[] = [];
  const out = new ByteBuffer();

  /** Writes the rows that come before `limit`. True if it stopped for a full chunk instead. */
  const drain = (limit?: Cursor): boolean => {
    while (heap.length > 0 && (!limit || before(heap[0], limit))) {
      let top = heap[0];
      out.append(top.texts.view, top.texts.starts[top.at], top.texts.starts[++top.at]);
      if (top.at === top.keys.count) top = heap.pop()!;
      else top.lead = leadOf(top.keys, top.at);
      let at = 0;
      for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
        if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
        if (!before(heap[child], top)) break;
        heap[at] = heap[child];
      }
      if (heap.length > 0) heap[at] = top;
      if (out.length >= CHUNK_BYTES) return true;
    }
    return false;
  };
  function* chunksBefore(limit?: Cursor): Generator<Uint8Array> {
    while (drain(limit)) {
      yield out.contents();
      out.length = 0;
    }
  }

  for await (const block of blocks) {
    const { keys, texts, guarded } = openBlock(block);
    const cursor = { keys, texts, at: 0, lead: leadOf(keys, 0) };
    onGuarded(guarded);
    for (const chunk of chunksBefore(cursor)) yield chunk;
    let at = heap.length;
    for (; at > 0 && before(cursor, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = cursor;
  }
  for (const chunk of chunksBefore()) yield chunk;
  if (out.length > 0) yield out.contents();
}
