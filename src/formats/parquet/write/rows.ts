import { ByteBuffer, textOf, viewOf } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import { bytesAt, copyIn, intsIn, wasm, withScratch } from '../../../columns/workspace.js';
import type { Chunks, RowChunks } from '../../../io/chunks.js';
import { isText, ROW_MARK, type RowFormat } from '../../encode/encoder.js';
import { FORMAT_KEY, ZONE_KEY } from '../keys.js';
import { assembleFile, type EncodedGroups, GROUP_BYTES, type GroupFacts } from './file.js';
import { writeChunk } from './pages.js';
import { type ParquetColumn, STORAGE } from './types.js';

// An answer comes as chunks of binary rows. In place of its rows, a task may send a chunk of finished row groups:
// `GROUPS_MARK`, their pages, their facts as JSON, and where that begins.

const GROUPS_MARK = ROW_MARK + 1;
/** Fewer rows than this wait for others, so that many small inputs do not make as many row groups. */
const LEAST_GROUP_BYTES = GROUP_BYTES / 8;

const TYPES = {
  text: 'text',
  line: 'text',
  integer: 'integer',
  decimal: 'double',
  seconds: 'double',
  date: 'date',
  time: 'time',
} as const;

const columnsOf = ({ columns, zone }: RowFormat): ParquetColumn[] =>
  columns.map(({ name, type }) => ({
    name,
    type: type === 'time' && zone !== undefined ? 'instant' : TYPES[type],
  }));

const sizeOf = (parts: Uint8Array[]): number => sum(parts.map(({ length }) => length));

/** Appends the pages of rows that lie in the workspace. */
const writeGroup = (out: ByteBuffer, format: RowFormat, parts: Uint8Array[]): GroupFacts =>
  withScratch(() => {
    const shortestRow = 1 + sum(format.columns.map((column) => (isText(column) ? 4 : 8)));
    const capacity = Math.ceil(sizeOf(parts) / shortestRow);
    const columns = columnsOf(format).map(({ type }) => ({
      type,
      present: wasm.allocate(capacity),
      values: wasm.allocate(8 * capacity),
    }));
    const filling = intsIn(
      columns.flatMap(({ type, present, values }) => [STORAGE[type].kind, present, values]),
    );
    let rows = 0;
    for (const { byteOffset, length } of parts)
      rows = wasm.splitRows(byteOffset, byteOffset + length, filling.byteOffset, columns.length, rows);
    const chunks = columns.map(({ type, present, values }, at) =>
      writeChunk(out, {
        type,
        present: bytesAt(present, rows),
        values,
        count: (filling[3 * at + 2] - values) / 8,
      }),
    );
    return { rows, chunks };
  });

const taskChunk = new ByteBuffer();

/** Turns a task's rows, which lie in the workspace, into row groups if they are enough. Good until the next call. */
export function asRowGroups(format: RowFormat, parts: Uint8Array[]): Uint8Array[] {
  const [size, out] = [sizeOf(parts), taskChunk];
  if (size < LEAST_GROUP_BYTES) return parts;
  const partsAGroup = Math.ceil(parts.length / Math.ceil(size / GROUP_BYTES));
  const groups: GroupFacts[] = [];
  out.length = 0;
  out.push(GROUPS_MARK);
  for (let at = 0; at < parts.length; at += partsAGroup)
    groups.push(writeGroup(out, format, parts.slice(at, at + partsAGroup)));
  const pagesEnd = out.length;
  out.appendText(JSON.stringify(groups));
  const last = out.extend(4);
  out.view.setInt32(last, pagesEnd, true);
  return [out.contents()];
}

async function* encodedGroups(format: RowFormat, chunks: RowChunks): AsyncGenerator<EncodedGroups> {
  const [waiting, out] = [new ByteBuffer(), new ByteBuffer()];
  function* flush(): Generator<EncodedGroups> {
    if (waiting.length === 0) return;
    out.length = 0;
    const group = withScratch(() => writeGroup(out, format, [copyIn(waiting.contents())]));
    waiting.length = 0;
    yield { pages: out.contents(), groups: [group] };
  }
  for await (const chunk of chunks) {
    if (chunk[0] === GROUPS_MARK) {
      yield* flush();
      const pagesEnd = viewOf(chunk).getInt32(chunk.length - 4, true);
      const groups = JSON.parse(textOf(chunk, pagesEnd, chunk.length - 4)) as GroupFacts[];
      yield { pages: chunk.subarray(1, pagesEnd), groups };
    } else {
      waiting.appendAll(chunk);
      if (waiting.length >= GROUP_BYTES) yield* flush();
    }
  }
  yield* flush();
}

/** The bytes of a Parquet file. It is marked as ours, and notes its zone, since Parquet keeps only instants. */
export const parquetOfRows = (format: RowFormat, chunks: RowChunks): Chunks =>
  assembleFile(columnsOf(format), encodedGroups(format, chunks), () => ({
    [FORMAT_KEY]: '1',
    ...(format.zone !== undefined && { [ZONE_KEY]: format.zone }),
  }));
