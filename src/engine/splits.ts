import { copyInto } from '../columns/bytes.js';
import { sum } from '../columns/sort.js';
import { fileError, inputError } from '../errors.js';
import { readAt } from '../io/read-at.js';
import type { CutStretch, FileRanges, Split, Stretch } from './engine.js';

export const lengthOf = (content: Split['content']): number =>
  content instanceof Uint8Array ? content.length : sum(content.ranges.map(([start, end]) => end - start));

/** Fills `bytes`, which is as long as the ranges together. */
export function readRanges({ path, ranges }: FileRanges, bytes: Uint8Array): Uint8Array {
  let filled = 0;
  try {
    for (const [start, end, own = path] of ranges)
      filled += readAt(own, start, bytes.subarray(filled, filled + end - start));
  } catch (error) {
    throw fileError(path, error);
  }
  if (filled === bytes.length) return bytes;
  throw inputError(`${path}: the file shrank while it was being read. Run again on a finished copy.`);
}

export const bytesOf = (content: Split['content']): Uint8Array =>
  content instanceof Uint8Array ? content : readRanges(content, new Uint8Array(lengthOf(content)));

/** Reads one split after another into the same memory. */
export class PieceBuffer {
  private bytes = new Uint8Array(0);

  read(content: Split['content']): Uint8Array {
    const isInMemory = content instanceof Uint8Array;
    // Not all that decodes text takes shared memory.
    if (isInMemory && !(content.buffer instanceof SharedArrayBuffer)) return content;
    const length = lengthOf(content);
    if (this.bytes.length < length) this.bytes = new Uint8Array(Math.ceil(length * 1.05));
    const bytes = this.bytes.subarray(0, length);
    if (!isInMemory) return readRanges(content, bytes);
    copyInto(bytes, 0, content);
    return bytes;
  }
}

const ROOT = new URL('../', import.meta.url).href;

/** Names a module, given its `import.meta.url`, by its path in the package, which may lie elsewhere where a task runs. */
export const openerOf = (url: string): string => url.slice(ROOT.length);

/** Loads the format's code, which no task that reads another should wait for. */
export async function openedPart({ part, opener }: Pick<Split, 'part' | 'opener'>): Promise<unknown> {
  if (opener === undefined) return part;
  return ((await import(ROOT + opener)) as { openPart(part: unknown): unknown }).openPart(part);
}

export async function splitsOfStretch(
  { cutter, part, path }: Stretch,
  batches: Iterable<Uint8Array>,
): Promise<ReturnType<CutStretch<unknown>>> {
  return ((await import(ROOT + cutter)) as { cutStretch: CutStretch<unknown> }).cutStretch(
    part,
    path,
    batches,
  );
}
