import type { Split } from '../../engine/engine.js';
import { readRanges } from '../../engine/splits.js';
import { ByteBuffer } from '../../columns/bytes.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { spool } from '../../io/spool.js';
import type { WorkContext } from '../context.js';
import { RecordReader } from './records.js';

/** Records that wait in a temporary file, until all of them have been seen. */
export interface Spooled {
  readonly size: number;
  readonly splits: (size: number) => Iterable<Split>;
  /** Whole records, each chunk good until the next is asked for. */
  chunks(): Iterable<Uint8Array>;
}

const STRETCH_BYTES = 2 ** 16;

/** `see` is shown each record. */
export async function spoolRecords(
  context: WorkContext,
  records: RowChunks,
  see?: (record: RecordReader) => void,
): Promise<Spooled> {
  /** Some of the places at which a record begins. */
  const starts = [0];
  async function* watched(): Chunks {
    let offset = 0;
    for await (const chunk of records) {
      for (const record = new RecordReader(chunk); record.next();) {
        see?.(record);
        if (offset + record.start - starts.at(-1)! > STRETCH_BYTES) starts.push(offset + record.start);
      }
      offset += chunk.length;
      yield chunk;
    }
  }
  const { path, size: total } = await spool(context, watched());
  function* rangesOf(size: number): Generator<[number, number]> {
    let from = 0;
    for (const start of starts) if (start - from > size) yield [from, (from = start)];
    if (from < total) yield [from, total];
  }
  return {
    size: total,
    splits: (size) => Array.from(rangesOf(size), (range) => ({ content: { path, ranges: [range] } })),
    *chunks() {
      const chunk = new ByteBuffer();
      for (const range of rangesOf(2 ** 20)) {
        chunk.length = 0;
        chunk.extend(range[1] - range[0]);
        yield readRanges({ path, ranges: [range] }, chunk.contents());
      }
    },
  };
}
