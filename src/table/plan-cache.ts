import type { InputFile } from '../io/files.js';
import type { FolderColumns } from '../io/partitions.js';
import { readAt } from '../io/read-at.js';
import type { Source } from './plan.js';

const LOOK_BYTES = 4096;
/** A larger file is worth a look of its own. */
const SMALL_FILE_BYTES = 8 * 2 ** 20;

/** A row with its values taken out. Long runs of digits keep their length, which tells their unit. */
const outline = (row: string): string =>
  row
    .replace(/(?<=\d\.)\d+/g, '0')
    .replace(/-?[\w\x80-\xff]*\d[\w\x80-\xff]*/g, (word) =>
      /^\d{8,}$/.test(word) ? `#${word.length}` : '#',
    );

/**
 * Finding a file's header takes longer than reading a small file does. So one that has the header of an
 * earlier file, and a first row of the same outline, is read in the same way.
 */
export class PlanCache {
  private readonly known = new Map<string, Source>();
  private readonly preambles = new Set<number>();
  private readonly window = Buffer.allocUnsafe(LOOK_BYTES);

  find({ name, size, folderColumns = [] }: InputFile): Source | undefined {
    const start = this.known.size > 0 ? this.startOf(name, size) : undefined;
    if (start === undefined) return undefined;
    for (const preamble of this.preambles) {
      const alike = this.known.get(keyOf(start, preamble, folderColumns));
      if (!alike) continue;
      const content = { path: name, size: size! };
      const values = new Map(folderColumns);
      const constants = alike.plan.constants.map((_, at) =>
        values.get(alike.plan.header[alike.plan.dialect.width + at])!,
      );
      return { ...alike, name, content, estimatedSize: size!, plan: { ...alike.plan, name, constants } };
    }
    return undefined;
  }

  add(source: Source, { folderColumns = [] }: InputFile): void {
    const { name, content, preamble, plan } = source;
    const isPlain = 'path' in content && content.path === name && plan.syntax === 'delimited';
    // Whether day and month are settled, and the decimal mark, depend on the rows of each file.
    if (!isPlain || plan.times.yearLast || plan.decimal === ',') return;
    const start = this.startOf(name, content.size);
    if (start === undefined || !keyOf(start, preamble, folderColumns)) return;
    this.preambles.add(preamble);
    this.known.set(keyOf(start, preamble, folderColumns), source);
  }

  private startOf(path: string, size = Infinity): string | undefined {
    if (size > SMALL_FILE_BYTES) return undefined;
    try {
      return this.window.toString('latin1', 0, readAt(path, 0, this.window));
    } catch {
      // Opening it in full says what is wrong, or reaches it on a cluster.
      return undefined;
    }
  }
}

/** Empty unless a whole row follows the preamble. */
function keyOf(start: string, preamble: number, folderColumns: FolderColumns): string {
  const end = start.indexOf('\n', preamble);
  const folders = folderColumns.map(([name, value]) => `${name}=${outline(value)}`).join('/');
  return end <= preamble + 1
    ? ''
    : `${folders}\0${start.slice(0, preamble)}\0${outline(start.slice(preamble, end))}`;
}
