import type { RowChunks } from '../../io/chunks.js';
import { spool } from '../../io/spool.js';
import type { WorkContext } from '../context.js';
import { ordinatesIn, wholeLines } from './records.js';

/** Records in a temporary file, and what a header must say of them. */
export interface Survey {
  readonly path: string;
  readonly size: number;
  readonly count: number;
  /** The bytes of the longest record. */
  readonly longest: number;
  /** Whether some geometry has Z, has M, or lacks Z. */
  readonly hasZ: boolean;
  readonly hasM: boolean;
  readonly lacksZ: boolean;
}

const [TAB, LF] = [0x09, 0x0a];

export async function surveyed(context: WorkContext, records: RowChunks): Promise<Survey> {
  let [count, longest] = [0, 0];
  const starts = new Set<number>();
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const lines of wholeLines(records)) {
      for (let start = 0, end; start < lines.length; start = end, count++) {
        longest = Math.max(longest, (end = lines.indexOf(LF, start) + 1) - start + 1);
        // These records have no label.
        if (lines[start + 1] !== TAB) starts.add(lines.readInt32BE(start + 1));
      }
      yield lines;
    }
  }
  const { path, size } = await spool(context, measured());
  const cells = Array.from(starts, (start) => Buffer.from(start.toString(16), 'hex').toString());
  const kinds = cells.map(ordinatesIn);
  const some = (bit: number, value = bit): boolean => kinds.some((kind) => (kind & bit) === value);
  return { path, size, count, longest, hasZ: some(1), hasM: some(2), lacksZ: some(1, 0) };
}
