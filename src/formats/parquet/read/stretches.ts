import type { RowGroup } from 'hyparquet';
import type { CutStretch, Split, Stretch } from '../../../engine/engine.js';
import { openerOf } from '../../../engine/splits.js';
import type { ParquetFile } from './footer.js';
import { type Selection, splitParquet } from './splits.js';

/** How a file is read. */
export interface ParquetReading extends Selection {
  readonly opener: string;
  /** What else the opener must know of each split. */
  readonly more: object;
  /** About what a row takes as text. */
  readonly rowBytes: number;
}

interface GroupsStretch {
  readonly file: ParquetFile;
  readonly reading: ParquetReading;
}

export function* splitsOf(file: ParquetFile, reading: ParquetReading): Generator<Split> {
  for (const { content, part } of splitParquet(file, reading)) {
    const size = Math.ceil(part.rows * reading.rowBytes);
    yield { content, size, opener: reading.opener, part: { ...part, ...reading.more, size } };
  }
}

const rowsOf = (group: RowGroup): number => Number(group.num_rows);

/** Whole row groups, since finding the pages within one takes a read for each. */
export function* stretchesOf(file: ParquetFile, reading: ParquetReading): Generator<Stretch> {
  const { rows: most, groups: all = file.groups, rowBytes } = reading;
  for (let start = 0, end = 0, firstRow = 0; start < all.length; start = end) {
    let rows = rowsOf(all[end++]);
    while (end < all.length && rows + rowsOf(all[end]) <= most) rows += rowsOf(all[end++]);
    const groups = all.slice(start, end);
    const part: GroupsStretch = {
      file: { ...file, groups: [], metadata: new Map() },
      reading: { ...reading, groups, firstRow },
    };
    const pieces = Math.ceil(rows / most);
    yield { cutter: openerOf(import.meta.url), path: file.path, part, size: rows * rowBytes, pieces };
    firstRow += rows;
  }
}

export const cutStretch: CutStretch<GroupsStretch> = ({ file, reading }, path) =>
  splitsOf({ ...file, path }, reading);
