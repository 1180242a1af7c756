import type { ColumnMetaData, RowGroup } from 'hyparquet';
import type { Split } from '../../../engine/engine.js';
import { readAt } from '../../../io/read-at.js';
import type { ParquetFile } from './footer.js';
import { damaged, type PageHeader, pageHeaderAt } from './page-header.js';
import type { PageStream, ParquetPart } from './part.js';
import { isFlat } from './schema.js';

type Range = [start: number, end: number];

/** Some rows of one group: for each leaf, the ranges of its pages and the rows that they have before those. */
interface Slice {
  readonly rows: number;
  readonly leaves: { ranges: Range[]; skip: number; codec: string }[];
}

/** Statistics in a header may hold long texts. */
const LONGEST_HEADER = 2 ** 24;

function chunkOf(file: ParquetFile, group: RowGroup, leaf: number): ColumnMetaData & { range: Range } {
  const chunk = group.columns.at(leaf)?.meta_data;
  if (!chunk) throw damaged(file.name);
  const offsets = [chunk.dictionary_page_offset, chunk.data_page_offset].map(Number);
  const start = Math.min(...offsets.filter((offset) => offset > 0));
  const end = start + Number(chunk.total_compressed_size);
  if (!(start <= end && end <= file.size)) throw damaged(file.name);
  return { ...chunk, range: [start, end] };
}

function headerAt({ name, path }: ParquetFile, offset: number): PageHeader {
  for (let length = 512; length <= LONGEST_HEADER; length *= 32) {
    const bytes = new Uint8Array(length);
    const header = pageHeaderAt(bytes.subarray(0, readAt(path, offset, bytes)), 0);
    if (header) return header;
  }
  throw damaged(name);
}

/** Gives the pages of one run of rows after another, with the dictionary before them. */
function pageFinder(
  file: ParquetFile,
  { range, codec }: ReturnType<typeof chunkOf>,
): (from: number, to: number) => Slice['leaves'][0] {
  const dictionary: Range[] = [];
  let pages: { start: number; end: number; firstRow: number; endRow: number }[] = [];
  let [at, rows] = [range[0], 0];
  return (from, to) => {
    pages = pages.filter(({ endRow }) => endRow > from);
    while (rows < to) {
      const [start, { kind, end, count }] = [at, headerAt(file, at)];
      if ((at += end) > range[1]) throw damaged(file.name);
      if (kind === 'dictionary') dictionary.push([start, at]);
      if (kind === 'data') pages.push({ start, end: at, firstRow: rows, endRow: (rows += count) });
    }
    return {
      ranges: [...dictionary, [pages[0].start, pages.at(-1)!.end]],
      skip: from - pages[0].firstRow,
      codec,
    };
  };
}

/** A group much larger than a split is cut by its pages, unless a row of a nested column may span them. */
function* slicesOf(
  file: ParquetFile,
  group: RowGroup,
  columns: readonly number[],
  most: number,
): Generator<Slice> {
  const chunks = columns.flatMap((at) =>
    file.columns[at].leaves.map(({ number }) => chunkOf(file, group, number)),
  );
  const rows = Number(group.num_rows);
  if (rows < 1.5 * most || !columns.every((at) => isFlat(file.columns[at]))) {
    yield { rows, leaves: chunks.map(({ range, codec }) => ({ ranges: [range], skip: 0, codec })) };
    return;
  }
  const finders = chunks.map((chunk) => pageFinder(file, chunk));
  const step = Math.ceil(rows / Math.ceil(rows / most));
  for (let from = 0; from < rows; from += step) {
    const to = Math.min(from + step, rows);
    yield { rows: to - from, leaves: finders.map((find) => find(from, to)) };
  }
}

export interface Selection {
  readonly columns: readonly number[];
  /** About how many rows a split should have. */
  readonly rows: number;
  readonly groups?: readonly RowGroup[];
  /** The rows that come before those groups. */
  readonly firstRow?: number;
}

/** Each split holds only the pages of the selected columns. `openPart` reads it. */
export function* splitParquet(
  file: ParquetFile,
  { columns, rows: most, groups = file.groups, firstRow = 0 }: Selection,
): Generator<Split & { part: ParquetPart }> {
  const leaves = columns.flatMap((at) => file.columns[at].leaves);
  function join(slices: Slice[]): Split & { part: ParquetPart } {
    const [ranges, streams] = [[] as Range[], new Map<number, PageStream>()];
    let length = 0;
    leaves.forEach(({ number }, at) => {
      const start = length;
      for (const range of slices.flatMap((slice) => slice.leaves[at].ranges)) {
        ranges.push(range);
        length += range[1] - range[0];
      }
      streams.set(number, {
        start,
        end: length,
        skip: slices[0].leaves[at].skip,
        codec: slices[0].leaves[at].codec,
      });
    });
    const rows = slices.reduce((total, slice) => total + slice.rows, 0);
    const part = {
      name: file.name,
      columns: new Map(columns.map((at) => [at, file.columns[at]])),
      streams,
      firstRow,
      rows,
    };
    firstRow += rows;
    return { content: { path: file.path, ranges }, part };
  }
  let [held, heldRows] = [[] as Slice[], 0];
  for (const group of groups) {
    for (const slice of slicesOf(file, group, columns, most)) {
      const isWhole = slice.rows === Number(group.num_rows);
      const fits = isWhole && heldRows + slice.rows <= most;
      if (
        held.length > 0 &&
        !(fits && slice.leaves.every(({ codec }, at) => codec === held[0].leaves[at].codec))
      ) {
        yield join(held);
        [held, heldRows] = [[], 0];
      }
      if (isWhole) [held[held.length], heldRows] = [slice, heldRows + slice.rows];
      else yield join([slice]);
    }
  }
  if (held.length > 0) yield join(held);
}
