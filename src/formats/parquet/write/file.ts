import { ByteBuffer, utf8 } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import type { Chunks } from '../../../io/chunks.js';
import type { ChunkFacts } from './pages.js';
import { type Struct, writeStruct } from './thrift.js';
import { ENCODINGS, type ParquetColumn, STORAGE } from './types.js';

// Writes Parquet: flat columns that may hold nulls, compressed with Snappy. `columns.ts` makes a file of typed
// columns, and `rows.ts` of a job's answer. A row group knows nothing of its place, so any thread can encode it.

export interface GroupFacts {
  readonly rows: number;
  readonly chunks: ChunkFacts[];
}

export interface EncodedGroups {
  /** The pages of all the groups, end to end. Good until more are asked for. */
  readonly pages: Uint8Array;
  readonly groups: GroupFacts[];
}

/** Writers and readers hold a row group whole, so its values should take about this much. */
export const GROUP_BYTES = 2 ** 23;

const MAGIC = utf8('PAR1');
const [OPTIONAL, SNAPPY] = [1, 1];

function chunkStruct({ name, type }: ParquetColumn, chunk: ChunkFacts, rows: number, start: number): Struct {
  const [least, greatest] = chunk.range?.map((bound) => Uint8Array.from(bound)) ?? [];
  const [hasDictionary, isExact] = [chunk.dictionaryBytes > 0, chunk.range && true];
  const description = {
    1: STORAGE[type].physical,
    2: [ENCODINGS.plain, ENCODINGS.runs, ...(hasDictionary ? [ENCODINGS.dictionary] : [])],
    3: [name],
    4: SNAPPY,
    5: BigInt(rows),
    6: BigInt(chunk.uncompressedBytes),
    7: BigInt(chunk.bytes),
    9: BigInt(start + chunk.dictionaryBytes),
    11: hasDictionary ? BigInt(start) : undefined,
    12: { 3: BigInt(chunk.nulls), 5: greatest, 6: least, 7: isExact, 8: isExact },
  };
  return { 2: 0n, 3: description };
}

/** The `FileMetaData` of parquet.thrift. */
function footer(
  columns: readonly ParquetColumn[],
  groups: GroupFacts[],
  metadata: Record<string, string>,
): Struct {
  const schema = columns.map(({ name, type }) => {
    const { physical, converted, logical } = STORAGE[type];
    return { 1: physical, 3: OPTIONAL, 4: name, 6: converted, 10: logical };
  });
  let end = MAGIC.length;
  return {
    1: 1,
    2: [{ 4: 'schema', 5: columns.length }, ...schema],
    3: BigInt(sum(groups.map(({ rows }) => rows))),
    4: groups.map(({ rows, chunks }) => ({
      1: chunks.map((chunk, at) => chunkStruct(columns[at], chunk, rows, (end += chunk.bytes) - chunk.bytes)),
      2: BigInt(sum(chunks.map((chunk) => chunk.uncompressedBytes))),
      3: BigInt(rows),
    })),
    5: Object.entries(metadata).map(([key, value]) => ({ 1: key, 2: value })),
    6: 'citytrace',
    // Readers trust the bounds only of columns that are said to sort as their type does.
    7: columns.map(() => ({ 1: {} })),
  };
}

/** The bytes of the file. `metadata` is asked for after the last group. */
export async function* assembleFile(
  columns: readonly ParquetColumn[],
  encoded: AsyncIterable<EncodedGroups>,
  metadata: () => Record<string, string>,
): Chunks {
  const all: GroupFacts[] = [];
  yield MAGIC;
  for await (const { pages, groups } of encoded) {
    all.push(...groups);
    yield pages;
  }
  const out = new ByteBuffer();
  writeStruct(out, footer(columns, all, metadata()));
  const length = out.extend(4);
  out.view.setInt32(length, length, true);
  out.appendAll(MAGIC);
  yield out.contents();
}
