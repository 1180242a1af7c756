import { ByteBuffer } from '../../../columns/bytes.js';
import { Texts } from '../../../columns/texts.js';
import { copyIn, newBytes, newDoubles, withScratch } from '../../../columns/workspace.js';
import type { Chunks } from '../../../io/chunks.js';
import { assembleFile, type EncodedGroups } from './file.js';
import { type DenseColumn, writeChunk } from './pages.js';
import type { ColumnType, ParquetColumn } from './types.js';

/** One column of a row group, with an entry for each row. */
export interface ColumnValues {
  /** `Texts` for text and binary, and else numbers: NaN is null, and true is 1. Only integers may be 64-bit ones. */
  readonly values: Texts | Float64Array | BigInt64Array;
  /** Not 0 for each row that is null. */
  readonly nulls?: ArrayLike<number>;
}

function denseOf(type: ColumnType, { values, nulls }: ColumnValues): DenseColumn {
  const rows = values instanceof Texts ? values.count : values.length;
  const base = values instanceof Texts ? copyIn(values.bytes).byteOffset : 0;
  const [present, doubles] = [newBytes(rows).fill(0), newDoubles(rows)];
  const words = new Int32Array(doubles.buffer, doubles.byteOffset, 2 * rows);
  const longs = new BigInt64Array(doubles.buffer, doubles.byteOffset, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    if (nulls?.[row]) continue;
    if (values instanceof Texts) {
      words[2 * count] = base + values.starts[row];
      words[2 * count + 1] = values.byteLength(row);
    } else if (values instanceof BigInt64Array) longs[count] = values[row];
    else if (Number.isNaN(values[row])) continue;
    else if (type === 'double') doubles[count] = values[row];
    else {
      words[2 * count] = values[row];
      words[2 * count + 1] = Math.floor(values[row] / 2 ** 32);
    }
    present[row] = 1;
    count++;
  }
  return { type, present, values: doubles.byteOffset, count };
}

/**
 * The bytes of a Parquet file. Each of `groups` is a row group, of about `GROUP_BYTES`, with values for each column.
 * Its arrays may be filled again once the next is asked for. `metadata` is asked for after the last.
 */
export function parquetOfColumns(
  columns: readonly ParquetColumn[],
  groups: AsyncIterable<readonly ColumnValues[]> | Iterable<readonly ColumnValues[]>,
  metadata: () => Record<string, string>,
): Chunks {
  async function* encoded(): AsyncGenerator<EncodedGroups> {
    const out = new ByteBuffer();
    for await (const group of groups) {
      const [{ values }] = group;
      const rows = values instanceof Texts ? values.count : values.length;
      if (rows === 0) continue;
      out.length = 0;
      const chunks = columns.map(({ type }, at) =>
        withScratch(() => writeChunk(out, denseOf(type, group[at]))),
      );
      yield { pages: out.contents(), groups: [{ rows, chunks }] };
    }
  }
  return assembleFile(columns, encoded(), metadata);
}
